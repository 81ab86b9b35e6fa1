"""The board as clients get it: by queries, and by applying a subscription's updates."""

import asyncio
import itertools
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

import aiohttp

from tests.trial.expected import Card

_ITEM = "id key title labels updatedAt team { key }"
_ISSUE = (
    f"{_ITEM} lane: state pullRequests {{ id key lane }} links {{ relation target {{ id }} }}"
    " parent { id archiveReason } cycle { name } estimate dueDate type writes { id status }"
    " movedLocally job { id status attempts }"
)
_PULL = f"{_ITEM} lane issues {{ id }} requestedReviewers {{ identity }} conflicting"
_COUNTS = (
    "counts { BACKLOG: backlog TODO: todo QUEUED: queued BLOCKED: blocked"
    " IN_PROGRESS: inProgress IN_REVIEW: inReview DONE: done }"
)
_PULL_COUNTS = "counts { IN_PROGRESS: inProgress IN_REVIEW: inReview READY: ready MERGED: merged }"
_PAGE = """query($after: String) {
    page: %s(first: 100, after: $after) { nodes { %s } pageInfo { hasNextPage endCursor } }
}"""
_REVISION = "{ board { revision } }"
_TOTALS = f"{{ board {{ {_COUNTS} }} pullRequestBoard {{ lanes {{ lane count }} }} }}"
_UPDATES = """subscription($since: String) { update: %s(since: $since) {
    revision reset %s changes { id: %sId from to item: %s { %s } }
} }"""
_SUBSCRIPTIONS = {
    "issues": _UPDATES % ("lanes", _COUNTS, "issue", "issue", _ISSUE),
    "pulls": _UPDATES % ("pullRequestLanes", _PULL_COUNTS, "pullRequest", "pullRequest", _PULL),
}


@dataclass
class Board:
    """`items` are the API's own values by id, and `counts` are by lane; each has both views."""

    items: dict
    counts: dict

    def cards(self):
        """By key."""
        keys = {id: item["key"] for view in self.items.values() for id, item in view.items()}
        assert len(set(keys.values())) == len(keys), "two cards have one key"
        return {
            item["key"]: Card(
                view == "pulls",
                item["title"],
                tuple(sorted(item["labels"])),
                item["lane"],
                () if view == "pulls" else _links(item, keys),
                **(_waits(item) if view == "pulls" else _plan(item, keys)),
            )
            for view, items in self.items.items()
            for item in items.values()
        }

    def miscounts(self):
        return [
            f"{view} are counted as {self.counts[view]}, but there are {dict(held)}"
            for view, items in self.items.items()
            if (held := Counter(item["lane"] for item in items.values() if item["lane"]))
            != Counter(self.counts[view])
        ]


def _plan(issue, keys):
    parent = issue["parent"]
    # The provider keeps an archived issue as a parent, and only what is on the board is compared.
    if parent and parent["archiveReason"] == "ARCHIVED_AT_PROVIDER":
        parent = None
    return {
        "parent": parent and keys.get(parent["id"], "an issue with no card"),
        "cycle": issue["cycle"] and issue["cycle"]["name"],
        "estimate": issue["estimate"],
        "due": issue["dueDate"],
        "type": issue["type"],
        "moved_locally": issue["movedLocally"],
    }


def _waits(pull):
    if pull["lane"] in (None, "MERGED"):
        return {}
    logins = (each["identity"].partition(":")[2] for each in pull["requestedReviewers"])
    return {"reviewers": tuple(sorted(logins)), "conflicting": bool(pull["conflicting"])}


def _links(issue, keys):
    blocking = [
        (link["relation"], keys[link["target"]["id"]])
        for link in issue["links"]
        if link["target"] and link["target"]["id"] in keys
    ]
    return tuple(sorted([*blocking, *(("PULL_REQUEST", p["key"]) for p in issue["pullRequests"])]))


async def read_items(server, of_issues, of_pulls):
    """These fields of every item on the board, by view and id."""
    items = {"issues": {}, "pulls": {}}
    selections = {"issues": ("issues", of_issues), "pulls": ("pullRequests", of_pulls)}
    for view, selection in selections.items():
        info = {"hasNextPage": True, "endCursor": None}
        while info["hasNextPage"]:
            page = (await server.query(_PAGE % selection, after=info["endCursor"]))["page"]
            items[view] |= {item["id"]: item for item in page["nodes"]}
            info = page["pageInfo"]
    return items


