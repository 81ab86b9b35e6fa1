"""Serves runners' calls. Each call may be repeated after a lost reply."""

import re
from dataclasses import asdict, replace
from datetime import UTC, datetime, timedelta

import strawberry

from api import caller
from api.context import Info
from api.schema.agents.jobs import Job, job_id, job_now
from api.schema.agents.registry import registry_of
from api.schema.agents.spending import UsageInput
from api.schema.agents.tickets import Ticket, ticket_from
from api.schema.fields import ROLE, UNRECORDED
from model.access.roles import Role
from model.agents import job
from model.agents.job import AttemptOutcome, RunnerPause
from model.agents.usage import Usage
from model.errors import Refused
from model.services.agents import claims, runner_reports
from model.services.agents.presence import RunnerCall
from model.services.pulls import publishing
from model.services.pulls.forges import CannotPublish
from model.store.agents import job_reads, jobs

_FOR_RUNNERS = {ROLE: Role.AGENT}
# These come all day long, and a job's attempts already say which runner did what.
_ROUTINE = {**_FOR_RUNNERS, UNRECORDED: True}
LONGEST_WAIT = 60
LONGEST_RELEASE = 86_400
MOST_NOTES = 10
_AGENT_BRANCH = re.compile(r"agent/[^\s/:`]{1,240}")
_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


@strawberry.type
class Lease:
    held: bool = strawberry.field(description="False: stop the command, or do not start it.")
    reason: str | None = strawberry.field(description="Why it is not held.")
    seconds: float = strawberry.field(
        description="How long it is good for: from the request, or in a claim from the reply."
    )


@strawberry.type(description="`job`, `ticket` and `lease` are null where nothing was claimed.")
class Claim:
    open: int = strawberry.field(description="The agent's open jobs, but for those blocked.")
    paused: bool = strawberry.field(description="By an operator, or by its day's budget.")
    job: Job | None = None
    ticket: Ticket | None = None
    lease: Lease | None = None
    last_summary: str | None = strawberry.field(
        default=None, description="What the ticket's last attempt said, or how it failed."
    )
    budget_left: float | None = strawberry.field(
        default=None, description="The dollars that the run may cost; null for no limit."
    )


@strawberry.type
class PublishTarget:
    refusal: str | None = strawberry.field(description="Why the runner must not push there.")
    is_public: bool = strawberry.field(description="True too if the forge does not say.")


@strawberry.input(description="The ticket's branch is at `remote`, with commits that `base` lacks.")
class Push:
    remote: str
    branch: str
    base: str
    head: str


@strawberry.input
class Report:
    outcome: AttemptOutcome = strawberry.field(
        description="FAILED is retried with backoff. RELEASED costs no attempt."
    )
    summary: str | None = None
    reason: list[str] = strawberry.field(default=())
    needed: list[str] = strawberry.field(default=())
    error: str | None = None
    exit_code: int | None = None
    output: str | None = None
    retry_after: float = strawberry.field(default=0, description="For RELEASED: seconds.")
    usage: UsageInput | None = None
    push: Push | None = strawberry.field(
        default=None, description="For REVIEW and DONE. The branch gets one pull request."
    )


@strawberry.type
class Receipt:
    accepted: bool = strawberry.field(description="False for an old token or a stopped attempt.")
    reason: str | None
    job: Job | None


@strawberry.type
class Query:
    @strawberry.field(description="A job's ticket, read live.", metadata=_FOR_RUNNERS)
    async def job_ticket(self, info: Info, id: strawberry.ID) -> Ticket | None:
        # In a transaction of its own, so that none is held while the tracker answers.
        async with info.context.store.snapshot() as tx:
            found = await jobs.one(tx, job_id(id))
        if not found:
            return None
        screened = await registry_of(info.context).screened(found.connection_id, found.handle)
        return await ticket_from(info.context, screened, found.id) if screened else None

    @strawberry.field(
        description="Says whether this attempt may push its branch to a git remote.",
        metadata=_FOR_RUNNERS,
    )
    async def publish_target(self, info: Info, token: str, remote: str) -> PublishTarget:
        try:
            is_public = await publishing.is_public(registry_of(info.context), token, remote)
        except CannotPublish as why:
            return PublishTarget(refusal=str(why), is_public=True)
        return PublishTarget(refusal=None, is_public=is_public)


