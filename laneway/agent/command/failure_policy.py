"""Tells a broken command or a spent quota from a bad ticket, and says how long to wait."""

from dataclasses import dataclass

TEMPORARY_FAILURE = 75
QUICK_FAILURES = 3
MAX_PAUSE_FACTOR = 32


@dataclass(frozen=True, slots=True)
class FreeRetry:
    """The job waits for `seconds` without using up an attempt. The runner may pause as long."""

    why: str
    seconds: float
    pauses_runner: bool


class FailurePolicy:
    def __init__(self, pause: float, quick: float) -> None:
        self._pause, self._quick = pause, quick
        # These tickets have failed quickly since the command last worked, and those before that.
        self._failing: set[str] = set()
        self._failed_earlier: set[str] = set()
        self._factor = 1

    def free_retry(
        self, ticket: str, code: int, seconds: float, *, is_last: bool
    ) -> FreeRetry | None:
        """Return None for a run that counts. `is_last` says that counting it would block."""
        if code == TEMPORARY_FAILURE:
            why = f"The command exited with status {code}, so its runner is paused."
            return FreeRetry(why, self._next_pause(), pauses_runner=True)
        if code == 0 or seconds >= self._quick:
            self._failed_earlier = (self._failed_earlier | self._failing) - {ticket}
            self._failing, self._factor = set(), 1
            return None
        is_new = ticket not in self._failing
        self._failing.add(ticket)
        is_widespread = len(self._failing) >= QUICK_FAILURES
        if is_widespread and is_new:
            why = "The command failed at once on several tickets in a row, so its runner is paused."
            return FreeRetry(why, self._next_pause(), pauses_runner=True)
        if is_widespread or (is_last and ticket not in self._failed_earlier):
            # The runner goes on, and this job waits at least while the others fail twice over.
            # Otherwise tickets that always fail would keep a healthy one from its turn.
            wait = max(self._next_pause(), 2 * len(self._failing) * seconds)
            why = (
                "The command failed at once, and has worked on no ticket since. The runner may be"
                " at fault, so this ticket is tried again and not blocked."
            )
            return FreeRetry(why, wait, pauses_runner=False)
        if is_last:
            self._failed_earlier.discard(ticket)
        return None

    def _next_pause(self) -> float:
        factor, self._factor = self._factor, min(2 * self._factor, MAX_PAUSE_FACTOR)
        return self._pause * factor
