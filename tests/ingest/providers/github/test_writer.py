import asyncio
from uuid import uuid4

import pytest

from ingest.errors import Declined, ItemRateLimited, Unavailable
from ingest.providers.github.access import Access
from ingest.providers.github.settings import GitHubSettings
from ingest.providers.github.tickets.mutations import Mutations
from ingest.providers.github.tickets.plain_text import defused
from ingest.providers.github.tickets.queries import ADD_COMMENT
from model.items.keys import ScopeName
from model.outbox.entry import OutgoingComment
from model.tickets.edits import TicketEdit
from tests.ingest.providers.github.steps import by_id, say, ticket

WEB = "acme/web"
# Each ^ is where the invisible space goes.
TEXTS = [
    "Ask @^acme/web-team, or (@^Acme/all).",
    r"@^acme\/web &#64;^acme/web &commat;^acme&#47;web",
    "Ask @dana, or write to dana@example.com.",
    "Add `@types/node`:\n\n```sh\nnpm i @types/node\n/close\n```\n\n    @acme/web",
    "An unclosed ` and @^acme/web",
    "| a | b |\n|-|-|\n| `x | @^acme/web` |",
    "<div>\n`@^acme/web`\n</div>",
    "See [the package](https://example.com/@types/node).",
    "^/close\n^/assign me\n/usr/bin is a path, and /close is a word.",
]


@pytest.mark.parametrize("text", TEXTS)
def test_text_pings_no_team_and_commands_no_bot(text):
    assert defused(text.replace("^", "")) == text.replace("^", "\u200b")


def sent(github):
    names = [call.name for call in github.calls if call.name[0].isupper()]
    github.calls.clear()
    return [name for name in names if name not in ("Tickets", "BeforeEdit", "More")]


async def test_a_comment_whose_reply_is_lost_is_sent_once_and_found(github, client):
    github.page_cap = 1
    id, comment = github.create_issue(WEB), OutgoingComment(uuid4(), "For @acme/web")
    handle = by_id(github, id)
    github.post_comment(id, f"<!-- laneway:{comment.id} -->")
    assert not await client.writer.has_comment(handle, comment.id)
    github.lose_replies = 1
    with pytest.raises(Unavailable):
        await client.writer.comment(handle, comment)
    assert github.comments_on(id)[1:] == ["For @\u200bacme/web"]
    github.issue(id).comments[1].minimized = True
    assert await client.writer.has_comment(handle, comment.id)


async def test_mutations_take_turns_and_leave_a_gap(github, http_context):
    id, waits = github.create_issue(WEB), []

    async def sleep(seconds):
        waits.append((len(github.comments_on(id)), seconds))

    settings = GitHubSettings(token=github.token, api_url=f"{github.url}/graphql")
    api, mutations = await Access(settings, http_context).api_for(), Mutations(1, lambda: 0, sleep)
    await asyncio.gather(
        *(mutations.send(api.graphql, ADD_COMMENT, subjectId=id, body=each) for each in "abc")
    )
    assert waits == [(0, 0), (1, 1), (2, 1)]


async def test_an_edit_sends_only_what_changes_and_adds_before_it_removes(github, client):
    github.create_issue(WEB, labels=["In Review"])
    id = github.create_issue(WEB, labels=["Waiting:Agent", "bug"])
    read = await ticket(client, github, id)
    edit = TicketEdit("closed", ("in review", "new", "BUG"), ("waiting:agent", "absent"))
    updated_at = await client.writer.edit(read, edit)
    steps = ["CreateLabel", "CloseIssue", "AddLabelsToLabelable", "RemoveLabelsFromLabelable"]
    assert sent(github) == steps
    assert (github.status_of(id), github.labels_on(id)) == ("closed", ["bug", "In Review", "new"])
    assert updated_at == (await ticket(client, github, id)).updated_at
    assert await client.writer.edit(read, edit) == updated_at
    assert sent(github) == []


