"""A driver's attempts, in the real sandbox, with a script for its program."""

import asyncio
import json
import shlex

import pytest

from laneway.agent.process.output import Output
from tests.laneway.agent.attempts import files_holding
from tests.laneway.agent.drivers.fakes import KEY, used
from tests.laneway.agent.drivers.streams import OTHER_SESSION, PRICES, SESSION, WAIT
from tests.laneway.agent.scripts import reports

AT_BUDGET = ("RELEASED", "The run was stopped at its budget.", 0, False)
STATE = '"$CLAUDE_CONFIG_DIR$CODEX_HOME"'


def ending(ran):
    return ran.report.outcome, ran.report.error, ran.pause_seconds, ran.is_free_retry


async def test_a_run_is_transcribed_and_its_follow_up_resumes_and_counts_only_itself(program):
    await program.set_up(token_prices=PRICES)
    stream = program.stream
    first = await program.run(
        stream.starts()
        + stream.edits(f"{program.directory}/leave.py")
        + "echo A warning. >&2\n"
        + stream.runs("echo 'the key'", f"KEY={KEY}")
        + stream.finishes("It carries over.", replies=3)
    )
    assert (first.report.outcome, first.report.summary) == ("REVIEW", "It carries over.")
    assert first.transcript.splitlines()[1:] == [
        *("> Edit leave.py", "A warning.", "$ echo 'the key'", "    KEY=***", "It carries over.")
    ]
    assert first.usage == used(3)

    outcome = reports("done", summary="Renamed.", cost_usd=-1)
    again = f"{stream.starts()}{outcome}\n{stream.finishes('Bye.', replies=4)}"
    second = await program.run(again, comments=["Please rename it."])
    assert (second.report.outcome, second.report.summary) == ("DONE", "Renamed.")
    assert second.usage == used(1)
    assert [f"resume {SESSION}" in each for each in program.starts] == [False, True]
    assert "Please rename it." in program.read("input")


async def test_a_session_that_is_lost_or_too_long_gives_way_to_a_new_one(program):
    await program.set_up(token_prices=PRICES)
    stream, secret = program.stream, program.root.parent / "secret"
    secret.write_text("Only the runner reads this.")
    await program.run(stream.starts() + stream.finishes("First.", replies=1))
    too_long = f'{reports("done")}; ln -sf {secret} "${{LANEWAY_RESULT%/*}}/brief.md"\n' + (
        stream.starts() + stream.says("More.") + stream.overflows(replies=2)
    )
    afresh = stream.starts(OTHER_SESSION) + stream.finishes("Afresh.", replies=1)
    ran = await program.run(too_long, afresh)
    assert (ran.report.outcome, ran.report.summary, ran.usage) == ("REVIEW", "Afresh.", used(2))
    assert "Carry leave over" in program.read("input")

    ran = await program.run(stream.has_lost_the_session(), afresh)
    assert ran.report.summary == "Afresh."
    resumed = [each.partition("resume ")[2][:36] for each in program.starts]
    assert resumed == ["", SESSION, "", OTHER_SESSION, ""]


async def test_an_error_fails_the_attempt_and_a_refusal_pauses_without_losing_the_session(program):
    stream = program.stream
    ran = await program.run(stream.starts() + stream.says("Hm.") + stream.fails(f"Bad {KEY}", 1))
    assert (ran.report.outcome, ran.report.exit_code) == ("FAILED", None)
    assert ran.report.error.endswith(" failed: Bad ***")
    assert ran.usage == used(1, is_priced=stream.name == "claude")

    ran = await program.run(stream.starts() + stream.is_refused())
    assert (ran.report.outcome, ran.pause_seconds, len(program.starts)) == ("RELEASED", 60, 2)
    assert "refused the run" in ran.report.error

    ran = await program.run(stream.starts(), stream.starts(OTHER_SESSION))
    assert ran.report.error.endswith(" exited before it had finished.")
    record = json.loads((program.root / ".laneway/sessions/rig-7/session.json").read_text())
    assert record["id"] == SESSION


async def test_a_ticket_keeps_only_its_own_conversation_and_no_secret(codex):
    stream = codex.stream
    litter = (
        f"cd {STATE}; echo $CODEX_API_KEY | tee auth.json > sessions/seen; echo x >> hooks.json;"
        " ln -s /etc/passwd sessions/link; mkfifo sessions/pipe"
    )
    await codex.run(stream.starts() + stream.finishes("One.", replies=1) + litter)
    state = codex.root / ".laneway/sessions/rig-7/state"
    assert [each.name for each in state.iterdir()] == ["sessions"]
    assert {each.name for each in (state / "sessions").iterdir()} == {"2027", "seen"}
    assert (state / "sessions/seen").read_text() == "***\n"
    assert files_holding(codex.root / ".laneway", "0123456789") == []

    look = f"(cd {STATE}/../..; find . -type f) > found\n"
    await codex.run(look + stream.starts() + stream.finishes("Two.", replies=1), number=8)
    assert codex.read("found") == "./rig-8/state/config.toml\n"
    assert "resume" not in codex.starts[1]


async def test_a_run_is_stopped_once_its_live_cost_reaches_the_budget(program):
    await program.set_up(token_prices=PRICES)
    stream = program.stream
    ran = await program.run(
        stream.starts() + stream.runs("a") + stream.runs("b") + WAIT, budget=0.02
    )
    assert (ending(ran), ran.usage) == (AT_BUDGET, used(2))
    assert (ending(await program.run(budget=0)), len(program.starts)) == (AT_BUDGET, 1)


async def test_claude_is_given_the_budget_unless_the_users_own_limit_is_lower(claude):
    await claude.set_up(["--max-budget-usd=0.02"])
    stream = claude.stream
    ran = await claude.run(
        stream.starts() + stream.says("A.") + stream.reaches_its_limit(1), budget=0.005
    )
    assert (ending(ran), ran.usage) == (AT_BUDGET, used(1))
    assert claude.starts[0].endswith("--max-budget-usd 0.005000")

    ran = await claude.run(
        stream.starts() + stream.says("B.") + stream.reaches_its_limit(3), budget=5
    )
    assert ending(ran)[:2] == ("FAILED", "Claude Code failed: Reached maximum budget")
    assert claude.starts[1].count("--max-budget-usd") == 1


async def test_work_that_is_finished_is_not_thrown_away_at_the_budget(codex):
    await codex.set_up(token_prices=PRICES)
    stream = codex.stream
    late = f"trap {shlex.quote(stream.completes(1) + 'exit 1')} TERM\n"
    ran = await codex.run(late + stream.starts() + stream.says("Done.") + WAIT, budget=0.01)
    assert (ran.report.outcome, ran.report.summary, ran.usage) == ("REVIEW", "Done.", used(1))


async def test_a_cancelled_run_has_live_tokens_and_then_the_cost_that_claude_logs(claude):
    stream, output = claude.stream, Output()
    on_stop = f"trap {shlex.quote(stream.logs_totals(1) + 'exit 143')} TERM\n"
    script = on_stop + stream.starts() + stream.runs("make") + WAIT
    running = asyncio.create_task(claude.run(script, output=output))
    while not running.done() and output.usage != used(1, is_priced=False):
        await asyncio.wait([running], timeout=0.01)
    assert "$ make" in output.tail
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    assert output.usage == used(1)


async def test_a_silent_run_is_stopped(codex):
    await codex.set_up(stall_timeout="0.1s")
    ran = await codex.run(WAIT)
    why = "The command was stopped because it printed nothing for 0.1 s."
    assert ending(ran) == ("FAILED", why, 0, False)
