"""The board that the providers' own state calls for. Nothing here imports Laneway."""

from collections import defaultdict
from dataclasses import dataclass, fields

from tests.trial.planning import plan_of, waits_of
from tests.trial.work import OUTSIDE


@dataclass(frozen=True)
class Card:
    """`links` are (relation, key): a card's pull requests, and what it blocks or waits for."""

    pull_request: bool
    title: str
    labels: tuple
    lane: str | None
    links: tuple
    # These are an issue's. `parent` is a key.
    parent: str | None = None
    cycle: str | None = None
    estimate: float | None = None
    due: str | None = None
    type: str | None = None
    moved_locally: bool = False
    # These are an open pull request's.
    reviewers: tuple = ()
    conflicting: bool = False


def shown_items(work):
    """Each item that belongs on the board, as (simulator, truth), by key."""
    return {
        truth.key: (simulator, truth)
        for simulator in work.simulators
        for truth in simulator.truth()
        if truth.scope != work.scopes[simulator][OUTSIDE]
    }


def expected_board(work, lanes_of, found):
    """By key. Where `lanes_of` allows an issue several lanes, the one that was `found` is right."""
    shown = {(simulator, truth.id): truth for simulator, truth in shown_items(work).values()}
    links = defaultdict(set)

    def link(item, relation, other):
        ends = [shown.get((each.simulator, each.id)) for each in (item, other) if each]
        if len(ends) == 2 and all(ends):
            links[ends[0].key].add((relation, ends[1].key))

    for pull in work.pulls:
        link(pull.names, "PULL_REQUEST", pull)
    for issue in work.issues:
        for pull in issue.attached.values():
            link(issue, "PULL_REQUEST", pull)
        for other in issue.blocks:
            link(issue, "BLOCKS", other)
            link(other, "BLOCKED_BY", issue)
    for truth in shown.values():
        links[truth.key].update(("PULL_REQUEST", key) for key in truth.links)

    def card(simulator, truth):
        lane = truth.state
        if truth.pull_request:
            more = {} if truth.state in (None, "MERGED") else waits_of(simulator, truth.id)
        else:
            more = plan_of(simulator, truth.id)
            parent = shown.get((simulator, more.get("parent")))
            more["parent"] = parent and parent.key
            ruled, allowed = lanes_of(simulator, truth)
            lane = truth.key in found and found[truth.key].lane
            lane = lane if lane in allowed else min(allowed)
            more["moved_locally"] = lane != ruled
        ends = tuple(sorted(links[truth.key]))
        return Card(truth.pull_request, truth.title, truth.labels, lane, ends, **more)

    return {truth.key: card(simulator, truth) for (simulator, _), truth in shown.items()}


def differences(expected, found):
    """One line for each card that is missing, extra or different."""
    lines = []
    for key in sorted(expected.keys() | found.keys()):
        wanted, got = expected.get(key), found.get(key)
        if not wanted or not got:
            lines.append(f"{key} is {'extra' if got else 'missing'}: {wanted or got}")
        elif wanted != got:
            wrong = [
                f"{each.name} {getattr(got, each.name)!r}, not {getattr(wanted, each.name)!r}"
                for each in fields(Card)
                if getattr(got, each.name) != getattr(wanted, each.name)
            ]
            lines.append(f"{key} has {'; '.join(wrong)}")
    return lines


def up_to_date(expected, found):
    """The keys of the cards that show all on which their lanes and teams depend."""
    return {
        key
        for key, card in expected.items()
        if (got := found.get(key))
        and (got.title, got.labels, got.links) == (card.title, card.labels, card.links)
    }


def misplaced(expected, found, keys):
    """One line for each of these issues that is in the wrong lane."""
    return [
        f"{key} is in {found[key].lane}, not {expected[key].lane}"
        for key in sorted(keys)
        if not expected[key].pull_request and found[key].lane != expected[key].lane
    ]


def unmet(changes, found):
    """One line for each of these changes that the board does not show."""
    titles = defaultdict(list)
    for card in found.values():
        title = card.title.removeprefix("Draft: ").removeprefix("WIP: ")
        titles[title.partition(",")[0]].append(title)
    return [
        f"{change.name} should be {change.title or 'gone'!r}, but shows as {titles[change.name]}"
        for change in changes
        if titles[change.name] != ([change.title] if change.title else [])
    ]
