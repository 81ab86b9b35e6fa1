"""How each provider's issues are planned, and what its own state says of plans and reviews."""

from datetime import date, timedelta

_DAYS = [None, date(2031, 3, 1), date(2031, 12, 31)]
_POINTS = [None, 1, 5]
_CYCLES = [None, "Spring", "Autumn"]
_GITEA_PLAN = """SELECT milestone.name, date(nullif(issue.deadline_unix, 0), 'unixepoch')
    FROM issue LEFT JOIN milestone ON milestone.id = milestone_id WHERE issue.id = ?"""
# The numbers are Gitea's types of review: 0 is unsent, and 4 is a request.
_GITEA_REQUESTS = """SELECT lower_name FROM review JOIN user ON user.id = reviewer_id
    WHERE review.type = 4 AND review.id IN (
        SELECT max(id) FROM review WHERE issue_id = ? AND type <> 0 GROUP BY reviewer_id
    )"""


def edits_at(tracker, scope, parent):
    """Functions that take an issue's id and a value, each with the values to choose from."""
    parents = [None, parent, parent]
    match tracker.name:
        case "linear":
            return [
                (tracker.set_parent, parents),
                (lambda it, name: tracker.set_cycle(it, _cycle(tracker, scope, name)), _CYCLES),
                (tracker.set_estimate, _POINTS),
                (tracker.set_due_date, _DAYS),
            ]
        case "jira":
            return [
                (tracker.set_parent, parents),
                (lambda it, name: tracker.set_sprint(it, _sprint(tracker, name)), _CYCLES),
                (tracker.set_estimate, _POINTS),
                (tracker.set_due_date, _DAYS),
                (tracker.set_type, ["Bug", "Story"]),
            ]
        case "github":
            return [
                (tracker.set_parent, parents),
                (tracker.set_milestone, _CYCLES),
                (tracker.set_type, [None, "Bug", "Feature"]),
            ]
        case "gitlab":
            return [
                (tracker.set_parent, parents),
                (tracker.set_milestone, _CYCLES),
                (tracker.set_weight, _POINTS),
                (tracker.set_due_date, _DAYS),
            ]
    return [(tracker.set_milestone, _CYCLES), (tracker.set_due_date, _DAYS)]


def plan_of(tracker, id):
    """Fields of an issue's `Card`, but that `parent` is the simulator's id."""
    if tracker.name == "gitea":
        [[cycle, due]] = tracker.server.sql(_GITEA_PLAN, id)
        return {"cycle": cycle, "due": due}
    issue = tracker.issue(id)
    match tracker.name:
        case "linear":
            parent, cycle = issue.parent and issue.parent.id, issue.cycle and issue.cycle["name"]
            rest = {"estimate": issue.estimate, "due": issue.due_date}
        case "jira":
            parent, cycle = issue.parent, issue.sprints[-1].name if issue.sprints else None
            rest = {"estimate": issue.points, "due": _day(issue.due), "type": issue.type}
        case "github":
            parent, cycle = issue.parent and issue.parent.id, _title(issue.milestone)
            rest = {"type": issue.type}
        case "gitlab":
            parent, cycle = issue.parent and f"Issue/{issue.parent.id}", _title(issue.milestone)
            type = None if issue.type == "issue" else issue.type.title()
            rest = {"estimate": issue.weight, "due": _day(issue.due_date), "type": type}
    return {"parent": parent, "cycle": cycle} | rest


def waits_of(forge, id):
    """Fields of an open pull request's `Card`. The trial makes no conflict at Gitea."""
    if forge.name == "gitea":
        return {"reviewers": tuple(sorted(row[0] for row in forge.server.sql(_GITEA_REQUESTS, id)))}
    pull = forge.pull(id)
    if forge.name == "github":
        asked = pull.requested
    else:
        asked = [login for login, state in pull.reviewers.items() if state == "unreviewed"]
    return {"reviewers": tuple(sorted(asked)), "conflicting": pull.conflicting}


def _cycle(linear, scope, name):
    team, now = linear.workspace.teams[scope].id, linear.now()
    known = {x["name"]: id for id, x in linear.workspace.cycles.items() if x["teamId"] == team}
    return name and (known.get(name) or linear.add_cycle(scope, now, now + timedelta(7), name=name))


def _sprint(jira, name):
    known = {sprint.name: id for id, sprint in jira.site.sprints.items()}
    return name and (known.get(name) or jira.add_sprint(name))


def _title(milestone):
    return milestone and milestone.title


def _day(day):
    return day and day.isoformat()
