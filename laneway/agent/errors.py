"""The errors that keep a job from running, by whose problem each is."""

from model.errors import Refused


class RunnerError(Refused):
    """This runner cannot work, whatever the ticket. Its job goes back at no cost."""


class AttemptFailed(Exception):
    """This attempt is spent; another may do better."""


class RemoteUnreachable(AttemptFailed):
    """A project's remote could not be fetched, which may be no fault of the ticket's."""


class TicketBlocked(Exception):
    """Trying again cannot help: the ticket is blocked."""

    def __init__(self, reason: str, needed: str) -> None:
        super().__init__(reason)
        self.reason, self.needed = reason, needed
