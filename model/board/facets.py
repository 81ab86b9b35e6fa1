"""Lists the facets, by which a view can filter and group cards.

The change log's entries, the card counts and the filters' SQL all follow from this list.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Facet:
    # Selections and `facet_count` know it by this name.
    name: str
    # These are its member of the API's enums, and its field of the API's filter.
    enum_name: str
    filter_field: str
    # These columns of a card hold the facet's values. A list facet has only one column.
    columns: tuple[str, ...]
    is_list: bool = False
    # Its counts are kept in `card_count`, where every other facet's are in `facet_count`.
    is_of_scope: bool = False
    # Its values name people, so a filter stands for their aliases too.
    is_of_people: bool = False

    def values_in(self, entry: Mapping[str, Any]) -> Sequence[Any]:
        """Return the values that a card has, in order, by its entry in the change log."""
        if self.is_list:
            values: Sequence[Any] = entry.get(self.name, ())
            return values
        return sorted({value for column in self.columns if (value := entry.get(column))})


FACETS = {
    facet.name: facet
    for facet in (
        Facet("provider", "PROVIDER", "providers", ("provider",), is_of_scope=True),
        Facet("repo", "SCOPE", "repos", ("repo",), is_of_scope=True),
        Facet("labels", "LABEL", "labels", ("labels",), is_list=True),
        Facet(
            "assignees", "ASSIGNEE", "assignees", ("assignees",), is_list=True, is_of_people=True
        ),
        Facet("agent", "AGENT", "agents", ("agent", "job_agent")),
        Facet("team", "TEAM", "teams", ("team",)),
        Facet("project", "PROJECT", "projects", ("project",)),
        Facet("cycle", "CYCLE", "cycles", ("cycle", "cycle_phase")),
        Facet("parent", "PARENT", "parents", ("parent",)),
        Facet("type", "TYPE", "types", ("type",)),
        Facet("authors", "AUTHOR", "authors", ("authors",), is_list=True, is_of_people=True),
        Facet(
            "reviewers", "REVIEWER", "reviewers", ("reviewers",), is_list=True, is_of_people=True
        ),
    )
}
BY_ENUM_NAME = {facet.enum_name: facet for facet in FACETS.values()}
COUNTED_FACETS = [facet for facet in FACETS.values() if not facet.is_of_scope]
PEOPLE_FACETS = [facet.name for facet in FACETS.values() if facet.is_of_people]
LOGGED_COLUMNS = ("state", *(column for facet in FACETS.values() for column in facet.columns))
