"""These nodes find work for agents, for a provider whose source is a `Tracker`."""

from ingest.errors import UnexpectedReply, describe
from ingest.pipeline.batch import Batch, Envelope, SetAside
from ingest.pipeline.request import ReadRequest
from ingest.policy import Policy
from ingest.source import Declined, Source, Tracker
from model.agents.job import Dispatched
from model.board.card import LoggedCard
from model.items.upsert_plan import UpsertPlan
from model.services.board.resolve import resolve as resolve_cards
from model.services.mirror import Mirror
from model.store.db.changes import Change
from model.tickets.ticket import Ticket


async def agent_tickets(strip: Batch[Envelope], source: Source, policy: Policy) -> Batch[Ticket]:
    """Read the blockers, latest comments and last move of each issue that is an agent's."""
    assert isinstance(source, Tracker)
    ticket_client, agents = source.ticket_client, policy.agents
    if not agents.agents:
        return Batch()
    handles = [
        each.handle for each in strip.items if agents.agent_among(ticket_client.holders(each))
    ]
    try:
        return Batch(await ticket_client.tickets([handle.id_or_key for handle in handles]))
    except (Declined, UnexpectedReply):
        pass
    # One ticket that cannot be read must not keep the others, or any card, waiting.
    tickets, aside = [], []
    for handle in handles:
        try:
            tickets += await ticket_client.tickets([handle.id_or_key])
        except (Declined, UnexpectedReply) as error:
            aside.append(SetAside(handle, describe(error)))
    return Batch(tickets, aside=aside)


async def dispatch(
    agent_tickets: Batch[Ticket],
    upsert: UpsertPlan,
    resolve: list[LoggedCard],
    request: ReadRequest,
    policy: Policy,
    mirror: Mirror,
    change: Change,
) -> Dispatched:
    """Queue a job for each ticket that an agent may now work on, and stop the others' jobs."""
    if not policy.agents.agents:
        return Dispatched()
    read = upsert.changed.union(each.id for each in upsert.accepted)
    detection, agents = mirror.detection, policy.agents
    result = await detection.observe(
        change, agents, agent_tickets.items, request.began.number, read
    )
    await detection.unblock(change, upsert.changed)
    if request.completes:
        scope, began = request.completes
        await detection.add_baselines(change, agents, [scope], began)
    # A card shows its job. Resolving it here bills that time to this node, not to `commit`.
    await resolve_cards(change)
    return result
