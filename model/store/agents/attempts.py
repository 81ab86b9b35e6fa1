"""An attempt from its start to its end. Its token is good until it has ended, and no longer."""

from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

from model.agents import hand_back
from model.agents.agent import AgentPolicy
from model.agents.job import AttemptOutcome, JobPhase, JobStatus, Report
from model.errors import Refused
from model.store.agents import claims, jobs
from model.store.db.changes import Change, changing
from model.store.db.database import Store
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction

sql = Statements(__file__)

OUTPUT_KEPT = 16_000
LONGEST_BACKOFF = timedelta(hours=1)
_CAUSE = "a runner"
_IMPOSED = (AttemptOutcome.EXPIRED, AttemptOutcome.STOPPED)
_EXPIRED = "the runner stopped sending heartbeats, so its lease ran out"


async def why_not_held(tx: Transaction, token: str) -> str | None:
    return _why_not(await claims.attempt_of(tx, token))


async def renew(store: Store, token: str, lease: timedelta, output: str | None) -> None:
    """It takes no tenant's lock, so that no batch of ingest can cost a runner its lease."""
    async with store.transaction() as tx:
        await tx.rows(sql.renew, claims.digest_of(token), lease, _tail(output))


async def start(
    store: Store, token: str, lease: timedelta, directory: str, remarks: Sequence[str]
) -> str | None:
    """Why the command must not start, if it must not."""
    async with changing(store, _CAUSE) as change:
        tx = change.tx
        attempt = await claims.attempt_of(tx, token)
        if (why := _why_not(attempt)) or not attempt:
            return why
        await tx.rows(sql.renew, claims.digest_of(token), lease, None)
        if not attempt["started_at"]:
            id = attempt["job_id"]
            last = await tx.value(sql.start, attempt["id"], id, directory)
            announce = last != AttemptOutcome.RELEASED
            notes = hand_back.starting(
                attempt["agent"], remarks, again=bool(last), announce=announce
            )
            await jobs.write_back(change, id, notes)
            await jobs.announce(change, [attempt["item_id"]])
        return None


async def finish(
    store: Store, policy: AgentPolicy, token: str, report: Report
) -> tuple[UUID | None, str | None]:
    """Its job, and why the report was not accepted, if it was not."""
    async with changing(store, _CAUSE) as change:
        if not (attempt := await claims.attempt_of(change.tx, token)):
            return None, _why_not(None)
        if attempt["ended_at"]:
            return attempt["job_id"], attempt["error"] if attempt["outcome"] in _IMPOSED else None
        if not (why := _why_not(attempt)) and report.outcome in _IMPOSED:
            raise Refused(f"only the server ends an attempt as {report.outcome}")
        await _end(change, policy, attempt, report)
        return attempt["job_id"], why


async def expire(store: Store, policy: AgentPolicy, connection_id: UUID) -> None:
    async with store.snapshot() as tx:
        if not await tx.rows(sql.lapsed, connection_id):
            return
    async with changing(store, "a lease ran out") as change:
        for attempt in await change.tx.rows(f"{sql.lapsed} FOR UPDATE OF attempt", connection_id):
            if attempt["heard_at"]:
                report = Report(outcome=AttemptOutcome.EXPIRED, error=_EXPIRED)
                await _end(change, policy, attempt, report)
            else:
                await claims.withdraw(change, attempt, None, None)


async def _end(change: Change, policy: AgentPolicy, attempt: Row, report: Report) -> None:
    id, agent, outcome = attempt["job_id"], attempt["agent"], report.outcome
    error = report.error
    if attempt["phase"] == JobPhase.STOPPING:
        outcome, error = AttemptOutcome.STOPPED, attempt["detail"]
    elif outcome is AttemptOutcome.BLOCKED:
        error = " ".join(hand_back.reasons_in(report))
    elif outcome is AttemptOutcome.FAILED:
        error = error or "the command failed"
    counted = attempt["place"] - (outcome is AttemptOutcome.RELEASED)
    told = (_head(report.summary), error := _head(error), report.exit_code, _tail(report.output))
    await change.tx.rows(sql.end, attempt["id"], id, counted, outcome, *told)
    if outcome is AttemptOutcome.STOPPED:
        await jobs.end(change, JobStatus.CANCELLED, {id: error})
    elif outcome is AttemptOutcome.RELEASED:
        await jobs.enter(
            change, JobPhase.QUEUED, {id: error}, timedelta(seconds=report.retry_after)
        )
    elif outcome not in (AttemptOutcome.FAILED, AttemptOutcome.EXPIRED):
        await jobs.write_back(change, id, hand_back.ending(agent, report, policy))
        blocked = outcome is AttemptOutcome.BLOCKED
        await jobs.end(change, JobStatus.BLOCKED if blocked else JobStatus.DONE, {id: error})
    elif counted < policy.attempts:
        backoff = min(policy.backoff * 2 ** min(counted - 1, 20), LONGEST_BACKOFF)
        await jobs.enter(change, JobPhase.QUEUED, {id: error}, backoff)
    else:
        why = f"Attempt {counted} of {policy.attempts} failed: {error}"
        needed = "Fix the cause of the failure."
        await jobs.write_back(change, id, hand_back.blocked(agent, [why], [needed], policy))
        await jobs.end(change, JobStatus.BLOCKED, {id: why})


def _why_not(attempt: Row | None) -> str | None:
    if not attempt:
        return "no attempt has this token"
    if attempt["ended_at"]:
        return str(attempt["error"]) if attempt["outcome"] in _IMPOSED else "the attempt has ended"
    return str(attempt["detail"]) if attempt["phase"] == JobPhase.STOPPING else None


def _head(text: str | None) -> str | None:
    return text and text[: hand_back.LONGEST_COMMENT]


def _tail(output: str | None) -> str | None:
    return output and output[-OUTPUT_KEPT:]
