"""Declares the arguments that choose items, and turns them into the API's `ItemFilter`."""

from dataclasses import dataclass
from typing import Any

from pydantic import Field

from api.mcp.arguments import AnyCase, Arguments, Several, Text
from api.mcp.caller_api import CallerApi
from api.mcp.people import (
    HOW_TO_NAME,
    Covered,
    NamedPerson,
    coverage_of,
    means_nobody,
    person_meant,
)
from api.mcp.scopes import repos_meant
from api.mcp.teams import id_of_team
from api.mcp.untrusted import marked_line
from api.schema.filters import MOST_VALUES
from model.errors import Refused
from model.items.keys import Provider

_PEOPLE = f'{HOW_TO_NAME} Or only "nobody".'
_FACETS = {"assignees": "ASSIGNEE", "authors": "AUTHOR", "reviewers": "REVIEWER"}
_COUNTS = """
query($filter: ItemFilter) {
  issues(filter: $filter, first: 1) { totalCount }
  pullRequests(filter: $filter, first: 1) { totalCount }
}"""


class FilterArguments(Arguments):
    providers: Several[AnyCase[Provider]] = Field([])
    repos: Several[Text] = Field(
        [], description="Such as acme/web, acme/*, a tracker's RIG, a URL."
    )
    teams: Several[Text] = Field([], description="Teams' keys or names.")
    labels: Several[Text] = Field([])
    projects: Several[Text] = Field([])
    assignees: Several[Text] = Field([], description=_PEOPLE)
    authors: Several[Text] = Field([], description=f"Of pull requests. {_PEOPLE}")
    reviewers: Several[Text] = Field([], description=f"Whose review is awaited. {_PEOPLE}")


@dataclass(frozen=True, slots=True)
class Filter:
    """`fields` are those of the API's filter, and `people` are those whom it names."""

    fields: dict[str, Any]
    people: list[Covered]


async def item_filter(api: CallerApi, given: FilterArguments) -> Filter:
    fields = given.model_dump(include={"providers", "labels", "projects"})
    fields["teams"] = [await id_of_team(api, name) for name in given.teams]
    fields["repos"] = await _repos(api, given.repos)
    people: dict[str, NamedPerson] = {}
    for field, facet in _FACETS.items():
        names: list[str] = getattr(given, field)
        if any(map(means_nobody, names)):
            if not all(map(means_nobody, names)):
                raise Refused(f'`{field}`: "nobody" cannot go with a person; make two calls')
            fields.setdefault("without", []).append(facet)
        else:
            people |= {name: await person_meant(api, name) for name in names}
            fields[field] = sorted({each for name in names for each in people[name].accounts})
    return Filter(fields, await coverage_of(api, people.values()) if people else [])


async def why_empty(api: CallerApi, given: FilterArguments) -> str | None:
    """Name the labels and projects that nothing has, since they may be misspelt."""
    unused = [
        f"the {noun} {marked_line(value)}"
        for noun, values in (("label", given.labels), ("project", given.projects))
        for value in values
        if not await _matches_any(api, {f"{noun}s": [value]})
    ]
    return f"No item on the board has {' or '.join(unused)}." if unused else None


async def _matches_any(api: CallerApi, filter: dict[str, Any]) -> bool:
    return any(each["totalCount"] for each in (await api.execute(_COUNTS, filter=filter)).values())


async def _repos(api: CallerApi, names: list[str]) -> list[str]:
    repos = {repo for name in names for repo in await repos_meant(api, name)}
    if len(repos) > MOST_VALUES:
        raise Refused(
            f"`repos` stands for {len(repos)} scopes, and a filter takes {MOST_VALUES}; name fewer,"
            " or use `providers` or `teams`"
        )
    return sorted(repos)
