"""Finds out which of an issue's optional fields are worth asking for."""

import asyncio
from collections.abc import Set
from functools import partial

from gql import GraphQLRequest

from ingest.providers.github import queries
from ingest.providers.github.partial import (
    ISSUE_FIELD_VALUES,
    PLANNING,
    PROJECT_ITEMS,
    found,
    is_refusal,
)
from ingest.providers.github.planning import DUE_DATES, ESTIMATES
from ingest.providers.github.responses import Denied, said_in
from ingest.transport.graphql import GraphQL
from ingest.transport.json_fields import Json, dig, nodes, objects
from ingest.transport.recent import Recent

_KEPT_SECONDS = 3600


class AvailableFields:
    """Projects and issue fields cost points, and a token without their scope fails a whole query.

    So each owner is asked first, and now and then again, whether it has any to show.
    """

    def __init__(self, *, enterprise_server: bool) -> None:
        self._not_in_schema: frozenset[str] | None = None if enterprise_server else frozenset()
        self._by_owner = Recent[tuple[GraphQL, str], frozenset[str]](_KEPT_SECONDS)

    async def lacking(self, api: GraphQL, owner: str) -> frozenset[str]:
        """Return the fields to leave out of queries for that owner's issues."""
        return await self._by_owner.get((api, owner), partial(self._ask, api, owner))

    async def ask_again(self, api: GraphQL, owner: str) -> frozenset[str]:
        return self._by_owner.put((api, owner), await self._ask(api, owner))

    async def _ask(self, api: GraphQL, owner: str) -> frozenset[str]:
        if self._not_in_schema is None:
            issue = found(await api.execute(queries.ISSUE_FIELDS), "__type")
            names = {field["name"] for field in objects(dig(issue, "fields"))}
            self._not_in_schema = queries.NEWER - names
        lacking = self._not_in_schema
        if PROJECT_ITEMS in lacking:
            return lacking | PLANNING
        # The first cards of a cold start wait for these answers, so they are asked side by side.
        questions = [_lacking_for_projects(api, owner)]
        if ISSUE_FIELD_VALUES not in lacking:
            questions.append(_lacking_for_issue_fields(api, owner))
        return lacking.union(*await asyncio.gather(*questions))


async def _lacking_for_projects(api: GraphQL, owner: str) -> Set[str]:
    try:
        projects = await _listed(api, queries.OWNERS_PROJECTS, owner)
    except Denied:
        return PLANNING
    return {PROJECT_ITEMS} if projects == [] else set()


async def _lacking_for_issue_fields(api: GraphQL, owner: str) -> Set[str]:
    try:
        fields = await _listed(api, queries.OWNERS_ISSUE_FIELDS, owner)
    except Denied:
        return {ISSUE_FIELD_VALUES}
    usual = (*ESTIMATES, *DUE_DATES)
    if fields is None or any(each.get("name", "").lower() in usual for each in fields):
        return set()
    return {ISSUE_FIELD_VALUES}


async def _listed(api: GraphQL, query: GraphQLRequest, owner: str) -> list[Json] | None:
    """Return None if GitHub fails to list them, which must not take them off every card."""
    answer = await api.execute(query, owner=owner)
    if (rows := nodes(answer.data, "repositoryOwner", "listed")) or not answer.errors:
        return rows
    if all(map(is_refusal, answer.errors)):
        raise Denied(said_in(answer.errors))
    return None
