"""Works out which of a scope's own statuses put an issue in a lane, and how each is written."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from model.agents.agent import AgentPolicy, StateRole
from model.board.card import IssueState, Observation, StatusRule, lane_title
from model.board.issue_lane import LaneChoice, choose_lane, label_choices, lane_labels
from model.board.status_rules import fold
from model.errors import Refused
from model.items.item import ForgeState, Stage, Status
from model.outbox import moves
from model.tickets import label_workflow
from model.tickets.edits import Move
from model.tickets.ticket import CLOSED, WAITING_AGENT, WAITING_USER, Ticket

ROLES = {
    IssueState.TODO: StateRole.TODO,
    IssueState.IN_PROGRESS: StateRole.IN_PROGRESS,
    IssueState.IN_REVIEW: StateRole.REVIEW,
    IssueState.BLOCKED: StateRole.BLOCKED,
    IssueState.DONE: StateRole.DONE,
}
# An entry of the outbox names the lane that it aims at with this word.
AIMS = {**ROLES, IssueState.BACKLOG: "backlog", IssueState.QUEUED: "queued"}
LANE_BY_AIM = {aim: lane for lane, aim in AIMS.items()}


@dataclass(frozen=True, slots=True)
class MoveOption:
    """Giving the issue this status puts it in the lane `state`, for the reason `why`."""

    id: str
    name: str
    state: IssueState | None
    why: str
    move: Move


@dataclass(frozen=True, slots=True, kw_only=True)
class Workflow:
    """This is what decides the lanes of one issue. `mirrored` is the issue as it was last read."""

    mirrored: Observation
    rules: Sequence[StatusRule]
    policy: AgentPolicy
    stage_of: Callable[[Status], Stage]

    @property
    def labels(self) -> frozenset[str]:
        return lane_labels(self.mirrored, self.rules)

    def options(self, ticket: Ticket, statuses: Sequence[Status]) -> list[MoveOption]:
        """`statuses` are those that the tracker offers. A forge's labels stand in for them."""
        seen = replace(self.mirrored, labels=ticket.labels, assigned=bool(ticket.holders))
        if self.policy.has_statuses:
            return [self._by_status(each, ticket, seen) for each in statuses]
        is_open = seen.stage.forge_state is ForgeState.OPEN
        seen = seen if is_open else replace(seen, stage=Stage.OPEN, status=None)
        labels = dict.fromkeys(map(fold, label_choices(seen, self.rules)))
        closed = self._lane(replace(seen, stage=Stage.COMPLETED))
        return [
            *(self._by_label(each, ticket, seen) for each in ("", *labels)),
            _option(CLOSED, closed, moves.move_to(CLOSED, ticket)),
        ]

    def move_for(
        self, lane: IssueState, wanted: str | None, ticket: Ticket, statuses: Sequence[Status]
    ) -> Move:
        """Return what is still to be written, or raise `Refused`.

        `wanted` is an option's id or name. Without it, the status with the lane's role is taken.
        """
        fitting = [each for each in self.options(ticket, statuses) if each.state is lane]
        role = ROLES.get(lane)
        if wanted:
            for option in fitting:
                if wanted == option.id or fold(wanted) == fold(option.name):
                    return option.move
        elif role and (usual := moves.state_for(role, ticket, statuses, self.policy)):
            move = moves.move_to(usual, ticket)
            # A ticket that is sent back to Todo with this label is meant to stay an agent's.
            stale = {x for each in fitting if each.id == usual.id for x in each.move.remove}
            return replace(move, remove=tuple(sorted({*move.remove, *stale - {WAITING_AGENT}})))
        elif len(fitting) == 1:
            return fitting[0].move
        raise Refused(_why_no_move(lane, ticket, fitting, wanted))

    def hand_over(self, ticket: Ticket, statuses: Sequence[Status]) -> Move:
        """Return what makes the ticket one that its agent starts on, or raise `Refused`."""
        unheld = (WAITING_USER,) if WAITING_USER in ticket.waiting else ()
        if self.policy.has_role(ticket.team_key, ticket.status.name, StateRole.IN_PROGRESS):
            return Move(remove=unheld)
        if not (todo := moves.state_for(StateRole.TODO, ticket, statuses, self.policy)):
            names = " or ".join(self.policy.state_names(ticket.team_key, StateRole.TODO))
            raise Refused(
                f"it cannot be moved from {ticket.status.name} to a status named {names}, where"
                " agents start; if its team calls that otherwise, set agent_states"
            )
        move = moves.move_to(todo, ticket)
        add = () if WAITING_AGENT in ticket.waiting else (WAITING_AGENT,)
        return replace(move, add=(*move.add, *add), remove=(*move.remove, *unheld))

    def _by_status(self, status: Status, ticket: Ticket, seen: Observation) -> MoveOption:
        seen = replace(seen, status=status, stage=self.stage_of(status))
        lane, move = self._lane(self._unlabelled(seen)), moves.move_to(status, ticket)
        if self._lane(seen).state is not lane.state:
            move = replace(move, remove=self._present(ticket))
        return _option(status, lane, move)

    def _by_label(self, label: str, ticket: Ticket, seen: Observation) -> MoveOption:
        """With no label, the issue is open and its assignees and pull requests decide."""
        seen, status = self._unlabelled(seen), label_workflow.status_of(label)
        lane = self._lane(replace(seen, labels=(*seen.labels, label)))
        present = self._present(ticket)
        move = Move(
            status.id if ticket.closed else None,
            (label,) if label and label not in present else (),
            tuple(each for each in present if each != label),
        )
        return _option(replace(status, name=label or "Open"), lane, move)

    def _lane(self, seen: Observation) -> LaneChoice:
        return choose_lane(seen, self.rules)

    def _unlabelled(self, seen: Observation) -> Observation:
        deciding = self.labels
        return replace(seen, labels=tuple(x for x in seen.labels if fold(x) not in deciding))

    def _present(self, ticket: Ticket) -> tuple[str, ...]:
        return tuple(sorted((self.labels | ticket.status_labels) & set(map(fold, ticket.labels))))


def _option(status: Status, lane: LaneChoice, move: Move) -> MoveOption:
    return MoveOption(status.id, status.name, lane.state, lane.why, move)


def _why_no_move(
    lane: IssueState, ticket: Ticket, fitting: Sequence[MoveOption], wanted: str | None
) -> str:
    start, title = f"it cannot be moved from {ticket.status.name}", lane_title(lane)
    names = ", ".join(each.name for each in fitting)
    if not fitting:
        return f"{start} to any status that stands for {title}; a status rule can name one"
    if wanted:
        return f"{start} to the status {wanted[:100]!r}; those for {title} are: {names}"
    return f"several statuses stand for {title}, so choose one: {names}"
