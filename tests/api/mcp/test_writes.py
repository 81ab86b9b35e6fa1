"""A member's writes go through the outbox, and into the history."""

from model.access.roles import Role
from model.services.access import create_token
from tests.api.mcp.clients import bearer, over_http


async def test_writes_are_queued_then_written_and_are_in_the_history(rig, linear):
    id = linear.create_issue("RIG", assignee="lee")
    await rig.sync()
    token = await create_token(rig.store, "dana", Role.MEMBER, linear.account_of("dana"))
    comment = {"ref": "rig-1", "body": "Use `List<T>`", "idempotency_key": "once"}
    async with over_http(rig.url, token) as tools:
        moved = await tools.call("move_issue", ref="RIG-1", lane="in progress")
        assert (moved["outcome"], moved["writes"][0]["status"]) == ("QUEUED", "PENDING")
        await tools.call("assign_issue", ref="RIG-1", person="me")
        for _ in range(2):
            await tools.call("comment_on_issue", **comment)
        queued = await tools.call("wait_for_item", ref="RIG-1", until="written", timeout_seconds=0)
        assert (queued["outcome"], queued["item"]["lane"]) == ("TIMED_OUT", "TODO")
        assert linear.comments_on(id) == []

        rig.start()
        written = await tools.call("wait_for_item", ref="RIG-1", until="written")
        assert (written["outcome"], written["item"]["lane"]) == ("REACHED", "IN_PROGRESS")
    assert (linear.status_of(id), linear.assignees_on(id)) == ("In Progress", ["dana"])
    assert linear.comments_on(id) == ["dana, through Laneway:\n\nUse `List<T>`"]

    rig.session.headers.update(bearer(await create_token(rig.store, "admin", Role.ADMIN)))
    history = await rig.query('{ history(search: "RIG-1") { nodes { action subject outcome } } }')
    assert [tuple(each.values()) for each in history["history"]["nodes"]] == [
        (action, "RIG-1", "ACCEPTED")
        for action in ("commentOnIssue", "commentOnIssue", "assignIssue", "moveIssue")
    ]


async def test_a_write_that_cannot_be_made_says_why(rig, linear, github):
    linear.create_issue("RIG")
    github.create_issue("acme/web")
    github.open_pull("acme/web")
    await rig.sync()
    async with over_http(rig.url) as tools:
        assert "WRITE" in await tools.refusal("move_issue", ref="acme/web#1", lane="done")
        assert "not an issue" in await tools.refusal("comment_on_issue", ref="acme/web#2", body="x")
        assert "empty" in await tools.refusal("comment_on_issue", ref="RIG-1", body=" ")
        assert "is no account" in await tools.refusal("assign_issue", ref="RIG-1", person=" ")

        await tools.call("move_issue", ref="RIG-1", lane="done", status="Shipped")
        rig.start()
        failed = await tools.call("wait_for_item", ref="RIG-1", until="written")
        assert failed["outcome"] == "UNREACHABLE"
        assert "Shipped" in failed["item"]["writes"][0]["error"]
