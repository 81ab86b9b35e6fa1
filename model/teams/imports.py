"""Decides what one import makes of the origins that are stored."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from model.teams.catalog import Catalog
from model.teams.drift import LIST_FIELDS, Fields, Part, fields_of


@dataclass(frozen=True, slots=True, kw_only=True)
class ImportedTeam:
    """An import left a provider's team like this. Each field is a column of `TeamOriginRow`."""

    id: UUID
    team_id: UUID
    connection_id: UUID
    provider_id: str
    key: str
    leads: bool = True
    gone: bool = False
    observed: Fields


def after_import(
    catalog: Catalog,
    known: Mapping[str, ImportedTeam],
    connection_id: UUID,
    new_id: Callable[[], UUID],
) -> Iterator[ImportedTeam]:
    """Yield each origin that the import bears on. A part that could not be read stays as it was."""
    names = {project.id: project.name for project in catalog.projects}
    teams = {team.provider_id: team for team in catalog.teams}
    for provider_id, team in teams.items():
        was = known.get(provider_id)
        yield ImportedTeam(
            id=was.id if was else new_id(),
            team_id=was.team_id if was else new_id(),
            connection_id=connection_id,
            provider_id=provider_id,
            key=team.key,
            leads=was.leads if was else True,
            observed=(was.observed if was else {}) | fields_of(team, names),
        )
    for provider_id, was in known.items() if catalog.complete else ():
        if provider_id not in teams and was.connection_id == connection_id:
            yield replace(
                was, gone=True, observed=was.observed | {name: {} for name in LIST_FIELDS}
            )


def first_seen(
    imported: Sequence[ImportedTeam], known: Mapping[str, ImportedTeam], *, saw_all: bool
) -> Iterator[tuple[UUID, str]]:
    """Yield the lists that count from the beginning, each as its origin and field.

    A list does so when an import first sees it, unless its team was only just created at the
    provider. `saw_all` says that the last import could see all that this one can.
    """
    for team in imported:
        was = known.get(team.provider_id)
        shown = was.observed if was and not was.gone else None
        for name in LIST_FIELDS:
            if name not in shown if shown else not saw_all:
                yield team.id, name


def first_seen_repos(new_scopes: Iterable[str], known: Mapping[str, ImportedTeam]) -> set[Part]:
    """Return the new scopes that no team was known to own, whose owners count from the beginning.

    Gitea's import sees the owners of a repository only while it is an enabled scope.
    """
    field = "repo_patterns"
    owned = {repo for team in known.values() for repo in team.observed.get(field, ())}
    return {Part(field, scope) for scope in map(str.lower, new_scopes) if scope not in owned}
