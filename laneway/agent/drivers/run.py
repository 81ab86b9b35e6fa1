"""Runs a driver's program for one attempt: it resumes the ticket's session, or starts afresh."""

import asyncio
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from laneway.agent.client.api import JobClaim
from laneway.agent.command.ending import Ending
from laneway.agent.command.tokens import TokenPrices
from laneway.agent.drivers.driver import Driver, Invocation
from laneway.agent.drivers.event_reader import EventReader
from laneway.agent.drivers.meter import Meter
from laneway.agent.drivers.session_log import SessionLog
from laneway.agent.drivers.sessions import TicketSession
from laneway.agent.drivers.stream import Event, EventStream, Failure
from laneway.agent.drivers.transcript import Transcript
from laneway.agent.drivers.variables import DriverVariables
from laneway.agent.process.launcher import ExitStatus, Launcher
from laneway.agent.process.output import Output
from laneway.agent.process.watchdog import StopReason, Watchdog
from laneway.agent.sandbox.access import Access
from laneway.agent.workspace.layout import Workspace

LOG_POLL_SECONDS = 0.25
MAX_ERROR_LENGTH = 1000
MAX_SUMMARY_LENGTH = 20_000


@dataclass(frozen=True, slots=True, kw_only=True)
class DriverRunner:
    driver: Driver
    program: Sequence[str]
    flags: Sequence[str]
    variables: DriverVariables
    prices: TokenPrices | None
    timeout: float
    stall_timeout: float | None
    is_sandboxed: bool
    workspace: Workspace

    async def run(
        self, claim: JobClaim, launcher: Launcher, access: Access, output: Output, files: Path
    ) -> Ending:
        """`files` is the run's folder. The usage goes to `output` as it becomes known."""
        owner = {
            "driver": self.driver.name,
            "ticket": claim.ticket.id,
            "directory": str(access.directory),
        }
        session = TicketSession(self.workspace, claim.ticket.slug, owner)
        await asyncio.to_thread(session.open)
        async with self.workspace.temporary() as private:
            # Before a second start, the first could have put a link in the place of the brief.
            brief = await asyncio.to_thread(shutil.copyfile, files / "brief.md", private / "brief")
            meter = Meter(self.prices, claim.budget_left)
            attempt = _Attempt(self, session, meter, launcher, access, output, brief)
            return await attempt.run(files / "result.json")


class _Attempt:
    def __init__(
        self,
        runner: DriverRunner,
        session: TicketSession,
        meter: Meter,
        launcher: Launcher,
        access: Access,
        output: Output,
        brief: Path,
    ) -> None:
        self._runner, self._driver, self._session = runner, runner.driver, session
        self._launcher, self._access, self._brief = launcher, access, brief
        self._output, self._meter = output, meter
        self._transcript = Transcript(output, launcher.mask, access.directory)
        self._deadline = time.monotonic() + runner.timeout

    async def run(self, outcome_file: Path) -> Ending:
        if self._meter.is_at_budget:
            return Ending(ExitStatus(0, StopReason.REQUESTED), at_budget=True)
        if resumed := self._session.id:
            self._transcript.note("Resuming the ticket's conversation.")
        status, stream = await self._start(resumed)
        if resumed and _could_not_resume(status, stream) and not self._meter.is_at_budget:
            self._transcript.note("The conversation could not be resumed, so a new one begins.")
            with suppress(OSError):
                await asyncio.to_thread(outcome_file.unlink)
            status, stream = await self._start(None)
        return self._ending(status, stream)

    async def _start(self, session_id: str | None) -> tuple[ExitStatus, EventStream]:
        # A runner that was killed has left the state as its command had it.
        await self._scrub()
        try:
            log = SessionLog(
                self._session.state, self._driver.log_pattern, self._driver.usage_markers
            )
            logged = await asyncio.to_thread(log.read)
            earlier = [record for path, record in logged if session_id and session_id in path.name]
            self._meter.add(stream := self._driver.stream(self._transcript, earlier))
            status = await self._run_program(session_id, stream, log)
        finally:
            await self._scrub()
        if stream.failure is Failure.CONTEXT_OVERFLOW:
            self._session.forget()
        return status, stream

    async def _scrub(self) -> None:
        kept = self._driver.log_pattern.partition("/")[0]
        await asyncio.to_thread(self._session.scrub, kept, self._launcher.mask)

    async def _run_program(
        self, session_id: str | None, stream: EventStream, log: SessionLog
    ) -> ExitStatus:
        runner, state = self._runner, self._session.state
        invocation = Invocation(
            flags=runner.flags,
            is_sandboxed=runner.is_sandboxed,
            writable=self._access.writable,
            session_id=session_id,
            budget=self._meter.budget_left,
        )
        command = [*runner.program, *self._driver.arguments(invocation)]
        variables = self._driver.configure(state, runner.variables.values)
        access = replace(
            self._access,
            writable=[*self._access.writable, state],
            variables={**self._access.variables, **variables},
        )
        watchdog, exited = Watchdog(runner.stall_timeout), asyncio.Event()

        def on_event(event: Event) -> None:
            stream.on_event(event)
            self._on_progress(stream, watchdog)

        reader = EventReader(self._output, self._transcript, on_event)
        following = asyncio.create_task(self._follow(log, stream, watchdog, exited))
        try:
            seconds = self._deadline - time.monotonic()
            return await self._launcher.run_sandboxed(
                command, access, reader, seconds, self._brief, watchdog
            )
        finally:
            exited.set()
            await following

    async def _follow(
        self, log: SessionLog, stream: EventStream, watchdog: Watchdog, exited: asyncio.Event
    ) -> None:
        """Read the log while the program runs, and once more after it has exited."""
        is_last = False
        while not is_last:
            with suppress(TimeoutError):
                await asyncio.wait_for(exited.wait(), LOG_POLL_SECONDS)
            is_last = exited.is_set()
            for _, record in await asyncio.to_thread(log.read):
                stream.on_record(record)
            self._on_progress(stream, watchdog)

    def _on_progress(self, stream: EventStream, watchdog: Watchdog) -> None:
        self._output.usage = self._meter.usage
        # During an outage, a new session with no answer must not displace one with a history.
        if stream.has_answer and stream.session_id:
            self._session.save(stream.session_id)
        if self._meter.is_at_budget and not stream.is_complete:
            watchdog.request_stop()

    def _ending(self, status: ExitStatus, stream: EventStream) -> Ending:
        shortened, title = self._transcript.shortened, self._driver.title
        if status.stopped is StopReason.REQUESTED and stream.is_complete:
            # The work was finished, and is paid for, before the stop reached the program.
            status = ExitStatus(0)
        if stream.is_complete:
            return Ending(status, final_message=shortened(stream.final_message, MAX_SUMMARY_LENGTH))
        if status.stopped is StopReason.REQUESTED or self._meter.is_at_budget:
            return Ending(status, at_budget=True)
        if stream.failure:
            error = f"{title} failed: {shortened(stream.error, MAX_ERROR_LENGTH)}"
            return Ending(status, error, is_refused=stream.failure is Failure.REFUSED)
        return Ending(status, f"{title} exited before it had finished." if status.ok else None)


def _could_not_resume(status: ExitStatus, stream: EventStream) -> bool:
    if status.stopped or status.expired or stream.is_complete or stream.failure is Failure.REFUSED:
        return False
    return stream.failure is Failure.CONTEXT_OVERFLOW or not stream.has_answer
