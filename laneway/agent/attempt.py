"""One claimed job, from choosing its directory to its report."""

import asyncio
from dataclasses import dataclass, replace

import structlog

from laneway.agent.checkouts.cleanup import Cleanup
from laneway.agent.client.api import Claim, Report
from laneway.agent.client.lease import LeaseLost, Tenure
from laneway.agent.command.run import Sessions
from laneway.agent.deferred_jobs import PARKED_SECONDS
from laneway.agent.errors import AttemptFailed, NeedsPerson, RemoteUnreachable, RunnerError
from laneway.agent.finished_attempt import Ending, released
from laneway.agent.process.launcher import Launcher, Output
from laneway.agent.sandbox.setup import probe
from laneway.agent.workspace.directory_rules import Directories, Plan
from laneway.agent.workspace.layout import Busy, Workspace
from laneway.agent.workspace.preparation import Bootstrap

log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class Attempts:
    workspace: Workspace
    directories: Directories
    bootstrap: Bootstrap
    sessions: Sessions
    launcher: Launcher
    cleanup: Cleanup

    async def make(self, claim: Claim, tenure: Tenure, output: Output) -> Ending:
        return (await self._make(claim, tenure, output)).masked(self.launcher.mask)

    async def _make(self, claim: Claim, tenure: Tenure, output: Output) -> Ending:
        try:
            return await self._work(claim, tenure, output)
        except Busy as busy:
            why = f"Another job is working in {self.workspace.shown(busy.directory)}."
            return Ending(released(why, PARKED_SECONDS), busy=busy.directory)
        except NeedsPerson as blocked:
            reason, needed = [blocked.reason], [blocked.needed]
            return Ending(Report(outcome="BLOCKED", reason=reason, needed=needed))
        except LeaseLost as lost:
            return Ending(released(str(lost)))
        except RemoteUnreachable as unreachable:
            return self.sessions.failed_before_start(claim, str(unreachable))
        except AttemptFailed as failed:
            try:
                await probe(self.launcher)
            except RunnerError as unconfinable:
                return _given_up(unconfinable)
            return Ending(Report(outcome="FAILED", error=str(failed)))
        except RunnerError as error:
            return _given_up(error)
        except OSError as error:
            try:
                self.workspace.check()
            except RunnerError as unusable:
                return _given_up(unusable)
            why = f"The project's directory could not be used: {error}."
            return Ending(Report(outcome="FAILED", error=why))

    async def _work(self, claim: Claim, tenure: Tenure, output: Output) -> Ending:
        plan = await asyncio.to_thread(self._plan, claim)
        launcher = replace(self.launcher, deadline=tenure.deadline)
        async with self.bootstrap.ready(plan, claim.ticket, launcher) as ready:
            await tenure.start(str(ready.directory), ready.notes)
            log.info("started", ticket=claim.ticket.identifier, directory=str(ready.directory))
            ending = await self.sessions.run(claim, ready, output)
        return ending.adding(ready.unkept)

    def _plan(self, claim: Claim) -> Plan:
        self.workspace.check()
        return self.directories.plan(claim.ticket)


def _given_up(error: RunnerError) -> Ending:
    return Ending(released(f"The runner stopped: {error}."), fatal=error)
