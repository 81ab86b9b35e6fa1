"""Times changes at the provider until the mirror shows them."""

import asyncio
import time
from itertools import count

EDITED = "Edit "
_SHOWN = """
SELECT key, title, pull ->> 'checks' AS checks FROM item
WHERE key = ANY($1) AND (kind = 'PULL_REQUEST' OR EXISTS (SELECT FROM card WHERE item_id = id))
"""


class Watch:
    """An item is not changed again until its last change has shown, so none can hide another."""

    def __init__(self, company, database, dice):
        self._company = company
        self._simulator = company.simulator
        self._database = database
        self._dice = dice
        self._edits = count()
        # By key: a column, the value that it is to have, and when the change was made.
        self.waiting = {}
        # The seconds that each change took to show, by its column.
        self.seconds = {"title": [], "checks": []}

    @property
    def worst(self):
        return max(each for seconds in self.seconds.values() for each in seconds)

    @property
    def changes(self):
        return sum(map(len, self.seconds.values()))

    def pick(self, ids):
        free = [id for id in ids if self._simulator.key_of(id) not in self.waiting]
        return self._dice.choice(free) if free else None

    def expect(self, id, column, value):
        self.waiting[self._simulator.key_of(id)] = column, value, time.monotonic()

    def edit_an_issue(self):
        if id := self.pick(self._company.issues):
            self._simulator.edit_issue(id, title=(title := f"{EDITED}{next(self._edits)}"))
            self.expect(id, "title", title)

    async def run(self, every, patience):
        """Until cancelled. It fails if a change takes longer than `patience` to show."""
        while True:
            await asyncio.sleep(every)
            if not self.waiting:
                continue
            rows, now = await self._database.fetch(_SHOWN, list(self.waiting)), time.monotonic()
            for row in rows:
                column, value, made = self.waiting[row["key"]]
                if row[column] == value:
                    del self.waiting[row["key"]]
                    self.seconds[column].append(now - made)
            lost = [key for key, (*_, made) in self.waiting.items() if now - made > patience]
            assert not lost, f"the changes to {lost} never showed"

    async def all_shown(self):
        while self.waiting:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
