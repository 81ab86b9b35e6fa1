"""Builds the brief, which the agent reads on its standard input."""

from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from string import Template

from laneway.agent.client.ticket import Comment, File, Link, Ticket
from laneway.agent.command.feedback import feedback_section
from laneway.agent.command.quoting import quoted
from laneway.agent.errors import RunnerError
from laneway.agent.workspace.files import STATE_DOC, markdown_under, read_within

BACKLOG_DOC = "docs/10-linear-backlog.md"
MAX_SECTION_LENGTH = 100_000
MAX_DOCS = 200
DOC_FIELDS = ("project_state", "backlog", "other_docs")
FIELDS = (
    *("agent", "tracker", "identifier", "attempt", "directory", "result_file", "ticket_file"),
    *("ticket", "comments", "feedback", "last_attempt", *DOC_FIELDS),
)
_NONE = "(none)"
_OUTSIDE = "a quotation from outside the workspace"


def load_template(path: Path | None) -> Template:
    path = path or Path(__file__).with_suffix(".md")
    try:
        template = Template(path.read_text("utf-8-sig"))
    except (OSError, UnicodeError) as error:
        raise RunnerError(f"cannot read the brief's template {path}: {error}") from None
    # Capitals are left alone, so that a template can speak of $LANEWAY_RESULT.
    if unknown := [n for n in template.get_identifiers() if n not in FIELDS and not n.isupper()]:
        known = ", ".join(f"${name}" for name in FIELDS)
        raise RunnerError(f"{path}: ${unknown[0]} is not a field; write $$ for a $, or use {known}")
    # A follow-up that was not told its feedback would do the ticket's work all over again.
    if "feedback" not in template.get_identifiers():
        return Template(f"{template.template}$feedback_after")
    return template


def sections(
    ticket: Ticket,
    directory: Path,
    last_summary: str | None,
    state_doc: str | None = None,
    project: Path | None = None,
) -> dict[str, str]:
    """Return the fields that come from the ticket and from the project's docs.

    `project` is the project's own folder, whose backlog may be in no commit.
    """
    names = (str(path.relative_to(directory)) for path in markdown_under(directory / "docs"))
    others = (f"- {name}" for name in names if name not in (STATE_DOC, BACKLOG_DOC))
    listed = (directory / "docs").resolve().is_relative_to(directory)
    state = state_doc and _truncated(state_doc, STATE_DOC)
    found = {
        "tracker": ticket.tracker,
        "identifier": ticket.identifier,
        "ticket": _ticket(ticket),
        "comments": _comments(ticket.comments),
        "last_attempt": quoted(last_summary or ""),
        "project_state": quoted(state) if state else _doc(directory, STATE_DOC),
        "backlog": _doc(directory, BACKLOG_DOC) or _doc(project or directory, BACKLOG_DOC),
        "other_docs": "\n".join(islice(others, MAX_DOCS if listed else 0)),
    }
    feedback = feedback_section(ticket)
    optional = {"feedback": feedback, "feedback_after": feedback and f"\n\n{feedback}"}
    return {name: text or _NONE for name, text in found.items()} | optional


def _comments(comments: Sequence[Comment]) -> str:
    """Return the latest that fit. One that is cut keeps its heading, which says whose it is."""
    shown: list[str] = []
    remaining = MAX_SECTION_LENGTH
    for each in reversed(comments):
        mark = f" ({_OUTSIDE})" if each.outside else ""
        heading = f"## {each.author}, {each.created_at}{mark}"
        body = quoted(each.body)
        if len(body) > remaining:
            shown += [f"{heading}\n\n> …{body[-remaining:]}"] if remaining > 0 else []
            shown.append("(Earlier ones are in $LANEWAY_TICKET.)")
            break
        shown.append(f"{heading}\n\n{body}")
        remaining -= len(shown[-1])
    return "\n\n".join(reversed(shown))


def _ticket(ticket: Ticket) -> str:
    title = f'"{ticket.title}" ({_OUTSIDE})' if ticket.title_outside else ticket.title
    parts = [
        f"{ticket.identifier}: {title}\n{ticket.url}\nStatus: {ticket.state}."
        f" Priority: {ticket.priority.lower()}. Labels: {', '.join(ticket.labels) or _NONE}.",
        quoted(_truncated(ticket.description, "$LANEWAY_TICKET")),
        _links(ticket.links),
        _links(ticket.outside_links, f" ({_OUTSIDE})"),
        _files(ticket.files),
    ]
    if project := ticket.project:
        about = quoted(_truncated(project.description, "$LANEWAY_TICKET"))
        parts += [f"## Project: {project.name}", about, _links(project.links)]
    return "\n\n".join(filter(None, parts))


def _links(links: Iterable[Link], mark: str = "") -> str:
    return "\n".join(f"- {link.title}: {link.url}{mark}" for link in links)


def _files(files: Sequence[File]) -> str:
    lines = []
    for file in files:
        shown = f", shown as {file.mention}" if file.mention else ""
        mark = f" ({_OUTSIDE})" if file.outside else ""
        lines.append(f"- {file.name}{shown}{mark}: {file.path or f'not fetched; {file.error}'}")
    return "\n".join(["## Files\n", *lines]) if lines else ""


def _doc(directory: Path, name: str) -> str:
    return quoted(
        _truncated(read_within(directory / name, directory, MAX_SECTION_LENGTH + 1), name)
    )


def _truncated(text: str, source: str) -> str:
    rest = f"\n(The rest is in {source}.)" if len(text) > MAX_SECTION_LENGTH else ""
    return text[:MAX_SECTION_LENGTH] + rest