async def read_board(server):
    items = await read_items(server, _ISSUE, _PULL)
    totals = await server.query(_TOTALS)
    pulls = {each["lane"]: each["count"] for each in totals["pullRequestBoard"]["lanes"]}
    return Board(items, {"issues": totals["board"]["counts"], "pulls": pulls})


async def read_still_board(server):
    """Return it with its revision. A board that moved while it was read is read again."""
    while True:
        revision = await server.query(_REVISION)
        board = await read_board(server)
        if revision == await server.query(_REVISION):
            return board, revision["board"]["revision"]
        await asyncio.sleep(0.3)


class Subscriber:
    """Starts empty and sends no query. Cut off, it resumes from its revision at the next server.

    Only one that `may_be_reset` queries the board when it is told to.
    """

    def __init__(self, servers, tally, *, may_be_reset):
        self._may_be_reset, self._is_reset = may_be_reset, False
        self._servers = servers
        self._tally = tally
        self._revisions = dict.fromkeys(_SUBSCRIPTIONS, "0")
        self._newest = {}
        self.board = Board({view: {} for view in _SUBSCRIPTIONS}, {v: {} for v in _SUBSCRIPTIONS})
        self.complaints = []

    async def follow(self):
        async with aiohttp.ClientSession() as session:
            for server in itertools.cycle(self._servers):
                with suppress(aiohttp.ClientError, ConnectionError):
                    if self._is_reset and not await self._reload(server):
                        continue
                    async with session.ws_connect(
                        f"{server.url}/graphql", protocols=["graphql-transport-ws"], max_msg_size=0
                    ) as socket:
                        await self._listen(socket)
                    self._tally["subscriber reset" if self._is_reset else "subscriber cut off"] += 1
                await asyncio.sleep(0.05)

    def shows(self, title):
        return any(issue["title"] == title for issue in self.board.items["issues"].values())

    def differences(self, board):
        """A pull request that was closed unmerged is in no lane, and so in no subscription."""
        lines = []
        for view, held in self.board.items.items():
            queried = {id: item for id, item in board.items[view].items() if item["lane"]}
            lines += [
                f"the subscriber holds {held.get(id)}, and a query gives {queried.get(id)}"
                for id in held.keys() | queried.keys()
                if held.get(id) != queried.get(id)
            ]
        return lines

    async def _reload(self, server):
        try:
            board, revision = await read_still_board(server)
        except AssertionError:
            # The database is away.
            await asyncio.sleep(0.2)
            return False
        for view, items in board.items.items():
            self.board.items[view] = {id: item for id, item in items.items() if item["lane"]}
        self.board.counts, self._is_reset = board.counts, False
        self._revisions = dict.fromkeys(_SUBSCRIPTIONS, revision)
        return True

    async def _listen(self, socket):
        await socket.send_json({"type": "connection_init"})
        async for frame in socket:
            match frame.json() if frame.type is aiohttp.WSMsgType.TEXT else None:
                case {"type": "connection_ack"}:
                    for view, query in _SUBSCRIPTIONS.items():
                        payload = {"query": query, "variables": {"since": self._revisions[view]}}
                        await socket.send_json(
                            {"type": "subscribe", "id": view, "payload": payload}
                        )
                case {"type": "next", "id": view, "payload": payload} if "errors" not in payload:
                    if payload["data"]["update"]["reset"] and self._may_be_reset:
                        self._is_reset = True
                        return
                    self._apply(view, payload["data"]["update"])
                case {"payload": payload}:
                    if "database" not in str(payload):
                        self.complaints.append(f"the subscription failed: {payload}")
                    return
                case _:
                    return

    def _apply(self, view, update):
        held, complain = self.board.items[view], self.complaints.append
        if update["reset"] or int(update["revision"]) <= int(self._revisions[view]):
            complain(f"revision {update['revision']} does not follow {self._revisions[view]}")
        for change in update["changes"]:
            before, item = held.pop(change["id"], None), change["item"]
            if change["from"] != (before and before["lane"]):
                complain(f"{before} is said to come from {change['from']}")
            if item:
                held[item["id"]] = item
                self._check_order(item)
        self._revisions[view], self.board.counts[view] = update["revision"], update["counts"]
        self._tally["card updates applied"] += len(update["changes"])
        self.complaints += self.board.miscounts()

    def _check_order(self, item):
        time = datetime.fromisoformat(item["updatedAt"])
        newest, title = self._newest.get(item["id"], (time, ""))
        if time < newest:
            self.complaints.append(
                f"{item['key']} went back in time, from {title!r} to {item['title']!r}"
            )
        self._newest[item["id"]] = time, item["title"]
