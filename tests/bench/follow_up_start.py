"""The time from a failed check to the start of its follow-up's command, less the quiet time."""

import asyncio
import tempfile
import time
from pathlib import Path

from fixtures.code_host import git_credentials
from fixtures.github import GitHubSimulator
from tests.bench.agent_start import start_signal
from tests.laneway.agent.deployment import open_deployment

QUIET = 2
# A check takes a while, in which the reads that the push has caused come to an end.
CI_SECONDS = 3


async def follow_up_start(database_url, samples=10):
    """Seconds, one for each ticket, on a database with nothing in it.

    The clock starts as GitHub's delivery for the failed check is sent, and stops when the command's
    first act, a write to a named pipe, is seen. Between them lie the reads of the pull request, the
    quiet time, the job, the claim with its live reads and the log, the fetch, and the sandbox.
    """
    github, settings = GitHubSimulator(), {"github_write": "true", "key_rest": ""}
    settings["agent_feedback_quiet"] = f"{QUIET}s"
    with tempfile.TemporaryDirectory() as folder:
        opening = open_deployment(database_url, Path(folder), others=[github], **settings)
        async with opening as deployment:
            github.add_code(scope := github.scope_names[0], {"README.md": "Leave, managed.\n"})
            flag = f"--project=Leave={github.clone_url(scope)}"
            await deployment.start_runner("Ryo", flag, env=git_credentials([github]))
            project = deployment.linear.add_project("Leave")
            seconds = []
            with start_signal(deployment) as (signal, next_start):
                for _ in range(samples):
                    script = f"[ ! -e work ] || {signal}; echo more >> work"
                    ticket = deployment.ticket(script, project=project)
                    await ticket.job(status="DONE")
                    await asyncio.sleep(CI_SECONDS)
                    [pull] = github.pulls_from(scope, f"agent/{ticket.slug}")
                    github.finish_check(pull, "unit", passed=False, log="FAILED")
                    sent = time.monotonic()
                    await github.deliver()
                    seconds.append(await next_start() - sent - QUIET)
                    await ticket.job(2, status="DONE")
    return seconds
