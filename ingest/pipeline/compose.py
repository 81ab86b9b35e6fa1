"""Puts a provider's own nodes together with the shared ones."""

from collections.abc import Callable, Sequence
from typing import Any

from ingest.dag.node import Node
from ingest.dag.pipeline import Pipeline
from ingest.nodes.attribute import attribute
from ingest.nodes.link_prs import link_prs
from ingest.nodes.resolve import resolve
from ingest.nodes.strip import strip
from ingest.nodes.upsert import upsert
from ingest.pipeline.batch import Batch, StatedLinks

# What any node may ask for by name: the `Request`, the connection's `Source` and `Account`, the
# `Policy`, the plugin's `selection`, and the `Writer`, which opens the batch's one transaction.
RESOURCES = ("request", "source", "settings", "policy", "query_version", "store")


def compose(
    name: str,
    *,
    fetch: Callable[..., Any],
    translate: Callable[..., Any],
    link_sources: Sequence[Callable[..., Batch[StatedLinks]]],
    more: Sequence[Callable[..., Any]] = (),
) -> Pipeline:
    """`more` are any further nodes: their parameters say where they go."""
    before: list[Callable[..., Any]] = [fetch, strip, translate, *link_sources, upsert]
    after: list[Callable[..., Any]] = [attribute, resolve, *more]
    nodes = [
        *map(_node, before),
        _node(link_prs, rest=[source.__name__ for source in link_sources]),
        *map(_node, after),
    ]
    return Pipeline(name, nodes, resources=RESOURCES, late="store")


def _node(function: Callable[..., Any], rest: Sequence[str] = ()) -> Node:
    return Node(function, rest=rest, shared=".providers." not in function.__module__)
