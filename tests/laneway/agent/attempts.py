"""Runs the agent's command on a ticket as the runner does, with no server."""

from dataclasses import dataclass

from laneway.agent.client.api import Job, JobClaim, LeaseStatus, Report, Usage
from laneway.agent.process.output import Output
from tests.laneway.agent.tickets import ticket


@dataclass
class Attempted:
    report: Report
    pause_seconds: float
    is_free_retry: bool
    transcript: str
    usage: Usage | None


async def attempt(executor, number=7, budget=None, output=None, **fields):
    claim = JobClaim(
        job=Job(id="1", attempts=0, max_attempts=3),
        ticket=ticket(number=number, **fields),
        lease=LeaseStatus(held=True, reason=None, seconds=30),
        last_summary=None,
        budget_left=budget,
    )
    output = output or Output(executor.launcher.mask)
    choice = executor.rules.choose(claim.ticket)
    async with executor.preparer.prepare(choice, claim.ticket, executor.launcher) as prepared:
        finished = await executor.command.run(claim, prepared, output, download=None)
    report = finished.masked(executor.launcher.mask).report
    return Attempted(
        report, finished.pause_seconds, finished.is_free_retry, output.tail, output.usage
    )


def files_holding(folder, text):
    files = (each for each in folder.rglob("*") if each.is_file())
    return [each for each in files if text.encode() in each.read_bytes()]
