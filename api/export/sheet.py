"""Writes CSV that a spreadsheet opens as it is meant: text stays text, and times are times."""

import csv
import io
import re
from collections.abc import Iterable
from datetime import UTC, date, datetime
from typing import BinaryIO

# A spreadsheet runs a cell that begins so, even after spaces. Some take the wide forms too.
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")


class Sheet:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        # Without this mark, Excel reads the file in the machine's own encoding.
        file.write("\ufeff".encode())

    def write(self, rows: Iterable[Iterable[object]]) -> None:
        """All text is quoted, so that a semicolon begins no cell where that is the separator."""
        text = io.StringIO()
        csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_cell, row) for row in rows)
        self._file.write(text.getvalue().encode())


def _cell(value: object) -> object:
    match value:
        case str():
            return f"'{value}" if _FORMULA.match(value) else value
        case bool():
            return "true" if value else "false"
        case float():
            return round(value, 6)
        case datetime():
            return value.astimezone(UTC).replace(tzinfo=None).isoformat(" ", "milliseconds")
        case date():
            return value.isoformat()
        case list():
            return _cell(", ".join(value))
    return value
