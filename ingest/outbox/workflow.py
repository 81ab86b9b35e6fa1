"""Gathers what decides which statuses an issue can be given, and the lane of each."""

from ingest.context import ConnectionContext
from model.items.keys import Handle
from model.outbox.lane_moves import Workflow


async def workflow_of(context: ConnectionContext, handle: Handle) -> Workflow | None:
    """Return None if the issue is no longer mirrored."""
    if not (facts := await context.mirror.outbox.lane_facts(handle)):
        return None
    mirrored, rules = facts
    return Workflow(
        mirrored=mirrored,
        rules=rules,
        policy=context.policy.agents,
        stage_of=context.plugin.stage_of,
    )
