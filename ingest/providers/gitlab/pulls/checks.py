"""Finds what has failed in the pipeline of a merge request's head."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count

from ingest.errors import Forbidden
from ingest.providers.gitlab.pulls.concurrently import both
from ingest.providers.gitlab.responses import NoSuchRoute, NotFound
from ingest.providers.gitlab.rest import Rest, Route
from ingest.transport.json_fields import Json, text_at
from model.pulls.activity import FailedCheck

_PASSED = ("success", "skipped")
_FAILED = {"scope[]": "failed"}


class Checks:
    def __init__(self, rest: Rest) -> None:
        self._rest = rest
        self._triggers_list = "trigger_jobs"

    async def failed(self, request: Json) -> tuple[FailedCheck, ...]:
        """Leave out a pipeline that the token may not read, or that was deleted meanwhile."""
        pipeline = request.get("head_pipeline")
        if not pipeline or pipeline.get("status") in _PASSED:
            return ()
        # A fork's pipeline belongs to the fork.
        project = "projects", str(pipeline.get("project_id") or request["project_id"])
        try:
            if not await self._is_of_head(project, pipeline, request.get("sha")):
                return ()
            return tuple(_named_apart(await self._in_head_pipeline(project, pipeline)))
        except (Forbidden, NotFound):
            return ()

    async def _is_of_head(self, project: Route, pipeline: Json, head: str | None) -> bool:
        """After a push, `head_pipeline` stays the previous commit's until another one starts."""
        if pipeline["sha"] == head:
            return True
        ref = text_at(pipeline, "ref") or ""
        if not (ref.startswith("refs/merge-requests/") and ref.endswith(("/merge", "/train"))):
            return False
        # A merged-results pipeline runs on a merge commit, and only its parents say of what.
        commit = await self._rest.one((*project, "repository", "commits", pipeline["sha"]))
        return head in (commit.get("parent_ids") or ())

    async def _in_head_pipeline(self, project: Route, pipeline: Json) -> list[FailedCheck]:
        # Statuses mix jobs with other services' reports. They are read first, or else a job that
        # failed in between would pass for such a report.
        route = *project, "repository", "commits", pipeline["sha"], "statuses"
        listed = await self._rest.every(route, pipeline_id=pipeline["id"])
        statuses = [it for it in listed if it.get("pipeline_id") in (None, pipeline["id"])]
        jobs, triggers = await self._failed_jobs(project, pipeline)
        own = {each["id"] for each in (*jobs, *triggers)}
        checks = await self._checks_of(project, jobs, triggers)
        checks += [
            FailedCheck(
                name=each["name"],
                summary=text_at(each, "description") or "",
                url=text_at(each, "target_url") or "",
            )
            for each in _blocking(statuses)
            if each["id"] not in own
        ]
        # A pipeline that has jobs may still say that it failed just after one was retried.
        if not checks and not statuses and pipeline.get("status") == "failed":
            summary = text_at(pipeline, "yaml_errors") or "The pipeline failed before any job ran."
            return [FailedCheck(name="pipeline", summary=summary, url=_url_of(pipeline))]
        return checks

    async def _failed_jobs(self, project: Route, pipeline: Json) -> tuple[list[Json], list[Json]]:
        """Return the jobs and the trigger jobs. GitLab leaves out those that were retried."""
        route = *project, "pipelines", str(pipeline["id"])
        return await both(self._rest.every((*route, "jobs"), **_FAILED), self._triggers(route))

    async def _triggers(self, pipeline: Route) -> list[Json]:
        try:
            return await self._rest.every((*pipeline, self._triggers_list), **_FAILED)
        except NoSuchRoute:
            # This is the list's name before GitLab 19.2.
            found = await self._rest.every((*pipeline, "bridges"), **_FAILED)
            self._triggers_list = "bridges"
            return found

    async def _checks_of(
        self, project: Route, jobs: list[Json], triggers: list[Json]
    ) -> list[FailedCheck]:
        checks = [replace(_check_of(job), log_source=str(job["id"])) for job in _blocking(jobs)]
        for trigger in _blocking(triggers):
            checks += await self._downstream_of(project, trigger)
        return checks

    async def _downstream_of(self, project: Route, trigger: Json) -> list[FailedCheck]:
        """Stay in the project: the token may read logs elsewhere that its members may not."""
        check, pipeline = _check_of(trigger), trigger.get("downstream_pipeline")
        if not pipeline:
            return [check]
        inner = []
        if text_at(pipeline, "project_id") == project[-1]:
            inner = await self._checks_of(project, *await self._failed_jobs(project, pipeline))
        named = [replace(each, name=f"{check.name} / {each.name}") for each in inner]
        return named or [replace(check, url=_url_of(pipeline))]


def _blocking(runs: Iterable[Json]) -> list[Json]:
    failed = (it for it in runs if it.get("status") == "failed" and not it.get("allow_failure"))
    return sorted(failed, key=lambda run: run["id"])


def _check_of(job: Json) -> FailedCheck:
    reason = (text_at(job, "failure_reason") or "").replace("_", " ")
    return FailedCheck(name=job["name"], summary=reason, url=_url_of(job))


def _url_of(run: Json) -> str:
    return text_at(run, "web_url") or ""


def _named_apart(checks: Iterable[FailedCheck]) -> Iterator[FailedCheck]:
    """Number a repeated name, as when another service reports under that of a job."""
    taken = set()
    for check in checks:
        names = (check.name if n == 1 else f"{check.name} ({n})" for n in count(1))
        taken.add(name := next(each for each in names if each not in taken))
        yield replace(check, name=name)
