"""Runs a pipeline: one loop over its sorted nodes, for every feed."""

import inspect
import time
from collections.abc import Awaitable, Callable, Mapping, Sized
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, Protocol, runtime_checkable

from opentelemetry import trace

from ingest.dag.node import Node
from ingest.dag.pipeline import Pipeline
from ingest.dag.threads import in_thread

_tracer = trace.get_tracer("laneway")


@runtime_checkable
class MayBeLarge(Protocol):
    @property
    def is_large(self) -> bool:
        """Say whether work on this value may hold up the event loop."""
        ...


@dataclass(frozen=True, slots=True)
class Visit:
    node: Node
    items_in: int
    items_out: int
    seconds: float
    error: Exception | None = None


@dataclass
class Trace:
    """`values` holds the resources, and each node's output under its name."""

    values: dict[str, Any]
    visits: list[Visit] = field(default_factory=list)
    error: Exception | None = None


async def run(
    pipeline: Pipeline,
    given: Mapping[str, Any],
    late: AbstractAsyncContextManager[Any] | None = None,
    finish: Callable[[Trace], Awaitable[None]] | None = None,
    stop_before: str | None = None,
) -> Trace:
    """Run the nodes until one fails, and return any error in the trace.

    `late` is entered for the first node that needs it, and left after `finish`. Any node may ask
    for the `trace` so far.
    """
    result = Trace(dict(given))
    result.values["trace"] = result
    try:
        with _tracer.start_as_current_span(f"run {pipeline.name}"):
            async with AsyncExitStack() as stack:
                for node in takewhile(lambda node: node.name != stop_before, pipeline.nodes):
                    if late and pipeline.late and node.name in pipeline.late_nodes:
                        result.values[pipeline.late] = await stack.enter_async_context(late)
                        late = None
                    await _visit(node, result)
                if finish:
                    await finish(result)
    except Exception as error:
        result.error = error
    # The cycle would keep the whole batch in memory until the garbage collector came by.
    del result.values["trace"]
    return result


async def _visit(node: Node, result: Trace) -> None:
    arguments = [result.values[each.name] for each in node.inputs]
    given = (*arguments, *(result.values[name] for name in node.after))
    sizes = (len(each) for each in given if isinstance(each, Sized) and not isinstance(each, str))
    items_in = next(sizes, 0)
    started = time.perf_counter()
    try:
        with _tracer.start_as_current_span(node.name):
            output = await _call(node, arguments)
    except Exception as error:
        result.visits.append(Visit(node, items_in, 0, time.perf_counter() - started, error))
        raise
    if node.provides:
        result.values[node.provides], output = output, None
    result.values[node.name] = output
    # A node that gives no items of its own lets through those that came in.
    items_out = len(output) if isinstance(output, Sized) else items_in
    result.visits.append(Visit(node, items_in, items_out, time.perf_counter() - started))


async def _call(node: Node, arguments: list[Any]) -> Any:
    if inspect.iscoroutinefunction(node.function):
        return await node.function(*arguments)
    # On a busy machine, switching to a thread and back takes longer than a small batch's work.
    if any(isinstance(each, MayBeLarge) and each.is_large for each in arguments):
        return await in_thread(node.function, *arguments)
    return node.function(*arguments)
