"""A GitHub that answers at once about the dataset's pull requests, from prepared replies."""

import time
from collections import defaultdict
from datetime import timedelta
from hashlib import sha1

import orjson
from aiohttp import web
from graphql import print_ast

from fixtures.github import GitHubSimulator
from fixtures.github.graph import Graph
from fixtures.github.world import Check, Event, Pull, Review, written
from ingest.providers.github import queries
from tests.bench.contents import REPOS
from tests.bench.multiply import Copies
from tests.bench.shape import selection_at, shaped

_WHOLE = print_ast(queries.whole_listing("PullRequest", frozenset()).document)
_ROWS = ("repository", "pullRequests", "nodes")


class PreparedGitHub(GitHubSimulator):
    """Lists the pull requests at `indexes`. Queries for anything else reach the simulator."""

    def __init__(self, dataset, indexes):
        super().__init__()
        self.first_listing_at = None
        self._dataset = dataset
        self._copies = Copies(dataset.base)
        self._samples = {each.id: each for each in dataset.pulls(sorted(indexes))}
        self._listings = defaultdict(list)
        # Whole pull requests are prepared here, and other answers when they are first asked for.
        self._answers = {}
        for place, path in enumerate(REPOS, 1):
            self.add_scope(path)
            # The ids are the same in every instance, so that a mirror outlives its provider.
            self.repository(path).id = place
        self.outbox.clear()
        self._whole = {id: self._encoded(id, _WHOLE, _ROWS) for id in self._samples}

    def nodes(self):
        """Every pull request, as the JSON that is sent."""
        return list(self._whole.values())

    async def answer(self, request, payload):
        query, asked = payload["query"], payload.get("variables") or {}
        name = query.split()[1].partition("(")[0]
        if name in ("ListPullRequests", "ListPullRequestIds"):
            self.first_listing_at = self.first_listing_at or time.perf_counter()
            return self._page(name, query, asked)
        if "ids" not in asked:
            return await super().answer(request, payload)
        nodes = b",".join(self._node(name, id, query, ("nodes",)) for id in asked["ids"])
        return _reply(b'"nodes":[%b]' % nodes)

    def _page(self, name, query, asked):
        repository = self.repository(f"{asked['owner']}/{asked['name']}")
        states = tuple(asked.get("states") or ("OPEN", "MERGED", "CLOSED"))
        if (key := (repository.path, states)) not in self._listings:
            self._listings[key] = [
                id
                for id, each in self._samples.items()
                if each.content.scope == repository.path and each.content.state in states
            ]
        start = int(asked.get("after") or 0)
        end, listing = start + asked["first"], self._listings[key]
        nodes = (
            self._whole[id] if name == "ListPullRequests" else self._node(name, id, query, _ROWS)
            for id in listing[start:end]
        )
        pulls = {
            "nodes": orjson.Fragment(b"[%b]" % b",".join(nodes)),
            "pageInfo": {"hasNextPage": end < len(listing), "endCursor": str(end)},
        }
        named = {"id": repository.node_id, "databaseId": repository.id}
        found = named | {"nameWithOwner": repository.path, "pullRequests": pulls}
        return _reply(b'"repository":%b' % orjson.dumps(found))

    def _node(self, name, id, query, path):
        if (name, id) not in self._answers:
            self._answers[name, id] = self._encoded(id, query, path)
        return self._answers[name, id]

    def _encoded(self, id, query, path):
        """A multiplied mirror's copies exist too, or a server's start would take them away."""
        sample = self._samples.get(id) or self._dataset[self._copies.index_of(id)]
        self.world.items[id] = self._pull(id, sample)
        view = Graph(self.world, (), None, 0, None).node(id)
        del self.world.items[id]
        return orjson.dumps(shaped(view, selection_at(query, *path)))

    def _pull(self, id, sample):
        content, at = sample.content, written(sample.updated_at)
        opened_at = written(sample.updated_at - timedelta(days=1))
        # A copy has its original's reviews, which are stored as JSON that is not rewritten.
        reviewed_at = written(self._dataset[content.position].updated_at - timedelta(hours=12))
        approval = Review(content.reviewer, "", reviewed_at, state="APPROVED")
        work = sample.other(content.issue).key.lower() if content.issue else "tidy-up"
        return Pull(
            id,
            self.repository(content.scope),
            sample.number,
            opened_at,
            at,
            title=content.title,
            body=content.body,
            author=content.author,
            state=content.state,
            closed_at=None if content.state == "OPEN" else at,
            branch=f"{content.author}/{work}",
            sha=sha1(content.title.encode(), usedforsecurity=False).hexdigest(),
            requested=set() if content.is_approved else {content.reviewer},
            requests=[Event("ReviewRequestedEvent", content.author, opened_at, content.reviewer)],
            reviews=[approval] if content.is_approved else [],
            checks=[
                Check(f"check {place}", outcome, at, "CI", suite=1)
                for place, outcome in enumerate(content.checks)
            ],
            asks_until_known=0,
        )


def _reply(field):
    body = b'{"data":{%b,"rateLimit":{"cost":1}}}' % field
    return web.Response(body=body, content_type="application/json")
