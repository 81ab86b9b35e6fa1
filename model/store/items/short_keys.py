"""Keys as cards show them: `api#3` for `acme/api#3`."""

import re

from model.errors import Refused
from model.items.keys import Reference
from model.items.references import NUMBER, ItemUrls
from model.store.db.transaction import Transaction

_SHORT = re.compile(rf"([\w.-]{{1,255}})([#!]{NUMBER})", re.ASCII)
_ENDING_IN = "SELECT DISTINCT repo FROM scope WHERE right(repo, length($1)) = $1 ORDER BY repo"


async def reference_in(tx: Transaction, urls: ItemUrls, text: str) -> Reference | None:
    """As `parse_reference`, and a short key too if exactly one scope's path ends in its name."""
    if not (short := _SHORT.fullmatch(text.strip())):
        return urls.parse_reference(text)
    keys = [repo + short[2] for repo in await tx.column(_ENDING_IN, f"/{short[1].lower()}")]
    if len(keys) > 1:
        raise Refused(f"{short[0]} is ambiguous; write {' or '.join(keys)}")
    return urls.parse_reference(keys[0]) if keys else None
