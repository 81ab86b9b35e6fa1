"""Loads named statements from the `.sql` file beside the module that uses them."""

import re
from pathlib import Path


class Statements:
    """`Statements(__file__).claim` is what follows `-- name: claim` in that module's `.sql`."""

    def __init__(self, module_file: str) -> None:
        text = Path(module_file).with_suffix(".sql").read_text()
        _, *parts = re.split(r"^-- name: (\w+)\n", text, flags=re.MULTILINE)
        self._by_name: dict[str, str] = dict(zip(parts[::2], parts[1::2], strict=True))

    def __getattr__(self, name: str) -> str:
        return self._by_name[name]
