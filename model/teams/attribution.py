"""Runs a batch of items through the ladder, and finds those whose stored candidates differ."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

from model.teams import ladder
from model.teams.directory import Directory
from model.teams.team import Candidate, Linked, Subject


@dataclass(slots=True)
class AttributionFacts:
    """`stored` holds the candidates as they are stored, or is None if there are none yet."""

    subject: Subject
    links: list[Linked]
    stored: list[dict[str, Any]] | None


def new_candidates(
    items: Mapping[UUID, AttributionFacts], directory: Directory, item: AttributionFacts
) -> list[dict[str, Any]] | None:
    """Return the candidates of one of the `items`, or None if they are as stored."""

    def as_it_will_be(link: Linked) -> Linked:
        if not (target := items.get(link.id)):
            return link
        # Its stored team may be about to change. It lends no borrowed team, so its links are
        # skipped.
        own = ladder.candidates(target.subject, (), directory)[0]
        return replace(link, source=own.source, team_id=own.team_id)

    candidates = ladder.candidates(item.subject, list(map(as_it_will_be, item.links)), directory)
    found = list(map(_as_stored, candidates))
    return None if found == item.stored else found


def _as_stored(candidate: Candidate) -> dict[str, Any]:
    team_id = candidate.team_id and str(candidate.team_id)
    return {"source": candidate.source, "team_id": team_id, "evidence": candidate.evidence}
