"""The board page's query, beside PostGraphile."""

import random
from itertools import combinations, count, product

from api.execution.card_warmer import AFTER_READS
from tests.bench import board_page
from tests.bench.board_page import ask_for_board
from tests.bench.clients import open_board
from tests.bench.contents import LABELS, PEOPLE, PROJECTS, TEAMS
from tests.bench.figures import Figure, ms
from tests.bench.peers import postgraphile
from tests.bench.race import race

ROUNDS, EACH, WARM_UP = 8, 20, 30
TURNS = ROUNDS * EACH + WARM_UP


async def measure(lab):
    async with (
        postgraphile.serving(lab) as peer,
        lab.serving(lab.items) as (provider, server),
    ):
        counts = board_page.counts_in(ask_for_board(server.client).data)
        assert counts == lab.dataset.counts(lab.items)
        cold = await _filtered(server, peer, _people()[TURNS:], (AFTER_READS - 3, 1, 1))
        await board_page.warm_up(server)
        unchanged = await _unchanged(server, peer)
        changed = await _changed(server, peer, provider, lab.dataset)
        slowdown = changed[0] / unchanged[0]
        return [
            _figure("nothing changed", "stored", 15, *unchanged),
            _figure("after one card changed", "stored", 4, *changed),
            Figure(
                "The same, against the unchanged board",
                f"{slowdown:.1f}x as long",
                target="at most 3x as long",
                met=slowdown <= 3,
            ),
            *[
                _figure(f"a new filter by {by}", "live", 2, *await _filtered(server, peer, filters))
                for by, filters in _filters().items()
            ],
            _figure("a new filter by an assignee, just after a start", "live", 2, *cold),
        ]


def _people():
    return [{"assignees": [each]} for each in random.Random(0).sample(PEOPLE, len(PEOPLE))]


def _filters():
    def most_used(pairs):
        """People filter by what is much used, which is the most work. The order is random."""
        by_rank = sorted(pairs, key=lambda pair: pair[0][0] * pair[1][0])[:TURNS]
        return random.Random(0).sample([(one, other) for (_, one), (_, other) in by_rank], TURNS)

    labels, projects, teams = (list(enumerate(each, 1)) for each in (LABELS, PROJECTS, TEAMS))
    return {
        "an assignee": _people()[:TURNS],
        "two labels": [{"labels": pair} for pair in most_used(combinations(labels, 2))],
        "a label and a project": [
            {"labels": [label], "projects": [project]}
            for label, project in most_used(product(labels, projects))
        ],
        "a label and a scope": [
            {"labels": [label], "repos": [team]}
            for label, team in most_used(product(labels, teams))
        ],
    }


async def _unchanged(server, peer):
    async def ours():
        return ask_for_board(server.client)

    async def theirs():
        return peer.board()

    return await race(ours, theirs, ROUNDS, EACH, WARM_UP)


async def _changed(server, peer, provider, dataset):
    edits, issues = [], dataset.standalone_issues()

    def edit(turn):
        """Both get the same edits, in the same order."""
        if turn == len(edits):
            edits.append(provider.edit(issues[turn % len(issues)].index))
        return edits[turn]

    our_turns, their_turns = count(), count()
    async with open_board(server) as board:

        async def ours():
            await board.deliver(provider, edit(next(our_turns)))
            return ask_for_board(server.client)

        async def theirs():
            await peer.apply(edit(next(their_turns)))
            return peer.board()

        return await race(ours, theirs, ROUNDS, EACH, WARM_UP)


async def _filtered(server, peer, filters, turns=(ROUNDS, EACH, WARM_UP)):
    our_filters, their_filters = iter(filters), iter(filters)

    async def ours():
        return ask_for_board(server.client, next(our_filters))

    async def theirs():
        return peer.filtered_board(next(their_filters))

    return await race(ours, theirs, *turns)


def _figure(case, counts, times_faster, ours, theirs):
    return Figure(
        f"Board query, {case}",
        f"{ms(ours)}: {theirs / ours:.1f}x as fast",
        f"PostGraphile, {counts} counts: {ms(theirs)}",
        f"{times_faster}x as fast",
        theirs / ours >= times_faster,
    )
