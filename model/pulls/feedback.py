"""Picks out what an agent is to be told of its pull request, and which of that starts a job."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from model.agents.agent import AgentPolicy
from model.agents.job import JobCause
from model.agents.mentions import names_agent
from model.pulls.activity import FailedCheck, PullActivity, PullComment, Thread
from model.pulls.agent_pull import AgentPull
from model.tickets.authority import may_instruct
from model.tickets.details import ScreenedTicket, TicketDetails
from model.tickets.hidden_markup import visible_markdown
from model.tickets.hidden_text import one_line, visible_characters
from model.tickets.screening import as_quotation
from model.tickets.ticket import ActorKind

LONGEST_TEXT = 20_000
LOG_LINES = 100
LONGEST_LOG = 12_000
_LONGEST_NAME = 300
_OF_TICKET = "ticket "
_TERMINAL_CODES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


@dataclass(frozen=True, slots=True, kw_only=True)
class Feedback:
    """`id` is the same in every read, and is another for a check or a conflict on another head.

    `subject` is a check's name, the branch that it conflicts with, or who wrote it.
    """

    id: str
    cause: JobCause
    subject: str
    body: str = ""
    path: str | None = None
    line: int | None = None
    url: str = ""
    log: str | None = None
    # No earlier job was told of it.
    is_new: bool = True
    # It is about the present head.
    holds: bool = True
    # It is a reason for a job by itself, as a comment that merely stands there is not.
    fires: bool = True
    check: FailedCheck | None = None


def conflict_id(pull: AgentPull, activity: PullActivity) -> str:
    return f"{pull.id} conflict {activity.head_sha}"


def ticket_comment_id(comment_id: str) -> str:
    return f"{_OF_TICKET}{comment_id}"


def is_ticket_comment(feedback_id: str) -> bool:
    return feedback_id.startswith(_OF_TICKET)


def feedback_on(pull: AgentPull, activity: PullActivity, policy: AgentPolicy) -> list[Feedback]:
    """`policy` is the forge's. Only those who may instruct the agent count."""
    # A review of an earlier head still holds if the runner's own push, which knew nothing of it,
    # is what has replaced that head.
    is_own_head = activity.head_sha == pull.pushed_sha
    found = [_failure(pull, activity, check) for check in activity.failed_checks]
    if activity.conflicting:
        base = one_line(activity.base_ref)
        found.append(
            Feedback(id=conflict_id(pull, activity), cause=JobCause.CONFLICT, subject=base)
        )
    for request in activity.change_requests:
        if _counts(request.review, policy):
            holds = is_own_head or request.commit in (None, activity.head_sha)
            found.append(replace(_said(pull, request.review, JobCause.REVIEW), holds=holds))
    for thread in activity.threads:
        holds = is_own_head or not thread.outdated
        found += [replace(each, holds=holds) for each in _in_thread(pull, thread, policy)]
    for comment in activity.comments:
        if _counts(comment, policy) and (said := _said(pull, comment, JobCause.COMMENT)).body:
            fires = pull.has_had_run or _names(said.body, pull.agent, policy)
            found.append(replace(said, fires=fires))
    return found


def comments_on(screened: ScreenedTicket) -> list[Feedback]:
    return [
        Feedback(
            id=ticket_comment_id(each.id),
            cause=JobCause.COMMENT,
            subject=each.author,
            body=each.body[:LONGEST_TEXT],
        )
        for each in screened.comments
        if not each.outside
    ]


def comments_naming(agent: str, details: TicketDetails, policy: AgentPolicy) -> set[str]:
    return {
        ticket_comment_id(each.info.id)
        for each in details.comments
        if _names(visible_markdown(each.body), agent, policy)
    }


def _names(text: str, name: str, policy: AgentPolicy) -> bool:
    return any(names_agent(text, agent) for agent in policy.agents if agent.name == name)


def log_tail(log: str) -> str:
    lines = visible_characters(_TERMINAL_CODES.sub("", log)).rstrip().splitlines()
    return "\n".join(lines[-LOG_LINES:])[-LONGEST_LOG:]


def _counts(comment: PullComment, policy: AgentPolicy) -> bool:
    """An agent's own account is a member too, and two agents must not keep each other busy."""
    author = comment.author
    return may_instruct(author, policy) and not policy.agent_among(author.identities)


def _failure(pull: AgentPull, activity: PullActivity, check: FailedCheck) -> Feedback:
    name = one_line(check.name)[:_LONGEST_NAME]
    return Feedback(
        id=f"{pull.id} check {activity.head_sha} {name}",
        cause=JobCause.CHECKS_FAILED,
        subject=name,
        body=visible_characters(check.summary)[:LONGEST_TEXT].strip(),
        url=one_line(check.url),
        check=check,
    )


def _said(pull: AgentPull, comment: PullComment, cause: JobCause) -> Feedback:
    return Feedback(
        id=f"{pull.id} comment {comment.id}",
        cause=cause,
        subject=one_line(comment.author.name),
        body=_text(comment),
    )


def _in_thread(pull: AgentPull, thread: Thread, policy: AgentPolicy) -> Iterator[Feedback]:
    """A member who answers a review bot lets its words in, as a quotation."""
    quoted: Sequence[str] = ()
    for comment in thread.comments:
        if _counts(comment, policy):
            said = _said(pull, comment, JobCause.REVIEW)
            path = thread.path and one_line(thread.path)
            yield replace(said, body="\n\n".join([*quoted, said.body]), path=path, line=thread.line)
            quoted = ()
        elif comment.author.kind is ActorKind.BOT:
            quoted = [as_quotation(_text(comment))]


def _text(comment: PullComment) -> str:
    return visible_markdown(comment.body)[:LONGEST_TEXT].strip()
