from datetime import timedelta

import pytest
from aiohttp import web

from ingest.errors import CredentialRefused, ProviderError
from ingest.providers.linear.tickets.queries import TICKETS_AT_ONCE
from ingest.providers.linear.tickets.translate import ticket_of
from ingest.providers.linear.translate import snapshot_from
from ingest.transport.json_fields import nodes
from model.items.keys import Handle, Key, ScopeName
from model.outbox.entry import OutgoingComment
from model.sync.walk import Position, Window
from model.tickets.ticket import ActorKind, Field


async def test_an_api_key_is_sent_bare_and_a_wrong_one_is_named_but_not_shown(linear, connect):
    assert await connect(api_key=f" {linear.api_key}\n").whoami() == "Laneway"
    with pytest.raises(CredentialRefused, match="LINEAR_API_KEY") as refusal:
        await connect(api_key="lin_api_wrong").whoami()
    assert "lin_api_wrong" not in str(refusal.value)


async def test_the_own_account_is_spelled_as_an_assignee_and_an_app_has_none(linear, source):
    id = linear.create_issue("RIG", assignee="laneway")
    [item] = (await source.read([Handle(id)])).items
    assert (await source.own_account(),) == snapshot_from(item).assignees
    linear.workspace.apps.add("laneway")
    assert await source.own_account() is None


async def test_an_apps_token_is_minted_once_and_again_when_it_is_revoked(linear, connect):
    app = {"api_key": None, "client_id": linear.client_id}
    source = connect(**app, client_secret=linear.client_secret)
    for _ in range(2):
        await source.whoami()
    assert list(linear.tokens.values()) == [["read"]]

    linear.tokens.clear()
    assert (await source.whoami(), len(linear.tokens)) == ("Laneway", 1)
    with pytest.raises(CredentialRefused, match="LINEAR_CLIENT_SECRET"):
        await connect(**app, client_secret="wrong").whoami()


async def test_pages_come_newest_first_and_go_on_by_cursor_or_by_time(linear, source):
    times = [linear.now() - timedelta(hours=age) for age in range(5)]
    ids = [linear.create_issue("RIG", at=time) for time in times]
    linear.create_issue("OPS")
    scope = await source.find_scope(ScopeName("RIG"))

    async def page(position):
        found = await source.page(scope, "issues", Window(None), position, 3)
        return found, [item.handle.provider_id for item in found.items]

    first, listed = await page(Position())
    assert (listed, first.more) == (ids[:3], True)
    last, listed = await page(Position(first.cursor))
    assert (listed, last.more) == (ids[3:], False)
    assert (await page(Position(reached=first.reached)))[1] == ids[2:]


async def test_one_request_reads_by_id_and_by_key_and_a_miss_spoils_nothing(linear, source):
    ids = [linear.create_issue("RIG") for _ in range(source.read_size - 3)]
    other = linear.create_issue("OPS")
    missing = [Handle("no-such-id"), Handle(key=Key("OPS", "-", 9))]

    read = await source.read([*map(Handle, ids), Handle(key=Key("OPS", "-", 1)), *missing])

    assert {item.handle.provider_id for item in read.items} == {*ids, other}
    assert ([each.handle for each in read.gone], len(linear.calls)) == (missing, 1)


async def test_nested_lists_are_read_to_their_end(linear, source):
    id = linear.create_issue("RIG", labels=[f"label {n}" for n in range(120)])
    for number in range(55):
        linear.attach(id, f"https://github.com/acme/web/pull/{number}")
        linear.relate(id, "related", other := linear.create_issue("OPS"))
        linear.relate(other, "blocks", id)

    [item] = (await source.read([Handle(id)])).items
    [ticket] = await source.ticket_reader.tickets([Handle(id)])

    lists = ("labels", "attachments", "relations", "inverseRelations")
    assert [len(nodes(item.raw, name)) for name in lists] == [120, 55, 55, 55]
    assert (len(ticket.labels), len(ticket.blockers)) == (120, 55)


