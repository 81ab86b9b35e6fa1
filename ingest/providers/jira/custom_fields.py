"""Finds the custom fields that hold sprints, story points and epics. Their ids differ by site."""

from dataclasses import dataclass
from typing import Any

from ingest.errors import CredentialRefused, Forbidden
from ingest.providers.jira.rest import NotFound, Rest
from ingest.transport.json_fields import Json, objects, text_at
from ingest.transport.recent import Recent

_SOFTWARE = "com.pyxis.greenhopper.jira"
# A company-managed project keeps its points in a plain number field, known only by its name.
_POINTS_NAMES = ("story points", "story point estimate")
_KEPT_SECONDS = 3600
_DENIED = "Jira does not let the account list fields: sprints and story points are unknown"


@dataclass(frozen=True, slots=True)
class CustomFields:
    """These are field ids. A site may have several of a kind, or none without Jira Software."""

    sprints: tuple[str, ...] = ()
    points: tuple[str, ...] = ()
    epic_links: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def ids(self) -> tuple[str, ...]:
        return (*self.sprints, *self.points, *self.epic_links)


NO_CUSTOM_FIELDS = CustomFields()


def custom_fields_in(listed: Any, *, cloud: bool) -> CustomFields:
    fields = {id: each for each in objects(listed) if (id := text_at(each, "id"))}

    def of_type(name: str) -> tuple[str, ...]:
        return tuple(sorted(id for id, each in fields.items() if _has_type(each, name)))

    return CustomFields(
        sprints=of_type("gh-sprint"),
        points=tuple(sorted(id for id, each in fields.items() if _holds_points(each))),
        # Cloud gives an epic as the parent.
        epic_links=() if cloud else of_type("gh-epic-link"),
    )


def _has_type(field: Json, name: str) -> bool:
    return text_at(field, "schema", "custom") == f"{_SOFTWARE}:{name}"


def _holds_points(field: Json) -> bool:
    names = ((text_at(field, each) or "").strip().lower() for each in ("untranslatedName", "name"))
    is_named = any(name in _POINTS_NAMES for name in names)
    is_number = text_at(field, "schema", "type") == "number"
    return _has_type(field, "jsw-story-points") or (is_named and is_number)


class FieldFinder:
    def __init__(self, rest: Rest, *, cloud: bool) -> None:
        self._rest = rest
        self._cloud = cloud
        self._found = Recent[None, CustomFields](_KEPT_SECONDS)

    async def find(self) -> CustomFields:
        return await self._found.get(None, self._load)

    async def _load(self) -> CustomFields:
        """Read the list. An outage is raised, or issues would be stored without their sprints."""
        try:
            found = custom_fields_in(await self._rest.get("field"), cloud=self._cloud)
        except (Forbidden, NotFound, CredentialRefused):
            found = CustomFields(notes=(_DENIED,))
        if not found.ids:
            # A bad token sees no custom field either, and that must not be remembered.
            await self._rest.whoami()
        return found
