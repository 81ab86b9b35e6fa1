import pytest

from model.errors import Refused
from model.figures.theme_rules import checked
from model.figures.themes import Theme, ThemeRule, Traits, choose_theme


def chosen(*, rules=(), pulls=(), parent=None, **traits):
    choice = choose_theme(rules, Traits(**traits), pulls, parent)
    return " ".join(filter(None, (choice.theme, choice.source, choice.match)))


@pytest.mark.parametrize(
    ("theme", "names"),
    [
        (
            "QUALITY",
            ["bug", "test", "Bug", " BUG ", "kind/bug", "type::bug", "Type: Bug", "🐛 bug"],
        ),
        ("FEATURE", ["feature", "enhancement", "New Feature", "feature-request"]),
        ("OPERATIONS", ["incident", "support"]),
        ("MAINTENANCE", ["chore", "refactor", "dependencies", "dependency"]),
        ("RISK", ["security"]),
    ],
)
def test_a_type_or_a_label_names_a_theme(theme, names):
    for name in names:
        assert chosen(labels=["p1", name]) == f"{theme} LABEL {name}"
        assert chosen(type=name) == f"{theme} TYPE {name}"


@pytest.mark.parametrize(
    "name", ["not a bug", "debug", "needs test", "team:support", "Story", "Task", "type", "", "🐛"]
)
def test_nothing_is_guessed_from_a_name(name):
    assert chosen(labels=[name], type=name) == "UNCLASSIFIED NONE"


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("fix: rounding", "QUALITY TITLE fix:"),
        ("Fix(api)!: rounding", "QUALITY TITLE Fix(api)!:"),
        ("[RIG-7] feat: refunds", "FEATURE TITLE feat:"),
        ("RIG-7: chore: tidy", "MAINTENANCE TITLE chore:"),
        ("fix(deps): bump aiohttp", "MAINTENANCE TITLE fix(deps):"),
        ("fix(security): escape names", "RISK TITLE fix(security):"),
        ("Draft: [RIG-7] feat: refunds", "FEATURE TITLE feat:"),
        ("🐛 fix: rounding", "QUALITY TITLE fix:"),
        ("Fix the rounding", "UNCLASSIFIED NONE"),
        ("Checkout: fix: rounding", "UNCLASSIFIED NONE"),
        ('Revert "feat: refunds"', "UNCLASSIFIED NONE"),
    ],
)
def test_a_conventional_title(title, expected):
    assert chosen(title=title) == expected


def test_each_source_gives_way_to_the_one_before():
    given = {
        "rules": [ThemeRule(Theme.RISK, repo="rig")],
        "type": "Incident",
        "labels": ["bug"],
        "parent": Theme.FEATURE,
        "pulls": [Traits(labels=["dependencies"])],
        "title": "test: more",
    }
    found = []
    for name in list(given):
        found.append(chosen(repo="RIG", **given))
        del given[name]
    assert found == [
        'RISK RULE the scope "rig"',
        "OPERATIONS TYPE Incident",
        "QUALITY LABEL bug",
        "FEATURE PARENT",
        "MAINTENANCE PULL_REQUEST_LABEL dependencies",
        "QUALITY TITLE test:",
    ]


def test_an_issue_takes_the_title_of_its_pull_request():
    pulls = [Traits("Tidy up"), Traits("feat: refunds")]
    assert chosen(title="Refunds", pulls=pulls, parent=Theme.UNCLASSIFIED) == "FEATURE TITLE feat:"


def test_the_order_of_labels_does_not_matter():
    for labels in (["bug", "security"], ["security", "bug"]):
        assert chosen(labels=labels) == "RISK LABEL security"


def test_one_item_must_meet_all_of_a_rule_and_the_first_rule_wins():
    rules = [
        ThemeRule(Theme.RISK, label="audit", repo="acme/api"),
        ThemeRule(Theme.OPERATIONS, title_contains="ON CALL", project="pager"),
        ThemeRule(Theme.FEATURE, label="Audit"),
    ]
    apart = [Traits(repo="acme/api")]
    assert chosen(rules=rules, labels=["audit"], pulls=apart) == 'FEATURE RULE the label "Audit"'
    assert chosen(rules=rules, pulls=[Traits(labels=["AUDIT"], repo="Acme/API")]).startswith("RISK")
    assert chosen(rules=rules, title="Be on call", project="Pager").startswith("OPERATIONS")


@pytest.mark.parametrize(
    ("rules", "why"),
    [
        ([ThemeRule(Theme.RISK, label="  ")], "rule 1 matches nothing"),
        ([ThemeRule(Theme.UNCLASSIFIED, label="x")], "rule 1 targets UNCLASSIFIED"),
        ([ThemeRule(Theme.RISK, label="x"), ThemeRule(Theme.FEATURE, label=" X")], "1 and 2"),
        ([ThemeRule(Theme.RISK, type="x" * 256)], "over 255"),
        ([ThemeRule(Theme.RISK, label=str(number)) for number in range(201)], "at most 200"),
    ],
)
def test_bad_rules_are_refused(rules, why):
    with pytest.raises(Refused, match=why):
        checked(rules)
