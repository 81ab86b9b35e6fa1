"""Describes what a webhook delivery says may have changed. A hint only ever causes a read."""

from dataclasses import dataclass

from model.items.keys import Handle, ScopeName
from model.sync.run import DeliveryResult


@dataclass(frozen=True, slots=True)
class ItemHint:
    """Read this item, if it is mirrored, queued or in an enabled scope.

    Leave out the provider id where a delivery may spell it differently from the API: the key
    then finds the mirrored item. With `moved`, a read that finds nothing means a transfer.
    With `checks`, only a pull request's checks have changed.
    """

    handle: Handle
    moved: bool = False
    checks: bool = False


@dataclass(frozen=True, slots=True)
class CommitHint:
    """Read the scope's mirrored pull requests whose head is this commit."""

    scope: ScopeName
    sha: str


@dataclass(frozen=True, slots=True)
class LabelHint:
    """Read the mirrored items that carry this label, in one scope or in all."""

    label: str
    scope: ScopeName | None = None


@dataclass(frozen=True, slots=True)
class CycleHint:
    """Read the mirrored items whose cycle is stored under this name, in one scope or in all."""

    name: str
    scope: ScopeName | None = None


@dataclass(frozen=True, slots=True)
class ProjectHint:
    """Read the mirrored items of the project that has this provider id."""

    id: str
    scope: None = None


@dataclass(frozen=True, slots=True)
class ScopeHint:
    """The scope itself was created, renamed, moved or deleted: sweep and audit it now."""

    scope: ScopeName


@dataclass(frozen=True, slots=True)
class CommentHint:
    """Read this issue or pull request, if it is an agent's."""

    id_or_key: str
    scope: None = None


Hint = ItemHint | CommentHint | CommitHint | LabelHint | CycleHint | ProjectHint | ScopeHint


@dataclass(frozen=True, slots=True)
class ParsedDelivery:
    """`event` is a short name for people, such as `issues.closed`. With no hints it is ignored."""

    event: str
    hints: tuple[Hint, ...] = ()


@dataclass(frozen=True, slots=True)
class ReceivedDelivery:
    """This delivery has been verified and parsed, or refused, and has yet to be admitted."""

    event: str
    result: DeliveryResult
    detail: str = ""
    hints: tuple[Hint, ...] = ()
