"""GitHub has no filter for the end of a period, so a backfill skims what the mirror has."""

from datetime import timedelta

import pytest

from ingest.providers.github import listing
from ingest.providers.github.reader import Reader


@pytest.mark.parametrize(("recent", "old"), [(7, 3), (11, 2), (12, 0), (2, 3)])
async def test_history_reads_every_old_item_and_hardly_any_recent_one(
    rig_for, github, monkeypatch, recent, old
):
    rig = await rig_for(github, history=timedelta(days=90), scopes={"github": ["acme/web"]})
    for days in [*range(1, recent + 1), *range(40, 40 + old)]:
        github.create_issue("acme/web", progress="done", at=github.now() - timedelta(days=days))
    read, complete = [], Reader.complete

    async def counting(self, rows):
        read.extend(row["number"] for row in rows)
        return await complete(self, rows)

    monkeypatch.setattr(Reader, "complete", counting)
    monkeypatch.setattr(listing, "PAGE_SIZE", 4)
    monkeypatch.setattr(listing.Listing, "_most_rows", lambda *_, **__: 3)
    assert await rig.sync() == {}
    assert len(await rig.sql("SELECT FROM item")) == len(set(read)) == recent + old
    # Only the first page is read twice.
    assert len(read) == recent + old + min(3, recent)
