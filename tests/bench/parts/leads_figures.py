"""Each figure, and the first page of the items behind it, over 90 days that hold all the work."""

import statistics
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import count

import aiohttp

from tests.bench.clients import Client
from tests.bench.figures import Figure, ms
from tests.bench.history import Shape, history_of
from tests.bench.postgres import value
from tests.process import serving

ROUNDS = 7
TARGET = 0.3

_DURATIONS = "{ count p50Hours p85Hours }"
_EFFORT = "units changedLines activeHours"
_FLOW = f"""team {{ id label }} since until throughput workInProgress partial cycleTime {_DURATIONS}
    workInProgressAge {_DURATIONS} firstReviewWait {_DURATIONS} awaitingReview {_DURATIONS}
    timeToMerge {_DURATIONS}"""
_AGENT = f"""agent team {{ id label }} taken merged blocked reverted mergedChanges feedbackRounds
    costUsd costPerMergedChangeUsd cycleTime {_DURATIONS} peopleCycleTime {_DURATIONS}"""
_ITEMS = "totalCount nodes { key title team { label } figures { theme themeEvidence } }"
_REPOS = 'repo: "acme/r0", otherRepo: "acme/r1"'

# Each is a field, its arguments beside the period, and what is selected. T0 is the largest team.
FIGURES = [
    ("investment", "", f"team {{ id label }} theme repo {_EFFORT}"),
    ("investmentCoverage", "", f"total {{ {_EFFORT} }} classified {{ {_EFFORT} }} partial"),
    ("suggestedThemeRules", "", f"label type project repo {_EFFORT}"),
    ("repoFlow", "", "from to units sharedUnits"),
    ("flowByTeam", "", _FLOW),
    ("flowByWeek", "", _FLOW),
    ("agentFigures", "", _AGENT),
    ("agentFiguresByTeam", "", _AGENT),
    ("teamFlow", "", "team { id label } throughput cycleTimeP50Hours cycleTimeP85Hours"),
    ("teamExchange", "", "from { id label } to { id label } items"),
    ("attributionCoverage", None, "total attributed bySource { source items } gaps { repo }"),
]
LISTS = [
    ("exchangeItems", 'from: "T0", to: "T1"', _ITEMS),
    ("flowItems", 'team: "T0"', _ITEMS),
    ("coverageItems", None, _ITEMS),
    *(
        ("figureItems", f"measure: {measure}", _ITEMS)
        for measure in (
            *("EFFORT", 'EFFORT, team: "T49", theme: RISK', "EFFORT, noRepo: true"),
            *(f"REPO_FLOW, {_REPOS}", f"SHARED_UNITS, {_REPOS}", "COMPLETED", "IN_PROGRESS"),
            *("FIRST_REVIEW", "AWAITING_REVIEW", "MERGED", "PEOPLE_COMPLETED"),
            *("AGENT_TAKEN", "AGENT_REVERTED"),
        )
    ),
]
LISTS += [
    ("events", f"order: {order}, filter: {filter}", "nodes { kind at item { key title } }")
    for order in ("COMMITTED", "NEWEST_FIRST")
    for filter in ("{}", '{teams: ["T49"]}', '{labels: ["security"], teams: ["T40"]}')
]
_MERGED_LINES = """
SELECT sum((pull ->> 'additions')::int + (pull ->> 'deletions')::int) FROM item
WHERE kind = 'PULL_REQUEST' AND stage = 'COMPLETED' AND NOT EXISTS (
    SELECT FROM link JOIN item issue ON issue.id = target_id
    WHERE source_id = item.id AND issue.closed_at IS NULL
)
"""
_COMPLETED = "SELECT count(*) FROM item WHERE kind = 'ISSUE' AND stage = 'COMPLETED'"
_TAKEN = "SELECT count(*) FROM (SELECT DISTINCT agent, item_id FROM job) tickets"


class Asker:
    def __init__(self, client):
        self._client, self._numbers = client, count()
        self._since = (datetime.now(UTC) - timedelta(days=105)).isoformat()

    def ask(self, field, arguments, selection):
        """A comment makes a document that no cache has seen."""
        given = "" if arguments is None else f'(since: "{self._since}", {arguments})'
        answer = self._client.ask(f"{{ {field}{given} {{ {selection} }} }} # {next(self._numbers)}")
        return answer.seconds, answer.data[field]

    def median(self, question):
        return statistics.median(self.ask(*question)[0] for _ in range(ROUNDS))


async def check(url, asker):
    """The figures add up to what plain statements count, and to the lists behind them."""
    answers = {field: asker.ask(field, *rest)[1] for field, *rest in [*FIGURES, LISTS[0]]}

    def total(field, name):
        return sum(row[name] for row in answers[field])

    assert total("investment", "changedLines") == await value(url, _MERGED_LINES)
    assert total("investment", "units") == answers["investmentCoverage"]["total"]["units"]
    for field in ("flowByTeam", "flowByWeek", "teamFlow"):
        assert total(field, "throughput") == await value(url, _COMPLETED)
    assert total("agentFigures", "taken") == await value(url, _TAKEN)
    pairs = {(x["from"]["label"], x["to"]["label"]): x["items"] for x in answers["teamExchange"]}
    assert answers["exchangeItems"]["totalCount"] == pairs["T0", "T1"]


async def _export(url):
    began = time.perf_counter()
    async with aiohttp.request("GET", f"{url}/export/coverageItems.csv") as response:
        assert response.status == 200
        rows = (await response.read()).count(b"\r\n") - 1
    return rows, time.perf_counter() - began


async def measure(lab):
    async with lab.database() as url:
        async with history_of(url, Shape(lab.items)):
            pass
        async with serving("serve", "--role", "api", "--database-url", url) as server:
            with closing(Client(server.url)) as client:
                await check(url, asker := Asker(client))
                figures = {question[0]: asker.median(question) for question in FIGURES}
                lists = [(question[0], asker.median(question)) for question in LISTS]
            rows, seconds = await _export(server.url)
    for field, taken in lists:
        figures[field] = max(taken, figures.get(field, 0))
    return [
        *(
            Figure(f"`{field}`", ms(taken), "", "under 300 ms", taken < TARGET)
            for field, taken in figures.items()
        ),
        Figure(f"Export {rows:,} items as CSV", f"{seconds:.1f} s"),
    ]
