"""Who changed an issue's status and assignees, by each tracker's own records.

An issue's state is a set of facts, such as ("status", "Todo") or ("assignee", "lee"). At a forge,
the status is "closed" and each label that decides a lane.
"""

import re
from dataclasses import dataclass

from fixtures.forge import ForgeSimulator
from fixtures.github.world import Event

STATUS, ASSIGNEE = "status", "assignee"
LANEWAY = "laneway"
LANE_LABELS = ("in progress", "blocked", "in review")
# The numbers are Gitea's types of comment.
_REOPENED, _CLOSED, _LABEL, _ASSIGNEES = 1, 2, 7, 9
_GITEA_TIMELINE = """
SELECT comment.type, content, removed_assignee, poster.lower_name AS actor, label.name AS label,
       assignee.lower_name AS assignee
FROM comment JOIN user poster ON poster.id = poster_id
LEFT JOIN label ON label.id = label_id LEFT JOIN user assignee ON assignee.id = assignee_id
WHERE issue_id = ? ORDER BY comment.id
"""
_GITHUB_EVENTS = {
    "LabeledEvent": (STATUS, "add"),
    "UnlabeledEvent": (STATUS, "remove"),
    "ClosedEvent": (STATUS, "add"),
    "ReopenedEvent": (STATUS, "remove"),
    "AssignedEvent": (ASSIGNEE, "add"),
    "UnassignedEvent": (ASSIGNEE, "remove"),
}


@dataclass(frozen=True)
class Entry:
    """`action` is add, remove or set. To set None is to empty the field."""

    actor: str | None
    field: str
    action: str
    value: str | None


@dataclass(frozen=True)
class Step:
    """An entry that changed something, with its field's values before and after."""

    by_laneway: bool
    before: frozenset
    after: frozenset

    def __str__(self):
        who = "Laneway" if self.by_laneway else "a person"
        return f"{who}: {sorted(self.before)} to {sorted(self.after)}"


def values_of(tracker, id, field):
    if field == ASSIGNEE:
        return frozenset(tracker.assignees_on(id))
    if not isinstance(tracker, ForgeSimulator):
        return frozenset([tracker.status_of(id)])
    return frozenset({*tracker.labels_on(id), tracker.status_of(id)} & {*LANE_LABELS, "closed"})


def entries_of(tracker, id, field):
    """Oldest first."""
    entries = [each for each in _READERS[tracker.name](tracker, id) if each.field == field]
    if field == STATUS and isinstance(tracker, ForgeSimulator):
        return [each for each in entries if each.value in (*LANE_LABELS, "closed")]
    return entries


def replay(values, entries):
    steps = []
    for entry in entries:
        given = frozenset(filter(None, [entry.value]))
        after = {"add": values | given, "remove": values - given, "set": given}[entry.action]
        if after != values:
            steps.append(Step(entry.actor == LANEWAY, values, after))
        values = after
    return steps


def _linear(linear, id):
    teams = linear.workspace.teams.values()
    states = {state["id"]: name for team in teams for name, state in team.states.items()}
    logins = {linear.workspace.user(login)["id"]: login for login in ("dana", "lee", "noor", "ryo")}
    for entry in linear.issue(id).history:
        actor = entry.get("actor", {}).get("displayName")
        if "toStateId" in entry:
            yield Entry(actor, STATUS, "set", states[entry["toStateId"]])
        if "toAssigneeId" in entry:
            yield Entry(actor, ASSIGNEE, "set", logins.get(entry["toAssigneeId"]))


def _jira(jira, id):
    for change in jira.issue(id).changes:
        for item in change.items:
            name = item.after[1]
            if item.field == "status":
                yield Entry(change.author, STATUS, "set", name)
            elif item.field == "assignee":
                yield Entry(change.author, ASSIGNEE, "set", name and name.lower())


def _github(github, id):
    for event in github.issue(id).timeline:
        if isinstance(event, Event) and event.type in _GITHUB_EVENTS:
            yield Entry(event.actor, *_GITHUB_EVENTS[event.type], event.subject or "closed")


def _gitlab(gitlab, id):
    issue = gitlab.issue(id)
    for event in sorted([*issue.label_events, *issue.state_events], key=lambda each: each.id):
        action = "add" if event.action in ("add", "closed") else "remove"
        yield Entry(event.by, STATUS, action, event.label or "closed")
    for note in (each for each in issue.notes if each.system):
        for verb, login in re.findall(r"(assigned to|unassigned) @(\w+)", note.body):
            yield Entry(note.author, ASSIGNEE, "remove" if verb == "unassigned" else "add", login)


def _gitea(gitea, id):
    for row in gitea.server.sql(_GITEA_TIMELINE, id):
        actor, type = row["actor"], row["type"]
        if type in (_CLOSED, _REOPENED):
            yield Entry(actor, STATUS, "add" if type == _CLOSED else "remove", "closed")
        elif type == _LABEL:
            yield Entry(actor, STATUS, "add" if row["content"] else "remove", row["label"])
        elif type == _ASSIGNEES:
            action = "remove" if row["removed_assignee"] else "add"
            yield Entry(actor, ASSIGNEE, action, row["assignee"])


_READERS = {
    "linear": _linear,
    "jira": _jira,
    "github": _github,
    "gitlab": _gitlab,
    "gitea": _gitea,
}
