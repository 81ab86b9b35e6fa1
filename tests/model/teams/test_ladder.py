from dataclasses import replace
from datetime import UTC, datetime, timedelta
from uuid import UUID

import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.items.item import Person, Project
from model.links.link import Relation
from model.teams.directory import Directory
from model.teams.ladder import candidates
from model.teams.team import AttributionSource as Source
from model.teams.team import Linked, Record, Subject, Trait

TEAMS = {key: UUID(int=9 - number) for number, key in enumerate("abc")}
KEYS = {id: key for key, id in TEAMS.items()} | {None: None}
SITE = ("GITLAB", "gitlab.com")
NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)
DAY = timedelta(days=1)
DANA = Person("Dana", "gitlab:dana")
PULL = Subject(
    site=SITE,
    prefix="acme/web",
    in_repository=True,
    is_pull=True,
    project=Project("7", "acme/web", "Web"),
    assignees=(DANA,),
)
ISSUE = replace(PULL, is_pull=False)
NAMED = {
    Source.NATIVE_TEAM: (Trait.TEAM, "t1"),
    Source.ISSUE_PROJECT: (Trait.PROJECT_KEY, "acme/web"),
    Source.PROJECT_OWNERSHIP: (Trait.PROJECT, "7"),
    Source.REPO_OWNERSHIP: (Trait.REPO, "acme/web"),
    Source.ASSIGNEE_MEMBERSHIP: (Trait.MEMBER, "gitlab:dana"),
    Source.MANUAL_FALLBACK: (Trait.REPO, "acme/web"),
}


def record(source, team, **fields):
    trait, target = NAMED[source]
    fields = {"trait": trait, "target": target} | fields
    return Record(
        source=source, team_id=TEAMS[team], team_key=team, title=fields["target"], **fields
    )


def owner(team, **fields):
    return record(Source.REPO_OWNERSHIP, team, **fields)


def member(team, **fields):
    return record(Source.ASSIGNEE_MEMBERSHIP, team, **fields)


def link(team, key="RIG-1", provider="LINEAR", relation=Relation.CLOSES, source=Source.NATIVE_TEAM):
    id = UUID(bytes=f"{provider}{key}".encode().ljust(16))
    return Linked(
        id=id, provider=provider, key=key, relation=relation, source=source, team_id=TEAMS.get(team)
    )


def ladder(item, *records, linked=(), **catalog):
    found = candidates(item, linked, Directory(records, **catalog))
    return [(candidate.source, KEYS[candidate.team_id]) for candidate in found]


def teams(*arguments, **options):
    return [team for _, team in ladder(*arguments, **options)]


def test_every_source_that_matches_is_a_candidate_with_its_evidence():
    records = [record(source, team) for source, team in zip(NAMED, "abcabc", strict=True)]
    donor = link("a")
    found = candidates(replace(PULL, native_team_id="T1"), [donor], Directory(records))
    assert [candidate.source for candidate in found] == list(Source)[:-1]
    assert [candidate.evidence for candidate in found] == [
        {"native_team_key": "acme/web"},
        {"project_id": "7", "owner_team": "b"},
        {"project_id": "7", "provider": "GITLAB"},
        {"repo_full_name": "acme/web"},
        {"member_id": "gitlab:dana", "identity": "gitlab:dana"},
        {
            "dependency_type": "CLOSES",
            "donor_work_item_id": str(donor.id),
            "donor_key": "RIG-1",
            "donor_provider": "LINEAR",
        },
        {"scope_type": "REPO", "scope_id": "acme/web", "reason": ""},
    ]


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        pytest.param({}, {"target": "acme/*", "strength": 9}, id="a name over a pattern"),
        pytest.param({"target": "acme/w*"}, {"target": "*", "priority": 9}, id="a longer pattern"),
        pytest.param({"target": "acme/*"}, {"target": "*m*/*e*", "priority": 9}, id="fewer stars"),
        pytest.param({"strength": 2}, {"strength": 1, "priority": 9}, id="a stronger permission"),
        pytest.param({"priority": 1}, {"valid_from": NOON}, id="the higher priority"),
        pytest.param({"valid_from": NOON}, {"valid_from": NOON - DAY}, id="the newer record"),
        pytest.param({"written_at": NOON}, {}, id="a written record over a first import"),
    ],
)
def test_within_a_source(better, worse):
    assert teams(ISSUE, owner("a", **worse), owner("b", **better)) == ["b", "a"]


