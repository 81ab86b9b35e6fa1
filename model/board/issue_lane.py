"""Decides which lane an issue belongs in, and when its card moves there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from model.board.card import IssueState, Observation, Placement, StatusRule
from model.board.status_rules import breadth, fold, matches, status_of
from model.items.item import ForgeState, Stage

_BY_NAME = {
    "in review": IssueState.IN_REVIEW,
    "review": IssueState.IN_REVIEW,
    "code review": IssueState.IN_REVIEW,
    "blocked": IssueState.BLOCKED,
    "queued": IssueState.QUEUED,
}
_BY_LABEL = _BY_NAME | {"in progress": IssueState.IN_PROGRESS}
_USUAL_LABELS = ("queued", "blocked", "in progress", "in review")
_WAITING_AGENT = "waiting:agent"
_BY_STAGE = {
    Stage.BACKLOG: IssueState.BACKLOG,
    Stage.UNSTARTED: IssueState.TODO,
    Stage.STARTED: IssueState.IN_PROGRESS,
}


@dataclass(frozen=True, slots=True)
class LaneChoice:
    """`state` is None for a state type that Laneway does not know. `why` is for people."""

    state: IssueState | None
    why: str


def choose_lane(seen: Observation, rules: Sequence[StatusRule]) -> LaneChoice:
    closed = seen.stage.forge_state is ForgeState.CLOSED
    matching = [rule for rule in rules if (rule.status_name or not closed) and matches(rule, seen)]
    if matching:
        # The narrowest rule wins; among equals, the first.
        rule = min(matching, key=breadth)
        return LaneChoice(rule.state, f"Your rule for {_described(rule)} applies.")
    if closed:
        return LaneChoice(IssueState.DONE, "It is closed at the provider.")
    default = _default(seen)
    return _built_in(seen, default.state) or default


def lane_labels(seen: Observation, rules: Sequence[StatusRule]) -> frozenset[str]:
    """Return the labels that by themselves can decide the lane of an issue in this scope."""
    return frozenset({*_BY_LABEL, _WAITING_AGENT, *map(fold, _labels_of_rules(seen, rules))})


def label_choices(seen: Observation, rules: Sequence[StatusRule]) -> list[str]:
    """Return the labels to offer as statuses: the user's own, and built-in ones for other lanes."""
    own = _labels_of_rules(seen, rules)
    covered = set(own.values())
    return [*own, *(name for name in _USUAL_LABELS if _BY_LABEL[name] not in covered)]


def place(
    previous: Placement | None, seen: Observation, rules: Sequence[StatusRule], *, news: bool = True
) -> Placement:
    """Move the card only when what is observed differs from what was last resolved.

    Only `news` from the provider undoes a person's archiving; a new rule does not.
    """
    status_id = seen.status.id if seen.status else None
    state = choose_lane(seen, rules).state
    if not previous:
        state = state or IssueState.BACKLOG
        return Placement(state, state, status_id)
    if not state:
        return replace(previous, resolved_status_id=status_id)
    if (state, status_id) == (previous.resolved_state, previous.resolved_status_id):
        return previous
    if state is previous.resolved_state and None in (status_id, previous.resolved_status_id):
        # Statuses have begun or ceased to be read, as after an upgrade. The issue is as it was.
        return replace(previous, resolved_status_id=status_id)
    stays_archived = previous.archived_by_person and (state is IssueState.DONE or not news)
    return Placement(state, state, status_id, stays_archived)


def move_locally(placement: Placement, state: IssueState) -> Placement:
    if state is IssueState.ARCHIVED:
        return replace(placement, archived_by_person=True)
    return replace(placement, lane=state, archived_by_person=False)


def _labels_of_rules(seen: Observation, rules: Sequence[StatusRule]) -> dict[str, IssueState]:
    return {
        rule.label: rule.state
        for rule in rules
        if rule.label
        and not rule.status_name
        and matches(rule, replace(seen, labels=(rule.label,)))
    }


def _built_in(seen: Observation, default: IssueState | None) -> LaneChoice | None:
    status, labels = status_of(seen), set(map(fold, seen.labels))
    for name, state in _BY_LABEL.items():
        if name == status and name in _BY_NAME:
            return LaneChoice(state, f'The built-in rule for the status "{name}" applies.')
        if name in labels:
            return LaneChoice(state, f'The built-in rule for the label "{name}" applies.')
    unstarted = default is IssueState.TODO or (seen.stage is Stage.OPEN and not seen.closing_drafts)
    if unstarted and _WAITING_AGENT in labels:
        return LaneChoice(IssueState.QUEUED, "It is unstarted and labelled waiting:agent.")
    return None


def _default(seen: Observation) -> LaneChoice:
    if seen.status and seen.stage is not Stage.OPEN:
        status = f'Its status "{seen.status.name}" is of the type "{seen.status.type}"'
        if seen.stage in _BY_STAGE:
            return LaneChoice(_BY_STAGE[seen.stage], f"{status}.")
        return LaneChoice(None, f"{status}, which Laneway does not know, so the card stays put.")
    if not all(seen.closing_drafts):
        return LaneChoice(IssueState.IN_REVIEW, "An open pull request closes it.")
    if seen.closing_drafts:
        return LaneChoice(IssueState.IN_PROGRESS, "A draft pull request closes it.")
    if seen.assigned:
        return LaneChoice(IssueState.TODO, "It is assigned, and no open pull request closes it.")
    return LaneChoice(IssueState.BACKLOG, "It is unassigned, and no open pull request closes it.")


def _described(rule: StatusRule) -> str:
    named = (("the status", rule.status_name), ("the label", rule.label))
    match = " with ".join(f'{noun} "{name}"' for noun, name in named if name)
    anywhere = "any scope of its provider" if rule.provider else "any scope"
    return f"{match} in {rule.repo or anywhere}"
