"""One change to many subscribers, beside a server that only writes prepared bytes."""

import asyncio
import time

from model.store.db.notifications import CHANNEL
from tests.bench.board_page import ask_for_board, counts_in
from tests.bench.clients import PATIENCE, subscribe, unlimited_session, update_in
from tests.bench.contents import LABELS, PEOPLE, TEAMS
from tests.bench.figures import Figure, interleaved, medians, ms
from tests.bench.postgres import connected

ROUNDS, EACH, WARM_UP = 4, 3, 2
# A key that was just read rests for a second.
REST_SECONDS = 1.1


def _followed(dataset):
    issues = dataset.standalone_issues()
    return next(each for each in issues if each.content.labels and each.content.assignee)


def views_of(sample):
    """Twenty filters that all hold the issue: none, nine by team, five by label and by assignee."""

    def pairs(field, own, values):
        return [{field: [own, other]} for other in values if other != own]

    return [
        {},
        *pairs("repos", sample.content.scope, TEAMS),
        *pairs("labels", sample.content.labels[0], LABELS)[:5],
        *pairs("assignees", sample.content.assignee, PEOPLE)[:5],
    ]


class Audience:
    """Subscribers of the views that hold one issue."""

    def __init__(self, server, provider, sample, views, sockets):
        self._sample = sample
        self._server = server
        self._provider = provider
        self._views = views
        self._sockets = sockets
        self.last_message = ""

    @classmethod
    async def gather(cls, lab, server, provider, session, size):
        views = views_of(sample := _followed(lab.dataset))
        since = ask_for_board(server.client).data["board"]["revision"]
        sockets = [
            await subscribe(session, server.url, views[index % len(views)], since)
            for index in range(size)
        ]
        return cls(server, provider, sample, views, sockets)

    async def hear_of_an_edit(self):
        """When the last of them had it."""
        edit = self._provider.edit(self._sample.index)
        sending = self._provider.send(edit.delivery, self._server.webhook_url)
        ended, messages = await _heard(self._sockets, sending)
        counts = [counts_in(ask_for_board(self._server.client, v).data) for v in self._views]
        for index, update in enumerate(map(update_in, messages)):
            [change] = update["changes"]
            assert (change["card"]["title"], change["to"]) == (edit.title, edit.state)
            assert counts_in({"board": update}) == counts[index % len(counts)]
        self.last_message = messages[0]
        return ended


async def measure(lab):
    size = lab.items // 100
    async with (
        lab.serving(lab.items) as (provider, server),
        lab.bare_server() as (bare, _),
        connected(server.database_url) as database,
        unlimited_session() as session,
    ):
        audience = await Audience.gather(lab, server, provider, session, size)
        sockets = [await session.ws_connect(f"{bare}/socket") for _ in range(size)]
        commits = []

        def rung(_connection, _pid, _channel, topic):
            if topic.startswith("log:"):
                commits.append(time.perf_counter())

        await database.add_listener(CHANNEL, rung)

        async def ours():
            await asyncio.sleep(REST_SECONDS)
            commits.clear()
            return await audience.hear_of_an_edit() - commits[0]

        async def publish():
            async with session.post(f"{bare}/publish", data=audience.last_message) as response:
                return response.status

        async def floor():
            began = time.perf_counter()
            ended, messages = await _heard(sockets, publish())
            assert set(messages) == {audience.last_message}
            return ended - began

        seconds = medians(await interleaved({"ours": ours, "floor": floor}, ROUNDS, EACH, WARM_UP))
    ratio = seconds["ours"] / seconds["floor"]
    return [
        Figure(
            f"One change to {size:,} subscribers over {min(size, 20)} views",
            f"{ms(seconds['ours'])}: {ratio:.1f}x as long",
            f"prepared bytes: {ms(seconds['floor'])}",
            "at most 2x as long",
            ratio <= 2,
        )
    ]


async def _heard(sockets, sending):
    """When every socket had its next message, and the messages."""
    sent = asyncio.create_task(sending)
    async with asyncio.timeout(PATIENCE):
        messages = [await socket.receive_str() for socket in sockets]
    ended = time.perf_counter()
    assert await sent == 200
    return ended, messages
