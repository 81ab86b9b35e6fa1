import pytest

from model.board.card import IssueState, Observation, StatusRule
from model.board.status_rules import MOST_RULES, checked, matches
from model.errors import Refused
from model.items.item import Stage, Status
from model.items.keys import Provider


def rule(state=IssueState.BLOCKED, **match):
    return StatusRule(state, **match)


SEEN = Observation(
    provider=Provider.JIRA,
    repo="PAY",
    stage=Stage.STARTED,
    status=Status("3", "On Hold ", "indeterminate"),
    labels=("Straße", "bug"),
)
MATCHES = {
    "a status, in any case and spacing": (rule(status_name=" ON HOLD"), True),
    "part of a status": (rule(status_name="Hold"), False),
    "one label of several": (rule(label="BUG"), True),
    "case beyond ASCII": (rule(label="STRASSE"), True),
    "a label is no status": (rule(status_name="bug"), False),
    "both": (rule(status_name="on hold", label="bug"), True),
    "one of both": (rule(status_name="on hold", label="ui"), False),
    "its scope": (rule(provider=Provider.JIRA, repo="pay", label="bug"), True),
    "another scope": (rule(repo="APP", label="bug"), False),
    "that key at another provider": (
        rule(provider=Provider.LINEAR, repo="PAY", label="bug"),
        False,
    ),
}
REFUSED = {
    "no match": ([rule(repo="PAY")], "rule 1 matches nothing"),
    "a match of spaces": ([rule(label="a"), rule(label=" ")], "rule 2 matches nothing"),
    "the archive": ([rule(IssueState.ARCHIVED, label="a")], "rule 1 targets ARCHIVED"),
    "one match twice": (
        [rule(label="a"), rule(label="b"), rule(IssueState.TODO, label=" A ")],
        "rules 1 and 3 have the same match",
    ),
    "too many": ([rule(label=str(n)) for n in range(MOST_RULES + 1)], "at most 500"),
}


@pytest.mark.parametrize(("given", "expected"), MATCHES.values(), ids=MATCHES)
def test_what_a_rule_matches(given, expected):
    assert matches(given, SEEN) is expected


@pytest.mark.parametrize(("rules", "message"), REFUSED.values(), ids=REFUSED)
def test_a_bad_rule_is_refused_by_its_number(rules, message):
    with pytest.raises(Refused, match=message):
        checked(rules)


def test_rules_are_trimmed_and_keep_their_case():
    assert checked([rule(repo=" ", status_name=" QA\n", label="")]) == [rule(status_name="QA")]


def test_one_word_may_serve_several_matches():
    rules = [
        rule(label="qa"),
        rule(status_name="qa"),
        rule(label="qa", repo="PAY"),
        rule(label="qa", repo="PAY", provider=Provider.JIRA),
    ]
    assert checked(rules) == rules
