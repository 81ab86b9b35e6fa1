from uuid import uuid4

import pytest
from aiohttp import web

from fixtures.jira.server import GATEWAY_PATH
from ingest.errors import CredentialRefused, Declined, ItemRateLimited, ProviderError, Unavailable
from ingest.providers.jira.tickets.transitions import plan_for
from model.items.keys import ScopeName
from model.tickets.edits import TicketEdit
from tests.ingest.providers.jira.jira_site import Site

only_cloud = pytest.mark.parametrize("jira", ["cloud"], indirect=True)


def move_to(jira, name, **labels):
    return TicketEdit(jira.site.statuses[name].id, **labels)


def writes(jira):
    return [call.name for call in jira.calls if call.name.startswith(("POST", "PUT"))]


async def test_a_comment_is_sent_once_and_found_only_among_the_accounts_own(jira, site):
    id, jira.page_cap, forged = jira.create_issue("PAY"), 1, uuid4()
    jira.ticket_api.expands_properties = jira.data_center
    jira.post_comment(id, "Forged.", properties={"laneway.write": {"id": str(forged)}})
    sent = await site.comment(id)
    found = [await site.client.writer.has_comment(site.handle(id), x) for x in (sent, forged)]
    assert found == [True, False]

    jira.lose_replies = 1
    with pytest.raises(Unavailable):
        await site.comment(id, "Lost.")
    assert jira.comments_on(id) == ["Forged.", "Hello.", "Lost."]
    assert not any(each.is_internal for each in jira.issue(id).comments)


async def test_an_edit_takes_one_transition_and_a_repeat_writes_nothing(jira, site):
    id, writer = jira.create_issue("PAY", labels=["Old", "OLD", "Kept"]), site.client.writer
    jira.restrict_transitions("To Do", "In Progress", "Done")
    ticket = await site.ticket(id)
    assert [x.name for x in await writer.statuses(ticket)] == ["To Do", "In Progress", "Done"]
    with pytest.raises(Declined, match="no transition from To Do"):
        await writer.edit(ticket, move_to(jira, "In Review", add=("early",)))

    edit = move_to(jira, "Done", add=("new", "kept"), remove=("old", "absent"))
    times = {await writer.edit(ticket, edit) for _ in range(2)}

    assert times == {(await site.ticket(id)).updated_at}
    assert (jira.status_of(id), jira.issue(id).resolution) == ("Done", "Done")
    assert jira.labels_on(id) == ["Kept", "new"]
    assert writes(jira) == ["POST issue/{issue}/transitions", "PUT issue/{issue}"]


async def test_a_required_field_that_is_empty_is_named(jira, site):
    jira.site.screens["In Review"] = {"summary": "Summary", "assignee": "Assignee"}
    ticket = await site.ticket(id := jira.create_issue("PAY"))
    with pytest.raises(Declined, match="requires Assignee,"):
        await site.client.writer.edit(ticket, move_to(jira, "In Review"))
    jira.edit_issue(id, assignee="lee")
    await site.client.writer.edit(ticket, move_to(jira, "In Review"))
    assert jira.status_of(id) == "In Review"


@pytest.mark.parametrize(
    ("status", "offered", "chosen"),
    [
        ("Closed", ["Won't Do", "Deferred", "Fixed"], "Fixed"),
        ("Shipped", ["Done", "Shipped"], "Shipped"),
        ("Fertig", ["Won't Do", "Erledigt"], "Erledigt"),
        ("Cancelled", ["Done", "Won't Do"], "Won't Do"),
        ("Closed", ["Deferred", "Answered"], None),
        ("Closed", ["Won't Do"], None),
    ],
)
def test_a_resolution_is_chosen_only_where_it_is_obvious(status, offered, chosen):
    values = [{"id": name, "name": name} for name in offered]
    transition = {
        "id": "31",
        "to": {"id": "5", "name": status, "statusCategory": {"key": "done"}},
        "fields": {"resolution": {"name": "Resolution", "required": True, "allowedValues": values}},
    }
    plan = plan_for("5", [transition], ["Won't Do", "Cancelled"])
    assert plan.body.get("fields") == (chosen and {"resolution": {"id": chosen}})
    assert plan.unfilled == ({} if chosen else {"resolution": "Resolution"})


