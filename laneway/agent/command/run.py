"""One run of the agent's command on a ticket: its files, its time limit and its report."""

import asyncio
import os
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from string import Template

from laneway.agent.client.api import JobClaim, Report
from laneway.agent.command.brief import DOC_FIELDS, sections
from laneway.agent.command.ending import Ending
from laneway.agent.command.failure_policy import TEMPORARY_FAILURE, FailurePolicy, FreeRetry
from laneway.agent.command.outcome_file import Outcome, read_outcome, read_usage
from laneway.agent.command.ticket_files import Download, with_files
from laneway.agent.drivers.run import DriverRunner
from laneway.agent.errors import AttemptFailed, RunnerError
from laneway.agent.finished_attempt import FinishedAttempt, failed, released
from laneway.agent.process.launcher import Launcher
from laneway.agent.process.output import Output
from laneway.agent.process.watchdog import StopReason, Watchdog
from laneway.agent.sandbox.access import Access
from laneway.agent.workspace.layout import Workspace
from laneway.agent.workspace.preparation import PreparedDirectory

STOPPED_AT_BUDGET = "The run was stopped at its budget."


def resolve_command(command: Sequence[str]) -> list[str]:
    """Make the program's path absolute, so that a project's files cannot stand in for it."""
    if not command:
        raise RunnerError(
            "name the agent's command after --, as in: -- ./my-agent.sh; or give --driver"
        )
    if not (program := shutil.which(os.path.expanduser(command[0]))):  # noqa: PTH111
        why = "it is not executable" if Path(command[0]).exists() else "there is no such command"
        raise RunnerError(f"cannot start {command[0]}: {why}")
    return [str(Path(program).absolute()), *command[1:]]


