"""Refuses a statement that changes what an item shows behind the change log's back.

Such a statement runs through `Change.write`, which has its items logged. One that shows nowhere
says why in a comment that begins with `-- unlogged:`.
"""

import re
from functools import lru_cache

LOGGED = "-- logged\n"
UNLOGGED = "-- unlogged:"

_WRITE = re.compile(
    r"\b(?:(?:INSERT|MERGE)\s+INTO|UPDATE|DELETE\s+FROM|TRUNCATE(?:\s+TABLE)?)\s+(?:ONLY\s+)?"
    r'(?:public\.)?"?(item|link|attribution|job|card)\b',
    re.IGNORECASE,
)
_COMMENT = re.compile(r"--.*")
_EXCUSED = re.compile(rf"\A{LOGGED}|{UNLOGGED} \S")


class UnloggedWrite(Exception):
    """A write would have reached the database and no subscriber. This is a fault in Laneway."""


@lru_cache(maxsize=1024)
def shown_tables_written(statement: str) -> frozenset[str]:
    return frozenset(table.lower() for table in _WRITE.findall(_COMMENT.sub("", statement)))


def require_logged(statement: str) -> None:
    tables = shown_tables_written(statement)
    if tables and not _EXCUSED.search(statement):
        raise UnloggedWrite(
            f"run a write to {', '.join(sorted(tables))} by `Change.write`, inside `changing`; or"
            f" if no card shows it, say why in a comment: `{UNLOGGED} ...`"
        )
