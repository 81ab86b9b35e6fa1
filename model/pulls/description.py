"""Words the pull request that is opened for a ticket."""

import re
from dataclasses import dataclass
from uuid import UUID

from model.items.keys import Key, ScopeName
from model.outbox.entry import LONGEST_COMMENT
from model.pulls.activity import NewPullRequest
from model.tickets.hidden_text import one_line

# GitLab and Gitea take 255 characters.
_LONGEST_TITLE = 240
# A forge closes what follows one of these, and a ticket's words must close nothing.
_CLOSING_WORD = re.compile(
    r"\b(clos|fi(?=x)|resolv|implemen(?=t)|reope(?=n))(?=\w{0,6}:?\s+(?:issues?\s+)?"
    r"(?:[\w./-]*[#!]\d|https?://|[a-z][a-z0-9_]*-\d))",
    re.IGNORECASE,
)
_WORD_JOINER = "\u2060"


@dataclass(frozen=True, slots=True, kw_only=True)
class PushedBranch:
    """This is a ticket's branch that wants a pull request. `id` is its `AgentPull`'s."""

    id: UUID
    scope: ScopeName
    branch: str
    base: str
    agent: str
    summary: str
    ticket_key: Key
    # An erased ticket has none.
    ticket_title: str | None
    ticket_url: str
    is_ticket_deleted: bool
    # The ticket is at the same forge as the repository.
    is_local: bool


def pull_request_for(pushed: PushedBranch, *, is_public: bool) -> NewPullRequest:
    """A public repository gets the ticket's key and none of its text, which a summary may repeat.

    No closing word is used, since only `agent_completes` may let a merge finish the ticket.
    """
    key = pushed.ticket_key
    # Here, another forge's key would name an issue of this one. Its address has no title in it.
    is_foreign = key.sigil != "-" and not pushed.is_local
    name = f"`{key}`" if is_foreign else str(key)
    by_address = is_foreign or not (is_public or pushed.is_local)
    link = f"Part of {pushed.ticket_url if by_address else key}"
    signature = f"🤖 Written by the agent {pushed.agent}. Reviews and failed checks go back to it."
    if is_public:
        title, parts = name, [link, signature]
    else:
        subject = pushed.ticket_title
        title = f"{name}: {_closing_nothing(one_line(subject))}" if subject else name
        parts = [link, signature, _closing_nothing(pushed.summary.strip()[:LONGEST_COMMENT])]
    body = "\n\n".join(filter(None, parts))
    return NewPullRequest(
        branch=pushed.branch, base=pushed.base, title=title[:_LONGEST_TITLE], body=body
    )


def _closing_nothing(text: str) -> str:
    return _CLOSING_WORD.sub(rf"\1{_WORD_JOINER}", text)
