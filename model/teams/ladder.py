"""Holds the ladder, which ranks every reason to give an item to a team, the best first."""

from collections.abc import Iterable, Iterator, Sequence
from math import inf

from model.links.link import Relation
from model.teams.directory import Directory, is_pattern
from model.teams.identity import known_as
from model.teams.team import TRAIT_OF_SCOPE, Candidate, Linked, Record, Subject, Trait
from model.teams.team import AttributionSource as Source

_RUNG = {source: rung for rung, source in enumerate(Source)}
_OWNERSHIP = (Source.ISSUE_PROJECT, Source.PROJECT_OWNERSHIP, Source.REPO_OWNERSHIP)
_LENDING = (Relation.CLOSES, Relation.RELATES, Relation.DUPLICATES)
_SCOPE_OF_TRAIT = {trait: scope for scope, trait in TRAIT_OF_SCOPE.items()}

# A match is a record that names the item, and the value named, such as an assignee's identity.
Match = tuple[Record, str]


def candidates(item: Subject, linked: Sequence[Linked], directory: Directory) -> list[Candidate]:
    """Return at least one candidate. The first is the primary."""
    matches = sorted(_matches(item, directory), key=_precedence)
    shared = item.is_pull and _is_shared(item, matches, directory)
    by_key = {record.team_id for record, _ in matches if record.source is Source.ISSUE_PROJECT}
    found: list[Candidate] = []
    memberships = set()
    for record, value in matches:
        repeats = record.source is Source.PROJECT_OWNERSHIP and record.team_id in by_key
        if repeats or (shared and record.source in _OWNERSHIP):
            continue
        if record.source is Source.ASSIGNEE_MEMBERSHIP:
            # A team may know one person by several accounts, as after a merge.
            if (record.team_id, value) in memberships:
                continue
            memberships.add((record.team_id, value))
        candidate = Candidate(record.source, record.team_id, _evidence(item, record, value))
        if candidate not in found:
            found.append(candidate)
    found += map(_borrowed, sorted(filter(_is_donor, linked), key=_donor_order))
    found.sort(key=lambda candidate: _RUNG[candidate.source])
    return found or [Candidate(Source.UNASSIGNED, None, {"reason": _why_not(item, linked, shared)})]


def is_tied(records: Iterable[Record]) -> bool:
    """Say whether several teams share the strongest claim to a repository by its exact name."""
    claims = {
        ((record.strength, record.priority), record.team_id)
        for record in records
        if record.source is Source.REPO_OWNERSHIP and not is_pattern(record)
    }
    weights = sorted((weight for weight, _ in claims), reverse=True)
    return len(weights) > 1 and weights[0] == weights[1]


def _matches(item: Subject, directory: Directory) -> Iterator[Match]:
    prefix = item.prefix.lower()
    traits = [(Trait.KEY_PREFIX, prefix)]
    if item.in_repository:
        traits.append((Trait.REPO, prefix))
    if item.native_team_id:
        traits += [(Trait.TEAM, item.native_team_id.lower()), (Trait.TEAM_KEY, prefix)]
    if project := item.project:
        traits += [(Trait.PROJECT_KEY, project.key.lower()), (Trait.PROJECT, project.id.lower())]
    for trait, value in traits:
        for record in directory.naming(trait, value):
            if record.site in (None, item.site) and record.holds_at(item.closed_at):
                yield record, value
    for person in item.assignees:
        names = known_as(person.identity, person.email, directory.aliases)
        is_bot = not names.isdisjoint(directory.bots)
        for name in names:
            for record in directory.naming(Trait.MEMBER, name):
                barred = is_bot and record.source is Source.ASSIGNEE_MEMBERSHIP
                if not barred and record.holds_at(item.closed_at):
                    yield record, person.identity


def _precedence(match: Match) -> tuple[object, ...]:
    record, value = match
    dated = record.written_at or record.valid_from
    # Of two patterns, the one that spells out more is the more specific.
    vagueness = -len(record.target.replace("*", "")) if is_pattern(record) else -inf
    return (
        _RUNG[record.source],
        vagueness,
        -record.strength,
        -record.priority,
        -dated.timestamp() if dated else inf,
        record.team_key.lower(),
        record.team_id,
        (record.trait, record.target, record.reason, value),
    )


def _is_shared(item: Subject, matches: Sequence[Match], directory: Directory) -> bool:
    chosen = directory.sharing.get(item.prefix.lower())
    return is_tied(record for record, _ in matches) if chosen is None else chosen


def _evidence(item: Subject, record: Record, value: str) -> dict[str, str]:
    match record.source:
        case Source.NATIVE_TEAM:
            return {"native_team_key": item.prefix}
        case Source.ISSUE_PROJECT if item.project:
            return {"project_id": item.project.id, "owner_team": record.team_key}
        case Source.PROJECT_OWNERSHIP if item.project:
            return {"project_id": item.project.id, "provider": item.site[0]}
        case Source.REPO_OWNERSHIP:
            return {"repo_full_name": item.prefix}
        case Source.ASSIGNEE_MEMBERSHIP:
            return {"member_id": record.target, "identity": value}
    scope = _SCOPE_OF_TRAIT[record.trait]
    return {"scope_type": scope, "scope_id": record.title, "reason": record.reason}


def _is_donor(target: Linked) -> bool:
    return target.relation in _LENDING and _RUNG[target.source] < _RUNG[Source.LINKED_ISSUE]


def _donor_order(donor: Linked) -> tuple[object, ...]:
    return f"{donor.provider.lower()}:{donor.key}", donor.id, donor.relation


def _borrowed(donor: Linked) -> Candidate:
    evidence = {
        "dependency_type": donor.relation,
        "donor_work_item_id": str(donor.id),
        "donor_key": donor.key,
        "donor_provider": donor.provider,
    }
    return Candidate(Source.LINKED_ISSUE, donor.team_id, evidence)


def _why_not(item: Subject, linked: Sequence[Linked], shared: bool) -> str:
    if item.native_team_id:
        return "its team is not in the catalog"
    place = "its repository" if item.in_repository else "its project"
    reasons = [f"{place} is shared" if shared else f"no team owns {place}"]
    if item.assignees:
        reasons.append("no assignee counts for a team")
    reasons.append("no linked item lends a team" if linked else "it links to no mirrored item")
    return "; ".join(reasons)
