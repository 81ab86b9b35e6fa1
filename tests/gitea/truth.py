"""The board that a real Gitea should give: from its database, with none of Laneway's code."""

import json

from fixtures.forge import open_issue_lane
from fixtures.simulator import Truth

# The numbers are Gitea's: a review's type, a pull request's status, a reference's action.
_APPROVE, _REJECT = 1, 3
_MERGEABLE = 2
_ITEMS = """
SELECT issue.id, owner_name || '/' || lower_name AS scope, issue.`index` AS number, is_pull,
       issue.name AS title, is_closed, has_merged, pull_request.status, repo_id,
       EXISTS (SELECT 1 FROM issue_assignees WHERE issue_id = issue.id) AS assigned,
       (SELECT json_group_array(name) FROM label JOIN issue_label ON label_id = label.id
        WHERE issue_label.issue_id = issue.id) AS labels,
       (SELECT json_group_array(DISTINCT ref_issue_id) FROM comment
        WHERE comment.issue_id = issue.id AND ref_is_pull AND ref_action = 1) AS closers,
       (SELECT count(*) FROM comment
        WHERE comment.issue_id = issue.id AND line <> 0 AND NOT resolve_doer_id) AS threads
FROM issue JOIN repository ON repository.id = repo_id
LEFT JOIN pull_request ON pull_request.issue_id = issue.id
WHERE owner_name = ?
"""
_REVIEWS = (
    "SELECT reviewer_id, type, official, dismissed FROM review WHERE issue_id = ? ORDER BY id"
)
_STATUSES = "SELECT context, state FROM commit_status WHERE repo_id = ? AND sha = ? ORDER BY id"


def truth_of(server, owner):
    items = {row["id"]: row for row in server.sql(_ITEMS, owner)}
    return [_truth(server, item, items) for item in items.values()]


def _truth(server, item, items):
    labels = tuple(sorted(json.loads(item["labels"])))
    closers = [items[id] for id in json.loads(item["closers"]) if id in items]
    if item["is_pull"]:
        lane = _pull_lane(server, item)
    elif item["is_closed"]:
        lane = "DONE"
    else:
        drafts = [_is_draft(pull) for pull in closers if not pull["is_closed"]]
        lane = open_issue_lane(labels, drafts, assigned=item["assigned"])
    pull, links = bool(item["is_pull"]), tuple(map(_key, closers))
    return Truth(
        str(item["id"]), item["scope"], _key(item), pull, item["title"], labels, lane, links
    )


def _pull_lane(server, pull):
    if pull["is_closed"]:
        return "MERGED" if pull["has_merged"] else None
    if _is_draft(pull):
        return "IN_PROGRESS"
    reviews = [each for each in server.sql(_REVIEWS, pull["id"]) if not each["dismissed"]]
    verdicts = {each["type"] for each in reviews if each["official"]} & {_APPROVE, _REJECT}
    sha = server.call("GET", f"repos/{pull['scope']}/pulls/{pull['number']}")["head"]["sha"]
    green = set(dict(map(tuple, server.sql(_STATUSES, pull["repo_id"], sha))).values()) <= {
        "success"
    }
    if verdicts == {_APPROVE} and green and pull["status"] == _MERGEABLE and not pull["threads"]:
        return "READY"
    return "IN_REVIEW" if reviews else "IN_PROGRESS"


def _is_draft(pull):
    return pull["title"].startswith("WIP:")


def _key(item):
    return f"{item['scope']}#{item['number']}"
