"""Finds the person whom an argument names, and says which of their accounts an answer covers."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from api.mcp.caller_api import CallerApi
from api.mcp.tool import Answer
from api.mcp.untrusted import Untrusted, marked_line
from model.errors import Refused
from model.items.keys import Provider

HOW_TO_NAME = 'A whole name, an address, an account such as github:dana, or "me".'

_VIEWER = "{ viewer { accounts } }"
_CALLED = "query($name: String!) { peopleCalled(name: $name) { name accounts } }"
_PROVIDERS = "{ setup { providers { provider connected } } }"


@dataclass(frozen=True, slots=True)
class NamedPerson:
    """`is_seen` says that a mirrored item or a team names one of the accounts."""

    accounts: list[str]
    is_seen: bool

    def accounts_at(self, provider: str) -> list[str]:
        return [each for each in self.accounts if each.startswith(f"{provider.lower()}:")]


class Covered(Answer):
    accounts: list[Untrusted]
    no_account_at: list[Provider] = Field([], description="Their work there is left out.")
    detail: str | None = None


def means_caller(person: str) -> bool:
    return person.lower() in ("me", "@me")


def means_nobody(person: str) -> bool:
    return person.lower() == "nobody"


async def own_accounts(api: CallerApi) -> list[str]:
    accounts: list[str] = (await api.execute(_VIEWER))["viewer"]["accounts"]
    if not accounts:
        raise Refused(
            "Laneway knows no account of yours; name a person, or use a token that was made with"
            " --person"
        )
    return accounts


async def find_person(api: CallerApi, name: str) -> NamedPerson | None:
    """Return None for a name that is nobody's, and raise `Refused` for one that several have."""
    if len(found := await _called(api, name)) > 1:
        candidates = "; ".join(f"{each['name']}: {', '.join(each['accounts'])}" for each in found)
        raise Refused(
            "several people have that name, or one person's accounts are not joined; give an"
            f" account or an address instead: {marked_line(candidates)}"
        )
    return NamedPerson(found[0]["accounts"], bool(found[0]["name"])) if found else None


async def person_meant(api: CallerApi, name: str) -> NamedPerson:
    if means_caller(name):
        accounts = await own_accounts(api)
        return NamedPerson(accounts, await _is_any_seen(api, accounts))
    if person := await find_person(api, name):
        return person
    raise Refused(
        f"{marked_line(name)} is no identity, and no mirrored item or team names anyone so; give a"
        " whole name, an address, or an account such as github:dana"
    )


async def coverage_of(api: CallerApi, people: Iterable[NamedPerson]) -> list[Covered]:
    providers = (await api.execute(_PROVIDERS))["setup"]["providers"]
    connected = [Provider(each["provider"]) for each in providers if each["connected"]]
    return [_covered(person, connected) for person in people]


def _covered(person: NamedPerson, connected: list[Provider]) -> Covered:
    missing = sorted(provider for provider in connected if not person.accounts_at(provider))
    detail = None
    if not person.is_seen:
        detail = (
            "No mirrored item or team names any of these accounts, so an empty answer does not mean"
            " that the person has no work. Check the spelling, or name another account of theirs."
        )
    elif missing:
        detail = (
            f"Laneway knows no account of theirs at {' or '.join(missing)}, so any work there is"
            " left out. Name that account, or have an admin join it under Settings, People."
        )
    return Covered(accounts=person.accounts, no_account_at=missing, detail=detail)


async def _is_any_seen(api: CallerApi, accounts: list[str]) -> bool:
    for account in accounts:
        if any(each["name"] for each in await _called(api, account)):
            return True
    return False


async def _called(api: CallerApi, name: str) -> list[dict[str, Any]]:
    found: list[dict[str, Any]] = (await api.execute(_CALLED, name=name))["peopleCalled"]
    return found
