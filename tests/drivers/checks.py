"""What each driver must do with its real program."""

import asyncio
import shutil
from urllib.parse import urlsplit

import pytest

from laneway.agent.command.run import STOPPED_AT_BUDGET
from laneway.agent.process.output import Output
from tests.drivers.mock_model import (
    CACHED,
    FRESH,
    OUTPUT,
    Create,
    Hang,
    Overflow,
    Refuse,
    Say,
    Shell,
)
from tests.laneway.agent.attempts import attempt, files_holding
from tests.laneway.agent.executors import executor_with
from tests.laneway.agent.projects import Project
from tests.laneway.agent.repositories import git
from tests.laneway.agent.scripts import reports

KEY = "sk-made-up-for-the-mock-0123456789"
# Claude Code knows these prices of the model that it is given. Codex is told the same ones.
CLAUDE_MODEL, PRICES = "claude-sonnet-4-5", "3,0.30,15"
REPLY_COST = (FRESH * 3 + CACHED * 0.30 + OUTPUT * 15) / 1e6
COMMIT = "git add -A && git commit -qm 'Carry leave over'"


class Rig:
    def __init__(self, driver, model, folder, url, authority, network):
        self.driver, self.model, self.project = driver, model, Project(folder)
        self.sessions = self.project.root / ".laneway/sessions"
        self.host, self.output, self._last = urlsplit(url).hostname, None, None
        self._flags = {"driver": driver, "allow_host": network, "allow_clone": folder.as_uri()}
        if driver == "claude":
            self._key_name, self._command = "ANTHROPIC_API_KEY", ["--model", CLAUDE_MODEL]
            self._variables = {
                "ANTHROPIC_BASE_URL": url,
                "NODE_EXTRA_CA_CERTS": str(authority),
                "CLAUDE_CODE_MAX_RETRIES": "1",
            }
        else:
            self._key_name, self._command = "OPENAI_API_KEY", []
            self._variables = {"OPENAI_BASE_URL": f"{url}/v1", "SSL_CERT_FILE": str(authority)}
            self._flags["token_prices"] = PRICES

    async def run(
        self, *steps, key=KEY, number=7, budget=None, comments=(), variables=None, **flags
    ):
        self.model.play(*steps)
        # Without the sandbox, git has no author but the one that the user's variables name.
        author = {
            f"GIT_{who}_{what}": value
            for who in ("AUTHOR", "COMMITTER")
            for what, value in (("NAME", "Ryo"), ("EMAIL", "ryo@example.com"))
        }
        variables = self._variables | author | (variables or {}) | {self._key_name: key}
        flags = {"timeout": "90s"} | self._flags | flags
        executor = await executor_with(self.project.root, variables, self._command, **flags)
        self.output = Output(executor.launcher.mask)
        self._last = await attempt(
            executor, number, budget, self.output, about=self.project.url, comments=comments
        )
        return self._last

    def describe_last(self):
        if not self._last:
            return ""
        return f"{self._last.report!r}\n{self._last.usage!r}\n{self._last.transcript}"


def assert_used(usage, replies):
    tokens = (replies * (FRESH + CACHED), replies * OUTPUT)
    assert (usage.input_tokens, usage.output_tokens) == tokens
    assert usage.cost_usd == pytest.approx(replies * REPLY_COST)


async def edits_commits_and_reports(rig, **flags):
    ran = await rig.run(
        Create(str(rig.project.checkout() / "leave.txt"), "Five days."),
        Shell(COMMIT),
        Create(
            str(rig.project.root / ".laneway/runs/rig-7/result.json"),
            '{"outcome": "done", "summary": "It carries over."}',
        ),
        Say("All done."),
        **flags,
    )
    assert (ran.report.outcome, ran.report.summary) == ("DONE", "It carries over.")
    assert git(rig.project.kept, "show", "agent/rig-7:leave.txt") == "Five days."
    assert "Carry leave over" in rig.model.requests[0]
    assert {"> Edit leave.txt", f"$ {COMMIT}", "All done."} <= set(ran.transcript.splitlines())
    assert '"type"' not in ran.transcript
    assert_used(ran.usage, replies=4)


async def keeps_its_own_guard_without_the_sandbox(rig):
    await edits_commits_and_reports(rig, sandbox=False)
    outside = rig.project.directory / "outside.txt"
    ran = await rig.run(Shell(f"touch {outside}"), Say("I tried."), sandbox=False)
    assert (ran.report.summary, outside.exists()) == ("I tried.", False)


async def finds_its_variables_and_leaks_no_key(rig):
    ran = await rig.run(Shell("env | grep API_KEY"), Shell(reports(summary="Found.")), Say(KEY))
    assert ran.report.summary == "Found."
    assert "API_KEY=***" in ran.transcript
    assert files_holding(rig.project.root, KEY) == []
    await rig.run(Say("Again."))
    assert "API_KEY=***" in rig.model.requests[0]


