"""A Linear that answers at once, from prepared replies."""

import itertools
import json
import time
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter

import orjson
from aiohttp import web

from fixtures.linear import LinearSimulator
from fixtures.linear.workspace import Issue, user, written
from fixtures.simulator import Outgoing
from tests.bench.dataset import PEOPLE, PRIORITIES, STATUSES, TEAMS, id_of
from tests.bench.listing import passing
from tests.bench.multiply import Copies
from tests.bench.shape import shaped

_USERS = {login: user(login) for login in PEOPLE}


@dataclass(frozen=True, slots=True)
class Edit:
    key: str
    title: str
    state: str
    updated_at: datetime
    delivery: Outgoing


class PreparedLinear(LinearSimulator):
    """Holds the dataset's issues at `indexes`. Queries for anything else reach the simulator."""

    def __init__(self, dataset, indexes):
        super().__init__()
        self.requests_per_hour = 10**9
        # How often each issue was sent whole, by id.
        self.listed, self.read = Counter(), Counter()
        self.first_listing_at = None
        self._dataset = dataset
        self._copies = Copies(dataset.base)
        self._edits = itertools.count()
        self._listings = {}
        self._nodes = {}
        # Each team's issues by id, oldest update first.
        self._by_team = {id_of(key): {} for key in TEAMS}
        for key in TEAMS:
            self._add_team(key)
        for index in sorted(indexes, reverse=True):
            self._add_issue(dataset[index])

    def nodes(self):
        """Every issue, as the JSON that is sent."""
        return list(self._nodes.values())

    def edit(self, index=None):
        """Puts an issue, by default the next in turn, at the top of another lane of the board."""
        turn = next(self._edits)
        issue = self.issue(id_of(turn % self._dataset.base if index is None else index))
        state = "IN_REVIEW" if issue.state["name"] == "In Progress" else "IN_PROGRESS"
        issue.title, issue.priority = f"Edit {turn}.", PRIORITIES.index("URGENT")
        self.set_state(issue.id, STATUSES[state])
        self._prepare(issue)
        at = datetime.fromisoformat(issue.updated_at)
        return Edit(issue.identifier, issue.title, state, at, self.outbox.pop())

    def forget_traffic(self):
        self.calls.clear()
        self.listed.clear()
        self.read.clear()
        self.first_listing_at = None

    async def answer(self, request, payload):
        name, asked = payload["query"].split()[1].partition("(")[0], payload.get("variables")
        if name == "ChangedAttachments":
            # The data has none, and the simulator would look through every issue to find that out.
            return _page("attachments", [], None)
        if name not in ("Issues", "IssueIds"):
            return await super().answer(request, payload)
        whole = name == "Issues"
        if ids := asked["filter"].get("id", {}).get("in"):
            if not whole:
                return _page("issues", filter(None, map(self._existing, ids)), None)
            self.read.update(ids)
            return self._issues([id for id in ids if id in self._nodes], None, whole)
        wanted, start = json.dumps(asked["filter"]), int(asked.get("after") or 0)
        if whole:
            self.first_listing_at = self.first_listing_at or time.perf_counter()
        if not start:
            self._listings[wanted] = self._list(asked["filter"])
        end = start + asked["first"]
        ids = self._listings[wanted][start:end]
        self.listed.update(ids if whole else ())
        return self._issues(ids, str(end) if end < len(self._listings[wanted]) else None, whole)

    def _list(self, filter):
        """Newest first. Every list begins by naming its teams."""
        teams, *conditions = filter["and"]
        named = teams["team"]["id"]
        found = [
            issue
            for team in named.get("in") or [named["eq"]]
            for issue in passing(list(self._by_team[team].values()), {"and": conditions})
        ]
        found.sort(key=attrgetter("updated_at"))
        return [issue.id for issue in reversed(found)]

    def _existing(self, id):
        """A multiplied mirror's copies exist too, or a server's start would take them away."""
        if id in self._nodes:
            return _named(self.issue(id))
        if (index := self._copies.index_of(id)) is None:
            return None
        sample = self._dataset[index]
        team = self.workspace.teams[sample.team]
        return _name(id, sample.number, team, written(sample.updated_at), None)

    def _issues(self, ids, cursor, whole):
        nodes = (self._nodes[id] if whole else _named(self.issue(id)) for id in ids)
        return _page("issues", nodes, cursor)

    def _add_team(self, key):
        """Its ids are the same in every instance, so that a mirror outlives its provider."""
        self.add_scope(key)
        team = self.workspace.teams[key]
        team.id = id_of(key)
        team.members = [_USERS[login] for login in PEOPLE[TEAMS.index(key) :: len(TEAMS)]]
        team.add_state("Queued", "unstarted")
        for name, state in team.states.items():
            state["id"] = id_of(f"{key}/{name}")

    def _add_issue(self, sample):
        team, at, content = (
            self.workspace.teams[sample.team],
            written(sample.updated_at),
            sample.content,
        )
        issue = self.workspace.issues[sample.id] = Issue(
            team=team,
            number=sample.number,
            state=team.states[STATUSES[content.state]],
            created_at=at,
            updated_at=at,
            id=sample.id,
            title=content.title,
            description=content.body,
            priority=PRIORITIES.index(content.priority),
            labels=list(content.labels),
            creator=_USERS[PEOPLE[0]],
            assignee=_USERS[content.assignee],
            closed_at=at if content.state == "DONE" else None,
        )
        self._prepare(issue)

    def _prepare(self, issue):
        self._nodes[issue.id] = orjson.dumps(shaped(self._graph.view(issue)))
        in_order = self._by_team[issue.team.id]
        in_order.pop(issue.id, None)
        in_order[issue.id] = issue


def _named(issue):
    return _name(issue.id, issue.number, issue.team, issue.updated_at, issue.archived_at)


def _name(id, number, team, updated_at, archived_at):
    row = {"id": id, "number": number, "updatedAt": updated_at, "archivedAt": archived_at}
    return orjson.dumps(row | {"team": {"id": team.id, "key": team.key}})


def _page(name, nodes, cursor):
    body = b'{"data":{"%b":{"nodes":[%b],"pageInfo":%b}}}' % (
        name.encode(),
        b",".join(nodes),
        orjson.dumps({"hasNextPage": bool(cursor), "endCursor": cursor}),
    )
    return web.Response(body=body, content_type="application/json")
