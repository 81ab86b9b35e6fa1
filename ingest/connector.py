"""A connector holds the parts of one connection's ingest that the API may use."""

from functools import partial

from ingest.context import ConnectionContext
from ingest.own_account import OwnAccount
from ingest.pipeline.dry_run import dry_run
from ingest.reads.live_items import LiveItems
from ingest.reads.lookup import ItemLookup
from ingest.sweeps.ping import Pinger
from ingest.sweeps.scope_requests import ScopeRequests
from ingest.sweeps.team_import import TeamImporter
from ingest.webhooks.intake import Intake


class Connector:
    def __init__(self, context: ConnectionContext) -> None:
        self.plugin = context.plugin
        self.settings = context.settings
        self.connection = context.connection
        self.secret_variable = context.secret_variable
        self.agents = context.tenant_agents
        self.intake = Intake(context.plugin, context.settings, context.mirror)
        self.scopes = ScopeRequests(context)
        self.items = ItemLookup(context)
        self.live = LiveItems(context)
        # These are the agents as they are at this provider.
        self.agents_here = context.policy.agents
        self.teams = TeamImporter(context)
        self.own_account = OwnAccount(context.source.own_account)
        self.pinger = Pinger(context)
        self.tickets = context.tickets if context.has_agents else None
        self.forge = context.forge
        self.why_read_only = context.why_read_only
        self.dry_run = partial(dry_run, context)
