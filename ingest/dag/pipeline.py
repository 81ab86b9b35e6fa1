"""A pipeline is a graph of nodes that is checked when it is built."""

from collections.abc import Collection, Sequence
from typing import Any

import networkx as nx

from ingest.dag.node import Input, InvalidPipeline, Node


class Pipeline:
    """`resources` are given to each run. The `late` one is opened as late as the graph allows."""

    def __init__(
        self,
        name: str,
        nodes: Sequence[Node],
        *,
        resources: Collection[str] = (),
        late: str | None = None,
    ) -> None:
        self.name = name
        self.late = late
        by_name = _by_name(nodes, resources)
        self.graph = _connect(by_name, resources)
        _refuse_cycle(self.graph)
        users = {node.name for node in nodes if any(each.name == late for each in node.inputs)}
        self.late_nodes = users.union(*(nx.descendants(self.graph, user) for user in users))
        declared = list(by_name)
        order = nx.lexicographical_topological_sort(
            self.graph, key=lambda name: (name in self.late_nodes, declared.index(name))
        )
        self.nodes = tuple(by_name[name] for name in order)

    def needs(self, node: Node) -> list[str]:
        return list(self.graph.predecessors(node.name))

    def mermaid(self) -> str:
        edges = (f"    {before} --> {after}" for before, after in self.graph.edges)
        return "\n".join(["flowchart LR", *edges])


def _by_name(nodes: Sequence[Node], resources: Collection[str]) -> dict[str, Node]:
    by_name: dict[str, Node] = {}
    for node in nodes:
        if node.name in by_name or node.name in resources:
            raise InvalidPipeline(f"the name {node.name} is used twice")
        by_name[node.name] = node
    return by_name


def _connect(nodes: dict[str, Node], resources: Collection[str]) -> "nx.DiGraph[str]":
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(nodes)
    providers = {node.provides: node.name for node in nodes.values() if node.provides}
    for node in nodes.values():
        for wanted in (*(Input(name, Any) for name in node.after), *node.inputs):
            if wanted.name in resources or wanted.name in providers:
                continue
            if wanted.name not in nodes:
                raise InvalidPipeline(f"node {node.name} needs {wanted.name}, which is unknown")
            if wanted.type not in (given := nodes[wanted.name].output, Any):
                raise InvalidPipeline(
                    f"node {node.name} takes {wanted.type} from {wanted.name}, which gives {given}"
                )
            graph.add_edge(wanted.name, node.name)
    # A resource's user gets an edge from its provider only where no path leads there already.
    for node in nodes.values():
        for provider in filter(None, (providers.get(each.name) for each in node.inputs)):
            if not nx.has_path(graph, provider, node.name):
                graph.add_edge(provider, node.name)
    return graph


def _refuse_cycle(graph: "nx.DiGraph[str]") -> None:
    for cycle in nx.simple_cycles(graph):
        raise InvalidPipeline(f"these nodes form a cycle: {', '.join(sorted(cycle))}")
