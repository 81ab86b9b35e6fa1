"""Loads the names that scopes have and have had."""

from model.store.db.transaction import Transaction
from model.sync.scope_names import ScopeNames

_NAMES = "SELECT repo, former_repos FROM scope"


async def scope_names(tx: Transaction) -> ScopeNames:
    if _NAMES not in tx.cache:
        tx.cache[_NAMES] = ScopeNames(dict(map(tuple, await tx.rows(_NAMES))))
    names: ScopeNames = tx.cache[_NAMES]
    return names
