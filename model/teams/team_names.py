"""Decides which team an id or a key means, and how teams of one name are told apart."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from uuid import UUID

from model.errors import Refused
from model.items.keys import Provider
from model.teams.team import TeamHeading, TeamName

_TRACKERS = {Provider.LINEAR, Provider.JIRA}


def id_in(text: str) -> UUID | None:
    try:
        return UUID(text.strip())
    except ValueError:
        return None


def meant_by(text: str, names: Sequence[TeamName]) -> UUID | None:
    """Return the team that has this id or key, or that took over the team that had it.

    Case tells Linear's WEB from GitHub's web, and is otherwise ignored. Between keys that fit
    equally well, a team's own wins over a former one.
    """
    key, id = text.strip(), id_in(text)
    ranked = defaultdict(set)
    for name in names:
        if id and name.id == id:
            return name.team_id
        if name.key.lower() == key.lower():
            ranked[name.key != key, name.former].add(name.team_id)
    if not ranked:
        return None
    team_id, *others = ranked[min(ranked)]
    if others:
        raise Refused(f"several teams have the key {key!r}; give the team's id")
    return team_id


def labels(teams: Sequence[TeamHeading], provider_titles: Mapping[str, str]) -> dict[UUID, str]:
    """Give each team its name, with as much added as tells it from the others of that name."""
    found = {}
    for namesakes in _by_name(teams):
        choices = [_labels_for(team, provider_titles) for team in namesakes]
        uses = Counter(label.casefold() for labels in choices for label in set(labels))
        for team, (plain, *fuller) in zip(namesakes, choices, strict=True):
            unique = (label for label in fuller if uses[label.casefold()] == 1)
            found[team.id] = next(unique, fuller[-1]) if len(namesakes) > 1 else plain
    return found


def _labels_for(team: TeamHeading, provider_titles: Mapping[str, str]) -> list[str]:
    """Return what the team may be called, the shortest first."""
    source = ", ".join(provider_titles[each] for each in team.providers) or "added by hand"
    details = source, f"{source}, {team.key}", ", ".join([*team.hosts, team.key])
    return [team.name, *(f"{team.name} ({detail})" for detail in details)]


def duplicates(teams: Sequence[TeamHeading]) -> dict[UUID, UUID]:
    """Map each team that may be another under the same name to the one that it would merge into.

    Two teams of one provider are two in life too. A tracker's team is kept, since issues carry
    its key.
    """
    found: dict[UUID, UUID] = {}
    for namesakes in _by_name(teams):
        kept, *others = sorted(
            namesakes,
            key=lambda team: (_TRACKERS.isdisjoint(team.providers), not team.providers, team.key),
        )
        found |= {
            team.id: kept.id for team in others if set(team.providers).isdisjoint(kept.providers)
        }
    return found


def _by_name(teams: Iterable[TeamHeading]) -> Iterable[list[TeamHeading]]:
    named = defaultdict(list)
    for team in teams:
        named[" ".join(team.name.casefold().split())].append(team)
    return named.values()
