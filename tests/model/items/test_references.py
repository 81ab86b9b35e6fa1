import pytest

from ingest.providers.gitea.settings import GiteaSettings
from laneway.wiring import item_urls
from model.items.references import LONGEST

URLS = item_urls()
JIRA = "acme.atlassian.net"
FOUND = {
    "RIG-7": ("RIG-7", ""),
    " rig-7\r\n": ("RIG-7", ""),
    "601f-7": ("601F-7", ""),
    "https://tea.test/Acme/Shop/pulls/7/files": ("acme/shop#7", "tea.test"),
    "IN-1": ("IN-1", ""),
    "MY_APP2-10": ("MY_APP2-10", ""),
    "Acme/Web.js#7": ("acme/web.js#7", ""),
    "orbit/platform/api#1": ("orbit/platform/api#1", ""),
    "orbit/platform/api!1": ("orbit/platform/api!1", ""),
    "https://linear.app/acme/issue/RIG-7/fix-ops-9": ("RIG-7", "linear.app"),
    "linear.app/acme/issue/rig-7#comment-1": ("RIG-7", "linear.app"),
    "HTTPS://WWW.GitHub.com/Acme/Web/issues/7/": ("acme/web#7", "github.com"),
    "https://github.com/acme/web/pull/7/files?w=1": ("acme/web#7", "github.com"),
    "https://github.com/acme/web/pull/7.diff": ("acme/web#7", "github.com"),
    "http://git.example:8080/a/b/c/-/merge_requests/1/diffs": ("a/b/c!1", "git.example"),
    "https://gitlab.com/a/b/c/-/issues/1": ("a/b/c#1", "gitlab.com"),
    "https://gitlab.com/a/b/-/work_items/1": ("a/b#1", "gitlab.com"),
    f"https://{JIRA}/browse/PAY-3?focusedCommentId=1": ("PAY-3", JIRA),
    f"https://{JIRA}/browse/PAY%2D3": ("PAY-3", JIRA),
    f"https://{JIRA}/jira/software/projects/PAY/boards/1?selectedIssue=PAY-3": ("PAY-3", JIRA),
    f"https://{JIRA}/jira/software/c/projects/PAY/issues/PAY-3": ("PAY-3", JIRA),
    "https://example.com/jira/browse/PAY-3": ("PAY-3", "example.com"),
    "https://github.com@example.com/acme/web/pull/7": ("acme/web#7", "example.com"),
}
NOT_FOUND = [
    "",
    "7",
    "#7",
    "web#7",
    "RIG-0",
    "RIG-07",
    "RIG-7x",
    "RIG-7 RIG-8",
    "RIG-9999999999",
    "RIG-\u0667",
    "\u212aEY-7",
    "_UP-7",
    "https://github.com/acme/web",
    "https://github.com/acme/web/pull/7x",
    "ftp://github.com/acme/web/pull/7",
    "https:///acme/web/pull/7",
    "https://git\x1bhub.com/acme/web/pull/7",
    "see github.com/acme/web/pull/7",
    "https://[github.com/acme/web/pull/7",
]


@pytest.mark.parametrize(("text", "expected"), FOUND.items())
def test_a_key_or_url_as_people_write_it(text, expected):
    reference = URLS.parse_reference(text)
    assert (str(reference.key), reference.host) == expected


@pytest.mark.parametrize("text", NOT_FOUND)
def test_a_near_miss_is_no_reference(text):
    assert URLS.parse_reference(text) is None


def test_a_linear_url_names_its_workspace():
    assert URLS.parse("https://linear.app/Another-Co/issue/RIG-7").workspace == "another-co"


def test_a_forge_may_live_under_a_path():
    urls = item_urls([GiteaSettings(url="https://example.com/Git")])
    assert str(urls.parse("https://example.com/git/acme/shop/pulls/7").key) == "acme/shop#7"
    assert str(urls.parse("https://github.com/git/git/pull/7").key) == "git/git#7"


def test_an_overlong_url_is_no_reference():
    assert URLS.parse_reference("https://github.com/acme/web/pull/7/" + "x" * LONGEST) is None


@pytest.mark.parametrize(
    ("url", "is_pull"),
    [
        ("https://github.com/acme/web/pull/7", True),
        ("https://gitlab.com/a/b/-/merge_requests/7", True),
        ("https://tea.test/acme/shop/pulls/7", True),
        ("https://github.com/acme/web/issues/7", False),
        ("https://gitlab.com/a/b/-/issues/7", False),
        ("https://linear.app/acme/issue/RIG-7", False),
    ],
)
def test_a_pull_requests_url_is_told_from_an_issues(url, is_pull):
    assert URLS.parse_pull_request(url) == (URLS.parse_reference(url) if is_pull else None)
