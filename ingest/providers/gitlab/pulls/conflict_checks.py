"""Has GitLab look for conflicts in merge requests that a probe found unchecked.

A push to a target branch makes all its merge requests unchecked, and they stay so until someone
asks. Asking takes requests for each project, so a sweep asks about a few, and they take turns.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import count, islice

from ingest.errors import Forbidden
from ingest.providers.gitlab.pulls.merge_states import update_merge_states
from ingest.providers.gitlab.pulls.states import is_conflicting
from ingest.providers.gitlab.rest import MOST_PER_PAGE, Rest
from ingest.transport.http import HttpContext
from ingest.transport.json_fields import Json
from ingest.transport.recheck import recheck
from model.items.keys import Handle
from model.sync.sweep import OpenPull

PROJECTS_A_SWEEP = 5
ONE_BY_ONE = 5


class ConflictChecks:
    def __init__(self, rest: Rest, http_context: HttpContext) -> None:
        self._rest = rest
        self._http_context = http_context
        self._turns = count(1)
        # This has the turn in which each unchecked merge request was last asked about.
        self._asked: dict[Handle, int] = {}

    async def changed(self, unchecked: Sequence[OpenPull]) -> list[Handle]:
        """Return those whose answer, now that it has been asked for, differs from the mirror."""
        requests = {each: _as_listed(each.handle) for each in self._next_turn(unchecked)}
        asks = count()

        async def ask(undecided: Sequence[Json]) -> None:
            # By the second time, a check that the first has not started never will be.
            one_by_one = ONE_BY_ONE if next(asks) == 1 else 0
            for project in dict.fromkeys(request["project_id"] for request in undecided):
                own = [request for request in undecided if request["project_id"] == project]
                with suppress(Forbidden):
                    await update_merge_states(self._rest, own, one_by_one=one_by_one)

        await recheck(self._http_context, [*requests.values()], _is_undecided, ask, at_once=True)
        return [
            each.handle
            for each, request in requests.items()
            if is_conflicting(request) not in (None, each.pull.conflicting)
        ]

    def _next_turn(self, unchecked: Sequence[OpenPull]) -> list[OpenPull]:
        self._asked = {each.handle: self._asked.get(each.handle, 0) for each in unchecked}
        by_project = defaultdict(list)
        for each in sorted(unchecked, key=lambda each: self._asked[each.handle]):
            by_project[each.handle.scope].append(each)
        projects = islice(by_project.values(), PROJECTS_A_SWEEP)
        turn = [each for own in projects for each in own[:MOST_PER_PAGE]]
        self._asked |= dict.fromkeys((each.handle for each in turn), next(self._turns))
        return turn


def _as_listed(handle: Handle) -> Json:
    assert handle.key
    named = {"project_id": handle.scope_provider_id, "iid": handle.key.number}
    return named | {"merge_status": "unchecked"}


def _is_undecided(request: Json) -> bool:
    return is_conflicting(request) is None
