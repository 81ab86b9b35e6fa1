from datetime import timedelta

import pytest
from cryptography.hazmat.primitives import serialization as pem
from cryptography.hazmat.primitives.asymmetric import rsa

from ingest.errors import CredentialRefused
from model.items.keys import ScopeName
from model.tickets.ticket import ActorKind, Blocker
from tests.ingest.providers.github.steps import by_id, client_of, say, ticket


@pytest.fixture(scope="module")
def keys():
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    private = key.private_bytes(
        pem.Encoding.PEM, pem.PrivateFormat.TraditionalOpenSSL, pem.NoEncryption()
    )
    public = key.public_key().public_bytes(pem.Encoding.PEM, pem.PublicFormat.SubjectPublicKeyInfo)
    return private.decode(), public.decode()


@pytest.fixture
def app(github, http_context, keys):
    private, github.app_public_key = keys
    github.installations = {"Acme": 7}

    def connect(**settings):
        usual = {"app_id": github.app_id, "app_private_key": private}
        return client_of(github, http_context, **usual | settings)

    return connect


async def test_each_owner_is_read_through_its_own_installation(github, app):
    github.page_cap = 1
    github.add_scope("other/tool")
    github.installations["other"] = 8
    issues = [github.create_issue(scope) for scope in ("acme/web", "other/tool", "acme/api")]
    client = app()
    for _ in range(2):
        reading = await client.read([by_id(github, issue) for issue in issues])
        assert {each.handle.provider_id for each in reading.items} == set(issues)
    assert sorted(owner for owner, _ in github.tokens.values()) == ["acme", "other"]


async def test_a_token_that_has_expired_is_minted_again(github, app):
    client = app()
    await client.whoami()
    github.skew = timedelta(hours=2)
    assert await client.whoami() == "laneway[bot]"
    assert len(github.tokens) == 2


async def test_an_app_that_was_installed_again_recovers(github, app):
    client = app()
    await client.whoami()
    github.installations, github.tokens = {"acme": 9}, {}
    with pytest.raises(CredentialRefused, match="check that it is installed"):
        await client.whoami()
    assert await client.whoami() == "laneway[bot]"


async def test_an_owner_without_the_app_shows_no_repository(github, app):
    github.add_scope("other/tool")
    assert await app().find_scope(ScopeName("other/tool")) is None


async def test_a_token_is_a_persons_and_an_app_is_not(client, app):
    own = await client.own_account()
    assert (own.name, own.identity) == ("laneway", "github:laneway")
    assert await app().own_account() is None


async def test_a_key_on_one_line_works(app, keys):
    assert await app(app_private_key=keys[0].replace("\n", "\\n")).whoami() == "laneway[bot]"


async def test_each_fault_of_an_app_names_its_fix_and_no_secret(github, app, keys):
    for key in ("/etc/laneway/app.pem", keys[0][:300], keys[1]):
        with pytest.raises(CredentialRefused, match="is not an RSA private key") as refusal:
            await app(app_private_key=key).whoami()
        assert key not in str(refusal.value)
    with pytest.raises(CredentialRefused, match="GITHUB_APP_ID"):
        await app(app_id="1").whoami()
    github.installations = {}
    with pytest.raises(CredentialRefused, match="installed nowhere"):
        await app().whoami()


async def test_the_apps_writes_are_the_credentials_and_a_namesakes_are_not(github, app):
    client, id = app(), github.create_issue("acme/web")
    own = await say(client, github, id, "Started")
    with github.acting_as("laneway"):
        github.post_comment(id, github.issue(id).comments[0].body)
    bot, user = (await ticket(client, github, id)).comments
    assert (bot.id, bot.author.kind, bot.author.is_credential) == (str(own), ActorKind.BOT, True)
    assert (user.id[:3], user.author.is_credential) == ("IC_", False)
    assert await client.writer.has_comment(by_id(github, id), own)


async def test_a_blocker_that_the_app_cannot_see_counts_while_it_is_open(github, app):
    github.add_scope("other/tool")
    client, id, hidden = app(), github.create_issue("acme/web"), github.create_issue("other/tool")
    github.block(id, hidden)
    unreadable = Blocker(None, "an issue that the credential may not read")
    assert (await ticket(client, github, id)).blockers == (unreadable,)
    github.edit_issue(hidden, progress="done")
    assert (await ticket(client, github, id)).blockers == ()


async def test_an_app_is_told_when_it_may_not_write(github, app):
    assert await app().writer.advice([ScopeName("acme/web")], ["github:dana"]) == []
    github.refuse_writes = True
    [advice] = await app().writer.advice([ScopeName("acme/web")], [])
    assert advice.must_fix
    assert "give the App write access to Issues" in advice.text


async def test_an_app_is_told_what_its_pull_requests_lack(github, app):
    scopes = [ScopeName("acme/web")]
    assert await app().pull_requests.advice(scopes) == []
    github.denied |= {"checks", "actions"}
    [advice] = await app().pull_requests.advice(scopes)
    assert not advice.must_fix
    assert advice.text.endswith("read access to Checks, Actions")
    github.refuse_writes = True
    [advice] = await app().pull_requests.advice(scopes)
    assert advice.must_fix
    assert "give the App write access to Pull requests" in advice.text
