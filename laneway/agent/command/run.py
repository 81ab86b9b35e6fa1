"""One run of the agent's command on a ticket: its files, its time limit and its report."""

import asyncio
import os
import shutil
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from string import Template

from laneway.agent.client.api import Claim, Report
from laneway.agent.command.brief import DOC_FIELDS, sections
from laneway.agent.command.failure_policy import Excuse, Pacing
from laneway.agent.command.outcome_file import Outcome, read_outcome
from laneway.agent.errors import AttemptFailed, RunnerError
from laneway.agent.finished_attempt import Ending
from laneway.agent.process.launcher import Exit, Launcher, Output
from laneway.agent.sandbox.access import Access
from laneway.agent.workspace.layout import Workspace
from laneway.agent.workspace.preparation import Ready


def located(command: Sequence[str]) -> list[str]:
    """With its program found from here, so that a project's files cannot stand in for it."""
    if not command:
        raise RunnerError("name the agent's command after --, as in: -- claude -p")
    if not (program := shutil.which(os.path.expanduser(command[0]))):  # noqa: PTH111
        why = "it is not executable" if Path(command[0]).exists() else "there is no such command"
        raise RunnerError(f"cannot start {command[0]}: {why}")
    return [str(Path(program).absolute()), *command[1:]]


@dataclass(frozen=True, slots=True)
class Sessions:
    agent: str
    command: Sequence[str]
    after_success: Sequence[str]
    seconds: float
    template: Template
    workspace: Workspace
    pacing: Pacing

    async def run(self, claim: Claim, ready: Ready, output: Output) -> Ending:
        files = await asyncio.to_thread(self._write_files, claim, ready)
        output.log = files / "output.log"
        variables = {
            "LANEWAY_TICKET": str(files / "ticket.json"),
            "LANEWAY_RESULT": str(files / "result.json"),
        }
        launcher, access = ready.launcher, ready.access
        access = replace(
            access,
            writable=[*access.writable, files],
            readable=[*access.readable, self.workspace.docs],
            variables=variables,
        )
        began = time.monotonic()
        ended = await launcher.confined(
            self.command, access, output, self.seconds, files / "brief.md"
        )
        try:
            outcome = read_outcome(files / "result.json")
        except AttemptFailed as malformed:
            if ended.ok:
                return Ending(Report(outcome="FAILED", error=f"{malformed}.", exit_code=0))
            outcome = None
        if not ended.expired and not ended.timed_out:
            took = time.monotonic() - began
            if excuse := self._excuse(claim, ended.code, took):
                return _excused(excuse, ended.code)
        if not ended.ok:
            summary = outcome.summary if outcome else None
            error = self._failure(ended)
            return Ending(
                Report(outcome="FAILED", error=error, summary=summary, exit_code=ended.code)
            )
        outcome = outcome or Outcome(outcome="review")
        summary = outcome.summary
        if outcome.outcome != "blocked" and self.after_success:
            summary = await self._publish(summary, launcher, access, output)
        fields = {"outcome": outcome.outcome.upper(), "summary": summary or None, "exit_code": 0}
        return Ending(Report.model_validate(outcome.model_dump() | fields))

    def failed_before_start(self, claim: Claim, why: str) -> Ending:
        """It counts as a quick failure does, so that an outage blocks no ticket."""
        if excuse := self._excuse(claim, code=1, seconds=0):
            return _excused(replace(excuse, why=why), None)
        return Ending(Report(outcome="FAILED", error=why))

    def _excuse(self, claim: Claim, code: int, seconds: float) -> Excuse | None:
        is_last = claim.job.attempts + 1 >= claim.job.max_attempts
        return self.pacing.excuse(claim.ticket.id, code, seconds, is_last=is_last)

    def _write_files(self, claim: Claim, ready: Ready) -> Path:
        directory = ready.directory
        files = self.workspace.fresh("runs", claim.ticket.slug)
        fields = sections(claim.ticket, directory, claim.last_summary, ready.state, ready.project)
        # A command that worked in place may have written a passed value into the docs.
        docs = {name: ready.launcher.mask.text(fields[name]) for name in DOC_FIELDS}
        brief = self.template.safe_substitute(
            fields | docs,
            agent=self.agent,
            attempt=claim.job.attempts + 1,
            directory=directory,
            result_file=files / "result.json",
            ticket_file=files / "ticket.json",
        )
        (files / "brief.md").write_text(brief, "utf-8", errors="replace")
        (files / "ticket.json").write_text(claim.ticket.model_dump_json(indent=2), "utf-8")
        return files

    def _failure(self, ended: Exit) -> str:
        if ended.timed_out:
            return f"The command timed out after {self.seconds:g} s."
        if ended.expired:
            return "The command was stopped because its lease could not be renewed."
        return f"The command {ended}."

    async def _publish(
        self, summary: str, launcher: Launcher, access: Access, output: Output
    ) -> str:
        """The agent's work stands whatever happens here, so a failure is only told."""
        try:
            ended = await launcher.confined(self.after_success, access, output, self.seconds)
        except (RunnerError, AttemptFailed):
            failure = "could not be started"
        else:
            if ended.ok:
                return summary
            failure = str(ended)
        summary = summary or "The agent reported nothing."
        return f"{summary}\n\nThe after-success command {failure}."


def _excused(excuse: Excuse, code: int | None) -> Ending:
    report = Report(
        outcome="RELEASED", error=excuse.why, exit_code=code, retry_after=excuse.seconds
    )
    return Ending(report, pause=excuse.seconds if excuse.pauses_runner else 0, excused=True)
