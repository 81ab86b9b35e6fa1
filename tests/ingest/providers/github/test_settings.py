import pytest
from pydantic import ValidationError

from ingest.providers.github.settings import GitHubSettings, parse_repository
from model.errors import Refused


@pytest.mark.parametrize(
    ("entry", "scope"),
    [
        (" Acme/Web\r\n", "acme/web"),
        ("acme/web/", "acme/web"),
        ("acme/.github", "acme/.github"),
        ("acme/next.js", "acme/next.js"),
        ("ACME/*", "acme/*"),
        ("https://github.com/acme/*", "acme/*"),
        ("https://github.com/Acme/Web", "acme/web"),
        ("https://www.github.com/acme/web/pull/7/files?w=1", "acme/web"),
        ("https://github.com/acme/web?tab=readme", "acme/web"),
        ("https://github.com/acme/web.git", "acme/web"),
        ("github.com/acme/web", "acme/web"),
        ("git@github.com:acme/web.git", "acme/web"),
        ("ssh://git@github.com:22/acme/web.git", "acme/web"),
    ],
)
def test_a_repository_as_typed_or_pasted(entry, scope):
    assert parse_repository(entry, GitHubSettings()) == scope


@pytest.mark.parametrize(
    "entry",
    [
        "web",
        "acme/",
        "*/*",
        "acme/web*",
        "acme/..",
        "acme/my web",
        "acme/web/docs",
        "acme/web#7",
        "github.com/acme",
        "https://github.com/acme",
        "https://gitlab.com/acme/web",
    ],
)
def test_a_bad_entry_is_named_beside_a_good_one(entry):
    with pytest.raises(Refused, match="such as acme/web") as refusal:
        parse_repository(entry, GitHubSettings())
    assert repr(entry) in str(refusal.value)


def test_a_refusal_does_not_repeat_the_token_in_a_url():
    with pytest.raises(Refused) as refusal:
        parse_repository("https://dana:ghp_secret@git.example.com/acme/web", GitHubSettings())
    assert "ghp_secret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("host", "item_host", "api", "rest"),
    [
        ("github.com", "github.com", "api.github.com", "api.github.com/app"),
        ("acme.ghe.com", "acme.ghe.com", "api.acme.ghe.com", "api.acme.ghe.com/app"),
        (
            "https://Git.Acme.test/",
            "git.acme.test",
            "git.acme.test/api",
            "git.acme.test/api/v3/app",
        ),
        ("git.test:8443", "git.test", "git.test:8443/api", "git.test:8443/api/v3/app"),
    ],
)
def test_the_endpoints_follow_the_host(host, item_host, api, rest):
    account = GitHubSettings(host=host)
    assert (account.item_host, str(account.graphql_url), str(account.rest_url / "app")) == (
        item_host,
        f"https://{api}/graphql",
        f"https://{rest}",
    )


@pytest.mark.parametrize("host", ["", "git hub", "https://"])
def test_a_bad_host_is_refused(host):
    with pytest.raises(ValidationError, match="host"):
        GitHubSettings(host=host)


def test_link_back_bots_are_always_apps():
    account = GitHubSettings(linkback_bots=" Linear , tracker[bot],")
    assert account.linkback_bots == ("linear[bot]", "tracker[bot]")


def test_half_an_app_is_not_a_credential():
    assert "GITHUB_APP_PRIVATE_KEY" in GitHubSettings(app_id="1").missing
    assert GitHubSettings(token="t").missing is None


def test_an_organisations_page_stands_for_all_of_its_repositories():
    pasted = "https://github.com/orgs/Acme/repositories"
    assert parse_repository(pasted, GitHubSettings()) == "acme/*"