@dataclass(frozen=True, slots=True)
class AgentCommand:
    agent: str
    argv: Sequence[str]
    after_success: Sequence[str]
    timeout: float
    template: Template
    workspace: Workspace
    failure_policy: FailurePolicy
    stall_timeout: float | None = None
    driver: DriverRunner | None = None

    async def run(
        self, claim: JobClaim, prepared: PreparedDirectory, output: Output, download: Download
    ) -> FinishedAttempt:
        files = await asyncio.to_thread(self.workspace.empty_folder, "runs", claim.ticket.slug)
        ticket = await with_files(claim.ticket, files / "files", download)
        claim = claim.model_copy(update={"ticket": ticket})
        await asyncio.to_thread(self._write_files, files, claim, prepared)
        output.log = files / "output.log"
        variables = {
            "LANEWAY_TICKET": str(files / "ticket.json"),
            "LANEWAY_RESULT": str(files / "result.json"),
        }
        launcher, access = prepared.launcher, prepared.access
        access = replace(
            access,
            writable=[*access.writable, files],
            readable=[*access.readable, self.workspace.docs],
            variables=variables,
        )
        began = time.monotonic()
        ended = await self._run_command(claim, launcher, access, output, files)
        if ended.at_budget:
            return released(STOPPED_AT_BUDGET)
        try:
            outcome = self._read_outcome(files / "result.json")
        except AttemptFailed as malformed:
            if ended.ok:
                return failed(f"{malformed}.", exit_code=0)
            outcome = None
        if retry := self._free_retry_after(claim, ended, time.monotonic() - began):
            return _released_for(retry, ended.exit_code)
        if not ended.ok:
            summary = outcome.summary if outcome else None
            return failed(self._failure(ended), summary=summary, exit_code=ended.exit_code)
        outcome = outcome or Outcome(outcome="review", summary=ended.final_message)
        summary = outcome.summary
        if outcome.outcome != "blocked" and self.after_success:
            summary = await self._run_after_success(summary, launcher, access, output)
        fields = {"outcome": outcome.outcome.upper(), "summary": summary or None, "exit_code": 0}
        return FinishedAttempt(Report.model_validate(outcome.model_dump() | fields))

    def failed_before_start(self, claim: JobClaim, why: str) -> FinishedAttempt:
        """Count this as a quick failure, so that an outage blocks no ticket."""
        if retry := self._free_retry(claim, code=1, seconds=0):
            return _released_for(replace(retry, why=why), None)
        return failed(why)

    async def _run_command(
        self, claim: JobClaim, launcher: Launcher, access: Access, output: Output, files: Path
    ) -> Ending:
        if self.driver:
            return await self.driver.run(claim, launcher, access, output, files)
        brief, watchdog = files / "brief.md", Watchdog(self.stall_timeout)
        try:
            return Ending(
                await launcher.run_sandboxed(
                    self.argv, access, output, self.timeout, brief, watchdog
                )
            )
        finally:
            # What a run has spent counts however it ends, even when it is cancelled.
            with suppress(AttemptFailed):
                output.usage = read_usage(files / "result.json")

    def _read_outcome(self, path: Path) -> Outcome | None:
        """A driver measures the usage itself, so there the file's figures are not checked."""
        if not self.driver:
            read_usage(path)
        return read_outcome(path)

    def _free_retry_after(self, claim: JobClaim, ended: Ending, seconds: float) -> FreeRetry | None:
        if ended.status.expired or ended.status.stopped:
            return None
        if not ended.error:
            return self._free_retry(claim, ended.status.code, seconds)
        if not (
            retry := self._free_retry(claim, TEMPORARY_FAILURE if ended.is_refused else 1, seconds)
        ):
            return None
        why = "The model's provider refused the run, so its runner is paused."
        return replace(retry, why=f"{why if ended.is_refused else retry.why} {ended.error}")

    def _free_retry(self, claim: JobClaim, code: int, seconds: float) -> FreeRetry | None:
        is_last = claim.job.attempts + 1 >= claim.job.max_attempts
        return self.failure_policy.free_retry(claim.ticket.id, code, seconds, is_last=is_last)

    def _write_files(self, files: Path, claim: JobClaim, prepared: PreparedDirectory) -> None:
        ticket, directory, summary = claim.ticket, prepared.directory, claim.last_summary
        fields = sections(ticket, directory, summary, prepared.state_doc, prepared.project)
        # A command that worked in place may have written a passed value into the docs.
        docs = {name: prepared.launcher.mask.text(fields[name]) for name in DOC_FIELDS}
        brief = self.template.safe_substitute(
            fields | docs,
            agent=self.agent,
            attempt=claim.job.attempts + 1,
            directory=directory,
            result_file=files / "result.json",
            ticket_file=files / "ticket.json",
        )
        (files / "brief.md").write_text(brief, "utf-8", errors="replace")
        (files / "ticket.json").write_text(ticket.model_dump_json(indent=2), "utf-8")

    def _failure(self, ended: Ending) -> str:
        if ended.status.stopped is StopReason.SILENCE:
            return (
                f"The command was stopped because it printed nothing for {self.stall_timeout:g} s."
            )
        if ended.status.timed_out:
            return f"The command timed out after {self.timeout:g} s."
        if ended.status.expired:
            return "The command was stopped because its lease could not be renewed."
        return ended.error or f"The command {ended.status}."

    async def _run_after_success(
        self, summary: str, launcher: Launcher, access: Access, output: Output
    ) -> str:
        """Return the summary. The agent's work stands, so a failure here is only added to it."""
        try:
            ended = await launcher.run_sandboxed(self.after_success, access, output, self.timeout)
        except (RunnerError, AttemptFailed):
            failure = "could not be started"
        else:
            if ended.ok:
                return summary
            failure = str(ended)
        summary = summary or "The agent reported nothing."
        return f"{summary}\n\nThe after-success command {failure}."


def _released_for(retry: FreeRetry, code: int | None) -> FinishedAttempt:
    report = Report(outcome="RELEASED", error=retry.why, exit_code=code, retry_after=retry.seconds)
    pause = retry.seconds if retry.pauses_runner else 0
    return FinishedAttempt(report, pause_seconds=pause, is_free_retry=True)
