"""Reads a tool's arguments as models and people really type them."""

import re
from datetime import datetime
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    WithJsonSchema,
    model_validator,
)

from api.mcp.untrusted import unmarked
from model.text import storable

T = TypeVar("T")

MOST_VALUES = 50
MOST_FAULTS = 5


def _as_enum_name(given: Any) -> Any:
    return re.sub(r"[\s-]+", "_", given.strip()).upper() if isinstance(given, str) else given


def _as_list(given: Any) -> Any:
    return [given] if isinstance(given, str) else given


def _not_a_number(given: Any) -> Any:
    """Pydantic would read a year, or a date without hyphens, as seconds since 1970."""
    try:
        float(str(given))
    except ValueError:
        return given
    raise ValueError("give a whole date such as 2026-01-31, or a time such as 2026-01-31T09:00Z")


Text = Annotated[
    str, Field(max_length=2000), AfterValidator(lambda text: storable(unmarked(text.strip())))
]
AnyCase = Annotated[T, BeforeValidator(_as_enum_name)]
Several = Annotated[list[T], Field(max_length=MOST_VALUES), BeforeValidator(_as_list)]
# The format `date-time` would make a strict client refuse a plain date.
Time = Annotated[datetime, BeforeValidator(_not_a_number), WithJsonSchema({"type": "string"})]
Ref = Annotated[
    Text, Field(description="A key such as RIG-7, acme/web#7 or group/project!7, a URL, or an id.")
]
Cursor = Annotated[
    Text | None,
    Field(description="The last answer's `next_cursor`. Keep the other arguments the same."),
]
Limit = Annotated[int, Field(ge=1, le=50, description="The size of a page.")]


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _drop_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Some models fill in every optional argument, with null or with nothing."""
        optional = {name for name, field in cls.model_fields.items() if not field.is_required()}
        return {k: v for k, v in given.items() if k not in optional or v not in (None, "", [])}


def describe_faults(error: ValidationError, expected: type[Arguments]) -> str:
    faults = []
    for fault in error.errors()[:MOST_FAULTS]:
        name, why = str(fault["loc"][0])[:50], fault["msg"]
        if fault["type"] == "extra_forbidden":
            why = f"There is no such argument, only {', '.join(expected.model_fields)}"
        faults.append(f"`{name}`: {why}.")
    return " ".join(faults)
