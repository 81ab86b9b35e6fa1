"""The Agents view and a card's job. The tests play the runner, through its API."""

import secrets
from datetime import timedelta

import pytest
from playwright.async_api import expect

from fixtures.linear import LinearSimulator
from model.access.roles import Role
from model.agents.agent import Agent, AgentPolicy
from model.services.access import create_token
from tests.browser.tab import DESKTOP, PHONE
from tests.pulls.pull_rig import PullRig
from tests.support import eventually
from tests.trackers.tracker_rig import TrackerRig

POLICY = AgentPolicy(
    agents=(Agent("Ryo", ("ryo@example.com",)),),
    lease=timedelta(hours=1),
    backoff=timedelta(hours=1),
)


@pytest.fixture
async def rig(rig_for):
    """RIG-1 was Ryo's before the first sweep, so it has no job."""
    rig = await rig_for(linear := LinearSimulator(), agents=POLICY)
    linear.create_issue("RIG", title="From before", progress="started", assignee="ryo")
    await rig.sync()
    rig.start()
    return rig


async def assign(rig, title):
    id = rig.simulator.create_issue("RIG", title=title, progress="started", assignee="ryo")
    await rig.simulator.deliver()
    key = rig.simulator.key_of(id)

    async def has_job():
        return (await rig.query("query($key: String) { jobs(ref: $key) { id } }", key=key))["jobs"]

    await eventually(has_job)
    return id


async def start_attempt(rig):
    token = secrets.token_urlsafe()
    await rig.query(
        """mutation($token: String!) {
          claimJob(agent: "Ryo", runner: "desk:7", token: $token, wait: 20) { open }
          startAttempt(token: $token, directory: "/srv/projects/rig") { held }
        }""",
        token=token,
    )
    return token


async def say(rig, token, output):
    query = "mutation($t: String!, $o: String) { heartbeat(token: $t, output: $o) { held } }"
    return (await rig.query(query, t=token, o=output))["heartbeat"]["held"]


async def finish(rig, token, **report):
    query = (
        "mutation($t: String!, $r: Report!) { finishAttempt(token: $t, report: $r) { accepted } }"
    )
    await rig.query(query, t=token, r=report)


def group(title):
    return f".lane[aria-label='{title}']"


async def test_a_job_is_watched_from_the_queue_to_review(rig, open_tab):
    tab, board = await open_tab(rig.url, "/agents"), await open_tab(rig.url)
    job = tab.page.get_by_role("region", name="Job")
    await expect(tab.text("The queue is empty")).to_be_visible()

    await assign(rig, "Mend <b>it</b>")
    await tab.shows("RIG-2", within=group("Queued"))
    await expect(tab.text("Ryo has jobs and no runner")).to_be_visible()
    await expect(board.card("RIG-2")).to_contain_text("Ryo queued")

    token = await start_attempt(rig)
    await say(rig, token, "10%\r100%\n\x1b[32m<img src=x onerror=alert(1)>\x1b[0m\r\n")
    await tab.shows("RIG-2", within=group("Running"))
    await expect(job.locator(".output")).to_have_text("100% <img src=x onerror=alert(1)>")
    await expect(board.card("RIG-2")).to_contain_text("Ryo working")

    await finish(rig, token, outcome="FAILED", error="the command exited with 3", exitCode=3)
    await expect(job.get_by_role("alert")).to_have_text("the command exited with 3")
    await tab.button("Run now").click()
    await finish(rig, await start_attempt(rig), outcome="REVIEW", summary="Mended, with a test.")

    await tab.shows("RIG-2", within=group("Finished"))
    await expect(job.locator("summary")).to_contain_text(["Ready for review", "Failed"])
    await expect(job.get_by_label("Written to Linear")).to_contain_text("Mended, with a test.")
    await rig.simulator.deliver()
    await expect(board.card("RIG-2", "IN_REVIEW")).to_contain_text("Ryo asked for review")

    await board.card("RIG-2").click()
    await board.link("2 attempts").click()
    await expect(board.page.locator(".job-title")).to_have_text("Mend <b>it</b>")
    for color_scheme, viewport in (("light", DESKTOP), ("dark", PHONE)):
        await board.page.emulate_media(color_scheme=color_scheme)
        await board.page.set_viewport_size(viewport)
        assert await board.serious_findings() == []


