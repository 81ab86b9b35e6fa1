"""The lane that people's status rules and local moves call for. Nothing here imports Laneway."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Rule:
    """`scope` is a place among its provider's scopes, since a rule follows a rename."""

    state: str
    provider: str | None = None
    scope: int | None = None
    status: str | None = None
    label: str | None = None


@dataclass(frozen=True)
class Facts:
    """An issue at its provider. `lane` is the one that it has under no rules."""

    provider: str
    scope: int | None
    status: str | None
    labels: tuple
    lane: str


@dataclass
class LocalMove:
    """`facts` are all that Laneway can have known of the issue then, or have read since.

    The first `known` of them were true before it was answered. `rules` are the lists of rules from
    then on. A move whose answer was lost is not `sure`.
    """

    lane: str
    sure: bool
    known: int
    facts: list = field(default_factory=list)
    rules: list = field(default_factory=list)


def ruled_lane(facts, rules):
    def applies(rule):
        return (
            (rule.status or facts.lane != "DONE")
            and rule.provider in (None, facts.provider)
            and rule.scope in (None, facts.scope)
            and rule.status in (None, facts.status)
            and rule.label in (None, *facts.labels)
        )

    def narrowness(rule):
        return rule.scope is not None, bool(rule.provider), bool(rule.status and rule.label)

    rule = max(filter(applies, rules), key=narrowness, default=None)
    return rule.state if rule else facts.lane


def lanes_allowed(facts, rules, moves):
    """A local move holds until Laneway sees another lane or status than it saw at the move.

    A change that was undone at the provider may never have been read, so then both lanes are right.
    """

    def seen(facts, rules):
        return ruled_lane(facts, rules), facts.status

    now, allowed = seen(facts, rules), set()
    for move in reversed(moves):
        if any(seen(each, move.rules[0]) == now for each in move.facts[: move.known]):
            allowed.add(move.lane)
        if any(seen(each, then) != now for each in move.facts for then in move.rules):
            allowed.add(now[0])
        if move.sure:
            return allowed
    return allowed | {now[0]}
