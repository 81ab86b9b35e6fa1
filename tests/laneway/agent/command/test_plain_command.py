"""A command with no driver may report its usage, and may be stopped for silence."""

import pytest

from laneway.agent.client.api import Usage
from tests.laneway.agent.attempts import attempt
from tests.laneway.agent.executors import executor_with
from tests.laneway.agent.scripts import reports


async def run(workspace, script, **flags):
    (workspace / "projects/leave-management").mkdir(parents=True)
    return await attempt(await executor_with(workspace, command=["sh", "-c", script], **flags))


@pytest.mark.parametrize(
    ("script", "outcome", "usage"),
    [
        (
            reports("blocked", cost_usd=0.5, input_tokens=9),
            "BLOCKED",
            Usage(cost_usd=0.5, input_tokens=9),
        ),
        ("""echo '{"cost_usd": 2}' > "$LANEWAY_RESULT"; exit 3""", "FAILED", Usage(cost_usd=2)),
        (reports(cost_usd=-1), "FAILED", None),
    ],
)
async def test_the_usage_in_the_outcome_counts_however_the_run_ends(
    tmp_path, script, outcome, usage
):
    ran = await run(tmp_path, script, sandbox=False)
    assert (ran.report.outcome, ran.usage) == (outcome, usage)


async def test_a_silent_command_is_stopped(tmp_path):
    ran = await run(tmp_path, "sleep 600", stall_timeout="0.1s", sandbox=False)
    why = "The command was stopped because it printed nothing for 0.1 s."
    assert (ran.report.outcome, ran.report.error) == ("FAILED", why)


async def test_a_command_that_goes_on_printing_is_not_silent(tmp_path):
    script = "while sleep 0.02; do echo; done"
    ran = await run(tmp_path, script, stall_timeout="0.9s", timeout="1s", sandbox=False)
    assert ran.report.error == "The command timed out after 1 s."
