"""These shared nodes find work for agents."""

from ingest.agents.tickets import Tickets
from ingest.errors import Declined, Forbidden, UnexpectedReply, describe
from ingest.pipeline.batch import Batch, SetAside, StatedLinks
from ingest.pipeline.request import ReadRequest
from ingest.plugin import ConnectionSettings
from ingest.policy import Policy
from ingest.source import Source
from model.agents.accounts import accounts_of
from model.agents.agent import AgentPolicy
from model.agents.job import Dispatched
from model.board.card import LoggedCard
from model.items.item import ItemSnapshot
from model.items.keys import Reference
from model.items.upsert_plan import UpsertPlan
from model.links import link_grammar
from model.services.board.resolve import resolve as resolve_cards
from model.services.mirror import Mirror
from model.store.db.changes import Change
from model.sync.read import Touched
from model.tickets.ticket import Ticket

_UNREADABLE = (Declined, Forbidden, UnexpectedReply)


async def agent_tickets(
    translate: Batch[ItemSnapshot], source: Source, policy: Policy, mirror: Mirror
) -> Batch[Ticket]:
    """Read the blockers, comments and history of each issue that is an agent's."""
    if not policy.agents.accounts:
        return Batch()
    reader = Tickets(
        source.ticket_reader, policy.agents, mirror.outbox.by_people, source.find_scope
    )
    handles = [each.handle for each in translate.items if _is_ticket(each, policy.agents)]
    try:
        return Batch(await reader.tickets(handles))
    except _UNREADABLE:
        pass
    # One ticket that cannot be read must not keep the others, or any card, waiting.
    tickets, aside = [], []
    for handle in handles:
        try:
            tickets += await reader.tickets([handle])
        except _UNREADABLE as error:
            aside.append(SetAside(handle, describe(error)))
    return Batch(tickets, aside=aside)


def blocker_links(
    translate: Batch[ItemSnapshot], settings: ConnectionSettings, policy: Policy
) -> Batch[StatedLinks]:
    """Read what the description of an agent's ticket says that it is blocked by."""
    has_agents = bool(policy.agents.accounts)

    def links_of(item: ItemSnapshot) -> StatedLinks:
        if not (has_agents and _is_ticket(item, policy.agents)):
            return StatedLinks(item.handle, ())
        own = Reference(item.key, settings.item_host)
        return StatedLinks(item.handle, link_grammar.blocker_links(item.body, own, policy.urls))

    return translate.map(links_of)


async def dispatch(
    translate: Batch[ItemSnapshot],
    agent_tickets: Batch[Ticket],
    upsert: UpsertPlan,
    link_prs: Touched,
    resolve: list[LoggedCard],
    request: ReadRequest,
    settings: ConnectionSettings,
    policy: Policy,
    mirror: Mirror,
    change: Change,
) -> Dispatched:
    """Queue a job for each ticket that an agent may now work on, and stop the others' jobs."""
    detection, agents = mirror.detection, policy.agents
    if not agents.agents:
        return Dispatched()
    # Walks bring old pull requests in bulk, and agents' own are read at intervals anyway.
    if settings.write and request.by_id:
        await mirror.followed_pulls.notice(change, translate.items)
    read = upsert.changed.union(each.id for each in upsert.accepted)
    # An item may block a ticket at another provider, though no agent has an account at its own.
    await detection.unblock(change, upsert.changed, link_prs.changed - read)
    if not agents.accounts:
        return Dispatched()
    result = await detection.observe(
        change, agents, agent_tickets.items, request.began.number, read
    )
    if request.completes:
        scope, began = request.completes
        await detection.add_baselines(change, agents, [scope], began)
    # A card shows its job. Resolving it here bills that time to this node, not to `commit`.
    await resolve_cards(change)
    return result


def _is_ticket(item: ItemSnapshot, agents: AgentPolicy) -> bool:
    return not item.pull and agents.agent_among(accounts_of(item.assignees)) is not None
