from datetime import UTC, datetime, timedelta

from model.items.item import History, Stage, Status, Transition
from model.items.keys import ScopeName
from model.sync.walk import Position, Window


def day(number, **more):
    return datetime(2026, 3, number, tzinfo=UTC) + timedelta(**more)


def status(jira, name):
    found = jira.site.statuses[name]
    return Status(found.id, name, found.category)


async def test_changes_of_status_and_labels_are_listed_oldest_first_until_it_closes(site):
    jira = site.jira
    id = jira.create_issue("PAY", labels=["old", "kept"], at=day(1))
    jira.edit_issue(id, progress="backlog", labels=["kept", "b", "a"], at=day(2))
    jira.edit_issue(id, title="No lane depends on this", at=day(3))
    jira.set_status(id, "Blocked", at=day(4))

    assert (await site.snapshot(id)).history == History(
        (
            Transition(
                at=day(2),
                from_stage=Stage.UNSTARTED,
                from_status=status(jira, "To Do"),
                labels_added=("a", "b"),
                labels_removed=("old",),
            ),
            Transition(at=day(4), from_stage=Stage.BACKLOG, from_status=status(jira, "Backlog")),
        ),
        complete=True,
    )
    jira.set_status(id, "Done")
    assert (await site.snapshot(id)).history is None


async def test_changes_of_one_instant_keep_their_order(site):
    id = site.jira.create_issue("PAY", at=day(1))
    for name in ("In Review", "Blocked", "In Progress"):
        site.jira.set_status(id, name, at=day(2))
    transitions = (await site.snapshot(id)).history.transitions
    assert [each.from_status.name for each in transitions] == ["To Do", "In Review", "Blocked"]


async def test_a_status_that_is_gone_keeps_its_name_and_has_no_stage(site):
    jira, id = site.jira, site.jira.create_issue("PAY")
    jira.add_status("QA", "indeterminate")
    for name in ("QA", "In Review"):
        jira.set_status(id, name)
    del jira.site.statuses["QA"]
    last = (await site.snapshot(id)).history.transitions[-1]
    assert (last.from_status.name, last.from_stage) == ("QA", Stage.UNKNOWN)


async def test_a_long_changelog_gives_each_change_once_by_page_and_by_id(site):
    jira = site.jira
    quiet, busy = (jira.create_issue("PAY", at=day(1)) for _ in range(2))
    jira.edit_issue(quiet, labels=["blocked"], at=day(2))
    for hour in range(45):
        jira.set_priority(quiet, "High", day(3, hours=hour))
        jira.set_status(busy, ("Blocked", "To Do")[hour % 2], at=day(3, hours=hour))
    jira.set_status(quiet, "In Progress", at=day(9))

    scope = await site.client.find_scope(ScopeName("PAY"))
    by_page = site.snapshots(await site.client.page(scope, "issues", Window(None), Position(), 50))

    assert by_page == {id: await site.snapshot(id) for id in (quiet, busy)}
    assert [each.at for each in by_page[quiet].history.transitions] == [day(2), day(9)]
    latest = [day(3, hours=hour) for hour in range(25, 45)]
    assert [each.at for each in by_page[busy].history.transitions] == latest
    assert [by_page[id].history.complete for id in (quiet, busy)] == [True, False]
