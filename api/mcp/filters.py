"""Declares the arguments that choose items, and turns them into the API's `ItemFilter`."""

from typing import Any

from pydantic import Field

from api.mcp.arguments import AnyCase, Arguments, Several, Text
from api.mcp.caller_api import CallerApi
from model.errors import Refused
from model.items.keys import Provider

_PEOPLE = 'Names, addresses, accounts such as github:dana, or "me".'
_VIEWER = "{ viewer { accounts } }"


class FilterArguments(Arguments):
    providers: Several[AnyCase[Provider]] = Field([])
    repos: Several[Text] = Field([], description="Such as acme/web, or a tracker's RIG.")
    teams: Several[Text] = Field([], description="Teams' keys.")
    labels: Several[Text] = Field([])
    projects: Several[Text] = Field([])
    assignees: Several[Text] = Field([], description=_PEOPLE)
    authors: Several[Text] = Field([], description=f"Of pull requests. {_PEOPLE}")
    reviewers: Several[Text] = Field([], description=f"Whose review is awaited. {_PEOPLE}")


async def item_filter(api: CallerApi, given: FilterArguments) -> dict[str, Any]:
    fields = given.model_dump(include=set(FilterArguments.model_fields), exclude_defaults=True)
    for name in ("assignees", "authors", "reviewers"):
        people = fields.get(name, [])
        if any(map(means_caller, people)):
            fields[name] = [x for x in people if not means_caller(x)] + await own_accounts(api)
    return fields


def means_caller(person: str) -> bool:
    return person.lower() in ("me", "@me")


async def own_accounts(api: CallerApi) -> list[str]:
    accounts: list[str] = (await api.execute(_VIEWER))["viewer"]["accounts"]
    if not accounts:
        raise Refused(
            "Laneway knows no account of yours; name a person, or use a token that was made with"
            " --person"
        )
    return accounts
