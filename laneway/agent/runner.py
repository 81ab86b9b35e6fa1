"""The runner's main loop: it claims jobs while it has a free slot, and reports each one."""

import asyncio
import os
import secrets
import socket
import time
from collections.abc import Awaitable
from contextlib import suppress
from typing import Any, TypeVar

import structlog

from laneway.agent.attempt import AttemptExecutor
from laneway.agent.client.api import NO_TIME_LIMIT, WAIT_SECONDS, ApiClient, JobClaim, Report
from laneway.agent.client.lease import Lease, LeaseLost
from laneway.agent.client.pause_notice import PauseNotice
from laneway.agent.command.failure_policy import TEMPORARY_FAILURE
from laneway.agent.deferred_jobs import DeferredJobs
from laneway.agent.finished_attempt import FinishedAttempt, failed, released
from laneway.agent.process.output import Output
from model.errors import Refused

log = structlog.get_logger()

T = TypeVar("T")

ONCE_RETRY_SECONDS = 120
SHUTDOWN_SECONDS = 5
_STOPPED = "The runner was stopped."


class AgentRunner:
    def __init__(
        self, client: ApiClient, executor: AttemptExecutor, concurrency: int, once: bool
    ) -> None:
        self._client, self._executor, self._once = client, executor, once
        name = f"{socket.gethostname()}:{os.getpid()}"
        self._identity = {"agent": executor.command.agent, "runner": name}
        self._deferred = DeferredJobs(client, executor.workspace.locks)
        self._slots = asyncio.Semaphore(concurrency)
        self._retry_seconds = ONCE_RETRY_SECONDS if once else NO_TIME_LIMIT
        self._paused_until = 0.0
        self._pause_notice = PauseNotice(client, self._identity)
        # Draining takes no more jobs; stopping also ends those that run.
        self._draining, self._stopping = asyncio.Event(), asyncio.Event()
        self._fatal: BaseException | None = None
        self._exit_code = 0
        # These jobs went back because the command seemed broken.
        self._free_retries: set[str] = set()

    def stop(self) -> None:
        """End the running commands and hand their jobs back, at no cost to them."""
        self._draining.set()
        self._stopping.set()

    async def run(self) -> int:
        """Return the exit code, or raise the fatal error once every job is handed back."""
        running = asyncio.create_task(self._run())
        try:
            return await asyncio.shield(running)
        except asyncio.CancelledError:
            self.stop()
            await asyncio.gather(running, return_exceptions=True)
            raise

    async def _run(self) -> int:
        cleanup = self._executor.cleanup
        async with asyncio.TaskGroup() as jobs:
            if not self._once:
                jobs.create_task(_cancel_on(self._draining, cleanup.run_periodically(self._client)))
            try:
                await _cancel_on(self._draining, self._take_jobs(jobs))
            except Refused as error:
                self._abort(error)
        await self._pause_notice.close()
        await self._deferred.close()
        if self._fatal:
            raise self._fatal
        if self._once:
            await _cancel_on(self._stopping, cleanup.run(self._client))
        return TEMPORARY_FAILURE if self._once and self._free_retries else self._exit_code

    async def _take_jobs(self, jobs: asyncio.TaskGroup) -> None:
        while await self._slots.acquire():
            while (left := self._paused_until - time.monotonic()) > 0:  # noqa: ASYNC110
                await asyncio.sleep(left)
            if self._draining.is_set():
                return
            answer = await self._claim(attempt_secret := secrets.token_urlsafe())
            if answer["job"]:
                jobs.create_task(self._run_job(JobClaim.model_validate(answer), attempt_secret))
                continue
            self._slots.release()
            if self._once and self._free_retries:
                log.warning("some jobs failed at once, and wait for another run")
                return
            if self._once and (answer["paused"] or not answer["open"]):
                paused = "dispatch is paused, by an operator or by the day's budget"
                log.info(paused if answer["paused"] else "the queue is empty")
                return

    async def _claim(self, attempt_secret: str) -> Any:
        try:
            return await self._client.call_with_retries(
                "Claim",
                self._retry_seconds,
                **self._identity,
                token=attempt_secret,
                wait=0 if self._once and self._free_retries else WAIT_SECONDS,
                untilEmpty=self._once,
            )
        except asyncio.CancelledError:
            # The server may have handed a job over just now.
            with suppress(Refused, TimeoutError):
                async with asyncio.timeout(SHUTDOWN_SECONDS):
                    report = released(_STOPPED).report.model_dump()
                    await self._client.call("Finish", token=attempt_secret, report=report)
            raise

    async def _run_job(self, claim: JobClaim, attempt_secret: str) -> None:
        lease = Lease(self._client, attempt_secret, claim.lease)
        output = Output(self._executor.launcher.mask)
        heartbeats = asyncio.create_task(lease.send_heartbeats(output))
        try:
            finished = await self._attempt(claim, lease, output, heartbeats)
            self._pause_or_drain(finished)
            report = finished.with_report(output=output.tail, usage=output.usage).report
            await self._report(claim, attempt_secret, report)
            if finished.busy_directory:
                self._deferred.add(claim.job.id, finished.busy_directory)
            await self._track_free_retries(claim.job.id, finished)
        except Refused as error:
            self._abort(error)
        finally:
            heartbeats.cancel()
            await asyncio.gather(heartbeats, return_exceptions=True)
            self._slots.release()

    async def _attempt(
        self, claim: JobClaim, lease: Lease, output: Output, heartbeats: asyncio.Task[None]
    ) -> FinishedAttempt:
        if self._paused_until > time.monotonic():
            return released("The runner is paused.")
        working = asyncio.create_task(
            self._executor.execute(claim, lease, output, self._client.download)
        )
        await _cancel_on(
            self._stopping, asyncio.wait([working, heartbeats], return_when="FIRST_COMPLETED")
        )
        working.cancel()
        await asyncio.wait([working])
        cause = working if not working.cancelled() else heartbeats if heartbeats.done() else None
        try:
            return (cause and cause.result()) or released(_STOPPED)
        except LeaseLost as lost:
            return released(str(lost))
        except Refused as error:
            return released(_STOPPED, fatal=error)
        except Exception as error:
            log.exception("an attempt broke", ticket=claim.ticket.identifier)
            return failed(f"The runner met an error ({type(error).__name__}); its log says more.")

    async def _track_free_retries(self, job: str, finished: FinishedAttempt) -> None:
        """Once the command has worked again, the jobs that it failed on need wait no longer."""
        self._free_retries.discard(job)
        if finished.is_free_retry:
            self._free_retries.add(job)
        while self._free_retries and finished.report.exit_code == 0:
            with suppress(Refused):
                await self._client.call("Wake", id=self._free_retries.pop())

    def _pause_or_drain(self, finished: FinishedAttempt) -> None:
        if finished.fatal:
            self._fatal = self._fatal or finished.fatal
            self._draining.set()
        elif finished.pause_seconds and self._once:
            self._exit_code = TEMPORARY_FAILURE
            self._draining.set()
        elif finished.pause_seconds:
            log.warning("pausing", seconds=finished.pause_seconds)
            self._paused_until = time.monotonic() + finished.pause_seconds
            self._pause_notice.show(finished.report.error or "", self._paused_until)

    async def _report(self, claim: JobClaim, attempt_secret: str, report: Report) -> None:
        """Work that is done is worth waiting for the server, though not through a shutdown."""
        variables: dict[str, Any] = {"token": attempt_secret, "report": report.model_dump()}
        sending = self._client.call_with_retries("Finish", self._retry_seconds, **variables)
        if not (receipt := await _cancel_on(self._stopping, sending)):
            with suppress(TimeoutError):
                async with asyncio.timeout(SHUTDOWN_SECONDS):
                    receipt = await self._client.call_with_retries("Finish", **variables)
        ticket = claim.ticket.identifier
        if not receipt:
            log.warning("not reported; the job returns when its lease ends", ticket=ticket)
        elif not receipt["accepted"]:
            log.warning("stopped", ticket=ticket, why=receipt["reason"])
        else:
            why = report.error or " ".join(report.reason)
            log.info(report.outcome.lower(), ticket=ticket, **{"why": why} if why else {})

    def _abort(self, error: Refused) -> None:
        self._fatal = self._fatal or error
        self.stop()


async def _cancel_on(event: asyncio.Event, work: Awaitable[T]) -> T | None:
    """Return the work's result. If the event comes first, cancel the work and return None."""
    task, interrupted = asyncio.ensure_future(work), asyncio.create_task(event.wait())
    await asyncio.wait([task, interrupted], return_when=asyncio.FIRST_COMPLETED)
    task.cancel()
    interrupted.cancel()
    await asyncio.wait([task])
    return None if task.cancelled() else task.result()
