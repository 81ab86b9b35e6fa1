"""What the runner remembers of a checkout, out of the command's reach."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel


class Stored(BaseModel):
    @classmethod
    def load(cls, path: Path) -> Self:
        return cls.model_validate_json(path.read_bytes())

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        (draft := path.with_name(f"{path.name}.new")).write_text(self.model_dump_json(), "utf-8")
        draft.replace(path)


class Record(Stored):
    identifier: str
    # The project's own clone, from the workspace's root.
    project: str
    # A command has run in it since its commits were last taken.
    needs_collecting: bool = False
    # Each state document by its path in the checkout, as the runner last wrote or read it there.
    state_docs: dict[str, str] = {}
