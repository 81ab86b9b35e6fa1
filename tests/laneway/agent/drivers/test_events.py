"""How a program's output and log become a transcript and usage, whatever they hold."""

import json
import tracemalloc
from pathlib import Path

import pytest

from laneway.agent.command.tokens import Tokens
from laneway.agent.drivers.event_reader import EventReader
from laneway.agent.drivers.session_log import SessionLog
from laneway.agent.drivers.setup import DRIVERS
from laneway.agent.drivers.stream import MAX_EVENT_BYTES, Failure
from laneway.agent.drivers.transcript import MESSAGE_LINE_LENGTH, Transcript
from laneway.agent.process.masking import Mask
from laneway.agent.process.output import Output

SECRET = "sk/made-up-é-0123456789"


def reading(driver="codex", earlier=()):
    output = Output(mask := Mask([SECRET]))
    stream = DRIVERS[driver].stream(transcript := Transcript(output, mask, Path("/work")), earlier)
    return EventReader(output, transcript, stream.on_event), stream


def line(event):
    return f"{json.dumps(event)}\n".encode()


def message(text):
    return line({"type": "item.completed", "item": {"type": "agent_message", "text": text}})


@pytest.mark.parametrize("size", [1, 7, 10_000])
def test_events_and_plain_lines_are_told_apart_wherever_a_chunk_ends(size):
    printed = b"".join(
        [
            *(message("One."), f"plain {SECRET}\n{{braces}}\n".encode(), line({"level": "warn"})),
            *(message(SECRET).replace(b"/", b"\\/"), message(SECRET)[:-10]),
        ]
    )
    reader, _ = reading()
    for start in range(0, len(printed), size):
        reader.write(printed[start : start + size])
    reader.flush()
    assert reader.tail.splitlines() == [
        *("One.", "plain ***", "{braces}", '{"level": "warn"}', "***"),
        "-- An event could not be read.",
    ]


def test_shortening_never_leaves_a_part_of_a_secret():
    reader, _ = reading()
    coloured = f"{SECRET[:5]}\x1b[1m{SECRET[5:]}"
    start = "x" * (MESSAGE_LINE_LENGTH - 10)
    reader.write(message(f"{start}{SECRET} and more\n{start}{coloured}" + "\nline" * 20))
    first, second, *rest = reader.tail.splitlines()
    assert (first, second) == (f"{start}*** and m…", f"{start}***")
    assert (len(rest), rest[-1]) == (10, "line (+10 lines)")


def test_a_huge_event_is_skipped_in_bounded_memory():
    (reader, _), chunk = reading(), b"x" * 65536
    tracemalloc.start()
    reader.write(b'{"type": "')
    for _ in range(5 * MAX_EVENT_BYTES // len(chunk)):
        reader.write(chunk)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    reader.write(b'"}\n' + message("Next."))
    assert peak < 3 * MAX_EVENT_BYTES
    assert reader.tail == "-- An event was too long to show.\nNext.\n"


@pytest.mark.parametrize("driver", DRIVERS)
@pytest.mark.parametrize("junk", [None, -1, float("nan"), 10**30, "\ud800", [[]], {"type": []}])
def test_events_of_the_wrong_shape_count_nothing(driver, junk):
    reader, stream = reading(driver)
    usage = {"input_tokens": junk, "output_tokens": junk}
    for event in (
        {"type": junk},
        {"type": "assistant", "message": {"id": "a", "content": [junk], "usage": usage}},
        {"type": "user", "message": {"content": [{"type": "tool_result", "content": junk}]}},
        {"type": "result", "total_cost_usd": junk, "modelUsage": junk, "result": junk},
        {"type": "item.completed", "item": {"type": "file_change", "changes": [junk]}},
        {"type": "turn.completed", "usage": usage},
    ):
        reader.write(line(event))
    assert (stream.cost, bool(stream.tokens)) == (None, False)


@pytest.mark.parametrize(
    ("said", "failure"),
    [
        ("exceeded retry limit, last status: 429 Too Many Requests", Failure.REFUSED),
        ("Quota exceeded. Check your plan and billing details.", Failure.REFUSED),
        ("unexpected status 500 Internal Server Error, url: https://a.test:4290", Failure.OTHER),
    ],
)
def test_codex_errors_are_told_apart_by_their_words(said, failure):
    reader, stream = reading()
    reader.write(line({"type": "turn.failed", "error": {"message": said}}))
    assert stream.failure is failure


def test_a_codex_that_logs_no_replies_is_counted_from_its_totals():
    before = {"type": "token_count", "info": {"total_token_usage": {"input_tokens": 30}}}
    reader, stream = reading(earlier=[{"payload": before}])
    reader.write(line({"type": "turn.completed", "usage": {"input_tokens": 50}}))
    assert stream.tokens == Tokens(input=20)


def test_a_log_gives_each_record_once_and_only_when_it_is_whole(tmp_path):
    log, path = SessionLog(tmp_path, "*.jsonl", [b"usage"]), tmp_path / "a.jsonl"
    (tmp_path / "link.jsonl").symlink_to(path)
    path.write_bytes(b'{"usage": 1}\n{"other": 2}\n{"usage"')
    assert log.read() == [(path, {"usage": 1})]
    path.write_bytes(path.read_bytes() + b": 3}\n")
    assert (log.read(), log.read()) == ([(path, {"usage": 3})], [])
