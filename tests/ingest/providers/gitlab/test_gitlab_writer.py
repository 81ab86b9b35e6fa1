from dataclasses import replace
from uuid import uuid4

import pytest
from aiohttp import web

from ingest.errors import Declined, Unavailable
from model.items.keys import ScopeName
from model.outbox.entry import OutgoingComment
from model.tickets.edits import TicketEdit
from tests.ingest.providers.gitlab.handles import API, handle_of

COMMANDS = "Done.\r\n/close\n/assign @lee\n\n/MERGE"


@pytest.fixture
def ticket_of(gitlab, client):
    async def read(id):
        [ticket] = await client.ticket_reader.tickets([handle_of(gitlab, id)])
        return ticket

    return read


async def test_a_comment_runs_no_quick_action_and_pings_only_people(gitlab, client):
    issue, request = gitlab.create_issue(API), gitlab.open_pull(API)
    gitlab.account_of("lee")
    for id in (issue, request):
        comment = OutgoingComment(uuid4(), f"{COMMANDS}\n\n@all @orbit @orbit/platform")
        await client.writer.comment(handle_of(gitlab, id), comment)
        assert await client.writer.has_comment(handle_of(gitlab, id), comment.id)
        assert (gitlab.status_of(id), gitlab.assignees_on(id)) == ("open", [])
        assert gitlab.mentions_on(id) == ["lee"]

    gitlab.post_comment(issue, COMMANDS)
    gitlab.post_comment(request, "/merge")
    assert (gitlab.status_of(issue), gitlab.assignees_on(issue)) == ("closed", ["lee"])
    assert gitlab.pull(request).state == "merged"


async def test_a_comment_is_found_by_its_marker_only_among_the_tokens_own(gitlab, client):
    id, gitlab.page_cap = gitlab.create_issue(API), 1
    handle, comment = handle_of(gitlab, id), OutgoingComment(uuid4(), "Started.")
    gitlab.post_comment(id, f"<!-- laneway:{comment.id} -->\n\nForged.")
    assert not await client.writer.has_comment(handle, comment.id)
    gitlab.lose_replies = 1
    with pytest.raises(Unavailable):
        await client.writer.comment(handle, comment)
    assert await client.writer.has_comment(handle, comment.id)
    forged, own = (await client.ticket_reader.details(handle)).comments
    assert (forged.info.id.isdigit(), own.info.id, own.body) == (True, str(comment.id), "Started.")


async def test_labels_match_in_any_case_and_a_repeat_changes_nothing(gitlab, client, ticket_of):
    gitlab.create_issue(API, labels=["In Review", "in review later"])
    id = gitlab.create_issue(API, labels=["Waiting:Agent", "bug"])
    edit = TicketEdit("closed", ("in review", "BUG", "new"), ("waiting:agent", "absent"))
    before = await ticket_of(id)
    times = [await client.writer.edit(before, edit) for _ in range(2)]
    after = await ticket_of(id)
    assert (after.labels, after.closed) == (("In Review", "bug", "new"), True)
    assert times == [after.updated_at] * 2


async def test_a_comma_never_makes_two_labels(gitlab, client, ticket_of):
    ticket = await ticket_of(id := gitlab.create_issue(API, labels=["a", "b"]))
    with pytest.raises(Declined, match="comma"):
        await client.writer.edit(ticket, TicketEdit(add=("c,d",)))
    await client.writer.edit(ticket, TicketEdit(remove=("a,b",)))
    assert gitlab.labels_on(id) == ["a", "b"]


async def test_a_merge_requests_handle_reaches_the_merge_request(gitlab, client, ticket_of):
    issue, request = gitlab.create_issue(API), gitlab.open_pull(API)
    ticket = replace(await ticket_of(issue), handle=handle_of(gitlab, request))
    await client.writer.edit(ticket, TicketEdit(add=("ready",)))
    await client.writer.assign(ticket, gitlab.account_of("lee"))
    assert (gitlab.labels_on(request), gitlab.assignees_on(request)) == (["ready"], ["lee"])
    assert (gitlab.labels_on(issue), gitlab.assignees_on(issue)) == ([], [])
    gitlab.close_pull(request, merged=True)
    with pytest.raises(Declined, match="did not reopen"):
        await client.writer.edit(ticket, TicketEdit("open"))


async def test_assigning_replaces_clears_or_says_why_not(gitlab, client, ticket_of):
    ticket = await ticket_of(id := gitlab.create_issue(API, assignee="ryo"))
    gitlab.set_role("stranger", 0)
    for account in ("gitlab:nobody", "github:ryo", "gitlab:", "gitlab:stranger"):
        with pytest.raises(Declined, match=account):
            await client.writer.assign(ticket, account)
    await client.writer.assign(ticket, "gitlab:Dana")
    assert gitlab.assignees_on(id) == ["dana"]
    await client.writer.assign(ticket, None)
    assert gitlab.assignees_on(id) == []


async def test_what_a_guest_may_not_change_is_declined_though_gitlab_answers_200(
    gitlab, client, ticket_of
):
    ticket = await ticket_of(gitlab.create_issue(API, assignee="laneway", labels=["old"]))
    gitlab.project(API).access_level = 10
    for edit in (TicketEdit(add=("new",)), TicketEdit(remove=("old",))):
        with pytest.raises(Declined, match=r"ignored.*Reporter"):
            await client.writer.edit(ticket, edit)
    with pytest.raises(Declined, match=r"ignored.*Reporter"):
        await client.writer.assign(ticket, None)


async def test_a_refusal_names_the_fix_for_writing(gitlab, client):
    async def reject(_):
        return web.json_response({"message": {"base": ["Your comment is spam"]}}, status=400)

    async def declined():
        with pytest.raises(Declined) as raised:
            await client.writer.comment(handle, OutgoingComment(uuid4(), "Hello"))
        return str(raised.value)

    handle = handle_of(gitlab, id := gitlab.create_issue(API))
    gitlab.refuse_writes = True
    assert "the api scope" in await declined()
    gitlab.refuse_writes, gitlab.before = False, reject
    assert "400: Your comment is spam" in await declined()
    gitlab.before = None
    gitlab.delete_issue(id)
    assert "no longer has it" in await declined()


async def test_doctor_checks_the_token_the_project_and_each_agent(gitlab, client):
    scopes, ryo = [ScopeName(API)], gitlab.account_of("ryo")
    assert await client.writer.advice(scopes, [ryo]) == []
    gitlab.refuse_writes = gitlab.project(API).archived = True
    gitlab.project(API).access_level = 10
    gitlab.set_role("stranger", 0)
    gitlab.instance.blocked.add("ryo")
    scopes = [ScopeName(API, str(gitlab.project(API).id))]
    advice = await client.writer.advice(scopes, ["gitlab:nobody", ryo, "gitlab:stranger"])
    expected = ["api scope", "no user", "is blocked", "archived", "a Reporter", "no member"]
    for each, words in zip(advice, expected, strict=True):
        assert (words in each.text, each.must_fix) == (True, True)
