from uuid import UUID

import pytest

from model.errors import Refused
from model.teams.team import TeamHeading, TeamName
from model.teams.team_names import duplicates, labels, meant_by

ONE, TWO, THREE, FOUR, MERGED = (UUID(int=number) for number in range(1, 6))
NAMES = [
    TeamName(ONE, ONE, "WEB", False),
    TeamName(TWO, TWO, "API", False),
    TeamName(TWO, MERGED, "web", True),
    TeamName(ONE, None, "API", True),
    TeamName(ONE, None, "old", True),
    TeamName(TWO, None, "old", True),
]
TITLES = {"LINEAR": "Linear", "GITHUB": "GitHub"}


@pytest.mark.parametrize(
    ("text", "team"),
    [(f" {MERGED} ", TWO), ("WEB", ONE), ("web", TWO), ("Web", ONE), ("API", TWO), ("none", None)],
)
def test_a_former_name_leads_to_the_survivor_and_takes_no_teams_own(text, team):
    assert meant_by(text, NAMES) == team


def test_a_key_that_leads_two_ways_is_refused():
    with pytest.raises(Refused, match="several teams have the key 'old'"):
        meant_by("old", NAMES)


def test_namesakes_are_told_apart_and_only_those_from_elsewhere_are_duplicates():
    teams = [
        TeamHeading(ONE, "api", "Api", ["GITHUB"]),
        TeamHeading(TWO, "old-api", "api", ["GITHUB"]),
        TeamHeading(THREE, "mine", "Api", []),
        TeamHeading(FOUR, "WEB", "Web", ["LINEAR"]),
    ]
    assert list(labels(teams, TITLES).values()) == [
        "Api (GitHub, api)",
        "api (GitHub, old-api)",
        "Api (added by hand)",
        "Web",
    ]
    assert duplicates(teams) == {THREE: ONE}

    twins = [
        TeamHeading(id, "api", "Api", ["GITHUB"], [host])
        for id, host in ((ONE, "github.com"), (TWO, "git.example.com"))
    ]
    assert labels(twins, TITLES) == {
        ONE: "Api (github.com, api)",
        TWO: "Api (git.example.com, api)",
    }
