"""Asks about many repositories in one query: what they are called, and what changed in them."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from gql import GraphQLRequest

from ingest.providers.github import queries
from ingest.providers.github.partial import errors_at
from ingest.providers.github.translate import handle_of, scope_of
from ingest.source import Changes
from ingest.transport.graphql import GraphQL
from ingest.transport.json_fields import Json, dig, has_more, moment, nodes, stamp
from model.items.keys import ScopeName
from model.sync.sweep import ChangedItem

FOUND_AT_ONCE = 100
# One point of the budget pays for this many.
LISTED_AT_ONCE = 50

_LISTS = ("issues", "pullRequests")


async def find(api: GraphQL, scopes: Sequence[ScopeName]) -> list[ScopeName]:
    found, _ = await _ask(api, queries.repositories(len(scopes)), scopes)
    return [scope_of(repository) for repository in found if repository]


async def latest_changes(api: GraphQL, since: datetime, scopes: Sequence[ScopeName]) -> Changes:
    """List the changes, leaving to a walk any repository with too many, or with an error."""
    since = since.replace(microsecond=0)
    query = queries.latest_changes(len(scopes))
    found, as_of = await _ask(api, query, scopes, since=stamp(since))
    items, to_walk = [], []
    for scope, repository in zip(scopes, found, strict=True):
        is_it = repository and scope_of(repository).provider_id == scope.provider_id
        if repository and is_it and (changed := _changed(repository, since)) is not None:
            items += changed
        else:
            to_walk.append(scope)
    return Changes(as_of=as_of, items=items, to_walk=to_walk)


def _changed(repository: Json, since: datetime) -> list[ChangedItem] | None:
    changed = []
    for name in _LISTS:
        if not isinstance(dig(repository, name, "nodes"), list):
            return None
        rows = [
            ChangedItem(handle_of(row | {"repository": repository}), moment(row.get("updatedAt")))
            for row in nodes(repository, name)
        ]
        recent = [row for row in rows if not row.at or row.at >= since]
        if has_more(repository[name]) and len(recent) == len(rows):
            return None
        changed += recent
    return changed


async def _ask(
    api: GraphQL, query: GraphQLRequest, scopes: Sequence[ScopeName], **variables: Any
) -> tuple[list[Json | None], datetime]:
    """Return each scope's repository, or None where it has any error, and the reply's time."""
    for n, scope in enumerate(scopes):
        variables[f"owner{n}"], _, variables[f"name{n}"] = scope.repo.partition("/")
    answer = await api.execute(query, **variables)
    places = (f"at{n}" for n in range(len(scopes)))
    return [None if errors_at(answer, at) else answer.data.get(at) for at in places], answer.as_of