async def test_the_controls_adopt_pause_cancel_and_requeue(rig, open_tab):
    rig.simulator.create_issue("RIG", title="Which port?", labels=["waiting:user"])
    await rig.simulator.deliver()
    tab = await open_tab(rig.url, "/agents")
    await tab.shows("RIG-2", within=group("Waiting on a person"))

    await tab.button("Pause Ryo").click()
    await expect(tab.button("Resume Ryo")).to_be_visible()
    assert (await rig.query("{ agents { paused } }"))["agents"] == [{"paused": True}]
    await tab.button("Queue RIG-1").click()
    await tab.shows("RIG-1", within=group("Queued"))
    await tab.button("Resume Ryo").click()

    token = await start_attempt(rig)
    await tab.shows("RIG-1", within=group("Running"))
    await tab.button("Cancel job").click()
    await expect(tab.text("Cancelled the job for RIG-1")).to_be_visible()
    assert not await say(rig, token, "")
    await finish(rig, token, outcome="FAILED", error="it was stopped")
    await expect(tab.page.locator(group("Finished"))).to_contain_text("Cancelled")

    await tab.button("Requeue").click()
    await tab.shows("RIG-1", within=group("Queued"))
    await expect(tab.button("Cancel job")).to_be_visible()


async def test_a_reader_sees_jobs_and_no_control(rig, open_tab):
    await assign(rig, "Mend it")
    token = await create_token(rig.store, "wall", Role.READ)
    headers = {"Authorization": f"Bearer {token}"}
    tab = await open_tab(rig.url, "/agents", extra_http_headers=headers)
    await expect(tab.text("Read only")).to_be_visible()
    await tab.shows("RIG-2", "RIG-1")
    await expect(tab.page.locator("main button")).to_have_count(0)


async def test_with_no_agent_the_view_says_how_to_add_one(rig_for, open_tab):
    tab = await open_tab((await rig_for()).url, "/agents")
    await expect(tab.text("laneway serve --agent")).to_be_visible()


async def test_finished_jobs_say_what_happened(rig, open_tab):
    for title, report in (
        ("Said done", {"outcome": "DONE", "summary": "Mended.", "output": "hunter2"}),
        ("Said nothing", {"outcome": "REVIEW"}),
        ("Stuck", {"outcome": "BLOCKED", "reason": ["No key"]}),
    ):
        await assign(rig, title)
        await finish(rig, await start_attempt(rig), **report)
    tab = await open_tab(rig.url, "/agents", expected=["401"])
    finished, job = tab.page.locator(group("Finished")), tab.page.get_by_role("region", name="Job")
    await tab.shows("RIG-4", within=group("Waiting on a person"))
    for key, standing in (("RIG-2", "Ready for review"), ("RIG-3", "Reported nothing")):
        await expect(finished.locator(f"[data-key={key}] .chip")).to_have_text(standing)

    await tab.link("RIG-4 Stuck").last.click()
    await expect(tab.button("Requeue")).to_be_visible()
    rig.simulator.set_state(list(rig.simulator.workspace.issues)[-1], "Done")
    await rig.simulator.deliver()
    await expect(job).to_contain_text("RIG-4 would not run: it is closed")
    await expect(tab.button("Requeue")).to_have_count(0)
    await expect(tab.page.locator(group("Waiting on a person"))).to_have_count(0)

    await tab.link("RIG-2 Said done").click()
    await expect(job.locator(".write-backs .lines")).to_have_text(
        ["🤖 Ryo: started work", "🤖 Ryo: Mended.", "Moved to In Review"]
    )
    await expect(job.locator(".output")).to_have_text("hunter2")
    token = await create_token(rig.store, "wall", Role.READ)
    await expect(tab.button("Sign in")).to_be_visible()
    await tab.sign_in(token)
    await expect(job).to_contain_text("The output is hidden from this role")
    await tab.visit("/")
    await expect(tab.card("RIG-3")).to_contain_text("Ryo reported nothing")


