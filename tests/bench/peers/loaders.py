"""Other ways to get the same issues into PostgreSQL. Each returns the seconds that it took."""

import asyncio
import os
import sys
import tempfile
import time
from contextlib import asynccontextmanager
from datetime import datetime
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
_LANES = {status: lane for lane, status in STATUSES.items()}
_BATCH = 1000


async def dlt(lab, nodes, strategy):
    """From parsed issues in memory, to a table of its own making, with a worker for each core."""
    environment = {
        "PYTHONPATH": str(install.dlt()),
        "RUNTIME__DLTHUB_TELEMETRY": "false",
        "NORMALIZE__WORKERS": str(cores := len(os.sched_getaffinity(0))),
        "DATA_WRITER__FILE_MAX_ITEMS": str(len(nodes) // cores + 1),
    }
    async with lab.database() as url:
        with tempfile.TemporaryDirectory() as directory:
            file = Path(directory) / "issues.jsonl"
            await asyncio.to_thread(file.write_bytes, b"\n".join(nodes))
            # dlt wants a host and a password. The socket in the query overrides the one.
            dsn = url.replace("@/", ":unused@localhost/", 1)
            assert "host" in URL(dsn).query
            command = [sys.executable, "-P", Path(__file__).with_name("dlt_merge.py")]
            environment["DLT_DATA_DIR"] = directory
            async with started([*command, file, dsn, strategy], environment) as program:
                seconds = float((await program.finish()).split()[-1])
        await _check(lab, url, "SELECT state ->> 'name' AS state FROM mirror.issue", lab.items)
        return seconds


async def upsert(lab, nodes):
    """Parse, flatten and send a guarded statement for each thousand."""
    async with _bare_table(lab, lab.items) as database:
        began = time.perf_counter()
        for start in range(0, len(nodes), _BATCH):
            rows = [_flat(orjson.loads(node)) for node in nodes[start : start + _BATCH]]
            await database.execute(_UPSERT, orjson.dumps(rows).decode())
        return time.perf_counter() - began


async def copy(lab, nodes):
    """Rows that were made before the clock started."""
    flat = (_flat(orjson.loads(node)) for node in nodes)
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
    assert {_LANES[status]: count for status, count in found.items()} == lab.dataset.counts(items)


def _flat(issue):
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
