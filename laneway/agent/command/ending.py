"""How the agent's command ended: its exit status, and what a driver read in its stream."""

from dataclasses import dataclass

from laneway.agent.process.launcher import ExitStatus


@dataclass(frozen=True, slots=True)
class Ending:
    status: ExitStatus
    error: str | None = None
    # The error is a refused key, a spent quota or a rate limit, which no ticket is to blame for.
    is_refused: bool = False
    at_budget: bool = False
    final_message: str = ""

    @property
    def ok(self) -> bool:
        return self.status.ok and not self.error

    @property
    def exit_code(self) -> int | None:
        """The runner takes a report of 0 for proof that the command works, so an error has none."""
        return None if self.error and self.status.code == 0 else self.status.code
