"""One attempt at a claimed job: prepare its directory, run the command there, and publish."""

import asyncio
from dataclasses import dataclass, replace

import structlog

from laneway.agent.checkouts.cleanup import CheckoutCleanup
from laneway.agent.client.api import JobClaim, Report
from laneway.agent.client.lease import Lease
from laneway.agent.command.run import AgentCommand
from laneway.agent.command.ticket_files import Download
from laneway.agent.deferred_jobs import DEFERRED_SECONDS
from laneway.agent.errors import AttemptFailed, RemoteUnreachable, RunnerError, TicketBlocked
from laneway.agent.finished_attempt import FinishedAttempt, failed, released
from laneway.agent.process.launcher import Launcher
from laneway.agent.process.output import Output
from laneway.agent.publishing.publisher import Publisher
from laneway.agent.sandbox.setup import check_sandbox
from laneway.agent.workspace.directory_rules import DirectoryRules
from laneway.agent.workspace.layout import Workspace
from laneway.agent.workspace.locks import DirectoryBusy
from laneway.agent.workspace.preparation import DirectoryPreparer, PreparedDirectory

log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class AttemptExecutor:
    workspace: Workspace
    rules: DirectoryRules
    preparer: DirectoryPreparer
    command: AgentCommand
    launcher: Launcher
    cleanup: CheckoutCleanup
    publisher: Publisher

    async def execute(
        self, claim: JobClaim, lease: Lease, output: Output, download: Download
    ) -> FinishedAttempt:
        """Raise `LeaseLost` if the server refuses the start."""
        try:
            finished = await self._run(claim, lease, output, download)
        except DirectoryBusy as busy:
            why = f"Another job is working in {self.workspace.relative(busy.directory)}."
            report = Report(outcome="RELEASED", error=why, retry_after=DEFERRED_SECONDS)
            finished = FinishedAttempt(report, busy_directory=busy.directory)
        except TicketBlocked as blocked:
            reason, needed = [blocked.reason], [blocked.needed]
            finished = FinishedAttempt(Report(outcome="BLOCKED", reason=reason, needed=needed))
        except RemoteUnreachable as unreachable:
            finished = self.command.failed_before_start(claim, str(unreachable))
        except (AttemptFailed, RunnerError, OSError) as error:
            finished = await self._after_error(error)
        return finished.masked(self.launcher.mask)

    async def _run(
        self, claim: JobClaim, lease: Lease, output: Output, download: Download
    ) -> FinishedAttempt:
        await asyncio.to_thread(self.workspace.check)
        choice = await asyncio.to_thread(self.rules.choose, claim.ticket)
        launcher = replace(self.launcher, deadline=lease.deadline)
        async with self.preparer.prepare(choice, claim.ticket, launcher) as prepared:
            await lease.start_attempt(str(prepared.directory), prepared.notes)
            log.info("started", ticket=claim.ticket.identifier, directory=str(prepared.directory))
            finished = await self.command.run(claim, prepared, output, download)
            if finished.report.outcome in ("REVIEW", "DONE"):
                finished = await self._publish(finished, claim, prepared, lease)
        return finished.with_remarks(prepared.keep_failure)

    async def _publish(
        self, finished: FinishedAttempt, claim: JobClaim, prepared: PreparedDirectory, lease: Lease
    ) -> FinishedAttempt:
        try:
            published = await self.publisher.publish(claim.ticket, prepared, lease.publish_target)
        except AttemptFailed as error:
            # The next attempt is shown the summary, so that must say what is left to do.
            return finished.with_report(outcome="FAILED", error=str(error)).with_remarks(str(error))
        outcome = "REVIEW" if published.falls_short else finished.report.outcome
        finished = finished.with_report(outcome=outcome, push=published.push)
        return finished.with_remarks(*published.remarks)

    async def _after_error(self, error: Exception) -> FinishedAttempt:
        """Count the error against the ticket, unless this runner turns out to be broken."""
        try:
            if isinstance(error, AttemptFailed):
                await check_sandbox(self.launcher)
                return failed(str(error))
            if isinstance(error, OSError):
                self.workspace.check()
                return failed(f"The project's directory could not be used: {error}.")
        except RunnerError as broken:
            error = broken
        return released(f"The runner stopped: {error}.", fatal=error)
