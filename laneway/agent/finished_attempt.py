"""How an attempt ended: the report for the server, and what the runner does next."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from laneway.agent.client.api import Report
from laneway.agent.process.masking import Mask


@dataclass(frozen=True, slots=True)
class FinishedAttempt:
    report: Report
    busy_directory: Path | None = None
    pause_seconds: float = 0
    # The job waits only because the command seems broken.
    is_free_retry: bool = False
    fatal: Exception | None = None

    def with_report(self, **changes: Any) -> Self:
        return replace(self, report=self.report.model_copy(update=changes))

    def with_remarks(self, *remarks: str | None) -> Self:
        """Add paragraphs to the summary."""
        summary = "\n\n".join(filter(None, (self.report.summary, *remarks)))
        return self.with_report(summary=summary or None)

    def masked(self, mask: Mask) -> Self:
        report = self.report
        return self.with_report(
            summary=report.summary and mask.text(report.summary),
            error=report.error and mask.text(report.error),
            reason=list(map(mask.text, report.reason)),
            needed=list(map(mask.text, report.needed)),
        )


def released(why: str, fatal: Exception | None = None) -> FinishedAttempt:
    """Hand the job back without using up an attempt."""
    return FinishedAttempt(Report(outcome="RELEASED", error=why), fatal=fatal)


def failed(why: str, **fields: Any) -> FinishedAttempt:
    return FinishedAttempt(Report(outcome="FAILED", error=why, **fields))
