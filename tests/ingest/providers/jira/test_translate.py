import json
from datetime import UTC, datetime

import pytest

from ingest.providers.jira.custom_fields import CustomFields
from ingest.providers.jira.links import issue_links
from ingest.providers.jira.settings import JiraSettings
from ingest.providers.jira.translate import envelope_of, snapshot_from
from model.items.item import Cycle, History, ItemSnapshot, Person, Priority, Project, Stage, Status
from model.items.keys import Key
from model.links.link import Relation
from tests.support import shared

SETTINGS = JiraSettings(url="https://acme.atlassian.net")
CUSTOM = CustomFields(sprints=("customfield_10020",), points=("customfield_1", "customfield_2"))
row = pytest.param


def sample(name):
    return json.loads(shared(f"samples/jira/{name}.json").read_text())


def snapshot(issue, settings=SETTINGS, categories=None):
    statuses = {id: Status(id, "", category) for id, category in (categories or {}).items()}
    return snapshot_from(envelope_of(issue, statuses, CUSTOM), settings)


def issue(changelog=None, **fields):
    least = {"project": {"id": "1"}, "updated": "2026-01-02T09:00:00.000+0900"}
    return {"id": "7", "key": "PAY-7", "fields": least | fields, "changelog": changelog}


def status(name, category):
    return {"id": "3", "name": name, "statusCategory": {"key": category}}


def utc(*parts):
    return datetime(*parts, tzinfo=UTC)


def links(issue):
    return [(link.relation, str(link.other.key)) for link in issue_links(issue, "host")]


def test_a_cloud_story():
    assert snapshot(sample("api-issue-cloud-parent")) == ItemSnapshot(
        provider_id="20708",
        scope_provider_id="10050",
        key=Key("K5", "-", 2),
        title="first story",
        body="",
        url="https://acme.atlassian.net/browse/K5-2",
        stage=Stage.UNSTARTED,
        status=Status("10033", "To Do", "new"),
        priority=Priority.MEDIUM,
        forge_account="Keon Amini",
        project=Project("10050", "K5", "Keon_5"),
        type="Story",
        parent_provider_id="20707",
        cycle=Cycle(
            "K5 Sprint 1", utc(2022, 7, 15, 22, 35, 25, 617_000), utc(2022, 7, 29, 22, 35), True
        ),
        history=History((), complete=True),
        created_at=utc(2022, 7, 15, 22, 29, 49, 26_000),
        updated_at=utc(2022, 7, 15, 22, 30, 23, 341_000),
    )


def test_a_cancelled_issue_on_a_translated_site():
    found = snapshot(sample("api-issue-cloud-wont-do-changelog"), categories={"1": "indeterminate"})
    assert (str(found.key), found.stage) == ("EE-24", Stage.CANCELLED)
    assert found.status == Status("10068", "已完成", "done")
    assert found.assignees == (Person("chao.cheng", "jira:accountid:5ecfbd0aaa47a00c1997ea8e"),)
    assert found.started_at == utc(2020, 6, 12, 5, 1, 20, 739_000)
    assert found.closed_at == utc(2020, 6, 12, 7, 17, 28, 659_000)
    assert (found.type, found.cycle.name, found.cycle.active) == ("故事", "EE Sprint 7", False)
    assert (found.cycle.ends_at, found.history) == (utc(2020, 6, 22, 5, 59, 58, 980_000), None)


def test_a_data_center_issue_with_links():
    raw = sample("api-issue-server-links")
    found = snapshot(raw)
    assert (found.provider_id, str(found.key)) == ("10806", "DZFNK0168-5")
    assert found.body == raw["fields"]["description"]
    assert found.assignees == (Person("admin", "jira:admin", "user@example.com"),)
    assert found.updated_at == utc(2023, 7, 27, 6, 13, 47)
    assert links(raw) == [(Relation.BLOCKS, "DZFNK0168-1")]


@pytest.mark.parametrize(
    ("name", "key", "stage", "priority", "labels"),
    [
        ("webhook-issue-created", "TES-41", Stage.UNSTARTED, Priority.HIGH, ("test-label",)),
        (
            "webhook-issue-updated-resolved",
            "TES-41",
            Stage.COMPLETED,
            Priority.HIGH,
            ("test-label",),
        ),
        ("webhook-server-issue-updated-resolved", "TES-4", Stage.COMPLETED, Priority.MEDIUM, ()),
    ],
)
def test_the_whole_issues_inside_deliveries(name, key, stage, priority, labels):
    found = snapshot(sample(name)["issue"])
    assert (str(found.key), found.stage, found.priority) == (key, stage, priority)
    assert found.labels == labels


def test_a_reply_with_no_ids_is_read_and_then_refused_by_name():
    raw = sample("api-issue-adf")
    assert envelope_of(raw, {}).body == "Test description"
    assert links(raw) == [(Relation.RELATES, "TEST-2")]
    for trimmed in (raw, *sample("api-search-jql")["issues"]):
        with pytest.raises(ValueError, match="no id"):
            snapshot(trimmed)


def test_no_field_but_the_project_and_the_update_time_is_needed():
    names = sample("api-issue-cloud-wont-do-changelog")["fields"].keys() - {"project", "updated"}
    bare = snapshot(issue())
    assert snapshot(issue(**dict.fromkeys(names))) == bare
    assert (bare.title, bare.body, bare.stage, bare.assignees) == ("", "", Stage.UNKNOWN, ())


