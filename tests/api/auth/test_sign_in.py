"""Who gets in by OpenID Connect, and how their sessions end."""

from contextlib import AsyncExitStack

import pytest
from joserfc.jwk import ECKey
from yarl import URL

from model.access.roles import Role
from model.errors import Refused
from model.services.access import create_token
from model.services.teams.rule_edits import set_alias
from model.store.access import tenants
from tests.api.auth.issuer import CLIENT_ID, SECRET, running_issuer
from tests.process import laneway, serving
from tests.sign_in import serving_sign_in
from tests.subscriber import connected
from tests.support import eventually

LISTS = {
    "oidc_members": " Acme.test, guest@other.test, Group: Crew",
    "oidc_admins": "dana@acme.test",
}
VIEWER = "{ viewer { key name role accounts } }"


def person(email, **claims):
    return {"sub": email, "email": email, "email_verified": True, "groups": [], **claims}


DANA, LEE = person("dana@acme.test"), person("lee@acme.test")


class Site:
    """It follows no redirect and keeps no cookie, so that a test sees each."""

    def __init__(self, rig, issuer, url):
        self.rig, self.issuer, self.url = rig, issuer, url

    async def send(self, method, path, cookies=None, headers=None, **options):
        jar = "; ".join(f"{name}={value}" for name, value in (cookies or {}).items())
        headers = {"Cookie": jar, **(headers or {})}
        async with self.rig.session.request(
            method, self.url + path, headers=headers, allow_redirects=False, **options
        ) as response:
            response.said = await response.text()
            response.jar = {name: each.value for name, each in response.cookies.items()}
            return response

    async def begin(self, claims, back="/"):
        started = await self.send("GET", "/session/oidc", params={"next": back})
        return started.jar, self.issuer.authorize(started.headers["Location"], claims)

    async def finish(self, cookies, query):
        return await self.send("GET", "/session/oidc/callback", cookies, params=query)

    async def attempt(self, claims, back="/"):
        return await self.finish(*await self.begin(claims, back))

    async def sign_in(self, claims):
        return (await self.attempt(claims)).jar.get("laneway_token")

    async def ask(self, secret, query=VIEWER):
        """Return the one field's value, or None without access."""
        reply = await self.send(
            "POST", "/graphql", {"laneway_token": secret}, json={"query": query}
        )
        if reply.status == 401:
            return None
        [value] = (await reply.json())["data"].values()
        return value


@pytest.fixture
async def issuer():
    async with running_issuer() as issuer:
        yield issuer


@pytest.fixture
async def start(rig, issuer):
    async with AsyncExitStack() as stack:

        async def start_(secret=SECRET, **settings):
            server = serving_sign_in(rig, issuer.url, CLIENT_ID, secret, **LISTS | settings)
            return Site(rig, issuer, await stack.enter_async_context(server))

        yield start_


@pytest.fixture
async def site(start):
    return await start()


async def test_only_a_verified_claim_on_a_list_admits(site):
    for claims, role in [
        (DANA, "ADMIN"),
        (person("Dana@ACME.test"), "ADMIN"),
        (LEE, "MEMBER"),
        (person("guest@other.test", email_verified="true"), "MEMBER"),
        (person("x@other.test", groups=["CREW"]), "MEMBER"),
        (person("lee@acme.test", name="dana@acme.test"), "MEMBER"),
        (person("x@other.test", name="dana@acme.test", groups=["acme.test", "@acme.test"]), None),
        (person("dana@acme.test", email_verified=False), None),
        (person("dana@acme.test", email_verified="false"), None),
        (person("dana@acme.test", email_verified=None), None),
        (person("x@sub.acme.test"), None),
        (person("x@notacme.test"), None),
        (person("x@acme.test@other.test"), None),
        (person("\N{KELVIN SIGN}im@acme.test"), None),
        (person("group:crew", groups={"crew": 1}), None),
    ]:
        reply = await site.attempt(claims)
        viewer = await site.ask(reply.jar.get("laneway_token"))
        assert (viewer and viewer["role"], reply.status) == (role, 303 if role else 403), claims


