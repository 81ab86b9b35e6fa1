"""Finds the checks that have failed on a pull request's head, and what each says of it."""

import re
from collections import Counter

from ingest.providers.github.partial import FAILED, WORKFLOWS
from ingest.providers.github.pulls.states import latest_runs
from ingest.transport.json_fields import Json, dig, nodes, text_at
from model.pulls.activity import FailedCheck

# A run that was cancelled, went stale or awaits a person's action says nothing about the code.
_FAILURES = ("FAILURE", "ERROR", "TIMED_OUT", "STARTUP_FAILURE")
_LONGEST_SUMMARY = 2000
_LONGEST_ANNOTATION = 500
_MOST_ANNOTATIONS = 5
# A workflow can also report checks that are not jobs. Those have another address, and no log.
_JOB_PAGE = re.compile(r"/actions/runs/\d+/job/(\d+)")


def failed_checks_of(pull: Json) -> tuple[FailedCheck, ...]:
    if FAILED in pull:
        # The run that GitHub failed to give may be the one that replaced a failure.
        return ()
    failed, taken = [], Counter[str]()
    for run in latest_runs(pull):
        taken[name := _name(run)] += 1
        if (run.get("conclusion") or run.get("state")) in _FAILURES:
            failed.append(
                FailedCheck(
                    name=name if taken[name] == 1 else f"{name} #{taken[name]}",
                    summary=_summary(run),
                    url=run.get("detailsUrl") or run.get("targetUrl") or run.get("permalink") or "",
                    log_source=_job_id(run),
                )
            )
    return tuple(failed)


def _name(run: Json) -> str:
    """One workflow may run for two events. Naming all but the usual one keeps each name fixed."""
    if not (workflow := dig(run, "checkSuite", WORKFLOWS)):
        return str(run.get("context") or run["name"])
    name = f"{workflow['workflow']['name']} / {run['name']}"
    return name if workflow["event"] == "pull_request" else f"{name} ({workflow['event']})"


def _summary(run: Json) -> str:
    said = (text_at(run, field) for field in ("description", "title", "summary"))
    errors = [
        f"{each['path']}:{each['location']['start']['line']}: {each['message']}"
        for each in nodes(run, "annotations")
        if each["annotationLevel"] == "FAILURE"
    ]
    lines = [
        "\n".join(filter(None, said))[:_LONGEST_SUMMARY],
        *(each[:_LONGEST_ANNOTATION] for each in errors[:_MOST_ANNOTATIONS]),
    ]
    return "\n".join(lines).strip()


def _job_id(run: Json) -> str | None:
    is_actions = dig(run, "checkSuite", "app", "slug") == "github-actions"
    page = _JOB_PAGE.search(run.get("detailsUrl") or "")
    return page[1] if is_actions and page else None
