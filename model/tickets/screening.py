"""Screens a ticket for an agent: no hidden text, and outsiders' words only once let in."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from model.agents.agent import AgentPolicy
from model.tickets.authority import Approval, may_instruct, unapproved_edit, unapproved_origin
from model.tickets.details import (
    Attachment,
    ScreenedComment,
    ScreenedFile,
    ScreenedTicket,
    TicketDetails,
    TicketLink,
    TicketProject,
)
from model.tickets.hidden_markup import visible_markdown
from model.tickets.hidden_text import one_line
from model.tickets.ticket import ActorKind, Field, Ticket, folded

WITHHELD = "(withheld until a member lets it in)"
QUOTATION = "Quotation from someone outside the workspace:"
MOST_FILES = 40


def screen(
    details: TicketDetails, policy: AgentPolicy, approval: Approval, own_comments: Collection[str]
) -> ScreenedTicket:
    ticket = details.ticket
    outside_description = _is_outsiders(Field.DESCRIPTION, ticket, policy)
    screened = ScreenedTicket(
        ticket=ticket,
        tracker=policy.tracker,
        title=one_line(ticket.title),
        title_outside=_is_outsiders(Field.TITLE, ticket, policy),
        description=_text(ticket.description, outside_description),
        description_outside=outside_description,
        url=one_line(details.url),
        branch_name=one_line(details.branch_name),
        assignee_email=details.assignee_email,
        labels=tuple(_labels(ticket, policy, approval)),
        project=_project(details.project) if details.project else None,
        links=_links(x for x in details.attachments if may_instruct(x.author, policy)),
        outside_links=_links(
            each
            for each in details.attachments
            if not may_instruct(each.author, policy) and approval.covers(each.at)
        ),
        comments=tuple(_comments(details, policy, approval, own_comments)),
    )
    held = unapproved_origin(ticket, policy, approval) or unapproved_edit(ticket, policy, approval)
    if held or ticket.history_lags:
        # The address and the branch are made from the title.
        screened = replace(
            screened, title=WITHHELD, description="", url="", branch_name="", project=None
        )
    return replace(screened, files=_files(details, screened, policy, approval))


def _files(
    details: TicketDetails, screened: ScreenedTicket, policy: AgentPolicy, approval: Approval
) -> tuple[ScreenedFile, ...]:
    """Keep the newest files that the screened text shows, or that were attached and let in."""
    text = "\n".join([screened.description, *(each.body for each in screened.comments)])
    shown: dict[str, ScreenedFile] = {}
    for file in sorted(details.files, key=lambda file: file.at):
        outside = not may_instruct(file.author, policy)
        if file.mention in text if file.mention else not outside or approval.covers(file.at):
            shown.setdefault(
                file.id, ScreenedFile(replace(file, name=one_line(file.name)), outside)
            )
    return tuple(shown.values())[-MOST_FILES:]


def _is_outsiders(field: Field, ticket: Ticket, policy: AgentPolicy) -> bool:
    """A member's edit may leave an outsider's words in place, so every author counts."""
    authors = [ticket.creator, *(each.actor for each in ticket.history if field in each.edited)]
    return not all(may_instruct(author, policy) for author in authors)


def _text(markdown: str, outside: bool) -> str:
    """Mark an outsider's words in the text itself, so that the mark goes with every copy."""
    text = visible_markdown(markdown)
    return as_quotation(text) if outside and text.strip() else text


def as_quotation(text: str) -> str:
    return "\n".join([QUOTATION, *(f"> {line}".rstrip() for line in text.strip().splitlines())])


def _labels(ticket: Ticket, policy: AgentPolicy, approval: Approval) -> Iterator[str]:
    added_by = {label: event for event in ticket.history for label in event.added}
    for label in ticket.labels:
        event = added_by.get(folded(label))
        if not event or may_instruct(event.actor, policy) or approval.covers(event.ended_at):
            yield one_line(label)


def _links(links: Iterable[Attachment | TicketLink]) -> tuple[TicketLink, ...]:
    return tuple(TicketLink(one_line(each.title), one_line(each.url)) for each in links)


def _comments(
    details: TicketDetails, policy: AgentPolicy, approval: Approval, own_comments: Collection[str]
) -> Iterator[ScreenedComment]:
    for comment in details.comments:
        info, author = comment.info, comment.info.author
        own = info.id in own_comments or (author.is_credential and author.kind is ActorKind.BOT)
        outside = not own and not may_instruct(author, policy)
        if not outside or approval.covers(info.at):
            name = one_line(author.name) or "An integration"
            body = _text(comment.body, outside)
            yield ScreenedComment(info.id, name, body, info.created_at, outside)


def _project(project: TicketProject) -> TicketProject:
    return TicketProject(
        name=one_line(project.name),
        description=visible_markdown(project.description),
        url=one_line(project.url),
        labels=tuple(map(one_line, project.labels)),
        links=_links(project.links),
    )