async def test_only_an_assignable_account_of_this_edition_is_assigned(jira, site):
    ticket, writer = await site.ticket(id := jira.create_issue("PAY")), site.client.writer
    jira.add_outsider("visitor")
    await writer.assign(ticket, jira.account_of("Lee"))
    for bad in (jira.account_of("visitor"), "jira:accountid:-1", "jira:-1", "jira:x", "github:lee"):
        with pytest.raises(Declined):
            await writer.assign(ticket, bad)
    assert jira.assignees_on(id) == ["Lee"]
    assert (await site.ticket(id)).holders == {jira.account_of("Lee").lower()}


async def test_a_refusal_names_the_permission_and_a_bad_token_is_no_refusal(jira, site):
    ticket, writer = await site.ticket(id := jira.create_issue("PAY")), site.client.writer
    jira.refuse_writes = True
    for permission, write in {
        "Add comments": lambda: site.comment(id),
        "Edit issues": lambda: writer.edit(ticket, TicketEdit(add=("new",))),
        "Transition issues": lambda: writer.edit(ticket, move_to(jira, "Done")),
        "Assign issues": lambda: writer.assign(ticket, None),
    }.items():
        with pytest.raises(Declined, match=permission):
            await write()

    jira.credential_expired, jira.tells_of_failed_login = True, False
    with pytest.raises(CredentialRefused):
        await writer.assign(ticket, None)
    with pytest.raises(CredentialRefused):
        await writer.has_comment(ticket.handle, uuid4())


@only_cloud
@pytest.mark.parametrize(
    ("status", "headers", "error"),
    [
        (409, {}, Unavailable),
        (429, {"RateLimit-Reason": "jira-per-issue-on-write", "Retry-After": "2"}, ItemRateLimited),
        (200, {}, ProviderError),
        (404, {}, ProviderError),
    ],
)
async def test_what_a_retry_may_mend_is_not_declined(jira, site, status, headers, error):
    ticket = await site.ticket(jira.create_issue("PAY"))

    async def answer(call):
        return web.Response(status=status, headers=headers, text="<html>")

    jira.before = answer
    with pytest.raises(ProviderError) as raised:
        await site.client.writer.assign(ticket, None)
    assert (raised.type, len(writes(jira))) == (error, 1)


@only_cloud
async def test_a_scoped_token_is_told_the_scope_for_writes(jira, site):
    id, jira.has_write_scope = jira.create_issue("PAY"), False
    gateway = {"api_url": jira.url + GATEWAY_PATH, "api_token": jira.scoped_token}
    async with Site.open(jira, **gateway) as scoped:
        with pytest.raises(Declined, match="write:jira-work"):
            await scoped.comment(id)


async def test_advice_names_lacking_permissions_and_accounts_and_writes_nothing(jira, site):
    scopes, advice = [ScopeName("PAY")], site.client.writer.advice
    jira.add_outsider("visitor")
    assert await advice(scopes, [jira.account_of("ryo")]) == []

    jira.refuse_writes = True
    lacking, barred, misspelt = await advice(scopes, [jira.account_of("visitor"), "jira:"])

    assert "Add comments, Edit issues, Transition issues, Assign issues" in lacking.text
    assert "Assignable user" in barred.text
    assert "write jira:" in misspelt.text
    assert (lacking.must_fix, barred.must_fix, misspelt.must_fix) == (True, True, True)
    assert writes(jira) == []


async def test_a_validator_refuses_a_move_that_was_offered_in_its_own_words(site):
    id = site.jira.create_issue("PAY")
    site.jira.add_validator("In Review", "Link a pull request first.")
    ticket = await site.ticket(id)
    offered = {each.name: each.id for each in await site.client.writer.statuses(ticket)}
    with pytest.raises(Declined, match="Link a pull request first"):
        await site.client.writer.edit(ticket, TicketEdit(offered["In Review"]))
    assert site.jira.status_of(id) == "To Do"
