"""What a runner would do now. It claims nothing and writes nothing."""

from collections.abc import AsyncIterator
from typing import Any

from laneway.agent.client.api import Client
from laneway.agent.client.ticket import Ticket
from laneway.agent.errors import NeedsPerson
from laneway.agent.workspace.directory_rules import Directories
from laneway.agent.workspace.preparation import Bootstrap

OPEN = ["PENDING", "RUNNING"]


async def preview(
    client: Client, agent: str, directories: Directories, bootstrap: Bootstrap
) -> AsyncIterator[str]:
    jobs = await client.call("Jobs", agent=agent, statuses=OPEN)
    state = next(a for a in await client.call("Agents") if a["name"].lower() == agent.lower())
    rest, position = [], 0
    yield "Dispatch is paused. Once it is resumed, would run:" if state["paused"] else "Would run:"
    for job in jobs:
        key = job["identifier"]
        if job["phase"] != "QUEUED":
            rest.append(f"{key}: {_waiting(job)}")
        elif not (fields := await client.call("JobTicket", id=job["id"])):
            rest.append(f"{key}: Linear no longer has it.")
        else:
            try:
                plan = directories.plan(ticket := Ticket.model_validate(fields))
            except NeedsPerson as blocked:
                rest.append(f"{key}: would be blocked. {blocked.reason}")
                continue
            how = plan.rule
            if not plan.directory.exists():
                how += f"; clones {plan.repository}" if plan.repository else "; creates a scaffold"
            position += 1
            where = await bootstrap.directory(plan, ticket)
            yield printable(f"  {position}. {key} in {where} ({how})")
    if not position:
        yield "  nothing"
    if (unlisted := state["pending"] + state["running"] - len(jobs)) > 0:
        yield f"  and {unlisted} more in the queue"
    for idle in await client.call("IdleTickets", agent=agent):
        rest.append(f"{idle['issue']['key']}: {idle['why']}")
    if rest:
        yield "Would not run:"
    for line in rest:
        yield printable(f"  {line}")


def printable(text: str) -> str:
    """A ticket's text must not steer the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _waiting(job: dict[str, Any]) -> str:
    if job["status"] == "RUNNING":
        return f"a runner has it ({job['phase'].lower()})."
    until = f" until {job['notBefore']}" if job["notBefore"] else ""
    return f"waits{until}. {job['detail'] or ''}".rstrip()
