"""A Linear that answers at once, from prepared replies."""

import itertools
import json
import time
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from operator import attrgetter

import orjson
from aiohttp import web
from graphql import print_ast

from fixtures.linear import LinearSimulator
from fixtures.linear.workspace import Issue, Project, user, written
from fixtures.simulator import Outgoing
from ingest.providers.linear.queries import ISSUES
from tests.bench.contents import PEOPLE, PRIORITIES, PROJECTS, STATUSES, TEAMS
from tests.bench.dataset import id_of
from tests.bench.forge import PreparedGitHub
from tests.bench.listing import passing
from tests.bench.multiply import Copies
from tests.bench.shape import selection_at, shaped

_USERS = {login: user(login) for login in PEOPLE}
_ISSUE = dict(selection_at(print_ast(ISSUES.document), "issues", "nodes"))
# How much of a history is sent varies with the query, so it is prepared apart.
_ENTRY = _ISSUE.pop("history")[2]["nodes"][2]


@dataclass(frozen=True, slots=True)
class Edit:
    key: str
    title: str
    state: str
    updated_at: datetime
    delivery: Outgoing


class PreparedLinear(LinearSimulator):
    """Holds the dataset's issues at `indexes`. Queries for anything else reach the simulator.

    Its `forge` holds the pull requests among them, and runs while it does.
    """

    def __init__(self, dataset, indexes):
        super().__init__()
        self.requests_per_hour = 10**9
        # How often each issue was sent whole, by id.
        self.listed, self.read = Counter(), Counter()
        self.first_listing_at = None
        self.forge = PreparedGitHub(dataset, indexes)
        self._dataset = dataset
        self._editable = [each.id for each in dataset.issues(range(dataset.base))]
        self._copies = Copies(dataset.base)
        self._edits = itertools.count()
        self._listings = {}
        self._nodes = {}
        self._histories = {}
        # Each team's issues by id, oldest update first.
        self._by_team = {id_of(key): {} for key in TEAMS}
        for key in TEAMS:
            self._add_team(key)
        for name in PROJECTS:
            self.workspace.projects[id_of(name)] = Project(name, [], id=id_of(name))
        samples = dataset.issues(sorted(indexes, reverse=True))
        for step in (self._add_issue, self._link_issue):
            for sample in samples:
                step(sample)
        for issue in self.workspace.issues.values():
            self._prepare(issue)

    async def start(self, port=0):
        await self.forge.start()
        return await super().start(port)

    async def stop(self):
        await self.forge.stop()
        await super().stop()

    def nodes(self):
        """Every issue, as the JSON that is sent."""
        return [self._node(id, len(STATUSES)) for id in self._nodes]

    def edit(self, index=None):
        """Puts an issue, by default the next in turn, at the top of another lane of the board."""
        turn = next(self._edits)
        id = self._editable[turn % len(self._editable)] if index is None else id_of(index)
        issue = self.issue(id)
        state = "IN_REVIEW" if issue.state["name"] == "In Progress" else "IN_PROGRESS"
        issue.title, issue.priority = f"Edit {turn}.", PRIORITIES.index("URGENT")
        self.set_state(issue.id, STATUSES[state])
        self._prepare(issue)
        at = datetime.fromisoformat(issue.updated_at)
        return Edit(issue.identifier, issue.title, state, at, self.outbox.pop())

    def forget_traffic(self):
        self.calls.clear()
        self.forge.calls.clear()
        self.listed.clear()
        self.read.clear()
        self.first_listing_at = self.forge.first_listing_at = None

    async def answer(self, request, payload):
        name, asked = payload["query"].split()[1].partition("(")[0], payload.get("variables")
        if name == "ChangedAttachments":
            # None ever changes, and the simulator would look through every issue to find that out.
            return _page("attachments", [], None)
        if name == "Histories":
            most = asked["history"]
            nodes = (
                b'{"id":"%b",%b}' % (id.encode(), self._history(id, most)) for id in asked["ids"]
            )
            return _page("issues", nodes, None)
        if name not in ("Issues", "IssueIds"):
            return await super().answer(request, payload)
        whole = name == "Issues"
        if (ids := self._named_in(asked["filter"])) is not None:
            if not whole:
                return _page("issues", filter(None, map(self._existing, ids)), None)
            self.read.update(ids)
            return self._issues([id for id in ids if id in self._nodes], None, asked)
        wanted, start = json.dumps(asked["filter"]), int(asked.get("after") or 0)
        if whole:
            self.first_listing_at = self.first_listing_at or time.perf_counter()
        if not start:
            self._listings[wanted] = self._list(asked["filter"])
        end = start + asked["first"]
        ids = self._listings[wanted][start:end]
        self.listed.update(ids if whole else ())
        return self._issues(ids, str(end) if end < len(self._listings[wanted]) else None, asked)

    def _named_in(self, filter):
        """The ids that a read names, also by key as when a link waits. A list gives None."""
        match filter:
            case {"or": choices}:
                return [id for choice in choices for id in self._named_in(choice)]
            case {"id": {"in": ids}}:
                return ids
            case {"and": [{"team": {"key": {"eq": team}}}, {"number": {"in": numbers}}]}:
                ids = (id_of(number - 1) for number in numbers)
                return [id for id in ids if id in self._by_team[id_of(team)]]
        return None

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
        team = self.workspace.teams[sample.content.scope]
        return _name(id, sample.number, team, written(sample.updated_at), None)

    def _issues(self, ids, cursor, asked):
        most = asked.get("history")
        nodes = (self._node(id, most) if most else _named(self.issue(id)) for id in ids)
        return _page("issues", nodes, cursor)

    def _node(self, id, most_entries):
        return b"%b,%b}" % (self._nodes[id][:-1], self._history(id, most_entries))

    def _history(self, id, most):
        entries = self._histories[id]
        more = b"true" if len(entries) > most else b"false"
        return b'"history":{"nodes":[%b],"pageInfo":{"hasNextPage":%b}}' % (
            b",".join(entries[:most]),
            more,
        )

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
        content, at = sample.content, written(sample.updated_at)
        team = self.workspace.teams[content.scope]
        states = [team.states[STATUSES[lane]] for lane in content.passed]
        # It spent a day in each of its earlier lanes.
        times = [written(sample.updated_at - timedelta(days=n)) for n in range(len(states))][::-1]
        started = (time for time, it in zip(times, states, strict=True) if it["type"] == "started")
        self.workspace.issues[sample.id] = Issue(
            team=team,
            number=sample.number,
            state=states[-1],
            created_at=times[0],
            updated_at=at,
            id=sample.id,
            title=content.title,
            description=content.body,
            priority=PRIORITIES.index(content.priority),
            labels=list(content.labels),
            creator=_USERS[PEOPLE[0]],
            assignee=_USERS.get(content.assignee),
            started_at=next(started, None),
            closed_at=at if content.state == "DONE" else None,
            project=content.project and self.workspace.projects[id_of(content.project)],
            cycle=None if content.cycle is None else self._cycle(content.cycle),
            estimate=content.estimate,
            due_date=self._dataset.due_date(content),
            history=[
                {"createdAt": time, "fromState": left, "toStateId": entered["id"]}
                for time, left, entered in zip(times[1:], states, states[1:], strict=False)
            ],
        )

    def _cycle(self, offset):
        name, starts_at, ends_at = self._dataset.cycle(offset)
        times = {"startsAt": written(starts_at), "endsAt": written(ends_at)}
        return {"number": 10 + offset, "name": name} | times

    def _link_issue(self, sample):
        issue, content = self.issue(sample.id), sample.content
        issue.parent = content.parent and self.issue(sample.other(content.parent).id)
        for blocker in content.blockers:
            self.relate(sample.other(blocker).id, "blocks", sample.id)
        issue.attachments = [
            {
                "url": f"https://github.com/{pull.scope}/pull/{sample.other(pull).number}",
                "sourceType": "github",
                "metadata": {"linkKind": "closes"},
                "updatedAt": issue.updated_at,
            }
            for pull in content.pulls
        ]

    def _prepare(self, issue):
        self._nodes[issue.id] = orjson.dumps(shaped(self._graph.view(issue), _ISSUE))
        entries = reversed(issue.history)
        self._histories[issue.id] = [orjson.dumps(shaped(each, _ENTRY)) for each in entries]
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