async def test_a_refusal_shows_the_persons_words_as_text(site):
    reply = await site.attempt(
        {"sub": "1", "name": "<b>Mal</b>\0", "email_verified": False, "groups": []}
    )
    assert "&lt;b&gt;Mal&lt;/b&gt;, with no verified address" in reply.said
    assert not await site.rig.sql("SELECT FROM sign_in")


async def test_claims_that_the_id_token_lacks_come_from_the_same_subjects_userinfo(site, issuer):
    issuer.userinfo = LEE
    assert (await site.ask(await site.sign_in({"sub": LEE["sub"]})))["role"] == "MEMBER"
    assert (await site.attempt({"sub": "another"})).status == 502
    # That one address is verified says nothing of another.
    mixed = await site.sign_in({"sub": LEE["sub"], "email": DANA["email"]})
    assert (await site.ask(mixed))["role"] == "MEMBER"


async def test_an_id_token_that_is_not_for_this_attempt_admits_nobody(site, issuer):
    wrong = [{"aud": "other"}, {"aud": "other", "azp": CLIENT_ID}, {"nonce": "other"}, {"exp": 1}]
    for claims in [*wrong, {"iss": f"{issuer.url}/other"}]:
        reply = await site.attempt(DANA | claims)
        assert (reply.status, reply.jar.get("laneway_token")) == (502, None), claims
    issuer.signing_key = ECKey.generate_key("P-256")
    assert (await site.attempt(DANA)).status == 502


async def test_only_the_browser_that_began_can_finish_and_only_once(site):
    (cookies, query), (others, _) = await site.begin(DANA), await site.begin(LEE)
    for jar in ({}, others, {"laneway_attempt": "%%%"}):
        assert (await site.finish(jar, query)).status == 400
    declined = await site.finish(cookies, {"state": query["state"], "error": "access_denied"})
    assert (declined.status, "access_denied" in declined.said) == (403, True)
    assert (await site.finish(cookies, query)).status == 303
    assert (await site.finish(cookies, query)).status == 502


async def test_a_wrong_client_secret_is_logged_and_not_shown(start, capsys):
    reply = await (await start("made-up-wrong-secret")).attempt(DANA)
    logged = "".join(capsys.readouterr())
    assert (reply.status, "invalid_client" in logged) == (502, True)
    assert "made-up" not in logged + reply.said


async def test_the_way_back_stays_on_this_site(site):
    assert (await site.attempt(LEE, "/pulls?q=a%20b")).headers["Location"] == "/pulls?q=a%20b"
    for back in ("//a.test", "/\\a.test", "/\t/a.test", "https://a.test", "", "/session/oidc"):
        assert (await site.attempt(LEE, back)).headers["Location"] == "/", back


async def test_cookies_are_secure_behind_a_proxy(site, start):
    assert not (await site.attempt(LEE)).cookies["laneway_token"]["secure"]
    forwarded = await site.send("GET", "/session/oidc", headers={"X-Forwarded-Proto": "https"})
    assert forwarded.cookies["__Host-laneway_attempt"]["secure"]

    public = await start(public_url="https://board.acme.test")
    started = await public.send("GET", "/session/oidc")
    callback = URL(started.headers["Location"]).query["redirect_uri"]
    assert callback == "https://board.acme.test/session/oidc/callback"
    cookie = (await public.attempt(LEE)).cookies["laneway_token"]
    assert (cookie["secure"], cookie["httponly"], cookie["samesite"]) == (True, True, "Lax")


async def test_a_sign_in_is_its_subject_and_gains_accounts_only_by_address_or_alias(site, rig):
    first = await site.sign_in(LEE)
    key = (await site.ask(first))["key"]
    await set_alias(rig.store, key, "github:lee")
    assert (await site.ask(first))["accounts"] == ["github:lee", "lee@acme.test", key]

    renamed = await site.ask(await site.sign_in(LEE | {"email": "lee.b@acme.test"}))
    assert (renamed["key"], renamed["accounts"]) == (key, ["github:lee", "lee.b@acme.test", key])
    assert await site.ask(first) is None

    heir = await site.ask(await site.sign_in(person("lee.b@acme.test", name="github:lee")))
    assert heir["accounts"] == ["lee.b@acme.test", heir["key"]]
    unverified = person("dana@acme.test", email_verified=False, groups=["crew"])
    stranger = await site.ask(await site.sign_in(unverified))
    assert (stranger["role"], stranger["accounts"]) == ("MEMBER", [stranger["key"]])


