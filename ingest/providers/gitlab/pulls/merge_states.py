"""Has GitLab work out whether merge requests can be merged, where a list does not know."""

from collections.abc import Sequence
from contextlib import suppress

from ingest.known_conflicts import KnownConflicts
from ingest.pipeline.batch import Envelope
from ingest.providers.gitlab.pulls.states import CONFLICTING, is_conflicting, pull_of
from ingest.providers.gitlab.responses import NotFound
from ingest.providers.gitlab.rest import UNCACHED, Rest
from ingest.transport.http import HttpContext
from ingest.transport.json_fields import Json, text_at
from ingest.transport.one_by_one import read_each
from ingest.transport.recheck import recheck
from model.items.item import MergeBlocker

# With this, a list starts a check of each merge request that needs one, and does not wait for it.
RECHECK = {"with_merge_status_recheck": "true"}

_STATUS = "detailed_merge_status"
_FIELDS = (_STATUS, "merge_status", "has_conflicts")


async def add_merge_states(
    rest: Rest, http_context: HttpContext, conflicts: KnownConflicts, items: Sequence[Envelope]
) -> None:
    """Add the undecided merge states of these merge requests, which are all of one project.

    Only an answer that decides a lane is waited for. A sweep's probe finds the other conflicts.
    """
    asked = False

    def is_undecided(request: Json) -> bool:
        at_first = not asked and is_conflicting(request) is None
        return at_first or pull_of(request).merge_blocker is MergeBlocker.UNKNOWN

    async def ask(undecided: Sequence[Json]) -> None:
        nonlocal asked
        await update_merge_states(rest, undecided, one_by_one=len(undecided) if asked else 0)
        asked = True

    opened = [item for item in items if item.raw.get("state") == "opened"]
    await recheck(http_context, [item.raw for item in opened], is_undecided, ask, at_once=True)
    for item in opened:
        head, answer = text_at(item.raw, "sha") or "", is_conflicting(item.raw)
        item.raw[CONFLICTING] = conflicts.latest(item.handle.id_or_key, head, answer)


async def update_merge_states(rest: Rest, requests: Sequence[Json], *, one_by_one: int) -> None:
    """Read the merge states of one project's merge requests again, and start their checks.

    A server may start no check for a Reporter's list. Asking for one merge request does, which is
    done for at most `one_by_one` of them.
    """
    route = "projects", str(requests[0]["project_id"]), "merge_requests"
    by_iid = {request["iid"]: request for request in requests}
    with suppress(NotFound):
        for fresh in await rest.every(route, **{"iids[]": list(by_iid)}, **RECHECK, **UNCACHED):
            by_iid[fresh["iid"]].update({name: fresh.get(name) for name in _FIELDS})
        unstarted = [str(iid) for iid, request in by_iid.items() if _is_unstarted(request)]
        await read_each(unstarted[:one_by_one], lambda iid: rest.one((*route, iid)))


def _is_unstarted(request: Json) -> bool:
    statuses = {request.get(_STATUS), request.get("merge_status")}
    return not statuses.isdisjoint({"unchecked", "cannot_be_merged_recheck"})
