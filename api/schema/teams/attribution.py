"""Explains why an item has its team."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

import strawberry
from strawberry.scalars import JSON

from api.schema.fields import batched
from api.schema.teams.catalog import Team, team_in
from model.store.db.transaction import Transaction
from model.store.teams import team_reads
from model.teams.evidence import sentence
from model.teams.team import CONFIDENCE, AttributionSource, Confidence


async def attributions(tx: Transaction, ids: Sequence[UUID]) -> list[list[dict[str, Any]]]:
    return [
        [
            dict(
                row,
                confidence=CONFIDENCE[row["source"]],
                summary=sentence(row["source"], row["evidence"], row["project_name"]),
            )
            for row in candidates
        ]
        for candidates in await team_reads.attributions(tx, ids)
    ]


async def explained(tx: Transaction, ids: Sequence[UUID]) -> list[str]:
    found = zip(await team_reads.of_items(tx, ids), await attributions(tx, ids), strict=True)
    return [
        (f"Its team is {team['name']}. " if team else "") + candidates[0]["summary"]
        for team, candidates in found
        if candidates
    ]


@strawberry.type
class Attribution:
    team: Team | None = batched(team_in())
    source: AttributionSource
    confidence: Confidence
    evidence: JSON
    summary: str = strawberry.field(description="The evidence, as a sentence.")
    is_primary: bool
    computed_at: datetime = strawberry.field(description="When the item's candidates last changed.")
