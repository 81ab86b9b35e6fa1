"""Applies what people decide about drift: a team's policy, and each pending change."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import UUID

from model.services.teams import lookup
from model.services.teams.catalog_changes import changing_catalog
from model.store.db.database import Store
from model.store.teams import origins, teams
from model.teams import review
from model.teams.drift_decisions import decided, to_decide
from model.teams.reconciliation import reconcile
from model.teams.team import DriftStatus, SyncPolicy
from model.text import storable


async def set_policy(store: Store, team: str, policy: SyncPolicy) -> UUID:
    """Set the policy. AUTO at once applies all that was last observed and is not dismissed."""
    async with changing_catalog(store) as change:
        id = await lookup.required(change.tx, team)
        loaded = [
            replace(each, policy=policy, holds=review.after_policy(each.holds, each.policy, policy))
            for each in await origins.load(change.tx, [id])
        ]
        await teams.edit(change, id, {"policy": policy})
        await origins.save(change, reconcile(loaded, change.now))
    return id


async def decide(
    store: Store, change_ids: Sequence[str] | None, status: DriftStatus, *, only_pending: bool
) -> list[str]:
    """Decide these changes, or all that are pending.

    To decide one the same way again does nothing. Without `only_pending`, a dismissal that still
    holds can be approved.
    """
    wanted = change_ids and [storable(id).strip().lower() for id in change_ids]
    async with changing_catalog(store) as change:
        flagged = await origins.flagged(change.tx, wanted)
        deciding = to_decide(wanted or (), flagged, status, only_pending=only_pending)
        await origins.set_status(change, deciding, status)
        loaded = await origins.load(change.tx, {each.team_id for each in deciding.values()})
        await origins.save(
            change, reconcile([decided(o, deciding, status) for o in loaded], change.now)
        )
    return list(flagged)
