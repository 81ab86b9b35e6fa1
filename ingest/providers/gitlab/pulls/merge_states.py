"""Has GitLab work out whether merge requests can be merged, where a list does not know."""

from collections.abc import Sequence
from contextlib import suppress

from ingest.providers.gitlab.pulls.states import pull_of
from ingest.providers.gitlab.responses import NotFound
from ingest.providers.gitlab.rest import UNCACHED, Rest
from ingest.transport.http import HttpContext
from ingest.transport.json_fields import Json
from ingest.transport.one_by_one import read_each
from ingest.transport.recheck import recheck
from model.items.item import MergeBlocker

_STATUS = "detailed_merge_status"
_FIELDS = (_STATUS, "has_conflicts")
_RECHECK = {"with_merge_status_recheck": "true", **UNCACHED}


async def add_merge_states(rest: Rest, http_context: HttpContext, requests: Sequence[Json]) -> None:
    """Add the undecided merge states of these merge requests, which are all of one project."""
    asked_before = False

    async def ask(undecided: Sequence[Json]) -> None:
        nonlocal asked_before
        route = "projects", str(undecided[0]["project_id"]), "merge_requests"
        by_iid = {request["iid"]: request for request in undecided}
        with suppress(NotFound):
            for fresh in await rest.every(route, **{"iids[]": list(by_iid)}, **_RECHECK):
                by_iid[fresh["iid"]].update({name: fresh.get(name) for name in _FIELDS})
            # A server may start no check for a Reporter's list. Asking for one request does.
            unstarted = [str(n) for n, it in by_iid.items() if it[_STATUS] == "unchecked"]
            await read_each(unstarted if asked_before else (), lambda iid: rest.one((*route, iid)))
        asked_before = True

    await recheck(http_context, requests, _is_undecided, ask, at_once=True)


def _is_undecided(request: Json) -> bool:
    return pull_of(request).merge_blocker is MergeBlocker.UNKNOWN
