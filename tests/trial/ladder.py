"""An item's team, as docs/teams.md has it. Nothing here imports Laneway."""

from dataclasses import dataclass
from datetime import datetime
from fnmatch import fnmatchcase
from itertools import chain, combinations

SOURCES = [
    "NATIVE_TEAM",
    "ISSUE_PROJECT",
    "PROJECT_OWNERSHIP",
    "REPO_OWNERSHIP",
    "ASSIGNEE_MEMBERSHIP",
    "LINKED_ISSUE",
    "MANUAL_FALLBACK",
    "UNASSIGNED",
]
OWNING, LENDING = SOURCES[1:4], SOURCES[:5]
# What a person adds is a stronger claim than any that is imported.
BY_HAND = 100


@dataclass(frozen=True)
class Claim:
    """A team's claim to items. `target` is a scope, as (provider, place), a pattern or a person.

    `serial` says how new it is. That of an imported one is not known.
    """

    team: str
    source: str
    kind: str
    target: tuple | str
    strength: int = BY_HAND
    priority: int = 0
    serial: int = 0
    since: datetime | None = None
    until: datetime | None = None
    # It began or ended at the provider, and so at whichever import found that.
    has_changed: bool = False


@dataclass(frozen=True)
class Subject:
    """`people` has each assignee's names, and `donors` the teams that linked issues lend."""

    scope: tuple
    repository: str | None
    is_pull: bool
    people: tuple
    closed_at: datetime | None
    donors: tuple = ()


@dataclass(frozen=True)
class Catalog:
    """`former` are the imported claims that a provider once had. `shared` is by scope."""

    claims: list
    former: list
    aliases: dict
    bots: set
    shared: dict

    def outcomes(self, item):
        """Yield each right answer: the candidates, as (source, team), and those that may be first.

        Only finished work has several, since it keeps the team of the day that it closed.
        """
        claims = [*self.claims, *(self.former if item.closed_at else ())]
        claims = [each for each in claims if self._names(each, item) and _holds(each, item)]
        unsure = [each for each in claims if item.closed_at and each.has_changed]
        for absent in chain(*(combinations(unsure, n) for n in range(len(unsure) + 1))):
            yield self._outcome(item, [each for each in claims if each not in absent])

    def _outcome(self, item, claims):
        if item.is_pull and self.shared.get(item.scope, _is_tied(claims)):
            claims = [each for each in claims if each.source not in OWNING]
        ranked = [(_rank(each), each.source, each.team) for each in claims]
        rung = SOURCES.index("LINKED_ISSUE")
        ranked += [((rung, key), "LINKED_ISSUE", team) for key, team in item.donors]
        ranked = ranked or [((), "UNASSIGNED", None)]
        best = min(rank for rank, *_ in ranked)
        return {x[1:] for x in ranked}, {x[1:] for x in ranked if x[0] == best}

    def _names(self, claim, item):
        if claim.kind == "scope":
            return claim.target == item.scope
        if claim.kind == "pattern":
            return fnmatchcase(item.repository or "", claim.target)
        people = [self._known_as(names) for names in item.people]
        if claim.source == "ASSIGNEE_MEMBERSHIP":
            people = [each for each in people if not each & self._known_as(self.bots)]
        return any(each & self._known_as(claim.target) for each in people)

    def _known_as(self, names):
        return {self.aliases.get(name, name) for name in names}


def _holds(claim, item):
    if not item.closed_at:
        return not claim.until
    has_begun = not claim.since or claim.since <= item.closed_at
    return has_begun and (not claim.until or item.closed_at < claim.until)


def _rank(claim):
    pattern = (1, -len(claim.target.replace("*", ""))) if claim.kind == "pattern" else (0, 0)
    return SOURCES.index(claim.source), pattern, -claim.strength, -claim.priority, -claim.serial


def _is_tied(claims):
    owners = [x for x in claims if x.source == "REPO_OWNERSHIP" and x.kind == "scope"]
    best = max(((each.strength, each.priority) for each in owners), default=None)
    return len({each.team for each in owners if (each.strength, each.priority) == best}) > 1
