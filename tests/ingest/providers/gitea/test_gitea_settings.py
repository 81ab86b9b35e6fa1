import pytest
from pydantic import ValidationError

from ingest.providers.gitea.settings import GiteaSettings, parse_repository
from model.errors import Refused

ACCOUNT = GiteaSettings(token="made-up", url="https://git.example.com/forge")


@pytest.mark.parametrize(
    "typed",
    [
        "git.example.com/forge",
        " https://git.example.com/forge/\r\n",
        "https://git.example.com/forge/api/v1/",
        "https://git.example.com/forge/api/swagger",
    ],
)
def test_the_address_as_people_paste_it(typed):
    assert GiteaSettings(url=typed).rest_url == "https://git.example.com/forge/api/v1"


def test_a_credential_in_the_address_is_refused():
    with pytest.raises(ValidationError, match="set GITEA_TOKEN"):
        GiteaSettings(url="https://dana:hunter2@git.example.com")


def test_there_is_no_default_server():
    assert GiteaSettings(token="made-up").missing == "LANEWAY_GITEA_URL"
    assert ACCOUNT.missing is None


@pytest.mark.parametrize(
    ("typed", "scope"),
    [
        (" Acme/Shop\r", "acme/shop"),
        ("acme/*", "acme/*"),
        ("https://git.example.com/forge/acme/shop/pulls/7/files?style=split", "acme/shop"),
        ("git.example.com/forge/acme/shop", "acme/shop"),
        ("https://git.example.com/forge/acme/shop.git", "acme/shop"),
        ("git@git.example.com:acme/shop.git", "acme/shop"),
        ("ssh://git@git.example.com:2222/acme/shop.git", "acme/shop"),
        ("https://git.example.com/forge/acme", "acme/*"),
        ("https://git.example.com/forge/org/acme/dashboard", "acme/*"),
    ],
)
def test_a_repository_as_people_paste_it(typed, scope):
    assert parse_repository(typed, ACCOUNT) == scope


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("shop", "such as acme/shop"),
        ("acme/..", "such as acme/shop"),
        ("acme/shop/issues", "such as acme/shop"),
        ("https://dana:hunter2@other.example.com/acme/shop", "is at other.example.com"),
    ],
)
def test_anything_else_is_refused_in_words(typed, said):
    with pytest.raises(Refused, match=said) as refusal:
        parse_repository(typed, ACCOUNT)
    assert "hunter2" not in str(refusal.value)
