"""What a person does on the board reaches the tracker, or comes back with the reason."""

import asyncio

import pytest
from playwright.async_api import expect

from fixtures.jira import JiraSimulator
from fixtures.linear import LinearSimulator
from tests.browser.tab import PHONE
from tests.support import eventually
from tests.trackers.tracker_rig import TRACKERS, TrackerRig, place_of, tracker_named

STARTED = {"assignee": "lee", "labels": [], "progress": "started"}


def option(tab, name):
    return tab.page.locator(".picker").get_by_role("option", name=name).first


async def started_issue(board, tracker):
    """A forge has its issues in progress by a label."""
    has_statuses = tracker.name in ("linear", "jira")
    id = await board.ticket(
        tracker, **STARTED | ({} if has_statuses else {"labels": ["in progress"]})
    )
    return id, tracker.key_of(id)


async def test_a_drag_moves_an_issue_at_every_tracker(rig_for, open_tab, request):
    # A server has one Jira by default, and both editions are written to in `tests/trackers`.
    trackers = [tracker_named(name, request) for name in TRACKERS if name != "jira-data-center"]
    board = await TrackerRig.open(rig_for, *trackers, write=True)
    issues = [await started_issue(board, tracker) for tracker in trackers]
    tab = await open_tab(board.rig.url, reduced_motion="reduce")
    await expect(tab.button("Live")).to_be_visible()

    for _, key in issues:
        await tab.card(key).drag_to(tab.page.locator("[data-lane=IN_REVIEW]"))
        await expect(tab.card(key, "IN_REVIEW")).to_contain_text("Moving to In review…")
    await expect(tab.page.locator(".lane .count")).to_have_text(["0", "0", "0", "5", "0"])

    async def all_asked():
        return len(await board.rig.sql("SELECT id FROM write_back")) == len(trackers)

    await eventually(all_asked)
    # Until the tracker has it, it is pending for everyone, and after a reload.
    await tab.page.reload()
    await expect(tab.page.locator("[data-lane=IN_REVIEW] [data-pending]")).to_have_count(5)
    assert await board.sent() == [("SENT", None)] * 5

    await expect(tab.page.locator("[data-pending]")).to_have_count(0)
    for tracker, (id, key) in zip(trackers, issues, strict=True):
        await expect(tab.card(key, "IN_REVIEW")).to_be_visible()
        assert place_of(tracker, id) == {"in review"}, tracker.name


async def test_a_refused_move_comes_back_with_its_reason(rig_for, open_tab):
    jira = JiraSimulator()
    board = await TrackerRig.open(rig_for, jira, write=True)
    _, key = await started_issue(board, jira)
    jira.add_validator("In Review", "Add a <b>test plan</b> first")
    tab = await open_tab(board.rig.url, viewport=PHONE, color_scheme="dark")
    await expect(tab.card(key)).to_be_visible()
    await expect(tab.button("Live")).to_be_visible()

    await tab.press("j", "Shift+ArrowRight")
    await expect(tab.card(key, "IN_REVIEW")).to_be_in_viewport()
    async with board.running():
        await expect(tab.card(key, "IN_PROGRESS")).to_contain_text("Add a <b>test plan</b> first")
        await expect(tab.page.locator(".toast")).to_contain_text(f"{key}: Not moved to In review")

    await expect(tab.card(key).get_by_role("link")).to_be_focused()
    assert await tab.serious_findings() == []
    await tab.press("Enter")
    await expect(tab.panel).to_contain_text("test plan")
    assert await tab.serious_findings() == []
    await tab.panel.get_by_role("button", name="Dismiss").click()
    await tab.press("Escape")
    await expect(tab.card(key, "IN_PROGRESS")).not_to_contain_text("test plan")


