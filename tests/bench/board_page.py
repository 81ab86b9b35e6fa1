"""What the board page asks of the server, taken from the page's own modules."""

import json
import subprocess
from dataclasses import dataclass
from functools import cache

from api.execution.card_warmer import AFTER_READS
from tests.bench.contents import STATUSES
from tests.support import ROOT

LANE_SIZE = 50

_PRINT_QUERIES = """
import { BOARD } from "./web/board/boards.js";
const { firstPage: board, updates } = BOARD.queries;
console.log(JSON.stringify({ lanes: BOARD.lanes, board, updates }));
"""


@dataclass(frozen=True)
class Queries:
    lanes: list[str]
    board: str
    updates: str


@cache
def queries():
    command = ["node", "--input-type=module", "--eval", _PRINT_QUERIES]
    return Queries(**json.loads(subprocess.check_output(command, cwd=ROOT)))


def ask_for_board(client, filter=None):
    return client.ask(queries().board, filter=filter or {}, first=LANE_SIZE)


async def warm_up(server):
    """Has the board read as often as a few people would, and waits for what follows from that."""
    for turn in range(AFTER_READS):
        server.client.ask(f"{queries().board} # {turn}", filter={}, first=LANE_SIZE)
    await server.warmed()


def counts_in(data):
    """By lane."""
    counts = {name.upper(): count for name, count in data["board"]["counts"].items()}
    return {state: counts[state.replace("_", "")] for state in STATUSES}


def cards_in(data):
    """By lane."""
    return {lane: data["board"][lane]["cards"]["nodes"] for lane in queries().lanes}