async def test_a_runner_is_shown_as_ready_paused_and_gone(rig, open_tab, monkeypatch):
    monkeypatch.setattr("model.services.agents.presence.PERIOD", timedelta(hours=1))
    tab = await open_tab(rig.url, "/agents")
    agent = tab.page.locator(".agent")
    await rig.query(
        'mutation($t: String!) { claimJob(agent: "Ryo", runner: "desk:7", token: $t) { open } }',
        t=secrets.token_urlsafe(),
    )
    await expect(agent).to_contain_text("Ready")
    await rig.query(
        'mutation { pauseRunner(agent: "Ryo", runner: "desk:7", reason: "No quota.",'
        " seconds: 900) }"
    )
    await expect(agent).to_contain_text("Runner paused")
    await expect(tab.text("desk:7 is paused until")).to_contain_text("No quota.")
    await rig.sql("UPDATE runner SET present_until = now()")
    await expect(agent).to_contain_text("No runner, last seen")


async def test_a_wrong_job_or_agent_leaves_the_lists_on_show(rig, open_tab):
    tab = await open_tab(rig.url, "/agents?job=7&agent=Rio")
    await expect(tab.text("There is no such job")).to_be_visible()
    await expect(tab.text("There is no agent named “Rio”")).to_be_visible()
    await tab.shows("RIG-1")
    await tab.visit("/agents?agent=ryo")
    await expect(tab.link("Ryo")).to_have_attribute("aria-current", "true")
    await expect(tab.page.get_by_role("alert")).to_have_count(0)


async def test_a_dead_letter_is_shown_and_retried(rig_for, jira, open_tab):
    agents = await TrackerRig.open(rig_for, jira)
    id = await agents.ticket(title="Seal it")
    await agents.run(summary="Sealed <b>it</b>.")
    await agents.rig.sql(
        "UPDATE write_back SET status = 'DEAD_LETTER', error = 'Jira answered HTTP 500'"
        " WHERE kind = 'COMMENT'"
    )
    agents.rig.start()
    tab = await open_tab(agents.rig.url, "/agents")
    failing = tab.page.locator(group("Writes that kept failing"))
    await expect(failing.locator("li")).to_contain_text(["Sealed <b>it</b>.", "started work"])

    await tab.page.set_viewport_size(PHONE)
    await failing.get_by_role("button", name="Discard").last.click()
    await expect(failing.locator("li")).to_have_count(1)
    await tab.page.set_viewport_size(DESKTOP)
    await failing.get_by_role("button", name="Retry").click()

    await expect(failing).to_have_count(0)
    assert await eventually(lambda: jira.comments_on(id)) == ["🤖 Ryo: Sealed <b>it</b>."]
    await expect(tab.page.get_by_label("Written to Jira")).to_contain_text("Moved to In Review")
    await expect(tab.page.locator("main")).not_to_contain_text("Linear")


async def test_a_follow_up_shows_its_cause_its_pull_request_and_what_it_cost(
    rig_for, github, open_tab
):
    agents = await PullRig.open(rig_for, github, ticket_budget=5, daily_budget=4.5)
    await agents.work(usage={"costUsd": 3, "inputTokens": 120_400, "outputTokens": 2100})
    github.finish_check(agents.pull, "unit", passed=False)
    await agents.settle()
    await agents.work(usage={"costUsd": 1.25, "inputTokens": 48_000})
    page = (await open_tab(agents.rig.url, "/agents")).page
    job = page.get_by_role("region", name="Job")
    for text in ("Failed check", "$4.25 of $5.00", "$1.25", "48,000 in"):
        await expect(job.get_by_text(text, exact=True)).to_be_visible()
    await expect(job.get_by_role("link", name=github.key_of(agents.pull))).to_be_visible()
    await expect(page.locator(".runner-notice")).to_contain_text(
        "has cost $4.25 of $4.50. It pauses"
    )
    await agents.rig.sql("UPDATE attempt SET cost_usd = 4")
    await page.reload()
    await expect(page.get_by_text("Paused by its budget")).to_be_visible()
    await page.locator(".job-lists .card-title").last.click()
    await expect(
        job.get_by_text(f"Opened the pull request {github.url_of(agents.pull)}")
    ).to_be_visible()
