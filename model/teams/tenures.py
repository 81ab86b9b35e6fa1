"""Groups a team's records that are about one person, repository or project."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from model.teams.identity import Aliases, known_as
from model.teams.team import Tenure, Trait


@dataclass(frozen=True, slots=True)
class Listed:
    """This is one row in the list of a team's members or ownership.

    `current` has its open records, those written by hand first. `earlier` has the closed records
    that they continue without a break.
    """

    current: Sequence[Tenure]
    earlier: Sequence[Tenure]

    @property
    def first(self) -> Tenure:
        return self.current[0]

    @property
    def title(self) -> str:
        named = (each.title for each in self.current if each.title != each.target)
        return next(named, self.first.title)

    @property
    def email(self) -> str | None:
        return next((each.email for each in self.current if each.email), None)

    @property
    def valid_from(self) -> datetime | None:
        starts = [each.valid_from for each in (*self.current, *self.earlier)]
        return None if None in starts else min(filter(None, starts))

    def by_hand(self) -> "Listed":
        current, earlier = (
            [each for each in records if not each.origin_id]
            for records in (self.current, self.earlier)
        )
        return Listed(current, earlier)


def listed(tenures: Sequence[Tenure], aliases: Aliases) -> list[Listed]:
    """List each thing that one team has now once, however many of its records name it."""
    closed = defaultdict(list)
    for tenure in tenures:
        if tenure.valid_to:
            closed[_series(tenure), tenure.valid_to].append(tenure)

    def continued_by(tenure: Tenure) -> list[Tenure]:
        before = closed.pop((_series(tenure), tenure.valid_from), []) if tenure.valid_from else []
        return [*before, *(earlier for each in before for earlier in continued_by(each))]

    rows = []
    for group in _grouped((each for each in tenures if not each.valid_to), aliases):
        group.sort(key=lambda each: (bool(each.origin_id), -each.priority, each.target, each.id))
        rows.append(Listed(group, [earlier for each in group for earlier in continued_by(each)]))
    return sorted(rows, key=lambda row: (row.first.trait, row.title.lower(), row.first.target))


def _series(tenure: Tenure) -> Hashable:
    return tenure.origin_id, tenure.trait, tenure.target, tenure.host


def _grouped(tenures: Iterable[Tenure], aliases: Aliases) -> list[list[Tenure]]:
    """Records that share a name are one group, and so are two groups that a third record joins."""
    group_of: dict[Hashable, list[Tenure]] = {}
    for tenure in tenures:
        met = (group_of.get(name, ()) for name in _names(tenure, aliases))
        group = list({tenure}.union(*met))
        group_of |= {name: group for each in group for name in _names(each, aliases)}
    return list({id(group): group for group in group_of.values()}.values())


def _names(tenure: Tenure, aliases: Aliases) -> set[Hashable]:
    if tenure.trait != Trait.MEMBER:
        # A project's id means something only at its host.
        return {(tenure.trait, tenure.target, tenure.trait == Trait.PROJECT and tenure.host)}
    own = known_as(tenure.target, tenure.email, {})
    aliased = known_as(tenure.target, tenure.email, aliases)
    # An account that was added by hand stays apart from the imported person whom it is an alias
    # of, so that it can be seen and removed.
    return {*own, *(aliased if tenure.origin_id else (("by hand", name) for name in aliased))}


# What a person states is a stronger claim than any permission or depth of group.
STATED_STRENGTH = 1000


@dataclass(frozen=True, slots=True)
class StatedTenure:
    """A person adds this tenure. Without a `title`, the one that a person gave before is kept."""

    trait: str
    target: str
    title: str | None
    provider: str | None = None
    host: str | None = None
    email: str | None = None
    priority: int = 0


def restated(row: Listed) -> list[StatedTenure]:
    """Return one tenure for each account, or for each site at which the thing is owned."""
    found: dict[tuple[str, str | None], StatedTenure] = {}
    for each in row.current:
        provider, host = (None, None) if each.trait == Trait.MEMBER else (each.provider, each.host)
        new = StatedTenure(
            each.trait, each.target, row.title, provider, host, each.email, each.priority
        )
        found.setdefault((each.target, host), new)
    return list(found.values())
