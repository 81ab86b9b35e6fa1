"""A client and the simulated site that it talks to, with no database."""

from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass
from uuid import uuid4

import aiohttp

from fixtures.jira import JiraSimulator
from ingest.providers.jira import PLUGIN
from ingest.providers.jira.client import JiraClient
from ingest.providers.jira.settings import JiraSettings
from ingest.providers.jira.translate import snapshot_from
from ingest.transport.http import HttpContext
from model.items.keys import Handle
from model.items.references import parse_key
from model.outbox.entry import OutgoingComment


class OpenGate:
    async def admit(self):
        pass

    async def observe(self, budget):
        pass

    async def shut(self, seconds):
        raise AssertionError("the whole connection was paused")

    def awaiting_reply(self):
        return nullcontext()


@dataclass
class Site:
    jira: JiraSimulator
    client: JiraClient

    @classmethod
    @asynccontextmanager
    async def open(cls, jira, **settings):
        async with aiohttp.ClientSession() as session:
            email = None if jira.data_center else jira.email
            usual = {"url": jira.site_url, "email": email, "api_token": jira.api_token}
            context = HttpContext(session, OpenGate(), 0.001)
            yield cls(jira, PLUGIN.connect(PLUGIN.settings_type(**usual | settings), context))

    def handle(self, id):
        return Handle(id, parse_key(self.jira.key_of(id)), self.jira.issue(id).project.id)

    def snapshots(self, reading):
        settings = JiraSettings(url=self.jira.site_url)
        return {each.handle.provider_id: snapshot_from(each, settings) for each in reading.items}

    async def snapshot(self, id):
        return self.snapshots(await self.client.read([self.handle(id)]))[id]

    async def ticket(self, id):
        [ticket] = await self.client.ticket_reader.tickets([self.handle(id)])
        return ticket

    async def details(self, id):
        return await self.client.ticket_reader.details(self.handle(id))

    async def comment(self, id, body="Hello."):
        comment = OutgoingComment(uuid4(), body)
        await self.client.writer.comment(self.handle(id), comment)
        return comment.id
