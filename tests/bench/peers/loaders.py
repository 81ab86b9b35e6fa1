"""Other ways to get the same items into PostgreSQL. Each returns the seconds that it took.

`nodes` has the JSON that the providers send, under `issue` and `pull_request`.
"""

import asyncio
import os
import sys
import tempfile
import time
from contextlib import asynccontextmanager
from datetime import datetime
from itertools import islice
from pathlib import Path

import orjson
from yarl import URL

from tests.bench.contents import PRIORITIES, STATUSES
from tests.bench.peers import install
from tests.bench.postgres import connected, value
from tests.bench.programs import started

_TABLE = """
CREATE TABLE issue (
    id uuid PRIMARY KEY, key text, title text, body text, state text, priority text,
    labels text[], assignee text, updated_at timestamptz
);
CREATE INDEX ON issue (state, priority, updated_at DESC)
"""
_UPSERT = """
INSERT INTO issue SELECT * FROM jsonb_populate_recordset(NULL::issue, $1)
ON CONFLICT (id) DO UPDATE SET
    key = excluded.key, title = excluded.title, body = excluded.body, state = excluded.state,
    priority = excluded.priority, labels = excluded.labels, assignee = excluded.assignee,
    updated_at = excluded.updated_at
WHERE issue.updated_at < excluded.updated_at
"""
_DLT_STATES = """
SELECT state ->> 'name' AS state FROM mirror.issue UNION ALL SELECT state FROM mirror.pull_request
"""
_DLT_BODIES = {"issue": "description", "pull_request": "body"}
_BATCH = 1000


async def dlt(lab, nodes, strategy):
    """From parsed items in memory, to tables of its own making, with a worker for each core.

    It returns the seconds of that, and those of then building a search index on the tables.
    """
    environment = {
        "PYTHONPATH": str(install.dlt()),
        "RUNTIME__DLTHUB_TELEMETRY": "false",
        "NORMALIZE__WORKERS": str(cores := len(os.sched_getaffinity(0))),
        "DATA_WRITER__FILE_MAX_ITEMS": str(len(nodes["issue"]) // cores + 1),
    }
    async with lab.database() as url:
        with tempfile.TemporaryDirectory() as directory:
            for name, lines in nodes.items():
                file = Path(directory) / f"{name}.jsonl"
                await asyncio.to_thread(file.write_bytes, b"\n".join(lines))
            # dlt wants a host and a password. The socket in the query overrides the one.
            dsn = url.replace("@/", ":unused@localhost/", 1)
            assert "host" in URL(dsn).query
            command = [sys.executable, "-P", Path(__file__).with_name("dlt_merge.py")]
            environment["DLT_DATA_DIR"] = directory
            async with started([*command, directory, dsn, strategy], environment) as program:
                seconds = float((await program.finish()).split()[-1])
        began = time.perf_counter()
        await asyncio.gather(*(_index_words(url, *each) for each in _DLT_BODIES.items()))
        indexing = time.perf_counter() - began
        await _check(lab, url, _DLT_STATES, lab.items)
        return seconds, indexing


async def _index_words(url, table, body):
    words = f"to_tsvector('simple', title || ' ' || {body})"
    async with connected(url) as database:
        await database.execute("SET maintenance_work_mem = '512MB'")
        await database.execute(f"CREATE INDEX ON mirror.{table} USING gin ({words})")


async def upsert(lab, nodes):
    """Parse, flatten and send a guarded statement for each thousand."""
    async with _bare_table(lab, lab.items) as database:
        began = time.perf_counter()
        flat = _flattened(nodes)
        while rows := list(islice(flat, _BATCH)):
            await database.execute(_UPSERT, orjson.dumps(rows).decode())
        return time.perf_counter() - began


async def copy(lab, nodes):
    """Rows that were made before the clock started."""
    flat = _flattened(nodes)
    rows = [(*list(row.values())[:-1], datetime.fromisoformat(row["updated_at"])) for row in flat]
    async with _bare_table(lab, lab.items) as database:
        began = time.perf_counter()
        await database.copy_records_to_table("issue", records=rows)
        return time.perf_counter() - began


@asynccontextmanager
async def _bare_table(lab, items):
    async with lab.database() as url, connected(url) as database:
        await database.execute(_TABLE)
        yield database
        await _check(lab, url, "TABLE issue", items)


async def _check(lab, url, rows, items):
    counts = f"SELECT state, count(*) FROM ({rows}) AS issue GROUP BY state"
    found = orjson.loads(
        await value(url, f"SELECT json_object_agg(state, count) FROM ({counts}) c")
    )
    assert {lane: found.get(status, 0) for lane, status in STATUSES.items()} == lab.dataset.counts(
        items
    )
    assert sum(found.values()) == items


def _flattened(nodes):
    yield from (_flat_issue(orjson.loads(node)) for node in nodes["issue"])
    yield from (_flat_pull(orjson.loads(node)) for node in nodes["pull_request"])


def _flat_pull(pull):
    return {
        "id": pull["id"],
        "key": f"{pull['repository']['nameWithOwner']}#{pull['number']}",
        "title": pull["title"],
        "body": pull["body"],
        "state": pull["state"],
        "priority": None,
        "labels": [label["name"] for label in pull["labels"]["nodes"]],
        "assignee": pull["author"]["login"],
        "updated_at": pull["updatedAt"],
    }


def _flat_issue(issue):
    return {
        "id": issue["id"],
        "key": f"{issue['team']['key']}-{issue['number']}",
        "title": issue["title"],
        "body": issue["description"],
        "state": issue["state"]["name"],
        "priority": PRIORITIES[issue["priority"]],
        "labels": [label["name"] for label in issue["labels"]["nodes"]],
        "assignee": issue["assignee"] and issue["assignee"]["name"],
        "updated_at": issue["updatedAt"],
    }
