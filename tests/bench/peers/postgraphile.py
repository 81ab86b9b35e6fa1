"""PostGraphile, serving the same board from a table of its own."""

from contextlib import asynccontextmanager, closing
from pathlib import Path

import orjson

from model.chunks import chunks
from tests.bench.board_page import LANE_SIZE, queries
from tests.bench.clients import Client
from tests.bench.contents import STATUSES
from tests.bench.peers import install
from tests.bench.peers.cards import WEIGHTS, row_of
from tests.bench.postgres import connected, tidy
from tests.bench.programs import listening

SCHEMA = Path(__file__).with_name("board.sql").read_text()

_CARD = """fragment Card on Issue {
  __typename id key title erased sortKey labels updatedAt archiveReason archivedAt assignees agent
  team state priority movedLocally job repo type estimate dueDate inLaneSince project cycle parent
  progress blockedBy writes pullRequests
}"""
_INSERT = "INSERT INTO issue SELECT * FROM jsonb_populate_recordset(NULL::issue, $1)"
_DERIVE = """
INSERT INTO state_count SELECT * FROM matching_counts(NULL, NULL, NULL, NULL);
INSERT INTO issue_words
SELECT id, lower(concat_ws(' ', title, body, parent ->> 'title'))::tsvector FROM issue
"""
_MOVE = """
WITH was AS (SELECT state FROM issue WHERE key = $1), counted AS (
    UPDATE state_count SET cards = cards + (state = $3)::int - (state = (TABLE was))::int
    WHERE state IN ($3, (TABLE was))
)
UPDATE issue SET title = $2, state = $3, updated_at = $4, priority = 'URGENT', weight = $5
WHERE key = $1
"""
_FILTERS = {
    "assignees": ("person", "String"),
    "labels": ("anyLabel", "[String]"),
    "projects": ("inProject", "String"),
    "repos": ("inRepo", "String"),
}


class PostGraphile:
    def __init__(self, url, client, database):
        self.url = url
        self._client = client
        self._database = database

    def board(self):
        return self._client.ask(board_query())

    def filtered_board(self, filter):
        """With live counts. It takes Laneway's filter, with one value for each facet but labels."""
        arguments = " ".join(f"{name}: ${name}" for name, _ in _FILTERS.values())
        declared = " ".join(f"${name}: {type}" for name, type in _FILTERS.values())
        query = _query(f"({declared})", f"matchingCounts({arguments})", "matching", arguments)
        given = {_FILTERS[k][0]: each if k == "labels" else each[0] for k, each in filter.items()}
        return self._client.ask(query, **given)

    def search(self, word):
        query = _query("($q: String)", "searchedCounts(query: $q)", "searched", "query: $q")
        return self._client.ask(query, q=f"{word}:*")

    def groups(self, by):
        return self._client.ask(f"{{ groups: {by.lower()}Groups {{ nodes {{ value count }} }} }}")

    async def apply(self, edit):
        changed = (edit.key, edit.title, edit.state, edit.updated_at, WEIGHTS["URGENT"])
        await self._database.execute(_MOVE, *changed)


def board_query():
    """With stored counts."""
    return _query("", "allStateCounts", "allIssues", "")


def counts_in(data):
    counts = {row["state"]: row["cards"] for row in data["counts"]["nodes"]}
    return dict.fromkeys(STATUSES, 0) | counts


def cards_in(data):
    return {lane: data[lane]["nodes"] for lane in queries().lanes}


async def fill(lab, url):
    async with connected(url) as database:
        await database.execute(SCHEMA)
        for issues in chunks(lab.dataset.issues(range(lab.items)), 5000):
            rows = [row_of(lab.dataset, each) for each in issues]
            await database.execute(_INSERT, orjson.dumps(rows).decode())
        await database.execute(_DERIVE)
    await tidy(url)


@asynccontextmanager
async def serving(lab):
    script = install.postgraphile()
    async with lab.copy_of("peer", fill) as url, connected(url) as database:
        options = ["--dynamic-json", "--disable-query-log", "--disable-graphiql"]
        command = ["node", script, "--connection", url, *options, "--host", "127.0.0.1", "--port"]
        async with listening(command, {"NODE_ENV": "production", "GRAPHILE_TURBO": "1"}) as address:
            with closing(Client(address)) as client:
                yield PostGraphile(address, client, database)


def _query(variables, counts, cards, arguments):
    lanes = " ".join(
        f"""{lane}: {cards}(
          {arguments} condition: {{state: "{lane}"}}
          first: {LANE_SIZE} orderBy: [WEIGHT_DESC, UPDATED_AT_DESC]
        ) {{ nodes {{ ...Card }} pageInfo {{ hasNextPage endCursor }} }}"""
        for lane in queries().lanes
    )
    return f"query{variables} {{ counts: {counts} {{ nodes {{ state cards }} }} {lanes} }} {_CARD}"
