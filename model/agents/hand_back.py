"""Decides what an agent says on a ticket, and where the ticket is moved."""

from collections.abc import Iterable, Sequence

from model.agents.agent import AgentPolicy, StateRole
from model.agents.job import AttemptOutcome, Note, Report, WriteBack, WriteBackKind
from model.items.item import Status
from model.tickets.authority import Approval, who_counts
from model.tickets.ticket import WAITING_AGENT, WAITING_USER, ActorKind, Move, Ticket
from model.tickets.trigger import Action, for_job, trigger

LONGEST_COMMENT = 20_000
_CUT = "\n\n… (cut short)"


def _signed(agent: str, text: str) -> str:
    return _cut(f"🤖 {agent}: {text.strip()}", LONGEST_COMMENT)


def starting(agent: str, comments: Iterable[str], *, again: bool, announce: bool) -> list[Note]:
    opening = ["continuing" if again else "started work"] if announce else []
    notes = [_comment(agent, text) for text in (*comments, *opening) if text.strip()]
    return [*notes, Note(WriteBackKind.MOVE, StateRole.IN_PROGRESS)]


def ending(agent: str, report: Report, policy: AgentPolicy) -> list[Note]:
    if report.outcome is AttemptOutcome.BLOCKED:
        return blocked(agent, reasons_in(report), report.needed, policy)
    summary = (report.summary or "").strip() or "finished, but the agent reported nothing."
    aim = StateRole.DONE if report.outcome is AttemptOutcome.DONE else StateRole.REVIEW
    return [_comment(agent, summary), Note(WriteBackKind.MOVE, aim)]


def reasons_in(report: Report) -> list[str]:
    given = [each.strip() for each in report.reason if each.strip()]
    return given or [(report.summary or report.error or "").strip() or "The agent gave no reason."]


def blocked(
    agent: str, reasons: Sequence[str], needed: Sequence[str], policy: AgentPolicy
) -> list[Note]:
    # Each list has its own share, so that a long reason does not push out what is needed.
    why, what = (_cut(_bullets(each), LONGEST_COMMENT // 2 - 200) for each in (reasons, needed))
    text = (
        f"Blocked.\n\nReason:\n{why}\n\nNeeded to continue:\n{what or '- A look by a person.'}\n\n"
        f"{agent} continues when {who_counts(policy)} comments here."
    )
    return [_comment(agent, text), Note(WriteBackKind.MOVE, StateRole.BLOCKED)]


def overruled(write: WriteBack, ticket: Ticket, policy: AgentPolicy) -> str | None:
    """Say why a fresh read of the ticket rules the move out: what a person did stands."""
    verdict = for_job(trigger(ticket, policy, Approval()), write.agent)
    if verdict.action is Action.STOP:
        return verdict.why
    working = policy.has_role(ticket.team_key, ticket.status.name, StateRole.IN_PROGRESS)
    if working or write.state_id in (ticket.status.id, None):
        return None
    # Laneway may move a ticket on from where an integration put it, but never back to In Progress.
    move = ticket.last_move
    automatic = move and move.actor.kind in (ActorKind.BOT, ActorKind.UNNAMED)
    if automatic and write.text != StateRole.IN_PROGRESS:
        return None
    return f"it was moved to {ticket.status.name}"


def move_for(
    write: WriteBack, ticket: Ticket, states: Sequence[Status], policy: AgentPolicy
) -> Move:
    """Return what is still to be written, given the states that the ticket's team has."""
    team, aim = ticket.team_key, StateRole(write.text)
    state = _state_for(aim, team, states, policy)
    if aim is StateRole.DONE and not (state and policy.accepts_done(team)):
        aim, state = StateRole.REVIEW, _state_for(StateRole.REVIEW, team, states, policy)
    state_id = state.id if state and state.id != ticket.status.id else None
    name = state.name if state and state_id else None
    if aim is StateRole.IN_PROGRESS:
        keeps_hold = not write.requeued and _is_held_by_person(ticket)
        stale = {WAITING_AGENT} if keeps_hold else {WAITING_AGENT, WAITING_USER}
        return Move(state_id, remove=tuple(sorted(ticket.waiting & stale)), state_name=name)
    if state:
        return Move(state_id, state_name=name)
    # The two labels may be of one group, and Linear refuses a write that leaves both.
    return Move(
        add=() if WAITING_USER in ticket.waiting else (WAITING_USER,),
        remove=(WAITING_AGENT,) if WAITING_AGENT in ticket.waiting else (),
        comment=_signed(write.agent, "Ready for review") if aim is StateRole.REVIEW else None,
    )


def _is_held_by_person(ticket: Ticket) -> bool:
    """Say whether a person added waiting:user since the claim, rather than the last hand-back."""
    last = next((each for each in reversed(ticket.history) if WAITING_USER in each.added), None)
    return not last.actor.is_credential if last else ticket.history_lags


def _state_for(
    role: StateRole, team: str, states: Sequence[Status], policy: AgentPolicy
) -> Status | None:
    by_name = {state.name.strip().casefold(): state for state in states}
    names = map(str.casefold, policy.state_names(team, role))
    return next(filter(None, map(by_name.get, names)), None)


def _comment(agent: str, text: str) -> Note:
    return Note(WriteBackKind.COMMENT, _signed(agent, text))


def _bullets(lines: Sequence[str]) -> str:
    return "\n".join("- " + line.strip().replace("\n", "\n  ") for line in lines if line.strip())


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - len(_CUT)] + _CUT
