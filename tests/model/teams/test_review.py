"""What becomes of a difference between a provider's team and the catalog's."""

from dataclasses import dataclass, field
from random import Random

import pytest

from model.teams import drift, review
from model.teams.drift import Part
from model.teams.review import Reason
from model.teams.team import SyncPolicy

AUTO, FLAG, MANUAL = SyncPolicy


def entry(title, strength=0):
    return {"title": title, "strength": strength, "email": None}


def fields():
    return {"name": "A", "members": {"dana": entry("dana")}, "repo_patterns": {}}


def part_named(subject):
    if subject == "name":
        return Part("name")
    return Part("repo_patterns" if "/" in subject else "members", subject)


def put(into, subject, value):
    """A value is a name, a strength, or None for what is absent."""
    part = part_named(subject)
    if not part.target:
        into[part.field] = value
    elif value is None:
        into[part.field].pop(subject, None)
    else:
        into[part.field][subject] = entry(subject, value)


def get(source, subject):
    part = part_named(subject)
    if not part.target:
        return source[part.field]
    return source[part.field].get(subject, {}).get("strength")


@dataclass
class Origin:
    """A provider's team and the catalog's, kept in memory as the store keeps them."""

    policy: SyncPolicy = FLAG
    curated: dict = field(default_factory=fields)
    observed: dict = field(default_factory=fields)
    holds: dict = field(default_factory=dict)
    pending: set = field(default_factory=set)

    @property
    def drifts(self):
        return drift.drifts(self.curated, self.observed)

    def provider(self, subject, value):
        put(self.observed, subject, value)
        self._review(self.holds)

    def edit(self, subject, value):
        before = self.drifts
        put(self.curated, subject, value)
        self._review(review.after_edit(self.holds, before, self.drifts, Reason.EDITED))

    def approve(self, subject):
        self._review(review.after_decision(self.holds, {part_named(subject): "1"}, Reason.APPROVED))

    def dismiss(self, subject):
        change = {part_named(subject): "1"}
        self._review(review.after_decision(self.holds, change, Reason.DISMISSED))

    def set_policy(self, policy):
        old, self.policy = self.policy, policy
        self._review(review.after_policy(self.holds, old, policy))

    def merge(self, survivors_policy):
        self.policy = survivors_policy
        self._review(review.after_merge(self.holds, self.drifts, self.policy))

    def rename(self, former, name):
        self.observed, holds = review.after_rename(self.observed, self.holds, former, name)
        put(self.curated, name, get(self.curated, former))
        put(self.curated, former, None)
        self._review(holds)

    def _review(self, holds):
        outcome = review.review(self.policy, self.drifts, holds)
        for each in outcome.applied:
            subject = each.part.target or "name"
            put(self.curated, subject, get(self.observed, subject))
        self.holds = outcome.holds
        self.pending = {each.part.target or "name" for each in outcome.pending}


JOINS, LEAVES = ("provider", "lee", 0), ("provider", "lee", None)
APPROVE, DISMISS = ("approve", "lee"), ("dismiss", "lee")
GRANTED = [("provider", "acme/web", 1), ("dismiss", "acme/web")]
REMOVED = ("edit", "dana", None)

