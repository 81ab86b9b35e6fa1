"""Times Laneway and PostGraphile in turns, and holds their answers equal."""

from datetime import datetime

from tests.bench import board_page
from tests.bench.figures import interleaved, medians
from tests.bench.peers import postgraphile

# The two name their items differently, and only Laneway follows an edit's time in its lane.
_UNCOMPARED = {"id", "sortKey", "inLaneSince"}


async def race(ours, theirs, rounds, each, warm_up, summaries=None):
    """The median seconds of each. Every answer of one must equal the other's of the same turn."""
    shown = {"ours": [], "theirs": []}

    def timed(name, ask, summary):
        async def once():
            answer = await ask()
            shown[name].append(summary(answer.data))
            return answer.seconds

        return once

    ours_of, theirs_of = summaries or (our_board, their_board)
    contenders = {
        "ours": timed("ours", ours, ours_of),
        "theirs": timed("theirs", theirs, theirs_of),
    }
    seconds = medians(await interleaved(contenders, rounds, each, warm_up))
    for one, other in zip(*shown.values(), strict=True):
        require_equal(one, other)
    return seconds["ours"], seconds["theirs"]


def require_equal(ours, theirs):
    for one, other in zip(ours, theirs, strict=True):
        assert one == other, f"the answers differ\n{one}\n{other}"


def our_board(data):
    return _board(board_page, data)


def their_board(data):
    return _board(postgraphile, data)


def _board(reader, data):
    cards = (card for lane in reader.cards_in(data).values() for card in lane)
    timed = (card | {"updatedAt": datetime.fromisoformat(card["updatedAt"])} for card in cards)
    return [reader.counts_in(data), *map(_compared, timed)]


def _compared(value):
    if isinstance(value, list):
        return list(map(_compared, value))
    if isinstance(value, dict):
        return {key: _compared(each) for key, each in value.items() if key not in _UNCOMPARED}
    return value
