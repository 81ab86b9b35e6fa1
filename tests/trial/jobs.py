"""Whether the queue kept its guarantees, by the runners' records. Nothing here imports Laneway."""

from itertools import pairwise
from math import inf

_OF_TICKET = """query($ref: String!) {
    jobs(ref: $ref, first: 250) {
        status cause history { directory claimedAt endedAt outcome } writeBacks { status text }
    }
}"""


async def check_jobs(tickets, server, tally):
    """One line for each thing that is wrong. Call it once the queue is empty."""
    lines = []
    for ticket in tickets:
        jobs = (await server.query(_OF_TICKET, ref=ticket.key))["jobs"]
        comments = ticket.item.simulator.comments_on(ticket.item.id)
        faults = [
            *judge_runs(ticket.runs, ticket.acts),
            *judge_records(ticket.runs, jobs, comments),
            *judge_loss(ticket, jobs),
        ]
        lines += [f"{ticket} {fault}; {_story(ticket)}; {jobs}" for fault in faults]
        tally.update(f"jobs checked whose cause is {job['cause']}" for job in jobs)
        tally[f"runs checked at {ticket.item.simulator.name}"] += len(ticket.runs)
    return lines


def judge_runs(runs, acts):
    """`runs` are in the order in which they were granted."""
    for earlier, later in pairwise(runs):
        if earlier.held_at > later.granted_at:
            yield f"had {earlier.name} and {later.name} at once"
    causes, needs_cause, since = [x for x in acts if x.kind != "take"], True, -inf
    for earlier, run in pairwise([None, *runs]):
        # Its ticket was read after it was asked for, and after the report that freed the job.
        freed_at = earlier.reported_at if earlier and earlier.is_accepted else -inf
        if _was_taken_before(run, max(run.asked_at, freed_at), acts):
            yield f"got {run.name} after it was taken away"
        if needs_cause:
            # A run has seen all that was done before it was asked for. A hand-over from the board
            # reaches the tracker at any later time.
            fresh = (x for x in causes if x.at > since or x.kind == "give on the board")
            if possible := [each for each in fresh if each.at < run.granted_at]:
                causes.remove(min(possible, key=lambda each: each.kind == "give on the board"))
            else:
                yield f"got {run.name} with no cause"
        needs_cause, since = run.completes, run.asked_at


def judge_records(runs, jobs, comments):
    attempts = sorted((x for job in jobs for x in job["history"]), key=lambda x: x["claimedAt"])
    for earlier, later in pairwise(attempts):
        if not earlier["endedAt"] or earlier["endedAt"] > later["claimedAt"]:
            yield "has two attempts on record at once"
    writes = [each for job in jobs for each in job["writeBacks"]]
    for run in runs:
        recorded = [each["outcome"] for each in attempts if each["directory"] == run.name]
        right = [[run.outcome]] if run.is_accepted else [["EXPIRED"], ["STOPPED"]]
        if run.has_started and recorded not in right:
            yield f"has {recorded} on record for {run.name}"
        is_refused = any(x["status"] == "REFUSED" and run.name in x["text"] for x in writes)
        allowed = (0,) if not run.completes else (0, 1) if is_refused else (1,)
        if (copies := sum(run.name in each for each in comments)) not in allowed:
            yield f"has the report of {run.name} {copies} times"


def judge_loss(ticket, jobs):
    """A ticket stays as it was if the tracker refused the agent's move."""
    ended = [job for job in jobs if job["status"] in ("DONE", "BLOCKED")]
    was_refused = any(x["status"] == "REFUSED" for job in ended for x in job["writeBacks"])
    if ticket.awaits_work and not was_refused:
        yield "was lost: it awaits the agent, and has no open job"
    elif ticket.is_agents and ticket.acts[-1].kind == "give" and not ended:
        yield "was lost: no job of it came to an end"


def _was_taken_before(run, read_at, acts):
    """A hand-over from the board may land after a later act."""
    before = [x for x in acts if x.kind != "comment" and x.at < run.granted_at]
    if not before or before[-1].kind != "take" or before[-1].at > read_at:
        return False
    return all(each.kind != "give on the board" for each in before)


def _story(ticket):
    told = [(each.at, each.kind) for each in ticket.acts]
    told += [(x.granted_at, f"{x.name} ({x.outcome}, {x.is_accepted})") for x in ticket.runs]
    return ", ".join(f"{text} at {at % 1000:.2f}" for at, text in sorted(told))
