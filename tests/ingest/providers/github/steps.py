"""What the GitHub tests ask of the client."""

from datetime import UTC, datetime
from uuid import uuid4

from ingest.providers.github import PLUGIN
from ingest.providers.github.translate import snapshot_from
from ingest.sweeps.segment import Segment
from ingest.transport.batch_size import BatchSize
from model.items.keys import Handle, ScopeName
from model.items.references import parse_key
from model.outbox.entry import OutgoingComment
from model.pulls.activity import NewPullRequest
from model.sync.read import ReadStart
from model.sync.walk import Purpose, Walk, Window


def client_of(github, http_context, **settings):
    usual = {
        "token": github.token,
        "host": github.world.host,
        "api_url": github.environment()["LANEWAY_GITHUB_API_URL"],
    }
    return PLUGIN.connect(PLUGIN.settings_type(**usual | settings), http_context)


def by_id(github, id):
    return Handle(id, parse_key(github.key_of(id)))


def by_key(key):
    return Handle(None, parse_key(key))


async def ticket(client, github, id):
    [read] = await client.ticket_reader.tickets([by_id(github, id)])
    return read


async def say(client, github, id, body):
    """Post a comment as Laneway, and return its id."""
    comment = OutgoingComment(uuid4(), body)
    await client.writer.comment(by_id(github, id), comment)
    return comment.id


async def propose(client, branch="rig-1", title="Mend the leak", body="Part of RIG-1"):
    """Open a pull request in acme/web as Laneway."""
    scope = await client.find_scope(ScopeName("acme/web"))
    pull = NewPullRequest(branch=branch, base="main", title=title, body=body)
    return await client.pull_requests.open(scope, pull)


async def draft(client, github, id):
    [envelope] = (await client.read([by_id(github, id)])).items
    return snapshot_from(envelope)


async def segment(client, walk=None, size=1000):
    """The next segment of a walk over acme/web, and the numbers of its items."""

    async def never():
        return False

    walk = walk or Window(None)
    walk = walk if isinstance(walk, Walk) else Walk(Purpose.CHANGES, walk)
    scope = await client.find_scope(ScopeName("acme/web"))
    taken = Segment(
        ReadStart(1, datetime.now(UTC)),
        scope,
        walk,
        size=size,
        page_size=BatchSize(client.page_size),
        out_of_budget=never,
    )
    await taken.fetch(client)
    return taken, sorted(handle.key.number for handle in [*taken.listed, *taken.named])
