"""Claims jobs while it has room for them, and sees that each one is reported."""

import asyncio
import os
import secrets
import socket
import time
from collections.abc import Awaitable
from contextlib import suppress
from typing import Any, TypeVar

import structlog

from laneway.agent.attempt import Attempts
from laneway.agent.client.api import FOR_EVER, WAIT_SECONDS, Claim, Client, Report
from laneway.agent.client.lease import LeaseLost, Tenure
from laneway.agent.client.pause_notice import PauseNotice
from laneway.agent.command.failure_policy import TEMPORARY_FAILURE
from laneway.agent.deferred_jobs import Parking
from laneway.agent.finished_attempt import Ending, released
from laneway.agent.process.launcher import Output
from model.errors import Refused

log = structlog.get_logger()

T = TypeVar("T")

ONCE_PATIENCE = 120
FAREWELL_SECONDS = 5
_STOPPED = "The runner was stopped."


class Runner:
    def __init__(self, client: Client, attempts: Attempts, concurrency: int, once: bool) -> None:
        self._client, self._attempts, self._once = client, attempts, once
        self._who = {
            "agent": attempts.sessions.agent,
            "runner": f"{socket.gethostname()}:{os.getpid()}",
        }
        self._parking = Parking(client, attempts.workspace)
        self._room = asyncio.Semaphore(concurrency)
        self._patience = ONCE_PATIENCE if once else FOR_EVER
        self._paused_until = 0.0
        self._notice = PauseNotice(client, self._who)
        # Draining takes no more jobs; stopping also ends those that run.
        self._draining, self._stopping = asyncio.Event(), asyncio.Event()
        self._fatal: BaseException | None = None
        self._status = 0
        # The jobs that went back because the command seemed broken.
        self._excused: set[str] = set()

    def stop(self) -> None:
        """Ends the running commands and hands their jobs back, at no cost to them."""
        self._draining.set()
        self._stopping.set()

    async def run(self) -> int:
        """The exit status. Raises what made it give up, once every job is handed back."""
        running = asyncio.create_task(self._run())
        try:
            return await asyncio.shield(running)
        except asyncio.CancelledError:
            self.stop()
            await asyncio.gather(running, return_exceptions=True)
            raise

    async def _run(self) -> int:
        cleanup = self._attempts.cleanup
        async with asyncio.TaskGroup() as jobs:
            if not self._once:
                jobs.create_task(_unless(self._draining, cleanup.repeat(self._client)))
            try:
                await _unless(self._draining, self._take_jobs(jobs))
            except Refused as error:
                self._give_up(error)
        await self._notice.close()
        await self._parking.close()
        if self._fatal:
            raise self._fatal
        if self._once:
            await _unless(self._stopping, cleanup.run(self._client))
        return TEMPORARY_FAILURE if self._once and self._excused else self._status

    async def _take_jobs(self, jobs: asyncio.TaskGroup) -> None:
        while await self._room.acquire():
            while (rest := self._paused_until - time.monotonic()) > 0:  # noqa: ASYNC110
                await asyncio.sleep(rest)
            if self._draining.is_set():
                return
            answer = await self._claim(token := secrets.token_urlsafe())
            if answer["job"]:
                jobs.create_task(self._serve(Claim.model_validate(answer), token))
                continue
            self._room.release()
            if self._once and self._excused:
                log.warning("some jobs failed at once, and wait for another run")
                return
            if self._once and (answer["paused"] or not answer["open"]):
                log.info("dispatch is paused" if answer["paused"] else "the queue is empty")
                return

    async def _claim(self, token: str) -> Any:
        try:
            return await self._client.insist(
                "Claim",
                self._patience,
                **self._who,
                token=token,
                wait=0 if self._once and self._excused else WAIT_SECONDS,
                untilEmpty=self._once,
            )
        except asyncio.CancelledError:
            # The server may have handed a job over just now.
            with suppress(Refused, TimeoutError):
                async with asyncio.timeout(FAREWELL_SECONDS):
                    await self._client.call("Finish", **_finishing(token, released(_STOPPED)))
            raise

    async def _serve(self, claim: Claim, token: str) -> None:
        tenure = Tenure(self._client, token, claim.lease)
        output = Output(self._attempts.launcher.mask)
        keeping = asyncio.create_task(tenure.keep(output))
        try:
            ending = await self._attempt(claim, tenure, output, keeping)
            self._heed(ending)
            report = ending.report.model_copy(update={"output": output.tail})
            await self._report(claim, token, report)
            if ending.busy:
                self._parking.park(claim.job.id, ending.busy)
            await self._track_excuses(claim.job.id, ending)
        except Refused as error:
            self._give_up(error)
        finally:
            keeping.cancel()
            await asyncio.gather(keeping, return_exceptions=True)
            self._room.release()

    async def _attempt(
        self, claim: Claim, tenure: Tenure, output: Output, keeping: asyncio.Task[None]
    ) -> Ending:
        if self._paused_until > time.monotonic():
            return Ending(released("The runner is paused."))
        working = asyncio.create_task(self._attempts.make(claim, tenure, output))
        await _unless(
            self._stopping, asyncio.wait([working, keeping], return_when="FIRST_COMPLETED")
        )
        working.cancel()
        await asyncio.wait([working])
        cause = working if not working.cancelled() else keeping if keeping.done() else None
        try:
            return (cause and cause.result()) or Ending(released(_STOPPED))
        except LeaseLost as lost:
            return Ending(released(str(lost)))
        except Refused as error:
            return Ending(released(_STOPPED), fatal=error)
        except Exception as error:
            log.exception("an attempt broke", ticket=claim.ticket.identifier)
            why = f"The runner met an error ({type(error).__name__}); its log says more."
            return Ending(Report(outcome="FAILED", error=why))

    async def _track_excuses(self, job: str, ending: Ending) -> None:
        """Once the command has worked again, the jobs that it failed on need wait no longer."""
        self._excused.discard(job)
        if ending.excused:
            self._excused.add(job)
        while self._excused and ending.report.exit_code == 0:
            with suppress(Refused):
                await self._client.call("Wake", id=self._excused.pop())

    def _heed(self, ending: Ending) -> None:
        if ending.fatal:
            self._fatal = self._fatal or ending.fatal
            self._draining.set()
        elif ending.pause and self._once:
            self._status = TEMPORARY_FAILURE
            self._draining.set()
        elif ending.pause:
            log.warning("pausing", seconds=ending.pause)
            self._paused_until = time.monotonic() + ending.pause
            self._notice.show(ending.report.error or "", self._paused_until)

    async def _report(self, claim: Claim, token: str, report: Report) -> None:
        """Work that is done is worth waiting for the server, though not through a shutdown."""
        finishing = _finishing(token, report)
        sending = self._client.insist("Finish", self._patience, **finishing)
        if not (receipt := await _unless(self._stopping, sending)):
            with suppress(TimeoutError):
                async with asyncio.timeout(FAREWELL_SECONDS):
                    receipt = await self._client.insist("Finish", **finishing)
        ticket = claim.ticket.identifier
        if not receipt:
            log.warning("not reported; the job returns when its lease ends", ticket=ticket)
        elif not receipt["accepted"]:
            log.warning("stopped", ticket=ticket, why=receipt["reason"])
        else:
            why = report.error or " ".join(report.reason)
            log.info(report.outcome.lower(), ticket=ticket, **{"why": why} if why else {})

    def _give_up(self, error: Refused) -> None:
        self._fatal = self._fatal or error
        self.stop()


def _finishing(token: str, report: Report) -> dict[str, Any]:
    return {"token": token, "report": report.model_dump(by_alias=True)}


async def _unless(event: asyncio.Event, work: Awaitable[T]) -> T | None:
    """Its result; or, if the event comes first, None once the work has been cancelled."""
    task, interrupted = asyncio.ensure_future(work), asyncio.create_task(event.wait())
    await asyncio.wait([task, interrupted], return_when=asyncio.FIRST_COMPLETED)
    task.cancel()
    interrupted.cancel()
    await asyncio.wait([task])
    return None if task.cancelled() else task.result()