@pytest.mark.parametrize(
    ("name", "category", "resolution", "expected"),
    [
        row("To Do", "new", None, Stage.UNSTARTED, id="new"),
        row(" BACKLOG", "new", None, Stage.BACKLOG, id="a status named Backlog"),
        row("Doing", "indeterminate", None, Stage.STARTED, id="under way"),
        row("Reopened", "new", "Won't Do", Stage.UNSTARTED, id="a resolution left behind"),
        row("Done", "done", None, Stage.COMPLETED, id="done with no resolution"),
        row("Done", "done", "won\u2019t fix", Stage.CANCELLED, id="case and curly apostrophe"),
        row("Cancelled", "done", "Done", Stage.CANCELLED, id="only the status tells"),
        row("Odd", "undefined", None, Stage.UNKNOWN, id="no category"),
    ],
)
def test_stage(name, category, resolution, expected):
    found = snapshot(issue(status=status(name, category), resolution={"name": resolution}))
    assert found.stage is expected
    assert bool(found.closed_at) is (category == "done")


def test_the_cancelled_names_are_a_setting():
    settings = JiraSettings(cancelled_resolutions=" Verworfen, Doppelt ,")
    for name, expected in (("verworfen", Stage.CANCELLED), ("Won't Do", Stage.COMPLETED)):
        closed = issue(status=status("Fertig", "done"), resolution={"name": name})
        assert snapshot(closed, settings).stage is expected


@pytest.mark.parametrize(
    ("priority", "expected"),
    [
        row({"name": "Highest"}, Priority.URGENT, id="highest"),
        row({"name": "Critical"}, Priority.HIGH, id="the old scheme"),
        row({"name": "Lowest"}, Priority.LOW, id="lowest"),
        row({"name": "Hoch", "iconUrl": "/priorities/high.svg"}, Priority.HIGH, id="translated"),
        row({"id": "1", "name": "Someday"}, Priority.NONE, id="an id is no rank"),
    ],
)
def test_priority(priority, expected):
    assert snapshot(issue(priority=priority)).priority is expected


@pytest.mark.parametrize(
    ("name", "phrase", "outward", "inward"),
    [
        ("Blocks", "blocks", Relation.BLOCKS, Relation.BLOCKED_BY),
        ("Blocker", "bloque", Relation.BLOCKS, Relation.BLOCKED_BY),
        ("Blocked", "is blocked by", Relation.BLOCKED_BY, Relation.BLOCKS),
        ("Dependency", "depends upon", Relation.BLOCKED_BY, Relation.BLOCKS),
        ("Duplicate", "duplicates", Relation.DUPLICATES, None),
        ("Cloners", "clones", Relation.RELATES, Relation.RELATES),
    ],
)
def test_link_direction(name, phrase, outward, inward):
    for side, expected in (("outwardIssue", outward), ("inwardIssue", inward)):
        link = {"type": {"name": name, "outward": phrase}, side: {"key": "APP-1"}}
        assert links(issue(issuelinks=[link])) == ([(expected, "APP-1")] if expected else [])


@pytest.mark.parametrize("created", ["2026-01-01T09:00:00.000+0900", 1767225600, 1767225600000])
def test_a_changes_time_may_be_text_seconds_or_milliseconds(created):
    change = {"created": created, "items": [{"field": "status", "from": "1", "to": "2"}]}
    closed = issue({"histories": [change]}, status=status("Done", "done"))
    found = snapshot(closed, categories={"2": "indeterminate"})
    assert found.started_at == found.closed_at == utc(2026, 1, 1)


def test_a_real_changelog_tells_the_statuses_that_were_left():
    reopened = sample("api-issue-cloud-wont-do-changelog")
    reopened["fields"]["status"] = status("Doing", "indeterminate")
    first, *later = snapshot(reopened, categories={"10020": "new"}).history.transitions
    assert (first.from_status.id, first.from_stage) == ("10020", Stage.UNSTARTED)
    assert {each.from_stage for each in later if each.from_status} == {Stage.UNKNOWN}


def printed(fields):
    return f"com.atlassian.greenhopper.service.sprint.Sprint@1a2b[{fields}]"


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        row(
            [printed("id=7,state=ACTIVE,name=Pay, [EU],startDate=2026-01-01T09:00:00.000+09:00")],
            Cycle("Pay, [EU]", utc(2026, 1, 1), None, True),
            id="commas and brackets in a name",
        ),
        row(
            [printed("endDate=<null>,goal=One,\ntwo,id=7,name=Next,rapidViewId=1,state=FUTURE")],
            Cycle("Next", active=False),
            id="sorted fields and a goal of two lines",
        ),
        row({"name": "Alone"}, Cycle("Alone"), id="no list and no state"),
        row(["Sprint 4", None, 4, {}, printed("id=1")], None, id="nothing usable"),
    ],
)
def test_sprint(value, expected):
    assert snapshot(issue(customfield_10020=value)).cycle == expected


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [(None, 0.5, 0.5), (0, 3, 0), ("XL", True, None), (float("inf"), None, None)],
)
def test_the_estimate_is_the_first_number(first, second, expected):
    assert snapshot(issue(customfield_1=first, customfield_2=second)).estimate == expected