async def asks_for_no_other_host(rig):
    asked = []

    async def refuse(reader, writer):
        asked.append((await reader.readline()).split()[1].decode())
        writer.close()

    async with await asyncio.start_server(refuse, "127.0.0.1") as upstream:
        proxy = f"http://127.0.0.1:{upstream.sockets[0].getsockname()[1]}"
        variables = {"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy, "NO_PROXY": rig.host}
        # The agent's own request shows that the program's would be seen too.
        fetch = Shell("git ls-remote https://forge.invalid/leave; sleep 2")
        await rig.run(fetch, Say("Done."), variables=variables)
    assert asked == ["forge.invalid:443"], asked


async def resumes_and_counts_only_the_new_run(rig):
    first = await rig.run(Shell("true"), Say("The word is marmalade."))
    assert (first.report.outcome, first.report.summary) == ("REVIEW", "The word is marmalade.")
    second = await rig.run(Say("Renamed."), comments=["Please rename it."])
    assert "marmalade" in rig.model.requests[0]
    assert "Please rename it." in rig.model.requests[0]
    assert second.report.summary == "Renamed."
    assert_used(second.usage, replies=1)
    await rig.run(Say("Another ticket."), number=8)
    assert "marmalade" not in rig.model.requests[0]


async def starts_afresh_when_the_session_is_lost(rig):
    await rig.run(Say("The word is marmalade."))
    shutil.rmtree(rig.sessions / "rig-7/state")
    ran = await rig.run(Say("Afresh."))
    assert (ran.report.summary, "could not be resumed" in ran.transcript) == ("Afresh.", True)
    assert_used(ran.usage, replies=1)


async def starts_afresh_when_the_context_overflows(rig):
    await rig.run(Say("The word is marmalade."))
    ran = await rig.run(Overflow("marmalade"), Say("Afresh."))
    assert "marmalade" in rig.model.requests[0]
    assert (ran.report.summary, "could not be resumed" in ran.transcript) == ("Afresh.", True)


async def stops_at_its_budget(rig):
    await rig.run(Shell("true"), Shell("true"), Say("This much was spent before."))
    ran = await rig.run(*[Shell("sleep 2")] * 6, budget=1.5 * REPLY_COST)
    assert (ran.report.outcome, ran.report.error) == ("RELEASED", STOPPED_AT_BUDGET)
    assert (ran.pause_seconds, len(rig.model.requests)) == (0, 2)
    assert_used(ran.usage, replies=2)


async def pauses_for_a_refused_key(rig):
    ran = await rig.run(key="sk-made-up-and-wrong")
    assert (ran.report.outcome, ran.pause_seconds) == ("RELEASED", 60)
    assert "401" in ran.report.error


async def pauses_for_a_rate_limit_or_a_spent_quota(rig):
    quota = {
        "claude": Refuse(400, "invalid_request_error", "Your credit balance is too low."),
        "codex": Refuse(429, "insufficient_quota", "You exceeded your current quota."),
    }
    for refusal in (Refuse(429, "rate_limit_error", "Slow down."), quota[rig.driver]):
        ran = await rig.run(refusal)
        assert (ran.report.outcome, ran.pause_seconds) == ("RELEASED", 60)


async def fails_with_the_models_error(rig):
    ran = await rig.run(Shell("true"), Refuse(400, "invalid_request_error", "No such tool."))
    assert (ran.report.outcome, "No such tool." in ran.report.error) == ("FAILED", True)
    assert_used(ran.usage, replies=1)


async def is_stopped_when_silent_and_keeps_its_usage(rig):
    running = asyncio.create_task(rig.run(Shell("echo marmalade"), Hang(), stall_timeout="8s"))
    while not running.done() and not (rig.output and rig.output.usage and rig.model.requests[1:]):
        await asyncio.wait([running], timeout=0.1)
    await asyncio.wait([running], timeout=1)
    assert (running.done(), rig.output.usage.output_tokens) == (False, OUTPUT)
    assert "$ echo marmalade" in rig.output.tail
    ran = await running
    assert (ran.report.outcome, "printed nothing for 8 s" in ran.report.error) == ("FAILED", True)
    assert_used(ran.usage, replies=1)
    retried = await rig.run(Say("Done."))
    assert "marmalade" in rig.model.requests[0]
    assert_used(retried.usage, replies=1)


CHECKS = (
    edits_commits_and_reports,
    keeps_its_own_guard_without_the_sandbox,
    finds_its_variables_and_leaks_no_key,
    asks_for_no_other_host,
    resumes_and_counts_only_the_new_run,
    starts_afresh_when_the_session_is_lost,
    starts_afresh_when_the_context_overflows,
    stops_at_its_budget,
    pauses_for_a_refused_key,
    pauses_for_a_rate_limit_or_a_spent_quota,
    fails_with_the_models_error,
    is_stopped_when_silent_and_keeps_its_usage,
)
