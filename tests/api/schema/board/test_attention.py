"""What waits for a person, and that no one is given another's answer."""

from datetime import timedelta

import pytest

from model.access.roles import Role
from model.services.access import create_token
from tests.subscriber import connected

FIELDS = "reason since item { key }"
ATTENTION = f"query($person: String) {{ attention(person: $person) {{ {FIELDS} }} }}"
DAY = timedelta(days=1)
SAVE = """mutation($name: String!, $path: String!, $shared: Boolean! = false) {
  saveView(name: $name, path: $path, shared: $shared) { id name path }
}"""
DELETE = "mutation($id: ID!) { deleteView(id: $id) { name } }"


def brief(attention):
    return [(each["reason"], each["item"]["key"].rpartition("/")[2]) for each in attention]


@pytest.fixture
async def rig(rig_for, linear, github):
    return await rig_for(linear, github)


async def members(rig, *logins):
    return [await create_token(rig.store, x, Role.MEMBER, f"github:{x}") for x in logins]


async def post(rig, token, query, **variables):
    rig.session.headers["Authorization"] = f"Bearer {token}"
    response = await rig.post(query, **variables)
    return (
        response["errors"][0]["message"]
        if "errors" in response
        else next(iter(response["data"].values()))
    )


async def test_each_reason_at_every_provider_comes_oldest_first(rig, linear, github):
    now, repo = linear.now(), github.scope_names[0]
    blocked, late, done, others = (
        linear.create_issue("RIG", assignee=who, at=now - 20 * DAY)
        for who in ("dana", "dana", "dana", "lee")
    )
    for each in (blocked, others):
        linear.set_state(each, "Blocked", at=now - 12 * DAY)
    for each in (late, done):
        linear.set_due_date(each, (now - 5 * DAY).date())
    linear.edit_issue(done, progress="done")
    failing, contested, conflicting, ready = (
        github.open_pull(repo, author="dana") for _ in range(4)
    )
    theirs, draft = (github.open_pull(repo, author="lee", draft=x) for x in (False, True))
    for each in (theirs, draft):
        github.request_review(each, "dana")
    github.set_checks(failing, "failure")
    github.review(contested, "lee", "changes_requested")
    github.set_conflict(conflicting, True)
    github.review(ready, "lee", "approved")
    await rig.sync()
    await rig.sync()
    await rig.query(
        'mutation { setAlias(alias: "github:dana", canonical: "dana@example.com") { alias } }'
    )

    found = (await rig.query(ATTENTION, person=" GitHub:Dana "))["attention"]

    name = repo.rpartition("/")[2]
    assert brief(found)[:2] == [("BLOCKED", "RIG-1"), ("OVERDUE", "RIG-2")]
    assert sorted(brief(found)[2:]) == [
        ("CHANGES_REQUESTED", f"{name}#2"),
        ("CHECKS_FAILED", f"{name}#1"),
        ("CONFLICT", f"{name}#3"),
        ("READY_TO_MERGE", f"{name}#4"),
        ("REVIEW_REQUESTED", f"{name}#5"),
    ]
    assert found[0]["since"][:10] == str((now - 12 * DAY).date())
    assert found[1]["since"] == f"{(now - 4 * DAY).date()}T00:00:00+00:00"
    assert found == (await rig.query(ATTENTION, person="dana@example.com"))["attention"]

    github.skew += timedelta(seconds=5)
    github.request_review(contested, "lee")
    await rig.deliver()
    again = brief((await rig.query(ATTENTION, person="github:dana"))["attention"])
    assert set(brief(found)) - set(again) == {("CHANGES_REQUESTED", f"{name}#2")}


async def test_one_persons_answer_reaches_no_other(rig, github):
    repo = github.scope_names[0]
    first, second = (github.open_pull(repo, author="kim") for _ in range(2))
    github.request_review(first, "dana")
    await rig.sync()
    dana, lee = await members(rig, "dana", "lee")
    nobody = await create_token(rig.store, "script", Role.MEMBER)
    # A cacheable field beside it must not make the whole response so.
    query = f"{{ attention {{ {FIELDS} }} board {{ revision }} }}"

    for _ in range(2):
        assert [len(await post(rig, token, query)) for token in (dana, lee, nobody)] == [1, 0, 0]

    async with connected(rig.url, dana) as to_dana, connected(rig.url, lee) as to_lee:
        for client, count in ((to_dana, 1), (to_lee, 0)):
            await client.subscribe(f"subscription {{ day {{ attention {{ {FIELDS} }} }} }}")
            assert len((await client.next())["attention"]) == count
        github.request_review(second, "lee")
        await rig.deliver()
        assert [key[-2:] for _, key in brief((await to_lee.next())["attention"])] == ["#2"]
        github.review(first, "dana", "commented")
        await rig.deliver()
        assert (await to_dana.next())["attention"] == []


async def test_a_view_is_its_owners_until_it_is_shared(rig):
    dana, lee = await members(rig, "dana", "lee")
    admin = await create_token(rig.store, "admin", Role.ADMIN)

    async def names(token):
        return [each["name"] for each in await post(rig, token, "{ savedViews { name } }")]

    own = await post(rig, dana, SAVE, name="  My   bugs ", path="https://board.example/?label=bug")
    shared = await post(rig, dana, SAVE, name="Stand-up", path="/?cycle=current", shared=True)
    assert (own["name"], own["path"]) == ("My bugs", "/?label=bug")
    assert [await names(x) for x in (dana, lee, admin)] == [
        ["My bugs", "Stand-up"],
        ["Stand-up"],
        ["Stand-up"],
    ]
    assert (await post(rig, dana, SAVE, name="my bugs", path="/pulls"))["id"] == own["id"]
    assert (await post(rig, lee, SAVE, name="Stand-up", path="/"))["id"] != shared["id"]
    assert "no saved view" in await post(rig, admin, DELETE, id=own["id"])
    assert "only dana" in await post(rig, lee, DELETE, id=shared["id"])
    assert await post(rig, admin, DELETE, id=shared["id"]) == {"name": "Stand-up"}
    for path in ("//other.example", "/\\other.example", "/\t/other.example", "javascript:x", ""):
        assert "one of this server's pages" in await post(rig, dana, SAVE, name="x", path=path)
    assert "from 1 to 80" in await post(rig, dana, SAVE, name=" ", path="/")
