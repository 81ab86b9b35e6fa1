"""Finds out which of an issue's optional fields are worth asking for."""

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
        try:
            projects = await _listed(api, queries.OWNERS_PROJECTS, owner)
        except Denied:
            return lacking | PLANNING
        if projects == []:
            lacking |= {PROJECT_ITEMS}
        if ISSUE_FIELD_VALUES in lacking or await _has_usual_issue_fields(api, owner):
            return lacking
        return lacking | {ISSUE_FIELD_VALUES}


async def _has_usual_issue_fields(api: GraphQL, owner: str) -> bool:
    try:
        fields = await _listed(api, queries.OWNERS_ISSUE_FIELDS, owner)
    except Denied:
        return False
    usual = (*ESTIMATES, *DUE_DATES)
    return fields is None or any(each.get("name", "").lower() in usual for each in fields)


async def _listed(api: GraphQL, query: GraphQLRequest, owner: str) -> list[Json] | None:
    """Return None if GitHub fails to list them, which must not take them off every card."""
    answer = await api.execute(query, owner=owner)
    if (rows := nodes(answer.data, "repositoryOwner", "listed")) or not answer.errors:
        return rows
    if all(map(is_refusal, answer.errors)):
        raise Denied(said_in(answer.errors))
    return None