def test_a_full_tie_goes_to_the_smaller_team_key():
    assert teams(ISSUE, *map(owner, "cab")) == ["a", "b", "c"]


def test_one_fact_gives_one_candidate():
    records = [record(Source.PROJECT_OWNERSHIP, team) for team in "ab"]
    records += [record(Source.ISSUE_PROJECT, "a"), owner("c"), owner("c", target="acme/*")]
    assert ladder(ISSUE, *records) == [
        (Source.ISSUE_PROJECT, "a"),
        (Source.PROJECT_OWNERSHIP, "b"),
        (Source.REPO_OWNERSHIP, "c"),
    ]


def test_an_id_means_nothing_at_another_site():
    elsewhere = record(Source.PROJECT_OWNERSHIP, "a", site=("JIRA", "acme.atlassian.net"))
    assert teams(ISSUE, elsewhere, record(Source.PROJECT_OWNERSHIP, "b", site=SITE)) == ["b"]


@pytest.mark.parametrize(
    ("item", "strengths", "sharing", "winner"),
    [
        pytest.param(PULL, (2, 2), None, "c", id="a tie is shared"),
        pytest.param(PULL, (2, 1), None, "a", id="one strongest team owns it"),
        pytest.param(PULL, (2, 1), True, "c", id="set as shared"),
        pytest.param(PULL, (2, 2), False, "a", id="set as not shared"),
        pytest.param(ISSUE, (2, 2), True, "a", id="issues keep their owner"),
    ],
)
def test_a_shared_repository_leaves_pull_requests_to_their_links(item, strengths, sharing, winner):
    records = [owner(team, strength=each) for team, each in zip("ab", strengths, strict=True)]
    records += [record(Source.ISSUE_PROJECT, "a"), record(Source.PROJECT_OWNERSHIP, "a")]
    chosen = {} if sharing is None else {"acme/web": sharing}
    assert teams(item, *records, linked=[link("c")], sharing=chosen)[0] == winner


@pytest.mark.parametrize(
    ("closed_at", "team"), [(None, "b"), (NOON - DAY, "a"), (NOON, "b"), (NOON + DAY, "b")]
)
def test_finished_work_keeps_the_record_that_was_valid_when_it_closed(closed_at, team):
    records = owner("a", valid_to=NOON), owner("b", valid_from=NOON)
    assert teams(replace(PULL, closed_at=closed_at), *records) == [team]


@pytest.mark.parametrize(
    ("assignee", "listed", "aliases", "found"),
    [
        pytest.param(DANA, {}, {}, True, id="by account, with no email"),
        pytest.param(DANA, {}, {"gitlab:dana": "d@x.io"}, True, id="by account, aliased"),
        pytest.param(DANA, {"target": "linear:1", "email": "d@x.io"}, {}, False, id="no bridge"),
        pytest.param(
            DANA,
            {"target": "linear:1", "email": "d@x.io"},
            {"gitlab:dana": "github:d", "github:d": "d@x.io"},
            True,
            id="a chain of aliases",
        ),
        pytest.param(
            Person("D", "linear:1", " D@X.io"),
            {},
            {"gitlab:dana": "d@x.io"},
            True,
            id="the member's",
        ),
    ],
)
def test_an_assignee_finds_their_team(assignee, listed, aliases, found):
    item = replace(PULL, assignees=(assignee,))
    assert teams(item, member("a", **listed), aliases=aliases) == ["a" if found else None]


def test_a_bot_counts_for_no_team_under_any_of_its_names():
    catalog = {"aliases": {"github:ci": "gitlab:dana"}, "bots": ["github:ci"]}
    assert teams(PULL, member("a"), linked=[link("b")], **catalog) == ["b"]


