"""Decides what an agent says on a ticket, and where the ticket is moved."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from model.agents.agent import AgentPolicy, StateRole
from model.agents.job import Attempt, AttemptOutcome, JobCause, Report
from model.items.item import Status
from model.outbox.entry import LONGEST_COMMENT, Note, WriteBack, WriteBackKind
from model.outbox.moves import move_to, state_for
from model.tickets.authority import Approval, is_held_by_person, who_counts
from model.tickets.edits import Move
from model.tickets.ticket import WAITING_AGENT, WAITING_USER, ActivityKind, ActorKind, Ticket
from model.tickets.trigger import Action, for_job, trigger

_CUT = "\n\n… (cut short)"
_FOLLOW_UPS: dict[str, str] = {
    JobCause.COMMENT: "following up on a comment",
    JobCause.CHECKS_FAILED: "following up on a failed check",
    JobCause.REVIEW: "following up on a review",
    JobCause.CONFLICT: "following up on a conflict",
}


@dataclass(frozen=True, slots=True)
class Published:
    """This is what became of a run's work. `opening` will open its pull request."""

    awaits_merge: bool = False
    opening: Note | None = None
    remark: str = ""


def comment(agent: str, text: str, activity: ActivityKind) -> Note:
    return Note(WriteBackKind.COMMENT, _signed(agent, text), activity)


def starting(attempt: Attempt, comments: Iterable[str], last_outcome: str | None) -> list[Note]:
    """`last_outcome` is that of the job's last attempt that started."""
    opening = _FOLLOW_UPS[attempt.cause] if attempt.follows_up else "started work"
    if last_outcome:
        opening = "" if last_outcome == AttemptOutcome.RELEASED else "continuing"
    texts = filter(str.strip, (*comments, opening))
    notes = [comment(attempt.agent, text, ActivityKind.THOUGHT) for text in texts]
    return [*notes, Note(WriteBackKind.MOVE, StateRole.IN_PROGRESS)]


def ending(agent: str, report: Report, policy: AgentPolicy, published: Published) -> list[Note]:
    """Work that has a pull request is done only once a person has merged that."""
    if report.outcome is AttemptOutcome.BLOCKED:
        return blocked(agent, reasons_in(report), report.needed, policy)
    summary = (report.summary or "").strip() or "finished, but the agent reported nothing."
    is_done = report.outcome is AttemptOutcome.DONE and not published.awaits_merge
    said = comment(agent, summary, ActivityKind.RESPONSE)
    said = replace(said, text="\n\n".join(filter(None, (said.text, published.remark))))
    move = Note(WriteBackKind.MOVE, StateRole.DONE if is_done else StateRole.REVIEW)
    return [*filter(None, [published.opening]), said, move]


def pull_request_remark(url: str) -> str:
    return f"Pull request: {url}"


def no_pull_request_remark(branch: str, why: str) -> str:
    return f"The work is pushed to the branch `{branch}`, but has no pull request: {why}."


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
    question = comment(agent, text, ActivityKind.ELICITATION)
    return [question, Note(WriteBackKind.MOVE, StateRole.BLOCKED)]


def overruled(write: WriteBack, ticket: Ticket, policy: AgentPolicy) -> str | None:
    """Say why a fresh read of the ticket rules the move out: what a person did stands."""
    # An earlier try has set the status, and only its labels are left.
    if write.begun and write.begun.state_id == ticket.status.id:
        return None
    verdict = for_job(trigger(ticket, policy, Approval()), write.actor)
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
    """Return what is still to be written, given the states that the ticket can be given."""
    aim = StateRole(write.text)
    state = state_for(aim, ticket, states, policy)
    if aim is StateRole.DONE and not (state and policy.accepts_done(ticket.team_key)):
        aim, state = StateRole.REVIEW, state_for(StateRole.REVIEW, ticket, states, policy)
    move = move_to(state, ticket) if state else Move()
    if aim is StateRole.IN_PROGRESS:
        keeps_hold = not write.requeued and is_held_by_person(ticket)
        stale = {WAITING_AGENT} if keeps_hold else {WAITING_AGENT, WAITING_USER}
        return replace(move, remove=tuple(sorted((ticket.waiting & stale).union(move.remove))))
    if state:
        return move
    # The two labels may be of one group, and a tracker refuses a write that leaves both.
    return Move(
        add=() if WAITING_USER in ticket.waiting else (WAITING_USER,),
        remove=(WAITING_AGENT,) if WAITING_AGENT in ticket.waiting else (),
        comment=_signed(write.actor, "Ready for review") if aim is StateRole.REVIEW else None,
    )


def _signed(agent: str, text: str) -> str:
    return _cut(f"🤖 {agent}: {text.strip()}", LONGEST_COMMENT)


def _bullets(lines: Sequence[str]) -> str:
    return "\n".join("- " + line.strip().replace("\n", "\n  ") for line in lines if line.strip())


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - len(_CUT)] + _CUT