# The steps, then what is pending and what the catalog holds. It starts with A and dana, under FLAG.
CASES = {
    "a joining waits": ([JOINS], "lee", "A dana"),
    "an approval applies it": ([JOINS, APPROVE], "", "A dana lee"),
    "each member is decided alone": (
        [JOINS, ("provider", "kim", 0), APPROVE],
        "kim",
        "A dana lee",
    ),
    "a dismissal outlasts the next change": (
        [JOINS, DISMISS, ("provider", "kim", 0), ("approve", "kim")],
        "",
        "A dana kim",
    ),
    "a dismissal ends with the provider's state": (
        [JOINS, DISMISS, LEAVES, JOINS],
        "lee",
        "A dana",
    ),
    "a dismissal can be approved after all": ([JOINS, DISMISS, APPROVE], "", "A dana lee"),
    "joining again is pending again": ([JOINS, APPROVE, LEAVES, APPROVE, JOINS], "lee", "A dana"),
    "another permission is another change": (
        [*GRANTED, ("provider", "acme/web", 2)],
        "acme/web",
        "A dana",
    ),
    "a dismissal follows a rename": (
        [*GRANTED, ("rename", "acme/web", "acme/site"), ("provider", "acme/site", 1)],
        "",
        "A dana",
    ),
    "a removal is not the provider's": ([REMOVED, JOINS], "lee", "A"),
    "a removal ends with the provider's state": (
        [REMOVED, ("provider", "dana", None), ("provider", "dana", 0)],
        "dana",
        "A",
    ),
    "a typed name is not the provider's": ([("edit", "name", "Z")], "", "Z dana"),
    "the provider's next name is": (
        [("edit", "name", "Z"), ("provider", "name", "B")],
        "name",
        "Z dana",
    ),
    "a pending name stays so": (
        [("provider", "name", "B"), ("edit", "name", "Z")],
        "name",
        "Z dana",
    ),
    "AUTO applies what was pending": ([JOINS, ("set_policy", AUTO)], "", "A dana lee"),
    "AUTO undoes edits": ([REMOVED, ("set_policy", AUTO)], "", "A dana"),
    "AUTO undoes no dismissal": ([JOINS, DISMISS, ("set_policy", AUTO)], "", "A dana"),
    "the same policy again undoes nothing": (
        [("set_policy", AUTO), ("edit", "name", "Z"), ("set_policy", AUTO)],
        "",
        "Z dana",
    ),
    "MANUAL ignores": ([JOINS, ("set_policy", MANUAL)], "", "A dana"),
    "FLAG lists what MANUAL ignored, but no edit": (
        [("set_policy", MANUAL), JOINS, REMOVED, ("set_policy", FLAG)],
        "lee",
        "A",
    ),
    "a merge applies no dismissal": ([JOINS, DISMISS, ("merge", AUTO)], "", "A dana"),
    "a merge leaves a change pending": ([JOINS, ("merge", AUTO)], "lee", "A dana"),
    "a merge applies nothing ignored": (
        [("set_policy", MANUAL), JOINS, ("merge", AUTO)],
        "",
        "A dana",
    ),
    "later changes follow the survivor's policy": ([("merge", AUTO), JOINS], "", "A dana lee"),
}


@pytest.mark.parametrize(("steps", "pending", "held"), CASES.values(), ids=CASES)
def test_each_case(steps, pending, held):
    origin = Origin()
    for act, *arguments in steps:
        getattr(origin, act)(*arguments)
    name, members, repositories = origin.curated.values()
    assert (origin.pending, [name, *members, *repositories]) == (set(pending.split()), held.split())


VALUES = {
    "name": "ABC",
    "acme/web": (None, 1, 2),
    **dict.fromkeys(("dana", "lee", "kim"), (None, 0)),
}


@pytest.mark.parametrize("seed", range(30))
def test_exactly_the_providers_unanswered_changes_are_pending(seed):
    """The expectation follows the events alone, and knows nothing of holds."""
    random, origin = Random(seed), Origin()
    catalog = {subject: get(origin.curated, subject) for subject in VALUES}
    shown, unanswered = dict(catalog), set()
    for _ in range(200):
        subject = random.choice(list(VALUES))
        value = random.choice(VALUES[subject])
        match random.choice(["provider"] * 4 + ["approve", "dismiss", "edit"] * 2 + ["merge"]):
            case "provider":
                origin.provider(subject, value)
                if value != shown[subject]:
                    shown[subject] = value
                    unanswered.add(subject)
                    if origin.policy is AUTO:
                        catalog[subject] = value
            case "approve" if subject in unanswered:
                origin.approve(subject)
                catalog[subject] = shown[subject]
            case "dismiss" if subject in unanswered:
                origin.dismiss(subject)
                unanswered.remove(subject)
            case "edit" if subject == "name":
                origin.edit(subject, value)
                catalog[subject] = value
            case "edit" if catalog[subject] is not None:
                origin.edit(subject, None)
                catalog[subject] = None
                unanswered.discard(subject)
            case "merge":
                origin.merge(random.choice([AUTO, FLAG, FLAG]))
        unanswered = {each for each in unanswered if catalog[each] != shown[each]}
        assert origin.pending == unanswered
        assert {each: get(origin.curated, each) for each in VALUES} == catalog
