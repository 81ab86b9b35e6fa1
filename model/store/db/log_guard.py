"""Refuses a statement that changes what an item shows behind the change log's back.

Such a statement runs through `Change.write`, which has its items logged. One that shows nowhere
says why in a comment that begins with `-- unlogged:`.
"""

import re
from functools import lru_cache

LOGGED = "-- logged\n"
UNLOGGED = "-- unlogged:"

_WRITE = re.compile(
    r'\b(?:INSERT\s+INTO|UPDATE|DELETE\s+FROM)\s+"?(item|link|attribution|job|card)\b',
    re.IGNORECASE,
)


class UnloggedWrite(Exception):
    """A write would have reached the database and no subscriber. This is a fault in Laneway."""


@lru_cache(maxsize=1024)
def shown_tables_written(statement: str) -> frozenset[str]:
    return frozenset(table.lower() for table in _WRITE.findall(statement))


def require_logged(statement: str) -> None:
    tables = shown_tables_written(statement)
    if tables and not statement.startswith(LOGGED) and UNLOGGED not in statement:
        raise UnloggedWrite(f"a write to {', '.join(sorted(tables))} must use `Change.write`")
