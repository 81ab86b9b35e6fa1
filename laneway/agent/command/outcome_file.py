"""The file in which the agent says how it went."""

import json
import os
import stat
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from laneway.agent.client.api import Usage
from laneway.agent.command.tokens import MAX_TOKENS
from laneway.agent.errors import AttemptFailed
from laneway.agent.workspace.files import open_no_follow
from model.agents.usage import MOST_DOLLARS

MAX_BYTES = 100_000

Model = TypeVar("Model", bound=BaseModel)


def _lowercase(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _clean_text(value: Any) -> Any:
    if isinstance(value, str):
        return value.encode(errors="replace").decode().replace("\0", "").strip()
    return "" if value is None else value


def _clean_list(value: Any) -> Any:
    points = [value] if value is None or isinstance(value, str) else value
    return (
        [each for each in map(_clean_text, points) if each != ""] if type(points) is list else value
    )


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("write a number")
    return value


_Dollars = Annotated[
    float, Field(ge=0, le=MOST_DOLLARS, allow_inf_nan=False), BeforeValidator(_not_boolean)
]
_Count = Annotated[int, Field(ge=0, le=MAX_TOKENS), BeforeValidator(_not_boolean)]


class _ReportedUsage(BaseModel):
    cost_usd: _Dollars | None = None
    input_tokens: _Count | None = None
    output_tokens: _Count | None = None


class Outcome(BaseModel, frozen=True):
    outcome: Annotated[Literal["review", "done", "blocked"], BeforeValidator(_lowercase)]
    summary: Annotated[str, BeforeValidator(_clean_text)] = ""
    reason: Annotated[list[str], BeforeValidator(_clean_list)] = []
    needed: Annotated[list[str], BeforeValidator(_clean_list)] = []


def read_outcome(path: Path) -> Outcome | None:
    """Return None for no file. Raise `AttemptFailed`, whose reason the next attempt reads."""
    return _read(path, Outcome)


def read_usage(path: Path) -> Usage | None:
    """A run that fails may write its usage with no outcome. Raise `AttemptFailed`."""
    reported = _read(path, _ReportedUsage)
    fields = reported.model_dump(exclude_none=True) if reported else None
    return Usage(**fields) if fields else None


def _read(path: Path, model: type[Model]) -> Model | None:
    try:
        with open(path, "rb", opener=open_no_follow) as file:
            if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                raise _malformed("is not a regular file")
            raw = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        return None
    except OSError as error:
        why = "it is a symbolic link" if path.is_symlink() else error.strerror
        raise _malformed(f"cannot be read: {why}") from None
    if len(raw) > MAX_BYTES:
        raise _malformed(f"is larger than {MAX_BYTES // 1000} kB")
    try:
        fields = json.loads(raw, strict=False)
    except (ValueError, RecursionError) as error:
        raise _malformed(f"is not JSON: {error}") from None
    if not isinstance(fields, dict):
        raise _malformed("is not a JSON object")
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise _malformed(f"has a bad `{first['loc'][0]}`: {first['msg']}") from None


def _malformed(what: str) -> AttemptFailed:
    return AttemptFailed(f"The outcome file {what}")
