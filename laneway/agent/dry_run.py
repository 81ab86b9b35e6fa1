"""Says what a runner would do now. It claims nothing and writes nothing."""

from collections.abc import AsyncIterator
from typing import Any

from laneway.agent.client.api import ApiClient
from laneway.agent.client.ticket import Ticket
from laneway.agent.errors import TicketBlocked
from laneway.agent.workspace.directory_rules import DirectoryRules
from laneway.agent.workspace.preparation import DirectoryPreparer

OPEN_STATUSES = ["PENDING", "RUNNING"]


async def dry_run_lines(
    client: ApiClient, agent: str, rules: DirectoryRules, preparer: DirectoryPreparer
) -> AsyncIterator[str]:
    jobs = await client.call("Jobs", agent=agent, statuses=OPEN_STATUSES)
    state = next(a for a in await client.call("Agents") if a["name"].lower() == agent.lower())
    not_run, position = [], 0
    if state["paused"]:
        yield "Dispatch is paused. Once it is resumed, would run:"
    elif state["dailySpending"]["state"] == "SPENT":
        yield "The agent has spent its day's budget. Once that allows it, would run:"
    else:
        yield "Would run:"
    for job in jobs:
        key = job["identifier"]
        if job["phase"] != "QUEUED":
            not_run.append(f"{key}: {_why_waiting(job)}")
        elif not (fields := await client.call("JobTicket", id=job["id"])):
            not_run.append(f"{key}: its tracker no longer has it.")
        else:
            try:
                choice = rules.choose(ticket := Ticket.model_validate(fields))
            except TicketBlocked as blocked:
                not_run.append(f"{key}: would be blocked. {blocked.reason}")
                continue
            how = choice.rule
            if not choice.directory.exists():
                url = choice.repository
                how += f"; clones {url}" if url else "; creates a scaffold"
            position += 1
            where = await preparer.working_directory(choice, ticket)
            yield printable(f"  {position}. {key} in {where} ({how})")
    if not position:
        yield "  nothing"
    if (unlisted := state["pending"] + state["running"] - len(jobs)) > 0:
        yield f"  and {unlisted} more in the queue"
    for idle in await client.call("IdleTickets", agent=agent):
        not_run.append(f"{idle['issue']['key']}: {idle['why']}")
    if not_run:
        yield "Would not run:"
    for line in not_run:
        yield printable(f"  {line}")


def printable(text: str) -> str:
    """Blank out control characters, so that a ticket's text cannot steer the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _why_waiting(job: dict[str, Any]) -> str:
    if job["status"] == "RUNNING":
        return f"a runner has it ({job['phase'].lower()})."
    until = f" until {job['notBefore']}" if job["notBefore"] else ""
    return f"waits{until}. {job['detail'] or ''}".rstrip()
