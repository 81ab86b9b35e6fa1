"""Names GitHub's users and apps."""

from collections.abc import Iterable

from ingest.transport.json_fields import Json, dig, text_at
from model.items.item import Person


def person_of(user: Json) -> Person:
    return Person(user["login"], f"github:{user['login'].lower()}")


def login_of(actor: Json | None) -> str:
    """Return the login as pages and deliveries write it: GraphQL drops an app's [bot]."""
    login = text_at(actor, "login") or ""
    return f"{login.removesuffix('[bot]')}[bot]" if dig(actor, "__typename") == "Bot" else login


def people(users: Iterable[Json]) -> tuple[Person, ...]:
    return tuple(sorted(map(person_of, users), key=lambda person: person.identity))
