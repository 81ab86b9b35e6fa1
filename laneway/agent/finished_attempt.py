"""How an attempt ended, for the server and for the runner."""

from dataclasses import dataclass, replace
from pathlib import Path

from laneway.agent.client.api import Report
from laneway.agent.process.masking import Mask


@dataclass(frozen=True, slots=True)
class Ending:
    """What to tell the server, and what the runner is to do about it."""

    report: Report
    busy: Path | None = None
    pause: float = 0
    # Its job waits only because the command seems broken.
    excused: bool = False
    fatal: Exception | None = None

    def adding(self, remark: str | None) -> "Ending":
        summary = "\n\n".join(filter(None, (self.report.summary, remark))) or None
        return replace(self, report=self.report.model_copy(update={"summary": summary}))

    def masked(self, mask: Mask) -> "Ending":
        report = self.report
        texts = {"summary": report.summary, "error": report.error}
        lists = {"reason": report.reason, "needed": report.needed}
        masked = {name: text and mask.text(text) for name, text in texts.items()} | {
            name: list(map(mask.text, points)) for name, points in lists.items()
        }
        return replace(self, report=report.model_copy(update=masked))


def released(why: str, retry_after: float = 0) -> Report:
    return Report(outcome="RELEASED", error=why, retry_after=retry_after)
