"""A real server, a real runner and real git take a ticket to its merge, at each forge."""

import pytest

from fixtures.code_host import git_credentials
from tests.laneway.agent.deployment import open_deployment
from tests.laneway.agent.scripts import reports
from tests.pulls.forges import FORGES, forge_named
from tests.support import eventually

LOG = (
    "".join(f"ok {number}\n" for number in range(3000)) + "\x1b[31mFAILED\x1b[0m test_carry_over\n"
)
# It does what its brief asks, and leaves all but the merge for the runner to commit.
AGENT = f"""
cat > "$RECORD.brief"; cat "$RECORD.brief" >> "$RECORD.briefs"
env | grep -i credential >> "$RECORD.credentials"
if grep -q '^## The branch conflicts with main$' "$RECORD.brief"; then
    git merge origin/main || echo 'days = 7  # by the law, with a cap' > leave.py
elif grep -q 'commented on leave.py:1$' "$RECORD.brief"; then echo 'days = 7  # cap' > leave.py
elif grep -q 'FAILED test_carry_over' "$RECORD.brief"; then echo 'days = 7' > leave.py
else echo 'days = 5' > leave.py
fi
{reports("done", summary="It works. Fixes #1")}
"""
JOBS = "query($ref: String!) { jobs(ref: $ref) { cause status pullRequest { key state } } }"


@pytest.mark.timeout(240)
@pytest.mark.parametrize("name", FORGES)
async def test_one_pull_request_and_one_job_for_each_cause(name, request, database_url, tmp_path):
    forge = forge_named(name, request)
    settings = {
        f"{name}_write": "true",
        "agent_feedback_quiet": "0.5s",
        "agent_completes": "RIG",
        "agent_sweep_interval": "2s",
    }
    async with open_deployment(database_url, tmp_path, others=[forge], **settings) as deployment:
        scope = forge.scope_names[0]
        forge.add_code(scope, {"leave.py": "days = 0\n"})
        if name == "gitea":
            forge.use_actions(scope, "unit")
        url = forge.clone_url(scope)
        await deployment.start_runner("Ryo", f"--project=Leave={url}", env=git_credentials([forge]))
        ticket = deployment.ticket(AGENT, project=deployment.linear.add_project("Leave"))
        branch = f"agent/{ticket.slug}"

        async def after(count):
            await ticket.job(count, status="DONE")
            assert ticket.state == "In Review"
            return forge.file_at(scope, branch, "leave.py"), ticket.record("brief").read_text()

        assert (await after(1))[0] == "days = 5\n"
        [pull] = forge.pulls_from(scope, branch)
        title, body = forge.text_of(pull)
        assert title == f"{ticket.key}: Carry leave over"
        assert "It works." in body
        assert "Fixes #1" not in body
        assert ticket.said[-1] == f"It works. Fixes #1\n\nPull request: {forge.url_of(pull)}"

        forge.finish_check(pull, "unit", passed=False, log=LOG)
        code, brief = await after(2)
        assert code == "days = 7\n"
        assert "unit" in brief.partition("## The check ")[2].partition("\n")[0]
        assert "> ok 2999\n" in brief
        assert "> ok 100\n" not in brief

        forge.finish_check(pull, "unit", passed=True)
        forge.commit_files(scope, branch, {"NOTES": "Dana was here.\n"})
        forge.comment_on_line(pull, "leave.py", 1, "Say that it is a cap.")
        forge.request_changes(pull, "One thing.")
        code, brief = await after(3)
        assert code == "days = 7  # cap\n"
        assert "commented on leave.py:1\n\n> Say that it is a cap." in brief
        assert "asks for changes\n\n> One thing." in brief

        forge.resolve_threads(pull)
        forge.commit_files(scope, "main", {"leave.py": "days = 0  # by the law\n"})
        assert (await after(4))[0] == "days = 7  # by the law, with a cap\n"

        forge.close_pull(pull, merged=True)
        await eventually(lambda: ticket.state == "Done")
        await deployment.quiet()
        assert forge.file_at(scope, "main", "leave.py") == "days = 7  # by the law, with a cap\n"
        assert forge.file_at(scope, "main", "NOTES") == "Dana was here.\n"
        assert forge.pulls_from(scope, branch) == [pull]
        assert ticket.lines("credentials") == []

        async def all_mirrored():
            merged = {"key": forge.key_of(pull), "state": "MERGED"}
            assert (await deployment.query(JOBS, ref=ticket.key))["jobs"] == [
                {"cause": cause, "status": "DONE", "pullRequest": merged}
                for cause in ("CONFLICT", "REVIEW", "CHECKS_FAILED", "TICKET")
            ]
            return True

        await eventually(all_mirrored)
        card = "query($ref: String!) { issue(ref: $ref) { pullRequests { key } } }"
        linked = (await deployment.query(card, ref=ticket.key))["issue"]["pullRequests"]
        assert linked == [{"key": forge.key_of(pull)}]