async def test_every_action_works_by_keyboard_on_a_phone(rig_for, open_tab):
    linear = LinearSimulator()
    board = await TrackerRig.open(rig_for, linear, write=True)
    await board.ticket(assignee="dana", labels=[])
    id, key = await started_issue(board, linear)
    linear.post_comment(id, "Seen in **staging**")
    tab = await open_tab(board.rig.url, viewport=PHONE)
    await expect(tab.card(key)).to_be_visible()
    await expect(tab.button("Live")).to_be_visible()

    async with board.running():
        await tab.press("j", "a")
        await expect(option(tab, "Nobody")).to_be_visible()
        assert await tab.serious_findings() == []
        await tab.press("Escape")
        # What is typed straight after a key is text, though each of these letters is a key too.
        await tab.page.keyboard.type("adana\n")
        await eventually(lambda: linear.assignees_on(id) == ["dana"])

        await tab.page.keyboard.type("cmade a draft")
        assert await tab.serious_findings() == []
        await tab.press("Escape")
        await tab.page.reload()
        await expect(tab.button("Live")).to_be_visible()
        await tab.card(key).get_by_role("link").press("Enter")
        await expect(tab.page.get_by_label("Write a comment")).to_have_value("made a draft")
        await tab.press("c", "Control+a")
        await expect(tab.page.get_by_label("Write a comment")).to_be_focused()
        await expect(tab.panel.locator(".comment strong").last).to_have_text("staging")
        await tab.page.keyboard.type("Fixed by <script>")
        await tab.press("Control+Enter")
        await tab.page.keyboard.type("And then")
        await expect(tab.panel.locator(".comment").last).to_contain_text("through Laneway")
        await expect(tab.page.get_by_label("Write a comment")).to_have_value("And then")
        assert await tab.serious_findings() == []
        assert await tab.page.evaluate("document.body.scrollWidth") == PHONE["width"]
        assert linear.comments_on(id)[-1].endswith("Fixed by <script>")

        await tab.press("Escape", "Escape", "Shift+L", "Shift+L")
        await expect(tab.text(f"Which status for {key} in Done?")).to_be_visible()
        await tab.page.keyboard.type("cancel")
        await tab.press("Enter")
        await eventually(lambda: linear.status_of(id) == "Canceled")

        await expect(tab.card(key, "DONE")).not_to_contain_text("Moving")
        await tab.press("m")
        await expect(option(tab, "Backlog")).to_be_visible()
        await tab.page.keyboard.type("in prog")
        await tab.press("Enter")
        await eventually(lambda: linear.status_of(id) == "In Progress")

        await expect(tab.card(key, "IN_PROGRESS")).not_to_contain_text("Moving")
        await tab.press("d")
        await expect(option(tab, "Ryo")).to_be_visible()
        await tab.press("Enter")
        await expect(tab.card(key)).to_contain_text("Ryo queued")


@pytest.mark.parametrize("write", [False, True])
async def test_a_move_that_cannot_be_made_says_why(rig_for, open_tab, write):
    linear = LinearSimulator()
    board = await TrackerRig.open(rig_for, linear, write=write)
    _, key = await started_issue(board, linear)
    tab = await open_tab(board.rig.url)
    await expect(tab.button("Live")).to_be_visible()

    await tab.card(key).drag_to(tab.page.locator("[data-lane=QUEUED]"))

    why = "To queue it, give it to an agent" if write else "set LANEWAY_LINEAR_WRITE=true"
    await expect(tab.page.locator(".toast")).to_contain_text(why)
    await expect(tab.card(key, "IN_PROGRESS")).to_be_visible()
    assert await board.sent() == []


async def test_a_tracker_that_does_not_answer_holds_up_no_move(rig_for, open_tab):
    linear, jira = LinearSimulator(), JiraSimulator()
    board = await TrackerRig.open(rig_for, linear, jira, write=True)
    keys = [(await started_issue(board, tracker))[1] for tracker in (jira, linear)]
    tab = await open_tab(board.rig.url)
    await expect(tab.button("Live")).to_be_visible()
    answers = asyncio.Event()

    async def hang(_):
        await answers.wait()

    async def asked():
        found = await board.rig.sql("SELECT choice FROM write_back ORDER BY choice IS NULL")
        return len(found) == 2 and [bool(choice) for (choice,) in found]

    jira.before = hang
    for key in keys:
        await tab.card(key).drag_to(tab.page.locator("[data-lane=IN_REVIEW]"))
    assert (await eventually(asked))[1] is False
    answers.set()
    assert await board.sent() == [("SENT", None)] * 2


async def test_a_change_while_the_status_is_chosen_is_not_overwritten(rig_for, open_tab):
    linear = LinearSimulator()
    board = await TrackerRig.open(rig_for, linear, write=True)
    id, key = await started_issue(board, linear)
    tab = await open_tab(board.rig.url)
    await expect(tab.button("Live")).to_be_visible()
    await tab.card(key).drag_to(tab.page.locator("[data-lane=DONE]"))
    await expect(option(tab, "Done")).to_be_visible()

    linear.set_state(id, "Blocked")
    await board.rig.deliver()
    await tab.press("Enter")

    await expect(tab.page.locator(".toast")).to_contain_text("moved to Blocked meanwhile")
    await expect(tab.card(key, "BLOCKED")).to_be_visible()
    assert await board.sent() == []