async def test_many_tickets_stay_under_the_complexity_limit(linear, source):
    ids = [linear.create_issue("RIG") for _ in range(60)]
    assert (len(await source.ticket_reader.tickets(list(map(Handle, ids)))), len(linear.calls)) == (
        60,
        3,
    )


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda: web.json_response({"data": None, "errors": [{"message": "Oops"}]}), "said: Oops"),
        (lambda: web.json_response({"data": {"issues": None}}), "no list of issues"),
        (lambda: web.Response(status=404, text="<html>"), "check the API URL"),
    ],
)
async def test_a_bad_answer_is_an_error_and_never_a_deletion(linear, source, answer, message):
    async def spoil(_):
        return answer()

    linear.before = spoil
    with pytest.raises(ProviderError, match=message):
        await source.read([Handle(linear.create_issue("RIG"))])


async def test_the_gate_keeps_within_a_spent_budget(linear, source):
    linear.requests_per_hour, linear.requests_left = 36_000, 2
    for _ in range(5):
        await source.whoami()
    assert (linear.refused_for_budget, len(linear.calls)) == (0, 5)


async def test_a_repeated_comment_is_known_whatever_the_words_of_the_refusal(linear, source):
    id = linear.create_issue("RIG")

    async def reword(call):
        error = {"message": "Already exists", "extensions": {"code": "INPUT_ERROR"}}
        return web.json_response({"errors": [error]}) if call.name == "CreateComment" else None

    linear.after = reword
    for _ in range(2):
        await source.writer.comment(
            Handle(id), OutgoingComment("0d9e46fb-bf4a-4d7b-9bb0-d5928d8b1c9f", "Hello")
        )
    assert linear.comments_on(id) == ["Hello"]


def test_an_unreadable_blocker_blocks_and_a_move_never_recorded_has_no_event(linear):
    issue = dict.fromkeys(("title", "description", "creator", "externalUserCreator")) | {
        "id": "id",
        "team": {"id": "team", "key": "RIG"},
        "state": {"id": "state", "name": "Todo", "type": "unstarted"},
        "createdAt": "2019-01-01T00:00:00.000Z",
        "updatedAt": "2020-01-01T00:00:00.000Z",
        "inverseRelations": {"nodes": [{"type": "blocks", "issue": None}]},
    }
    ticket = ticket_of(issue, linear.now())
    assert [blocker.name for blocker in ticket.blockers] == ["an unreadable issue"]
    assert (ticket.last_move, ticket.history_lags) == (None, False)


async def test_authors_are_told_apart(linear, source):
    space = linear.workspace
    space.guests, space.apps, space.externals = {"gus"}, {"bolt"}, {"eve"}
    logins, ids = ("dana", "gus", "bolt", "eve", None), []
    for login in logins:
        with linear.acting_as(login):
            ids.append(linear.create_issue("RIG"))
        linear.comment(ids[0], "Hello", by=login)
    for origin in (
        {"integrationSourceType": "email"},
        {"asksExternalUserRequester": {"name": "E"}},
    ):
        ids.append(linear.create_issue("RIG"))
        linear.issue(ids[-1]).origin = origin
    for synced in ({"syncedWith": [{"id": "1"}]}, {"externalThread": {"type": "email"}}):
        linear.comment(ids[0], "Hello")
        linear.issue(ids[0]).comments[-1] |= synced
    linear.edit_issue(ids[0], body="Together")
    linear.issue(ids[0]).history[0]["descriptionUpdatedBy"].append(space.user("gus"))

    tickets = {each.id: each for each in await source.ticket_reader.tickets(list(map(Handle, ids)))}

    usual, first = ["MEMBER", "GUEST", "BOT", "EXTERNAL", "BOT"], tickets[ids[0]]
    assert [tickets[id].creator.kind for id in ids] == [*usual, "BOT", "EXTERNAL"]
    assert [each.author.kind for each in first.comments][::-1] == [*usual, "EXTERNAL", "EXTERNAL"]
    editors = [each.actor.kind for each in first.history if Field.DESCRIPTION in each.edited]
    assert editors == [ActorKind.MEMBER, ActorKind.GUEST]


async def test_a_full_batch_of_tickets_is_not_too_complex(linear, source):
    ids = [linear.create_issue("RIG") for _ in range(TICKETS_AT_ONCE)]
    assert len(await source.ticket_reader.tickets(list(map(Handle, ids)))) == TICKETS_AT_ONCE
