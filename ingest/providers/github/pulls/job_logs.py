"""Fetches the log of a job of GitHub Actions, and cuts it down to the end of the failing step."""

import re

from yarl import URL

from ingest.errors import Declined
from ingest.forge import LOG_TAIL_BYTES
from ingest.providers.github.responses import Denied
from ingest.transport.http import Http

# Timestamps and the steps after the failure take up much of a log's end.
_FETCHED_BYTES = 8 * LOG_TAIL_BYTES
_TIMESTAMP = re.compile(r"^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ?")
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_MARKUP = re.compile(r"^(?:##\[(?:group|command|section|debug)\]|\[command\])")
_LEVEL = re.compile(r"^##\[(error|warning|notice)\]")
_CLEAN_UP = ("Post job cleanup.", "Cleaning up orphan processes")
_NEXT_STEP = ("##[group]Run ", *_CLEAN_UP)


async def job_log(rest: Http, repository_url: URL, job_id: str) -> str:
    """GitHub redirects to a signed address on another host, which gets no credential."""
    try:
        log = await rest.download_tail(
            repository_url / "actions/jobs" / job_id / "logs", _FETCHED_BYTES
        )
    except Denied as denial:
        raise Declined(
            f"GitHub denied the log ({denial.said}); give the credential read access to Actions"
        ) from None
    return up_to_failure(log)


def up_to_failure(log: str) -> str:
    lines = [_COLOUR.sub("", _TIMESTAMP.sub("", each)) for each in re.split(r"\r?\n", log)]
    kept = (_plain(each) for each in lines[: _end_of_failure(lines)] if each != "##[endgroup]")
    return "\n".join(kept).strip().encode()[-LOG_TAIL_BYTES:].decode(errors="ignore")


def _end_of_failure(lines: list[str]) -> int:
    """An error in the clean-up counts only where none came before it."""
    clean_up = _first(lines, _CLEAN_UP, 0)
    errors = [n for n, line in enumerate(lines) if line.startswith("##[error]")]
    if not errors:
        return clean_up
    return _first(lines, _NEXT_STEP, max((n for n in errors if n < clean_up), default=errors[-1]))


def _first(lines: list[str], openings: tuple[str, ...], start: int) -> int:
    return next((n for n in range(start, len(lines)) if lines[n].startswith(openings)), len(lines))


def _plain(line: str) -> str:
    return _LEVEL.sub(lambda level: f"{level[1].title()}: ", _MARKUP.sub("", line))
