"""Finds drift: how what a provider shows of a team differs from the catalog."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypedDict

from model.teams.catalog import Held, ObservedTeam
from model.teams.team import Trait

TEXT_FIELDS = ("name", "description")
LIST_FIELDS = {
    "project_keys": Trait.PROJECT_KEY,
    "projects": Trait.PROJECT,
    "repo_patterns": Trait.REPO,
    "members": Trait.MEMBER,
}
# A new project key takes the place of the old one, so the two are one change.
_WHOLE_FIELDS = (*TEXT_FIELDS, "project_keys")


class Entry(TypedDict):
    """`title` is only for show: a new one is no drift."""

    title: str
    strength: int
    email: str | None


# A text field has its text, and a list field its entries by target. An unknown field is left out.
Fields = dict[str, Any]


class Part(NamedTuple):
    """One decision is about one part: a member, repository or project, or else a whole field."""

    field: str
    target: str = ""


@dataclass(frozen=True, slots=True)
class Drift:
    """The catalog has `old_value` for this part, and the provider has `new_value`."""

    part: Part
    old_value: Any
    new_value: Any
    added: list[str]
    removed: list[str]


def fields_of(team: ObservedTeam, project_names: Mapping[str, str]) -> Fields:
    fields: Fields = {
        "name": team.name,
        "description": team.description,
        "project_keys": {key.lower(): _entry(key) for key in team.project_keys},
    }
    if team.members is not None:
        fields["members"] = {
            person.identity.lower(): _entry(person.name, email=person.email)
            for person in team.members
        }
    if team.holdings is not None:
        for field, kind in (("projects", Held.PROJECT), ("repo_patterns", Held.REPO)):
            fields[field] = {
                held.target.lower(): _entry(
                    project_names.get(held.target, held.target), held.strength
                )
                for held in sorted(team.holdings)
                if held.kind is kind
            }
    return fields


def drifts(curated: Fields, observed: Fields) -> list[Drift]:
    found = []
    for part in sorted(_parts(curated, observed)):
        old, new = content(curated, part), content(observed, part)
        if part.field in LIST_FIELDS:
            added, removed = _titles(new, old), _titles(old, new)
            if added or removed:
                values = value_of(curated, part), value_of(observed, part)
                found.append(Drift(part, *values, added, removed))
        elif old != new:
            found.append(Drift(part, old, new, [], []))
    return found


def part_of(field: str, target: str) -> Part:
    return Part(field) if field in _WHOLE_FIELDS else Part(field, target)


def content(fields: Fields, part: Part) -> Any:
    """Return the part's text, or its entries by target."""
    whole = fields[part.field]
    if not part.target:
        return whole
    return {part.target: whole[part.target]} if part.target in whole else {}


def value_of(fields: Fields, part: Part) -> Any:
    """Return the part's content without what is only for show."""
    found = content(fields, part)
    if part.field in TEXT_FIELDS:
        return found
    if part.field == "project_keys":
        return sorted(entry["title"] for entry in found.values())
    weight = "email" if part.field == "members" else "strength"
    return {target: entry[weight] for target, entry in found.items()}


def _parts(curated: Fields, observed: Fields) -> Iterator[Part]:
    for field in curated.keys() & observed.keys():
        if field in _WHOLE_FIELDS:
            yield Part(field)
        else:
            yield from (Part(field, target) for target in {*curated[field], *observed[field]})


def _weight(entry: Entry) -> tuple[int, str | None]:
    """Return what can change an attribution."""
    return entry["strength"], entry["email"]


def _entry(title: str, strength: int = 0, email: str | None = None) -> Entry:
    return Entry(title=title, strength=strength, email=(email or "").strip().lower() or None)


def _titles(entries: Mapping[str, Entry], others: Mapping[str, Entry]) -> list[str]:
    """Return the titles of the entries that the others lack, with detail for one that differs."""
    return sorted(
        f"{entry['title']} ({_detail(entry)})" if target in others else entry["title"]
        for target, entry in entries.items()
        if target not in others or _weight(entry) != _weight(others[target])
    )


def _detail(entry: Entry) -> str:
    return f"strength {entry['strength']}" if entry["strength"] else entry["email"] or "no email"
