"""Shows the pipelines and the record of their runs and deliveries."""

from datetime import datetime

import strawberry
from strawberry.scalars import JSON

from api.context import Context, Info
from api.schema import refs
from api.schema.fields import as_type, page_size
from ingest.dag import pipeline
from model.items.keys import Provider
from model.store.sync import queue
from model.store.sync import runs as stored_runs
from model.sync.run import DeliveryResult, Feed


@strawberry.type(description="Over the runs that are kept.")
class NodeStats:
    runs: int = 0
    items_in: int = 0
    items_out: int = 0
    mean_milliseconds: float = 0
    errors: int = 0
    last_error: str | None = None


@strawberry.type
class PipelineNode:
    name: str
    description: str
    needs: list[str]
    shared: bool = strawberry.field(description="False for the provider's own nodes.")
    writes: bool = strawberry.field(description="Whether it runs in the batch's transaction.")
    stats: NodeStats


@strawberry.type
class UnknownState:
    repo: str
    name: str
    type: str
    items: int


@strawberry.type
class Pipeline:
    name: str
    title: str
    provider: Provider
    connected: bool
    nodes: list[PipelineNode]
    mermaid: str

    @strawberry.field(description="States whose type the resolver does not know.")
    async def unknown_states(self, info: Info) -> list[UnknownState]:
        return as_type(await info.context.read(stored_runs.unknown_states, self.provider))


@strawberry.type
class Step:
    node: str
    items_in: int
    items_out: int
    milliseconds: float
    error: str | None


@strawberry.type
class Run:
    id: strawberry.ID
    pipeline: str
    provider: Provider
    feed: Feed
    repo: str | None
    started_at: datetime
    milliseconds: float
    error: str | None
    steps: list[Step]
    items: int
    keys: list[str] = strawberry.field(description="The first 20.")


@strawberry.type
class Delivery:
    id: strawberry.ID
    provider: Provider
    at: datetime
    event: str
    result: DeliveryResult
    detail: str
    keys: list[str]


@strawberry.type
class SetAside:
    token: str
    key: str | None
    provider: Provider
    error: str
    attempts: int
    retry_at: datetime


@strawberry.type
class DryRunStep:
    node: str
    milliseconds: float
    error: str | None
    input: JSON | None
    output: JSON | None


@strawberry.type
class DryRun:
    pipeline: str
    provider: Provider
    error: str | None
    absence: str | None = strawberry.field(description="Why the provider gave no item, if so.")
    steps: list[DryRunStep]


async def _names(context: Context, ref: str | None) -> list[str] | None:
    if ref is None:
        return None
    return await context.read(refs.recorded_names, await refs.named(context, ref))


def _nodes(graph: pipeline.Pipeline, stats: dict[str, NodeStats]) -> list[PipelineNode]:
    return [
        PipelineNode(
            name=node.name,
            description=node.description,
            needs=graph.needs(node),
            shared=node.shared,
            writes=node.name in graph.late_nodes,
            stats=stats.get(node.name) or NodeStats(),
        )
        for node in graph.nodes
    ]


@strawberry.type
class Query:
    @strawberry.field
    async def pipelines(self, info: Info) -> list[Pipeline]:
        context = info.context
        stats = await context.read(stored_runs.node_stats)
        return [
            Pipeline(
                name=plugin.pipeline.name,
                title=plugin.title,
                provider=provider,
                connected=any(connector.plugin is plugin for connector in context.connectors),
                nodes=_nodes(plugin.pipeline, as_type(stats.get(provider, {}))),
                mermaid=plugin.pipeline.mermaid(),
            )
            for provider, plugin in context.dependencies.plugins.items()
        ]

    @strawberry.field(description="Newest first. `ref` keeps the runs that touched that item.")
    async def runs(
        self,
        info: Info,
        provider: Provider | None = None,
        ref: str | None = None,
        failed: bool | None = None,
        first: int = 50,
    ) -> list[Run]:
        names, size = await _names(info.context, ref), page_size(first, info)
        return as_type(await info.context.read(stored_runs.runs, provider, names, failed, size))

    @strawberry.field(description="Newest first.")
    async def deliveries(
        self, info: Info, provider: Provider | None = None, ref: str | None = None, first: int = 50
    ) -> list[Delivery]:
        names, size = await _names(info.context, ref), page_size(first, info)
        return as_type(await info.context.read(stored_runs.deliveries, provider, names, size))

    @strawberry.field(description="Items that failed by themselves, and are retried with backoff.")
    async def set_aside(self, info: Info, first: int = 50) -> list[SetAside]:
        return as_type(await info.context.read(stored_runs.set_aside, page_size(first, info)))


@strawberry.type
class Mutation:
    @strawberry.mutation(description="Now: one, or without `token` all. Returns how many.")
    async def retry_set_aside(self, info: Info, token: str | None = None) -> int:
        return await queue.retry_set_aside(info.context.store, token)

    @strawberry.mutation(description="Reads one item, runs its pipeline and stores nothing.")
    async def dry_run(self, info: Info, ref: str) -> DryRun:
        connector, handle = (await refs.readers(info.context, ref))[0]
        return as_type(await connector.dry_run(handle))
