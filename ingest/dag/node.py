"""A node is a plain typed function whose parameters name what it needs."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, get_type_hints


class InvalidPipeline(Exception):
    pass


@dataclass(frozen=True, slots=True)
class Input:
    name: str
    type: Any


class Node:
    """Each parameter names another node or a resource, and `rest` names those for `*args`.

    A node also waits for those that it runs `after`. If it `provides` a resource, its output is
    that resource. A function that is not `async` runs in a thread when its input is large, so it
    must be pure.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        *,
        rest: Sequence[str] = (),
        after: Sequence[str] = (),
        provides: str | None = None,
        shared: bool = False,
    ) -> None:
        self.after = after
        self.provides = provides
        self.function = function
        self.name: str = function.__name__
        self.description = (inspect.getdoc(function) or "").partition("\n")[0]
        self.shared = shared
        hints = get_type_hints(function)
        parameters = inspect.signature(function).parameters
        for name in (*parameters, "return"):
            if name not in hints:
                raise InvalidPipeline(f"node {self.name} has no type for {name!r}")
        self.output = hints["return"]
        self.inputs = tuple(
            Input(name, hints[parameter.name])
            for parameter in parameters.values()
            for name in (rest if parameter.kind is parameter.VAR_POSITIONAL else [parameter.name])
        )
