"""Each issue's card as the peer stores it, worked out from the dataset without Laneway."""

from fixtures.linear.workspace import user
from tests.bench.dataset import id_of

WEIGHTS = {"NONE": 0, "LOW": 1, "MEDIUM": 2, "HIGH": 3, "URGENT": 4}


def row_of(dataset, sample):
    content, at = sample.content, sample.updated_at
    # Finished work is in the order in which it finished.
    weight = 0 if content.state == "DONE" else WEIGHTS[content.priority]
    done = sum(each.state == "DONE" for each in content.children)
    open_blockers = (sample.other(each) for each in content.blockers if each.state != "DONE")
    project = content.project
    return {
        "id": sample.id,
        "key": sample.key,
        "repo": content.scope,
        "title": content.title,
        "body": content.body,
        "state": content.state,
        "priority": content.priority,
        "weight": weight,
        "sort_key": f"{weight} {at:%Y-%m-%dT%H:%M:%S.%fZ} {sample.id}",
        "updated_at": at,
        "in_lane_since": at,
        "labels": content.labels,
        "assignee": content.assignee,
        "assignees": [_person(content.assignee)] if content.assignee else [],
        "project_name": project,
        "project": project and {"key": id_of(project)[-12:], "name": project},
        "cycle": None if content.cycle is None else _cycle(dataset, content.cycle),
        "estimate": content.estimate,
        "due_date": dataset.due_date(content),
        "parent": content.parent and _summary(sample.other(content.parent)),
        "progress": {"done": done, "total": len(content.children)} if content.children else None,
        "blocked_by": [{"key": each.key} for each in open_blockers],
        "pull_requests": [_pull(sample.other(each)) for each in reversed(content.pulls)],
        "team": {"name": content.scope.title()},
        "job": content.agent and _job(sample),
        "erased": False,
        "moved_locally": False,
        "writes": [],
    }


def _person(login):
    account = user(login)
    return {"name": account["name"], "identity": f"linear:{account['id']}"}


def _cycle(dataset, offset):
    name, _, ends_at = dataset.cycle(offset)
    return {"name": name, "current": offset == 0, "endsAt": ends_at.isoformat()}


def _summary(sample):
    return {"key": sample.key, "title": sample.content.title, "erased": False}


def _job(sample):
    finished = {"status": "DONE", "result": None, "attempts": 0}
    return {"id": sample.id, "agent": sample.content.agent} | finished


def _pull(sample):
    content = sample.content
    return {
        "id": sample.id,
        **_summary(sample),
        "state": content.state,
        "draft": False,
        "checks": content.checks[-1].upper(),
        "review": "APPROVED" if content.is_approved else "NONE",
        "unresolvedThreads": 0,
        "mergeBlocker": None,
        "conflicting": False if content.state == "OPEN" else None,
    }