@pytest.mark.parametrize("source", Source)
@pytest.mark.parametrize("relation", Relation)
def test_a_donor_has_a_team_of_its_own_and_does_not_block(relation, source):
    lends = "BLOCK" not in relation and source in list(Source)[:5]
    assert teams(PULL, linked=[link("a", relation=relation, source=source)]) == [
        "a" if lends else None
    ]


def test_of_several_donors_the_smallest_text_wins():
    linked = [link("a", "RIG-9"), link("b", "RIG-10"), link("c", "ZED-1", "JIRA")]
    assert teams(PULL, linked=linked) == ["c", "b", "a"]


@pytest.mark.parametrize(("prefix", "team"), [("RIG", "a"), ("RIGEL", None), ("acme/web", None)])
def test_a_prefix_rule_matches_the_whole_prefix_of_the_items_own_key(prefix, team):
    rule = record(Source.MANUAL_FALLBACK, "a", trait=Trait.KEY_PREFIX, target="rig")
    unassigned = link(None, "RIG-1", source=Source.UNASSIGNED)
    assert teams(Subject(site=SITE, prefix=prefix), rule, linked=[unassigned]) == [team]


def test_a_trackers_project_is_no_repository():
    assert teams(Subject(site=SITE, prefix="RIG"), owner("a", target="*")) == [None]


times = st.sampled_from([None, NOON - DAY, NOON + DAY])
team_keys = st.sampled_from("abc")


def records_of(sources):
    def varied(source):
        trait, target = NAMED[source]
        others = {Trait.REPO: ["acme/*", "*/web"], Trait.MEMBER: ["d@x.io", "gitlab:lee"]}
        return st.builds(
            record,
            st.just(source),
            team_keys,
            target=st.sampled_from([target, *others.get(trait, ["other"])]),
            strength=st.integers(0, 1),
            priority=st.integers(0, 1),
            valid_from=times,
            valid_to=times,
        )

    return st.lists(st.sampled_from(sources).flatmap(varied), max_size=10)


facts, rules = records_of(list(NAMED)[:-1]), records_of([Source.MANUAL_FALLBACK])
links = st.lists(
    st.builds(
        link,
        team_keys,
        st.sampled_from(["RIG-1", "RIG-2", "OPS-1"]),
        st.sampled_from(["LINEAR", "JIRA"]),
        st.sampled_from(Relation),
        st.sampled_from(Source),
    ),
    max_size=4,
    unique_by=lambda each: each.id,
)
people = st.lists(
    st.sampled_from([DANA, Person("Lee", "gitlab:lee"), Person("D", "linear:1", "d@x.io")]),
    unique=True,
)
items = st.builds(
    replace,
    st.sampled_from([PULL, ISSUE]),
    native_team_id=st.sampled_from([None, "t1"]),
    assignees=people.map(tuple),
    closed_at=st.sampled_from([None, NOON]),
)


class Shuffled(Directory):
    """Gives its records in any order, as a set of them may in another process."""

    def __init__(self, records, random):
        super().__init__(records)
        self._random = random

    def naming(self, trait, value):
        found = super().naming(trait, value)
        return self._random.sample(found, len(found))


@given(items, facts, rules, links, st.randoms(use_true_random=False))
def test_the_order_of_the_input_never_matters(item, facts, rules, linked, random):
    expected = candidates(item, linked, Directory([*facts, *rules]))
    mixed = replace(item, assignees=tuple(random.sample(item.assignees, len(item.assignees))))
    random.shuffle(linked)
    assert candidates(mixed, linked, Shuffled([*rules, *facts], random)) == expected


@given(items, facts, rules, links)
def test_a_manual_rule_never_beats_a_fact_and_is_never_inherited(item, facts, rules, linked):
    plain = candidates(item, linked, Directory(facts))[0]
    ruled = candidates(item, linked, Directory([*facts, *rules]))[0]
    if plain.source is not Source.UNASSIGNED:
        assert ruled == plain
    as_donor = link(KEYS[ruled.team_id], source=ruled.source)
    own = plain.source not in (Source.UNASSIGNED, Source.LINKED_ISSUE)
    assert teams(PULL, linked=[as_donor]) == [KEYS[plain.team_id] if own else None]
