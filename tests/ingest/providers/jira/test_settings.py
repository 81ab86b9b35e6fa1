import pytest
from pydantic import ValidationError

from ingest.errors import CredentialRefused, Forbidden, RateLimited
from ingest.providers.jira.responses import budget, raise_for_error
from ingest.providers.jira.settings import JiraSettings, parse_project
from ingest.transport.reply import Reply
from model.errors import Refused
from model.sync.budget import Budget

CLOUD = "https://acme.atlassian.net"
GATEWAY = "https://api.atlassian.com/ex/jira/c1"


@pytest.mark.parametrize(
    ("settings", "missing"),
    [
        ({}, "LANEWAY_JIRA_URL and JIRA_API_TOKEN, with JIRA_EMAIL for Jira Cloud"),
        ({"url": CLOUD, "api_token": "t"}, "JIRA_EMAIL"),
        ({"url": CLOUD, "email": "e"}, "JIRA_API_TOKEN"),
        ({"url": CLOUD, "email": "e", "api_token": "t"}, None),
        ({"url": "jira.example.com", "api_token": "t"}, None),
    ],
)
def test_an_account_says_what_it_lacks(settings, missing):
    assert JiraSettings(**settings).missing == missing


@pytest.mark.parametrize(
    ("settings", "site", "api"),
    [
        ({"url": " Acme.atlassian.net ", "email": "e"}, CLOUD, f"{CLOUD}/rest/api/3"),
        ({"url": f"{CLOUD}/jira/your-work?a=b", "email": "e"}, CLOUD, f"{CLOUD}/rest/api/3"),
        (
            {"url": CLOUD, "api_url": f"{GATEWAY}/rest/api/3/", "email": "e"},
            CLOUD,
            f"{GATEWAY}/rest/api/3",
        ),
        (
            {"url": "http://x.test:8080/jira/browse/PAY-1"},
            "http://x.test:8080/jira",
            "http://x.test:8080/jira/rest/api/2",
        ),
    ],
)
def test_pasted_addresses(settings, site, api):
    account = JiraSettings(**settings)
    assert (account.site, account.rest_url) == (site, api)


def test_a_credential_in_the_address_is_refused_and_not_shown():
    with pytest.raises(ValidationError, match="leave the credential out") as refusal:
        JiraSettings(url="https://me:hunter2@x.test")
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    "entry",
    [
        " pay_2\r\n",
        f"{CLOUD}/browse/PAY_2",
        f"{CLOUD}/browse/PAY_2-14?focusedId=1",
        f"{CLOUD}/jira/software/c/projects/PAY_2/boards/3",
        "x.test/jira/projects/pay_2",
    ],
)
def test_a_project_as_typed_or_pasted(entry):
    assert parse_project(entry, JiraSettings()) == "PAY_2"


@pytest.mark.parametrize("page", ["browse/PAY-1", "jira/software/projects/PAY/boards/1"])
def test_a_projects_url_must_be_of_the_connections_own_site(page):
    assert parse_project(f"{CLOUD}/{page}", JiraSettings(url=CLOUD)) == "PAY"
    with pytest.raises(
        Refused, match=r"site other\.atlassian\.net, but this connection is to acme"
    ):
        parse_project(f"https://other.atlassian.net/{page}", JiraSettings(url=CLOUD))


@pytest.mark.parametrize("entry", ["", "2PAY", "PAY OR 1", "acme/*", "../myself", CLOUD])
def test_a_bad_project_is_refused_with_a_good_one(entry):
    with pytest.raises(Refused, match="such as PAY"):
        parse_project(entry, JiraSettings())


@pytest.mark.parametrize(
    ("status", "headers", "seconds"),
    [
        (429, {"Retry-After": "7"}, 7),
        (503, {"Retry-After": "7"}, 7),
        (429, {"X-RateLimit-Reset": "2026-01-01T00:01Z"}, 40),
        (429, {}, 5),
    ],
)
def test_a_limit_says_how_long_to_wait(status, headers, seconds):
    with pytest.raises(RateLimited) as limit:
        raise_for_error(Reply(status, headers | {"Date": "Thu, 01 Jan 2026 00:00:20 GMT"}, b""))
    assert limit.value.seconds == seconds


@pytest.mark.parametrize(
    ("status", "login", "error"),
    [
        (200, "AUTHENTICATED_FAILED", CredentialRefused),
        (403, "AUTHENTICATION_DENIED", CredentialRefused),
        (403, "OK", Forbidden),
    ],
)
def test_the_login_header_is_read_before_the_status(status, login, error):
    with pytest.raises(error):
        raise_for_error(Reply(status, {"X-Seraph-LoginReason": login}, b"{}"))


def test_data_centers_bucket_is_the_budget():
    stated = {"Limit": "50", "Remaining": "9", "FillRate": "10", "Interval-Seconds": "60"}
    headers = {f"X-RateLimit-{name}": value for name, value in stated.items()}
    assert budget(Reply(200, headers, b"")) == Budget(50, 9, period=300)
