"""Every change is entered in the history, with its author."""

from datetime import timedelta

from api.execution.graphql_internals import SCHEMA, metadata_of
from api.schema.fields import UNRECORDED
from model.access.history import KEPT_FOR, summary_of
from model.access.roles import Role
from model.services.access import create_token, revoke_token
from tests.api.walk import request_for, root_fields
from tests.subscriber import connected

HISTORY = """query($first: Int! = 250, $after: String, $search: String) {
  history(first: $first, after: $after, search: $search) {
    pageInfo { hasNextPage endCursor }
    nodes { action subject outcome reason author { name role account } arguments { name value } }
  }
}"""
ROUTINE = {"claimJob", "startAttempt", "heartbeat", "finishAttempt", "pauseRunner"}


async def entries(rig, **variables):
    return (await rig.query(HISTORY, **variables))["history"]["nodes"]


async def test_every_mutation_is_entered_but_for_runners_routine(rig):
    names = [name for _, name in root_fields("mutation")]
    for name in names:
        request = request_for("mutation", name, depth=0)
        await rig.post(request["query"], **request["variables"])
    found = await entries(rig)
    assert [each["action"] for each in reversed(found)] == [n for n in names if n not in ROUTINE]
    assert "UNKNOWN" not in {each["outcome"] for each in found}
    fields = SCHEMA.mutation_type.fields
    assert {name for name in names if metadata_of(fields[name]).get(UNRECORDED)} == ROUTINE


async def test_an_entry_says_who_changed_what_and_whether_it_was_refused(rig, linear):
    linear.create_issue("RIG")
    await rig.sync()
    id = (await rig.issue("RIG-1"))["id"]
    member = await create_token(rig.store, "Lee", Role.MEMBER, "lee@acme.test")
    async with connected(rig.url, member) as client:
        await client.subscribe(
            f"""mutation {{
              made: setIssueState(ref: "{id}", state: BLOCKED) {{ key }}
              refused: setIssueState(ref: "RIG-9", state: DONE) {{ key }}
            }}"""
        )
        await client.message()
    await revoke_token(rig.store, "Lee")
    admin = await create_token(rig.store, "Dana", Role.ADMIN)
    rig.session.headers["Authorization"] = f"Bearer {admin}"
    await rig.query('mutation { removeFallback(id: "none") }')

    unchanged, _, revoked, refused, made, created = await entries(rig)

    assert made == {
        "action": "setIssueState",
        "subject": "RIG-1",
        "outcome": "ACCEPTED",
        "reason": None,
        "author": {"name": "Lee", "role": "MEMBER", "account": "lee@acme.test"},
        "arguments": [{"name": "ref", "value": id}, {"name": "state", "value": "BLOCKED"}],
    }
    assert (refused["outcome"], "RIG-9" in refused["reason"]) == ("REFUSED", True)
    assert unchanged["outcome"] == "REFUSED"
    assert [(each["action"], each["subject"]) for each in (created, revoked)] == [
        ("createToken", "Lee"),
        ("revokeToken", "Lee"),
    ]
    assert await entries(rig, search=" rig-1") == [made]
    assert member not in str(await rig.sql("SELECT e::text FROM history_entry e"))


async def test_the_history_is_paged_and_pruned(rig):
    for name in "abc":
        await rig.query(f'mutation {{ createTeam(key: "{name}", name: "{name}") {{ id }} }}')
    first = (await rig.query(HISTORY, first=2))["history"]
    rest = (await rig.query(HISTORY, first=2, after=first["pageInfo"]["endCursor"]))["history"]
    assert [each["subject"].lower() for each in first["nodes"] + rest["nodes"]] == ["c", "b", "a"]
    assert [each["pageInfo"]["hasNextPage"] for each in (first, rest)] == [True, False]
    assert "endCursor" in (await rig.post(HISTORY, after="9" * 30))["errors"][0]["message"]

    aged = "UPDATE history_entry SET at = at - $1::interval WHERE lower(subject) = $2"
    await rig.sql(aged, KEPT_FOR + timedelta(days=1), "a")
    await rig.sql(aged, KEPT_FOR - timedelta(days=1), "b")
    await rig.laneway.upkeep()
    assert len(await entries(rig)) == 2


def test_no_secret_and_no_long_text_is_kept():
    given = {
        "token": "abc",
        "body": "Hello",
        "name": "x" * 201,
        "repo": "https://dana:made-up@git.acme.test/a/b",
        "reason": f"use lw_{'a' * 43}",
        "rules": [{"clientSecret": "abc"}] * 11,
        "absent": None,
    }
    assert summary_of(given) == {
        "token": "(hidden)",
        "body": "(5 characters)",
        "name": "(201 characters)",
        "repo": "https://(hidden)@git.acme.test/a/b",
        "reason": "use (hidden)",
        "rules": [*[{"clientSecret": "(hidden)"}] * 10, "(1 more)"],
    }
