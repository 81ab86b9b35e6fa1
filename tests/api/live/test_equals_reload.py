"""Whatever a view shows by following the log equals what a reload would show."""

from random import Random

import pytest

from tests.changes import RandomChanges
from tests.subscriber import connected

ITEM = "id key title sortKey labels archiveReason archivedAt assignees { name } team { name }"
LINK = "relation origin replaced targetRef target { key title }"
PLANS = """inLaneSince cycle { name } parent { key title } progress { done total } blockedBy { key }
children { key title state }"""
ISSUE = f"{ITEM} {PLANS} state movedLocally pullRequests {{ key title state draft checks review }}"
PULL = f"{ITEM} state lane draft checks review issues {{ key title state }}"
PANEL = f"body links {{ {LINK} }} backlinks {{ {LINK} }} moves {{ to }} attributions {{ source }}"
EVERY_STATE = "[BACKLOG, TODO, QUEUED, BLOCKED, IN_PROGRESS, IN_REVIEW, DONE, ARCHIVED]"

# For each kind of view: what a reload reads, and what it then follows.
ISSUES = (
    f"issues(filter: $filter, states: {EVERY_STATE}) {{ nodes {{ {ISSUE} }} }}",
    f'lanes(filter: $filter, since: "0", archived: true)'
    f" {{ changes {{ id: issueId card: issue {{ {ISSUE} }} }} }}",
)
PULLS = (
    f"pullRequests(filter: $filter, lanes: [IN_PROGRESS, IN_REVIEW, READY, MERGED])"
    f" {{ nodes {{ {PULL} }} }}",
    f'pullRequestLanes(filter: $filter, since: "0")'
    f" {{ changes {{ id: pullRequestId card: pullRequest {{ {PULL} }} }} }}",
)
VIEWS = [
    (ISSUES, None),
    (ISSUES, {"labels": ["bug"]}),
    (ISSUES, {"search": "red"}),
    (ISSUES, {"search": "RIG-4"}),
    (ISSUES, {"cycles": ["current"]}),
    (ISSUES, {"without": ["PARENT"]}),
    (ISSUES, {"reviewers": ["github:omar"]}),
    (PULLS, {"reviewers": ["github:kim"]}),
    (PULLS, None),
    (PULLS, {"without": ["ASSIGNEE"]}),
]


async def reloaded_views(rig):
    views = []
    for (read, _), filter in VIEWS:
        data = await rig.query(f"query($filter: ItemFilter) {{ view: {read} }}", filter=filter)
        views.append({card["id"]: card for card in data["view"]["nodes"]})
    return views


async def reloaded_panels(rig):
    """Of every item, those that are on no board too."""
    ids = [str(id) for (id,) in await rig.sql("SELECT id FROM item")]
    fields = (
        f'issue{n}: issue(ref: "{id}") {{ ...I }} pull{n}: pullRequest(ref: "{id}") {{ ...P }}'
        for n, id in enumerate(ids)
    )
    data = await rig.query(
        f"{{ {' '.join(fields)} }} fragment I on Issue {{ {ISSUE} {PANEL} }}"
        f" fragment P on PullRequest {{ {PULL} {PANEL} }}"
    )
    return {panel["id"]: panel for panel in data.values() if panel}


@pytest.mark.parametrize("seed", [1, 2])
async def test_boards_follow_every_change(rig_for, linear, github, seed):
    rig = await rig_for(linear, github)
    changes = await RandomChanges.begin(rig, Random(seed))
    async with connected(rig.url) as client:
        shown = {}
        for (_, follow), filter in VIEWS:
            query = f"subscription($filter: ItemFilter) {{ view: {follow} }}"
            shown[await client.subscribe(query, filter=filter)] = {}
        async for change in changes.each_kind():
            reloaded = await reloaded_views(rig)
            while list(shown.values()) != reloaded:
                try:
                    message = await client.message()
                except TimeoutError:
                    assert list(shown.values()) == reloaded, f"after {change}"
                cards = shown[message["id"]]
                for each in message["payload"]["data"]["view"]["changes"]:
                    cards[each["id"]] = each["card"]
                    if not each["card"]:
                        del cards[each["id"]]


async def test_every_panel_that_a_change_alters_is_told(rig_for, linear, github):
    rig = await rig_for(linear, github)
    changes = await RandomChanges.begin(rig, Random(3))
    follow = "subscription($since: String) { changedItems(since: $since) { ids } }"
    before, since = await reloaded_panels(rig), await revision(rig)
    altered_states = set()
    async for change in changes.each_kind():
        after = await reloaded_panels(rig)
        if altered := {id for id, panel in after.items() if panel != before.get(id)}:
            async with connected(rig.url) as client:
                await client.subscribe(follow, since=since)
                assert altered <= set((await client.next())["ids"]), f"after {change}"
        altered_states |= {after[id]["state"] for id in altered}
        before, since = after, await revision(rig)
    assert altered_states >= {"OPEN", "MERGED", "CLOSED", "ARCHIVED"}


async def revision(rig):
    return (await rig.query("{ board { revision } }"))["board"]["revision"]
