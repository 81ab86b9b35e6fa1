"""Describes the writes to a ticket's state and labels."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class TicketEdit:
    """This is what a writer sends. On a forge, `status_id` is that of `OPEN` or `CLOSED`.

    Labels match in any case.
    """

    status_id: str | None = None
    add: tuple[str, ...] = ()
    remove: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Move:
    """A move is one write to a ticket's state and labels, after a `comment` if it has one."""

    state_id: str | None = None
    add: tuple[str, ...] = ()
    remove: tuple[str, ...] = ()
    comment: str | None = None
    # The name is only for people to read afterwards; the state is known by its id.
    state_name: str | None = field(default=None, compare=False)

    @property
    def edits(self) -> bool:
        return bool(self.state_id or self.add or self.remove)
