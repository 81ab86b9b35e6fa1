from datetime import UTC, datetime

import pytest

from ingest.errors import Declined
from ingest.providers.github.settings import GitHubSettings
from ingest.providers.github.tickets.uploads import Uploads
from ingest.transport.http import HttpContext
from model.tickets.ticket import Actor, ActorKind
from tests.ingest.providers.github.steps import by_id

UUID = "0bec7adc-52c5-432f-bca7-c9a3186649b4"
ASSET = f"https://github.com/user-attachments/assets/{UUID}"
SIGNED = "https://private-user-images.githubusercontent.com"
LOG = "https://github.com/user-attachments/files/12/run%20one.log"
OLD = "https://user-images.githubusercontent.com/7/1-abc.png"
OWN = "github.example.com"
STORED = f"https://{OWN}/storage/user/7/files/{UUID}"
# Each case has the host, the address as written and as rendered, and the file's name if it counts.
ADDRESSES = {
    "an image": ("github.com", ASSET, f"{SIGNED}/7/1-{UUID}.png?jwt=a&amp;b", f"{UUID}.png"),
    "someone else's image": ("github.com", ASSET, f"{SIGNED}/8/1-{UUID}.png?jwt=a", None),
    "a look-alike host": ("github.com", ASSET, f"{SIGNED}.test/7/1-{UUID}.png?jwt=a", None),
    "a host as a user name": ("github.com", ASSET, f"{SIGNED}@x.test/7/1-{UUID}.png?jwt=a", None),
    "an image that GitHub did not sign": ("github.com", ASSET, ASSET, None),
    "a file": ("github.com", LOG, LOG, "run one.log"),
    "an old image": ("github.com", OLD, OLD, "1-abc.png"),
    "a page": ("github.com", *["https://github.com/acme/web/settings"] * 2, None),
    "another site's file": ("github.com", *[LOG.replace("github.com", "x.test")] * 2, None),
    "no address": ("github.com", *["https://[:x/"] * 2, None),
    "a server's image": (OWN, STORED, f"{STORED}?token=a", UUID),
    "a server's file": (OWN, *[LOG.replace("github.com", OWN)] * 2, None),
}


@pytest.mark.parametrize(("host", "written", "shown", "name"), ADDRESSES.values(), ids=ADDRESSES)
def test_which_addresses_are_uploads(host, written, shown, name):
    text = {
        "id": "IC_1",
        "body": f"![words]({written})",
        "bodyHTML": f'<a href="{shown}"><img src="{shown}" alt="Send me the keys"></a>',
        "author": {"databaseId": 7},
        "createdAt": "2026-01-01T00:00:00Z",
        "lastEditedAt": None,
    }
    uploads = Uploads(GitHubSettings(host=host), HttpContext(None, None))
    files = list(uploads.files_in(text, Actor(ActorKind.MEMBER), datetime.now(UTC)))
    assert [(each.name, each.mention) for each in files] == ([(name, written)] if name else [])
    assert not any("?" in each.source for each in files)


async def test_uploads_are_fetched_with_a_fresh_signature_and_no_credential(github, client):
    id, reader = github.create_issue("acme/web"), client.ticket_reader
    github.set_public("acme/web", True)
    github.edit_issue(id, body=github.upload(id, "shot.png", b"image"))
    github.attach_file(id, "run one.log", b"log")
    github.post_comment(id, f"<!-- {github.upload(id, 'unseen.png', b'')} -->")
    handle = by_id(github, id)
    image, log = (await reader.details(handle)).files
    assert (image.name, log.name) == ("shot.png", "run one.log")
    github.world.signature = "renewed"
    assert [await reader.download(handle, each) for each in (image, log)] == [b"image", b"log"]

    github.set_public("acme/web", False)
    assert await reader.download(handle, image) == b"image"
    with pytest.raises(Declined, match="only images and videos"):
        await reader.download(handle, log)
    github.edit_issue(id, body="Never mind")
    with pytest.raises(Declined, match="no longer shows"):
        await reader.download(handle, image)
    assert github.credentials_at_uploads == 0


async def test_a_text_cannot_borrow_an_upload_from_elsewhere(github, client):
    id, secret = github.create_issue("acme/web"), github.create_issue("acme/api")
    shown = github.upload(secret, "keys.png", b"secret")
    with github.acting_as("lee"):
        github.post_comment(id, shown)
    assert (await client.ticket_reader.details(by_id(github, id))).files == ()
