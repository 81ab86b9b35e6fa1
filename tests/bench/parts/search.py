"""The reads that concern most of the board: a search for a common word, and its groups."""

from itertools import count

from tests.bench.board_page import ask_for_board, counts_in, warm_up
from tests.bench.contents import WORDS
from tests.bench.figures import Figure, ms
from tests.bench.peers import postgraphile
from tests.bench.race import race

# By Zipf's law, each of this many words is in more than half of the items.
COMMON_WORDS = 18
ROUNDS, EACH, WARM_UP = 3, 5, 3
_GROUPS = "query($by: Grouping!, $first: Int!) { groups(by: $by, first: $first) { value count } }"


async def measure(lab):
    async with postgraphile.serving(lab) as peer, lab.serving(lab.items) as (_, server):
        await warm_up(server)
        issues = sum(lab.dataset.counts(lab.items).values())
        return [
            _figure("A search that matches most items", *await _search(server, peer, issues)),
            *[
                _figure(f"`groups` by {by.lower()}", *await _groups(server, peer, by))
                for by in ("LABEL", "ASSIGNEE", "PROJECT")
            ],
        ]


async def _search(server, peer, issues):
    """No word is searched for twice."""
    our_words, their_words = iter(WORDS[:COMMON_WORDS]), iter(WORDS[:COMMON_WORDS])

    async def ours():
        answer = ask_for_board(server.client, {"search": next(our_words)})
        assert sum(counts_in(answer.data).values()) > issues / 2
        return answer

    async def theirs():
        return peer.search(next(their_words))

    return await race(ours, theirs, ROUNDS, EACH, WARM_UP)


async def _groups(server, peer, by):
    # Each page size is new to the response cache, and has room for every group.
    sizes = count(500)

    async def ours():
        return server.client.ask(_GROUPS, by=by, first=next(sizes))

    async def theirs():
        return peer.groups(by)

    def by_value(groups):
        return sorted((each["value"] or "", each["count"]) for each in groups)

    summaries = (
        lambda data: by_value(data["groups"]),
        lambda data: by_value(data["groups"]["nodes"]),
    )
    return await race(ours, theirs, ROUNDS, EACH, WARM_UP, summaries)


def _figure(work, ours, theirs):
    return Figure(work, ms(ours), f"PostGraphile: {ms(theirs)}", "under 50 ms", ours < 0.05)