async def test_setting_it_up_closes_a_process_that_has_no_such_setting(rig, start):
    async with connected(rig.url) as client:
        site = await start()
        assert await client.closed() == 4403
    plain = Site(rig, None, rig.url)
    assert [await plain.ask(None), await site.ask(None)] == [None, None]
    assert await site.ask(await create_token(rig.store, "script", Role.READ))


async def test_a_session_ends_in_every_process_with_its_sockets(site, start, rig):
    other = await start(public_url=site.url)
    admin = (await other.finish(*await site.begin(DANA))).jar["laneway_token"]

    async def sign_out(secret):
        await site.send("DELETE", "/session", {"laneway_token": secret})
        assert await site.ask(secret) is None

    async def end(secret):
        key = (await site.ask(secret))["key"]
        ended = await site.ask(admin, f'mutation {{ endSessions(signIn: "{key}") {{ sessions }} }}')
        assert ended == {"sessions": 0}

    async def expire(_):
        await rig.sql("UPDATE session SET expires_at = now() WHERE role = 'MEMBER'")

    for ending in (sign_out, end, expire):
        secret = await site.sign_in(LEE)
        async with connected(other.url, headers={"Cookie": f"laneway_token={secret}"}) as client:
            await ending(secret)
            assert await client.closed() == 4403
        assert await other.ask(secret) is None
    assert admin not in str(await rig.sql("SELECT session::text FROM session"))
    history = await site.ask(admin, "{ history { nodes { action author { account } } } }")
    assert [(each["action"], each["author"]["account"]) for each in history["nodes"]][1:4] == [
        ("endSessions", "dana@acme.test"),
        ("signIn", "lee@acme.test"),
        ("signOut", "lee@acme.test"),
    ]


async def test_the_lists_of_the_next_start_hold_for_live_sessions_and_older_processes(site, start):
    guest = person("guest@other.test")
    dana, lee, visitor = [await site.sign_in(each) for each in (DANA, LEE, guest)]

    newer = await start(oidc_members="acme.test", oidc_admins="")

    assert [bool(await newer.ask(each)) for each in (dana, lee, visitor)] == [False, True, False]

    async def has_ended_in_the_older_process():
        return await site.ask(visitor) is None

    await eventually(has_ended_in_the_older_process)
    assert (await site.attempt(guest)).status == 403
    assert (await site.ask(await site.sign_in(DANA)))["role"] == "MEMBER"


async def test_people_are_members_of_the_named_tenant_alone(rig, linear, site, start):
    linear.create_issue("RIG")
    await rig.sync()
    issues, before = "{ issues { totalCount } }", await site.sign_in(DANA)
    assert await site.ask(before, issues) == {"totalCount": 1}
    with pytest.raises(Refused, match="tenant create acme"):
        await start(oidc_tenant="acme")

    await tenants.create(rig.database, "acme")
    moved = await start(oidc_tenant=" Acme")

    assert await moved.ask(before) is None
    assert await moved.ask(await moved.sign_in(DANA), issues) == {"totalCount": 0}


async def test_serve_and_doctor_take_the_settings(rig, issuer):
    flags = ("--database-url", rig.database_url)
    env = {f"LANEWAY_{name.upper()}": value for name, value in LISTS.items()} | {
        "LANEWAY_OIDC_ISSUER": f"{issuer.url}/",
        "LANEWAY_OIDC_CLIENT_ID": CLIENT_ID,
        "OIDC_CLIENT_SECRET": SECRET,
        "LANEWAY_LOG_LEVEL": "debug",
    }
    async with serving("serve", *flags, "--role", "api", env=env) as server:
        site = Site(rig, issuer, server.url)
        assert (await site.ask(await site.sign_in(DANA)))["role"] == "ADMIN"
    checked = await laneway("doctor", *flags, env=env | {"LANEWAY_OIDC_ISSUER": f"{issuer.url}/x"})
    assert "FIX   the issuer: it answered HTTP 404" in checked.out
    assert "/session/oidc/callback" in checked.out
    assert SECRET not in server.log + checked.out + checked.err
