"""Describes a tracker's issue as the rules for agents see it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from model.items.item import Priority, Status
from model.items.keys import Handle

WAITING_AGENT = "waiting:agent"
WAITING_USER = "waiting:user"
# These are the only statuses that a forge has. `label_workflow` makes more of labels.
OPEN = Status("open", "Open", "")
CLOSED = Status("closed", "Closed", "")
LARGEST_FILE = 25_000_000


class ActorKind(StrEnum):
    # On a forge, this is someone with write access to the repository.
    MEMBER = "MEMBER"
    GUEST = "GUEST"
    # This person has an account, and no write access.
    READER = "READER"
    # This person has no account, or their words were synced from another service.
    EXTERNAL = "EXTERNAL"
    BOT = "BOT"
    # The tracker names nobody, as it may for an automation or a deleted account.
    UNNAMED = "UNNAMED"


@dataclass(frozen=True, slots=True)
class Actor:
    """`identities` are as `model.agents.accounts.accounts_of` gives them."""

    kind: ActorKind
    name: str = ""
    identities: frozenset[str] = frozenset()
    # Laneway's own writes appear under this user, who may also be a person.
    is_credential: bool = False
    # This person asked on the board, and Laneway wrote it for them.
    through_board: bool = False


class Field(StrEnum):
    TITLE = "title"
    DESCRIPTION = "description"
    PROJECT = "project"
    PRIORITY = "priority"


@dataclass(frozen=True, slots=True, kw_only=True)
class TicketEvent:
    """An event is one actor's history entry. The tracker may add to it until `ended_at`."""

    actor: Actor
    at: datetime
    ended_at: datetime
    state_id: str | None = None
    from_status: str | None = None
    # It assigned or delegated the ticket to these identities, and they still hold it.
    assigned: frozenset[str] = frozenset()
    # These are labels, in lower case.
    added: frozenset[str] = frozenset()
    removed: frozenset[str] = frozenset()
    edited: frozenset[Field] = frozenset()


@dataclass(frozen=True, slots=True)
class CommentInfo:
    """This is a comment without its text. `at` is when it was written or last edited."""

    id: str
    author: Actor
    created_at: datetime
    at: datetime


@dataclass(frozen=True, slots=True)
class Blocker:
    """This issue blocks a ticket and is not known to be closed. `id` is None if unreadable."""

    id: str | None
    name: str


class ActivityKind(StrEnum):
    """This is what an agent's words are in an agent session, whose state follows from the last."""

    THOUGHT = "THOUGHT"
    ELICITATION = "ELICITATION"
    RESPONSE = "RESPONSE"


class PromptKind(StrEnum):
    DELEGATION = "DELEGATION"
    MESSAGE = "MESSAGE"
    STOP = "STOP"


@dataclass(frozen=True, slots=True)
class Activity:
    id: str
    kind: ActivityKind
    at: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class AgentSession:
    """A tracker opens a session when a ticket is delegated to Laneway's own app."""

    # These four are of its latest prompt.
    prompt_id: str
    prompted_at: datetime
    prompted_by: Actor
    prompt: PromptKind
    # This is the agent's last activity since that prompt.
    answer: Activity | None = None

    @property
    def is_finished(self) -> bool:
        return self.answer is not None and self.answer.kind is ActivityKind.RESPONSE


@dataclass(frozen=True, slots=True, kw_only=True)
class Ticket:
    """This is one live read of a ticket. `holders` are its assignees' and delegate's accounts.

    `id` is the provider id, and `updated_at` the update time, exactly as the mirror has them.
    """

    id: str
    handle: Handle
    team_key: str
    title: str
    description: str
    priority: Priority
    project_id: str | None
    status: Status
    labels: tuple[str, ...]
    label_ids: Mapping[str, str]
    # A ticket is closed if it is completed, cancelled, archived or trashed.
    closed: bool
    holders: frozenset[str]
    creator: Actor
    blockers: tuple[Blocker, ...]
    comments: tuple[CommentInfo, ...]
    # The oldest event comes first.
    history: tuple[TicketEvent, ...]
    # The last change is so recent that the history may yet tell who made it.
    history_lags: bool
    created_at: datetime
    updated_at: datetime
    # The history never tells of a change to the description.
    hides_edits: bool = False
    # A forge's reader leaves this empty. It has the labels that stand for a status, in lower case.
    status_labels: frozenset[str] = frozenset()
    session: AgentSession | None = None

    @property
    def last_move(self) -> TicketEvent | None:
        """Return the event that put it in its state, if the history has it."""
        last = next((event for event in reversed(self.history) if event.state_id), None)
        return last if last and last.state_id == self.status.id else None

    @property
    def waiting(self) -> frozenset[str]:
        """Return which of the two waiting labels it has, however they are capitalised."""
        return frozenset(map(folded, self.labels)) & {WAITING_AGENT, WAITING_USER}


def folded(label: str) -> str:
    return label.strip().lower()
