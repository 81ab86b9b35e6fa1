from dataclasses import replace
from uuid import uuid4

import pytest

from model.agents.agent import Agent, AgentPolicy
from model.agents.budgets import Budget, BudgetState, Spending, is_news
from model.agents.follow_ups import PastJob, WaitingFeedback, follow_up_for
from model.agents.mentions import names_agent
from model.items.keys import Handle, Key, ScopeName
from model.pulls.description import PushedBranch, pull_request_for
from model.pulls.feedback import LOG_LINES, log_tail
from model.pulls.remotes import Remote, is_same_host, parse_remote


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("@ryo-bot please add a test", True),
        ("Ryo, add a test.", True),
        ("Over to you, RYO.", True),
        ("cc @Ryo", True),
        ("https://linear.app/acme/profiles/r.k take a look", True),
        ("Thanks, all.", False),
        ("@ryo-botany and @ryokan", False),
        ("Mail ryo@example.com or dana@ryo-bot.com", False),
        ("See src/ryo/main.py, ryo.md and ryo-7", False),
        ("> 🤖 Ryo: It works.\n\nGood.", False),
        ("Run `ryo --help`", False),
        ("```\n@ryo-bot\n```", False),
    ],
)
def test_what_names_an_agent(text, names):
    assert names_agent(text, Agent("Ryo", ("github:ryo-bot", "r.k@example.com"))) is names


@pytest.mark.parametrize(
    ("url", "remote"),
    [
        ("https://GitHub.com/Acme/Web.git/", Remote("github.com", "acme/web", True)),
        ("http://u:p@forge:3000/git/acme/web", Remote("forge", "git/acme/web", True, 3000)),
        ("git@gitlab.com:acme/platform/api.git", Remote("gitlab.com", "acme/platform/api", False)),
        ("ssh://git@ssh.github.com:443/acme/web", Remote("ssh.github.com", "acme/web", False)),
        ("http://[::1]:3000/acme/web", Remote("::1", "acme/web", True, 3000)),
        ("file:///srv/github.com/acme/web", None),
        ("/srv/acme/web", None),
        ("", None),
    ],
)
def test_remotes(url, remote):
    assert parse_remote(url) == remote


def test_only_a_forges_own_other_names_are_its_host():
    assert is_same_host("altssh.gitlab.com", "gitlab.com")
    assert not is_same_host("github.com.example.com", "github.com")


PUSHED = PushedBranch(
    id=uuid4(),
    scope=ScopeName("acme/web", "1"),
    branch="agent/rig-7",
    base="main",
    agent="Ryo",
    summary="Globex can sign in again. Closes #3, and fixes https://example.com/acme/web/issues/4",
    ticket_key=Key("RIG", "-", 7),
    ticket_title="Globex cannot sign in",
    ticket_url="https://linear.app/acme/issue/RIG-7/globex-cannot-sign-in",
    is_ticket_deleted=False,
    is_local=False,
)


def test_a_ticket_that_has_lost_its_text_is_named_once():
    assert pull_request_for(replace(PUSHED, ticket_title=None), is_public=False).title == "RIG-7"


def test_a_public_repository_gets_the_key_and_no_text():
    pull = pull_request_for(PUSHED, is_public=True)
    assert (pull.title, pull.body.splitlines()[0]) == ("RIG-7", "Part of RIG-7")
    assert "globex" not in pull.body.lower()


def test_a_private_one_gets_the_text_which_closes_nothing():
    pull = pull_request_for(PUSHED, is_public=False)
    assert pull.title == "RIG-7: Globex cannot sign in"
    assert pull.body.replace("\u2060", "").endswith(PUSHED.summary)
    assert "Closes" not in pull.body
    assert "fixes" not in pull.body


@pytest.mark.parametrize(
    ("is_local", "title", "link"),
    [
        (True, "acme/api#7", "acme/api#7"),
        (False, "`acme/api#7`", "https://forge/acme/api/issues/7"),
    ],
)
def test_another_forges_key_names_no_issue_of_this_one(is_local, title, link):
    url, key = "https://forge/acme/api/issues/7", Key("acme/api", "#", 7)
    pushed = replace(PUSHED, ticket_key=key, ticket_url=url, is_local=is_local)
    pull = pull_request_for(pushed, is_public=True)
    assert (pull.title, pull.body.splitlines()[0]) == (title, f"Part of {link}")


FIRST, BLOCKED = PastJob("TICKET", "DONE", False), PastJob("CHECKS_FAILED", "BLOCKED", True)
CHECK, REVIEW = (PastJob(cause, "DONE", True) for cause in ("CHECKS_FAILED", "REVIEW"))


@pytest.mark.parametrize(
    ("causes", "newest_first", "expected"),
    [
        (["COMMENT", "CONFLICT", "REVIEW"], [FIRST], ("CONFLICT", False)),
        (["CHECKS_FAILED"], [CHECK, REVIEW, CHECK, FIRST], ("CHECKS_FAILED", False)),
        (["CHECKS_FAILED"], [CHECK, CHECK, REVIEW, CHECK, FIRST], ("CHECKS_FAILED", True)),
        (["REVIEW"], [CHECK, CHECK, CHECK, FIRST], ("REVIEW", False)),
        (["CHECKS_FAILED"], [BLOCKED, CHECK, CHECK, CHECK, FIRST], None),
        (["CHECKS_FAILED", "REVIEW"], [BLOCKED, CHECK, FIRST], ("REVIEW", False)),
        (["CHECKS_FAILED"], [REVIEW, BLOCKED, CHECK, CHECK, CHECK], ("CHECKS_FAILED", False)),
        (["CONFLICT"], [PastJob("TICKET", "CANCELLED", False)], None),
    ],
)
def test_rounds(causes, newest_first, expected):
    unused = {"item_id": uuid4(), "handle": Handle(), "pull_id": None, "due_in": 0, "unread": ()}
    waiting = WaitingFeedback(agent="Ryo", causes=causes, past_jobs=newest_first, **unused)
    found = follow_up_for(waiting, AgentPolicy())
    assert (found and (found.cause, bool(found.ending))) == expected


def test_budgets():
    states = [Budget(1, spent).state for spent in (0.79, 0.7 + 0.1, sum([0.1] * 10), 3)]
    assert states == [BudgetState.WITHIN, BudgetState.WARNING, BudgetState.SPENT, BudgetState.SPENT]
    assert Budget(None, 1e6).state is BudgetState.WITHIN
    assert [is_news(Budget(10, 9), cost) for cost in (0.5, 2)] == [False, True]
    policy = AgentPolicy(ticket_budget=10, daily_budget=50)
    assert [Spending(4, day).left(policy) for day in (4, 47, 60)] == [6, 3, 0]
    assert Spending(4, 4).left(AgentPolicy()) is None


def test_a_log_loses_its_colours_and_its_beginning():
    tail = log_tail("".join(f"\x1b[32mline\u202e {number}\x1b[0m\r\n" for number in range(500)))
    assert tail.splitlines() == [f"line {number}" for number in range(500 - LOG_LINES, 500)]
