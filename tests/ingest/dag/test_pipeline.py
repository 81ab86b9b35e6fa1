import weakref
from contextlib import asynccontextmanager

import pytest

from ingest.dag.node import InvalidPipeline, Node
from ingest.dag.pipeline import Pipeline
from ingest.dag.runner import Trace, run


def words(text: str) -> list[str]:
    return text.split()


async def lengths(words: list[str]) -> list[int]:
    return [len(word) for word in words]


def saved(lengths: list[int], store: list) -> list[int]:
    store.append("saved")
    return lengths


def shouted(words: list[str], log: list) -> list[str]:
    log.append("shouted")
    return [word.upper() for word in words]


def mistyped(words: list[int]) -> int:
    return sum(words)


def hen(egg: int) -> int:
    return egg


def egg(hen: int) -> int:
    return hen


def untyped(words):
    return words


def broken(saved: list[int]) -> list[int]:
    raise ValueError("no good")


def pipeline(*functions):
    return Pipeline(
        "p", list(map(Node, functions)), resources=["text", "log", "store"], late="store"
    )


@pytest.mark.parametrize(
    ("functions", "message"),
    [
        pytest.param([words, words], "words is used twice", id="duplicate name"),
        pytest.param([lengths], "lengths needs words, which is unknown", id="unknown input"),
        pytest.param([hen, egg], "cycle: egg, hen", id="cycle"),
        pytest.param([words, mistyped], r"list\[int\] from words.*list\[str\]", id="wrong type"),
        pytest.param([words, untyped], "untyped has no type for 'words'", id="no type"),
    ],
)
def test_a_bad_graph_is_refused_when_it_is_built(functions, message):
    with pytest.raises(InvalidPipeline, match=message):
        pipeline(*functions)


@asynccontextmanager
async def transaction(log):
    log.append("begin")
    try:
        yield log
    except Exception:
        log.append("rollback")
        raise
    log.append("commit")


async def test_the_late_resource_opens_after_every_node_that_can_do_without_it():
    log = []

    async def finish(_):
        log.append("finish")

    given = {"text": "a bb", "log": log}
    trace = await run(pipeline(saved, lengths, words, shouted), given, transaction(log), finish)

    assert log == ["shouted", "begin", "saved", "finish", "commit"]
    assert trace.values["saved"] == [1, 2]
    assert [(v.node.name, v.items_out) for v in trace.visits] == [
        ("words", 2),
        ("lengths", 2),
        ("shouted", 2),
        ("saved", 2),
    ]


async def test_an_error_is_traced_to_its_node_and_rolls_back():
    log = []
    trace = await run(pipeline(words, lengths, saved, broken), {"text": "a"}, transaction(log))

    assert log == ["begin", "saved", "rollback"]
    assert (trace.visits[-1].node.name, str(trace.visits[-1].error)) == ("broken", "no good")
    assert trace.error is trace.visits[-1].error


def test_the_drawing_has_the_edges_that_run():
    assert pipeline(words, lengths, saved).mermaid().splitlines() == [
        "flowchart LR",
        "    words --> lengths",
        "    lengths --> saved",
    ]


async def test_a_finished_run_is_freed_without_a_garbage_collection():
    def counted(words: list[str], trace: Trace) -> int:
        return len(trace.visits)

    nodes = [Node(words), Node(counted)]
    trace = await run(Pipeline("p", nodes, resources=["text", "trace"]), {"text": "a"})
    assert trace.values["counted"] == 1
    kept = weakref.ref(trace)
    del trace
    assert kept() is None
