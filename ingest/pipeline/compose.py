"""Puts a provider's own nodes together with the shared ones."""

from collections.abc import Callable, Sequence
from typing import Any

from ingest.agents.nodes import agent_tickets, blocker_links, dispatch
from ingest.dag.node import Node
from ingest.dag.pipeline import Pipeline
from ingest.pipeline.batch import Batch, StatedLinks
from ingest.pipeline.read_nodes import fetch, strip
from ingest.pipeline.write_nodes import acknowledge, commit, index, link_prs, lock, requeue, upsert
from model.services.board.resolve import resolve
from model.services.figures.measure import measure
from model.services.teams.attribute import attribute

# Any node may ask for these by name, and for the `change` that `lock` provides.
RESOURCES = (
    *("request", "feed", "cause", "save_progress", "transaction", "trace"),
    *("source", "settings", "policy", "query_version", "leaves_out_backlog", "mirror"),
)


def compose(
    name: str,
    *,
    translate: Callable[..., Any],
    link_sources: Sequence[Callable[..., Batch[StatedLinks]]],
    more: Sequence[Callable[..., Any]] = (),
) -> Pipeline:
    """Build the pipeline. `more` are further nodes, whose parameters say where they go."""
    link_sources = [*link_sources, blocker_links]
    others = [_node(agent_tickets), _node(dispatch), *map(_node, more)]
    writers = [node.name for node in others if any(each.name == "change" for each in node.inputs)]
    nodes = [
        _node(fetch),
        _node(strip),
        _node(translate),
        *map(_node, link_sources),
        _node(lock, provides="change"),
        _node(upsert),
        _node(index),
        _node(link_prs, rest=[source.__name__ for source in link_sources]),
        _node(attribute, after=["link_prs"]),
        _node(resolve, after=["attribute"]),
        _node(measure, after=["resolve"]),
        *others,
        _node(acknowledge, after=[*writers, "measure"]),
        _node(requeue, after=["acknowledge"]),
        _node(commit, after=["link_prs", "requeue"]),
    ]
    return Pipeline(name, nodes, resources=RESOURCES, late="transaction")


def _node(function: Callable[..., Any], **options: Any) -> Node:
    return Node(function, shared=not function.__module__.startswith("ingest.providers"), **options)
