"""A field that is declared once has its column, and its place in the upsert."""

import re
from dataclasses import dataclass, fields
from datetime import date, datetime

from sqlalchemy.dialects import postgresql

from model.board.card import Card
from model.items.item import Person, Priority
from model.store.db.upsert import upsert_of
from model.tables.board import CardRow
from model.tables.derived import columns_of


def test_each_kind_of_field_has_its_kind_of_column():
    @dataclass
    class Example:
        cycle: str | None
        priority: Priority
        estimate: float | None
        children: int
        blocked: bool
        due: date | None
        since: datetime
        components: tuple[str, ...]
        reviewers: tuple[Person, ...]
        author: Person | None
        left_out: str

    columns = columns_of(Example, excluded={"left_out"})
    assert {c.name: (c.type.compile(postgresql.dialect()), c.nullable) for c in columns} == {
        "cycle": ("TEXT", True),
        "priority": ("TEXT", False),
        "estimate": ("DOUBLE PRECISION", True),
        "children": ("BIGINT", False),
        "blocked": ("BOOLEAN", False),
        "due": ("DATE", True),
        "since": ("TIMESTAMP WITH TIME ZONE", False),
        "components": ("TEXT[]", False),
        "reviewers": ("JSONB", False),
        "author": ("JSONB", True),
    }


def test_a_card_has_every_column_that_its_upsert_writes():
    written = re.search(r"INSERT INTO card \((.*?)\)", upsert_of(CardRow))[1].split(", ")
    assert set(written) == {each.name for each in fields(Card)}


async def test_a_pull_request_that_was_stored_without_a_field_has_its_default(rig_for, github):
    rig = await rig_for(github)
    github.open_pull("acme/web")
    await rig.sync()
    await rig.sql("UPDATE item SET pull = pull - '{base_ref,draft,unresolved_threads}'::text[]")
    assert await rig.pull("acme/web#1", "baseRef draft unresolvedThreads") == {
        "baseRef": "",
        "draft": False,
        "unresolvedThreads": 0,
    }
