"""Fetches the log of a Gitea Actions job, of which a commit's status gives only the page."""

import re

from ingest.errors import Forbidden
from ingest.forge import LOG_TAIL_BYTES
from ingest.providers.gitea.responses import NotFound
from ingest.providers.gitea.rest import Rest, Route, in_repository
from ingest.transport.json_fields import Json

OWNERS_ONLY = "Gitea lists Actions runs only to a repository's owners, and the token's user is none"

_TIMESTAMP = re.compile(r"^\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-][\d:]+) ", re.MULTILINE)


async def job_log(rest: Rest, repo: str, sha: str, page: str) -> str:
    """`page` is the end of the job's address, from `/actions/runs/` on."""
    actions = in_repository(repo, "actions")
    # In later releases the page's last number is the job's id. In 1.25 it is its place in the run.
    job = await rest.maybe((*actions, "jobs", page.rpartition("/")[2]))
    if not (job and job["html_url"].endswith(page)):
        job = await _listed_job(rest, actions, sha, page)
    return _TIMESTAMP.sub(
        "", await rest.download_tail((*actions, "jobs", job["id"], "logs"), LOG_TAIL_BYTES)
    )


async def may_list_runs(rest: Rest, repo: str) -> bool:
    try:
        await rest.get(in_repository(repo, "actions", "runs"), limit=1)
    except (Forbidden, NotFound):
        return False
    return True


async def _listed_job(rest: Rest, actions: Route, sha: str, page: str) -> Json:
    try:
        runs = await rest.every((*actions, "runs"), "workflow_runs", head_sha=sha)
    except Forbidden:
        raise Forbidden(OWNERS_ONLY) from None
    for run in runs:
        if run["html_url"].endswith(page.partition("/jobs/")[0]):
            for job in await rest.every((*actions, "runs", run["id"], "jobs"), "jobs"):
                if job["html_url"].endswith(page):
                    return job
    raise NotFound("Gitea lists no such job")