async def test_two_edits_that_need_one_new_label_both_get_it(github, client):
    ids = [github.create_issue(WEB) for _ in range(2)]
    tickets = await client.ticket_reader.tickets([by_id(github, id) for id in ids])

    async def someone_is_quicker(call):
        if call.name == "CreateLabel":
            github.repository(WEB).labels["blocked"] = "Blocked"

    github.before = someone_is_quicker
    await asyncio.gather(*(client.writer.edit(it, TicketEdit(add=("blocked",))) for it in tickets))
    assert [github.labels_on(id) for id in ids] == [["Blocked"]] * 2


async def test_a_change_that_github_ignores_is_declined_and_ends_the_edit(github, client):
    id = github.create_issue(WEB, labels=["old"])
    read, github.ignore_edits = await ticket(client, github, id), True
    for edit in (TicketEdit(remove=("old",)), TicketEdit(add=("new",), remove=("old",))):
        with pytest.raises(Declined, match="ignored the change of the issue's labels"):
            await client.writer.edit(read, edit)
    assert sent(github)[-1] == "AddLabelsToLabelable"
    with pytest.raises(Declined, match="ignored the change of the issue's assignee"):
        await client.writer.assign(read, "github:dana")


async def test_only_the_exact_login_is_assigned(github, client):
    github.page_cap = 1
    github.world.roles |= {"Ryo": "read", "ryoko": "write", "eve": "none"}
    id = github.create_issue(WEB, assignee="dana")
    read = await ticket(client, github, id)
    await client.writer.assign(read, "github:RYO")
    for account in ("github:ry", "github:eve", "gitlab:ryo", "github:"):
        with pytest.raises(Declined, match="cannot be assigned"):
            await client.writer.assign(read, account)
    assert github.assignees_on(id) == ["Ryo"]
    await client.writer.assign(read, None)
    assert github.assignees_on(id) == []


async def test_refusals_are_final_and_name_the_fix_but_haste_is_not(github, client):
    id = github.create_issue(WEB)
    read = await ticket(client, github, id)

    async def declined(why):
        comment = OutgoingComment(uuid4(), "Hello")
        with pytest.raises(Declined, match=why) as refusal:
            await client.writer.comment(read.handle, comment)
        assert "read access" not in str(refusal.value)
        with pytest.raises(Declined):
            await client.writer.edit(read, TicketEdit(add=("new",)))

    github.too_quick = 1
    with pytest.raises(ItemRateLimited):
        await say(client, github, id, "Hello")
    github.issue(id).locked, github.world.roles["laneway"] = True, "read"
    await declined("locked")
    github.set_archived_scope(WEB, True)
    await declined("archived")
    github.refuse_writes = True
    await declined("write access to Issues")
    github.refuse_writes = False
    github.delete_issue(id)
    await declined("Could not resolve")
    assert not await client.writer.has_comment(read.handle, uuid4())


async def test_advice_names_each_fix_and_writes_nothing(github, client):
    async def advised(*accounts, scope=WEB):
        [advice] = await client.writer.advice([ScopeName(scope)], accounts)
        return advice.must_fix, advice.text

    async def must_fix(*accounts, scope=WEB):
        required, text = await advised(*accounts, scope=scope)
        assert required
        return text

    assert "github:nobody cannot be assigned" in await must_fix("github:dana", "github:nobody")
    assert "access to it" in await must_fix("github:dana", scope="acme/gone")
    github.fine_grained = True
    required, text = await advised()
    assert (required, "fine-grained" in text) == (False, True)
    github.fine_grained, github.refuse_writes = False, True
    assert "the scope repo" in await must_fix()
    github.world.roles["laneway"] = "triage"
    assert "the Write role" in await must_fix()
    github.set_archived_scope(WEB, True)
    assert "archived" in await must_fix()
    assert set(sent(github)) == {"Rights", "Assignable"}
