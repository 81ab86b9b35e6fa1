"""Stores users' status rules."""

from collections.abc import Sequence
from dataclasses import asdict

from sqlmodel import delete, insert

from model.board.card import IssueState, StatusRule
from model.items.keys import Provider
from model.store.db.changes import Change
from model.store.db.transaction import Transaction
from model.tables.board import StatusRuleRow


async def load(tx: Transaction) -> list[StatusRule]:
    return [
        StatusRule(
            IssueState(row["state"]),
            Provider(row["provider"]) if row["provider"] else None,
            row["repo"],
            row["status_name"],
            row["label"],
        )
        for row in await tx.rows("SELECT * FROM status_rule ORDER BY position")
    ]


async def replace(change: Change, rules: Sequence[StatusRule]) -> None:
    tx, change.all_dirty = change.tx, True
    await tx.perform(delete(StatusRuleRow))
    if rules:
        rows = [{"position": position, **asdict(rule)} for position, rule in enumerate(rules)]
        await tx.perform(insert(StatusRuleRow).values(rows))
