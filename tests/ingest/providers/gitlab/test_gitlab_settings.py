import pytest

from ingest.providers.gitlab.settings import GitLabSettings, parse_project
from model.errors import Refused

CLOUD = GitLabSettings()
OWN = GitLabSettings(url="https://Code.Example.com:8443/gitlab/")


@pytest.mark.parametrize(
    ("entry", "account", "name"),
    [
        pytest.param(" Acme/Platform/API\r\n", CLOUD, "acme/platform/api", id="case and spaces"),
        pytest.param("acme/*", CLOUD, "acme/*", id="a group"),
        pytest.param("acme/platform/*", CLOUD, "acme/platform/*", id="a subgroup"),
        pytest.param("https://gitlab.com/a/b/c/", CLOUD, "a/b/c", id="a project's URL"),
        pytest.param("gitlab.com/a/b", CLOUD, "a/b", id="a URL with no scheme"),
        pytest.param("https://gitlab.com/a/b/-/issues/4#note_1", CLOUD, "a/b", id="an issue's URL"),
        pytest.param("https://gitlab.com/groups/a/b/-/issues", CLOUD, "a/b/*", id="a group's URL"),
        pytest.param("https://user:pw@gitlab.com/a/b.git", CLOUD, "a/b", id="a clone URL"),
        pytest.param("git@gitlab.com:a/b/c.git", CLOUD, "a/b/c", id="an SSH address"),
        pytest.param("https://code.example.com:8443/gitlab/a/b", OWN, "a/b", id="under a prefix"),
        pytest.param("gitlab/b", OWN, "gitlab/b", id="a group named like the prefix"),
        pytest.param("git@code.example.com:gitlab/b.git", OWN, "gitlab/b", id="SSH has no prefix"),
        pytest.param("joe.bloggs/.dotfiles", CLOUD, "joe.bloggs/.dotfiles", id="dots"),
    ],
)
def test_what_people_type_names_a_project(entry, account, name):
    assert parse_project(entry, account) == name


@pytest.mark.parametrize(
    "entry", ["", "api", "*", "a/*/b", "a b/c", "a//b", "../..", "a/" * 30 + "b", "a/" + "b" * 9999]
)
def test_a_bad_entry_is_refused_with_a_good_one(entry):
    with pytest.raises(Refused, match="acme/platform/api"):
        parse_project(entry, CLOUD)


@pytest.mark.parametrize(
    "url", ["https://me:glpat-secret@other.example/a/b", "https://me:glpat-secret@gitlab.com/a"]
)
def test_a_refused_url_is_not_quoted_with_its_password(url):
    with pytest.raises(Refused) as refusal:
        parse_project(url, CLOUD)
    assert "glpat-secret" not in str(refusal.value)


@pytest.mark.parametrize(
    "url", ["code.example.com", " https://code.example.com/ ", "https://code.example.com/api/v4/"]
)
def test_the_address_is_taken_as_people_paste_it(url):
    account = GitLabSettings(url=url)
    assert (account.site, account.item_host) == ("https://code.example.com", "code.example.com")


def test_bots_are_a_comma_list_of_usernames():
    assert GitLabSettings(linkback_bots=" @Linear, sync ,").linkback_bots == ("linear", "sync")


def test_an_account_needs_only_a_token():
    assert (CLOUD.missing, GitLabSettings(token="t").missing) == ("GITLAB_TOKEN", None)
