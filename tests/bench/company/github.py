"""A GitHub with a token's real budget and a real one's latency, which keeps count."""

import asyncio
import time
from dataclasses import dataclass

from fixtures.github import GitHubSimulator
from fixtures.github.server import TIME_OUT_POINTS

POINTS_AN_HOUR = 5000
LATENCY_SECONDS = 0.5


@dataclass(frozen=True)
class Mark:
    at: float
    points: int


class MeteredGitHub(GitHubSimulator):
    def __init__(self):
        super().__init__()
        # Where each sweep of `owner/*` began: it first lists the owner's repositories.
        self.sweeps = []
        self._charged = 0

    @property
    def points(self):
        """Over all of the budget's windows."""
        return self._charged + TIME_OUT_POINTS * len(self.timed_out)

    def mark(self):
        return Mark(time.monotonic(), self.points)

    def limit(self, size):
        """A new hour begins with the next request."""
        self.points_per_window, self._resets_at = size.budget(POINTS_AN_HOUR), 0

    def slow_down(self, size, *, listings=True):
        """Without `listings`, the pages of lists come at once."""

        async def wait(call):
            if listings or call.purpose != "listing":
                await asyncio.sleep(size.seconds(LATENCY_SECONDS))

        self.before = wait

    async def answer(self, request, payload):
        if "query Repositories(" in payload["query"] and not payload["variables"].get("after"):
            self.sweeps.append(self.mark())
        return await super().answer(request, payload)

    def _spend(self, cost):
        if allowed := super()._spend(cost):
            self._charged += cost
        return allowed