@strawberry.type
class Mutation:
    @strawberry.mutation(
        description="Waits up to `wait` seconds for a job whose ticket a live read finds"
        " executable; with `untilEmpty`, only while any is open. `token` is the runner's own"
        " secret for this attempt: make a new one after each answer.",
        metadata=_ROUTINE,
    )
    async def claim_job(
        self,
        info: Info,
        agent: str,
        runner: str,
        token: str,
        wait: float = 0,
        until_empty: bool = False,
    ) -> Claim:
        context, registry = info.context, registry_of(info.context)
        if not 16 <= len(token) <= 200:
            raise Refused("`token` must be from 16 to 200 characters long")
        name = registry.policy.named(agent).name
        runner = _runner_name(runner)
        request = claims.Claim(registry, name, runner, token, caller.has_left)
        wait = _seconds("wait", wait, LONGEST_WAIT)
        async with _call(info).claiming(name, runner):
            granted, queue = await request.wait(wait, until_empty=until_empty)
        claim = Claim(open=queue.open, paused=queue.paused)
        if granted:
            claim.job = await job_now(context, granted.attempt.job_id)
            claim.ticket = await ticket_from(
                context, granted.ticket, granted.attempt.job_id, granted.pull, granted.feedback
            )
            claim.budget_left = granted.budget_left
            claim.lease = _lease(info, None)
            claim.last_summary = await context.read(job_reads.last_summary, granted.attempt.item_id)
        return claim

    @strawberry.mutation(
        description="Call it just before the command starts. It counts the attempt, and queues a"
        " comment for each note, the opening comment and the move to In Progress.",
        metadata=_ROUTINE,
    )
    async def start_attempt(
        self,
        info: Info,
        token: str,
        directory: str,
        notes: list[str] = [],  # noqa: B006 - it is the schema's default, and never changed
    ) -> Lease:
        if len(notes) > MOST_NOTES:
            raise Refused(f"an attempt may start with at most {MOST_NOTES} notes")
        store, lease = info.context.store, registry_of(info.context).policy.lease
        return _lease(
            info, await runner_reports.start(store, token, lease, directory[:4096], notes)
        )

    @strawberry.mutation(
        description="Renews the lease and replaces the output's tail and the usage so far. It then"
        " waits up to `wait` seconds, at most a third of the lease, and returns at once if the"
        " attempt must stop.",
        metadata=_ROUTINE,
    )
    async def heartbeat(
        self,
        info: Info,
        token: str,
        output: str | None = None,
        wait: float = 0,
        usage: UsageInput | None = None,
    ) -> Lease:
        store, lease = info.context.store, registry_of(info.context).policy.lease
        async with _call(info).working(token, lease, wait):
            used = _usage(usage)
            why = await runner_reports.heartbeat(store, token, lease, output, used, wait)
            return _lease(info, why)

    @strawberry.mutation(
        description="Ends the attempt, started or not. Call it too once a stopped command is dead.",
        metadata=_ROUTINE,
    )
    async def finish_attempt(self, info: Info, token: str, report: Report) -> Receipt:
        context = info.context
        _seconds("retryAfter", report.retry_after, LONGEST_RELEASE)
        push = _push(report.push) if report.push else None
        outcome = replace(job.Report(**asdict(report)), usage=_usage(report.usage), push=push)
        id, why = await runner_reports.finish(registry_of(context), token, outcome)
        return Receipt(accepted=not why, reason=why, job=await job_now(context, id))

    @strawberry.mutation(
        description="Ends the `retryAfter` of a job that was released; false for any other.",
        metadata=_FOR_RUNNERS,
    )
    async def wake_job(self, info: Info, id: strawberry.ID) -> bool:
        return await runner_reports.wake(info.context.store, job_id(id))

    @strawberry.mutation(
        description="Says that this runner takes no job for `seconds`, and why. It then waits up"
        " to `wait` seconds. Repeat it while the pause lasts, or the runner counts as gone.",
        metadata=_ROUTINE,
    )
    async def pause_runner(
        self, info: Info, agent: str, runner: str, reason: str, seconds: float, wait: float = 0
    ) -> bool:
        context = info.context
        name = registry_of(context).policy.named(agent).name
        until = datetime.now(UTC) + timedelta(seconds=_seconds("seconds", seconds, LONGEST_RELEASE))
        wait = min(_seconds("wait", wait, LONGEST_WAIT), seconds)
        pause = RunnerPause(until, reason.strip()[:1000])
        await _call(info).pause(name, _runner_name(runner), pause, wait)
        return True


def _call(info: Info) -> RunnerCall:
    return RunnerCall(info.context.store, caller.has_left)


def _usage(given: UsageInput | None) -> Usage | None:
    return Usage(**asdict(given)) if given else None


def _push(given: Push) -> job.Push:
    """The server's credential opens the pull request, so only agents' branches will do."""
    if not _AGENT_BRANCH.fullmatch(given.branch):
        raise Refused("`branch` must be one name under agent/")
    if not (_COMMIT.fullmatch(given.head) and 0 < len(given.base) <= 255):
        raise Refused("`head` must be a commit's full id, and `base` a branch's name")
    return job.Push(**asdict(given))


def _runner_name(given: str) -> str:
    return given.strip()[:200]


def _lease(info: Info, why_not: str | None) -> Lease:
    seconds = 0 if why_not else registry_of(info.context).policy.lease.total_seconds()
    return Lease(held=not why_not, reason=why_not, seconds=seconds)


def _seconds(name: str, given: float, most: int) -> float:
    if not 0 <= given <= most:
        raise Refused(f"`{name}` must be from 0 to {most} seconds")
    return given
