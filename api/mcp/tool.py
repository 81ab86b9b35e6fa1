"""Defines what a tool is, apart from the protocol that offers it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import AliasGenerator, BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from api.mcp.arguments import Arguments
from api.mcp.caller_api import CallerApi

A = TypeVar("A", bound=Arguments)


class Answer(BaseModel):
    """An answer is built from a GraphQL object, whose names are in camel case."""

    model_config = ConfigDict(
        alias_generator=AliasGenerator(validation_alias=to_camel), populate_by_name=True
    )

    def as_json(self) -> dict[str, Any]:
        """Leave out what is null or empty by default, since a model pays for every token."""
        return self.model_dump(mode="json", exclude_defaults=True)


@dataclass(frozen=True, kw_only=True)
class Tool(Generic[A]):
    """A tool with a `mutation` writes, and is offered only to the roles that may send that.

    `overwrites` says that the write replaces a value, so that repeating it changes nothing more.
    """

    name: str
    title: str
    description: str
    arguments: type[A]
    answer: type[Answer]
    run: Callable[[CallerApi, A], Awaitable[Answer]]
    mutation: str | None = None
    overwrites: bool = False
