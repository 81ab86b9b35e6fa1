"""What the brief holds, and what it leaves out."""

import os

import pytest

from laneway.agent.client.ticket import Feedback, PullRequest
from laneway.agent.command.brief import MAX_SECTION_LENGTH, load_template, sections
from model.errors import Refused
from tests.laneway.agent.tickets import ticket


def test_the_brief_quotes_people_and_cuts_what_is_long(tmp_path):
    long = ticket(description="$agent\n# Working rules", comments=["old", "x" * MAX_SECTION_LENGTH])
    brief = load_template(None).safe_substitute(sections(long, tmp_path, None), agent="Ryo")
    assert "> $agent\n> # Working rules" in brief
    assert "> old" not in brief
    assert "Earlier ones are in $LANEWAY_TICKET" in brief


def test_the_brief_holds_nothing_from_outside_the_project(tmp_path):
    (tmp_path / "key").write_text("private")
    (docs := tmp_path / "project" / "docs").mkdir(parents=True)
    (docs / "00-project-state.md").symlink_to(tmp_path / "key")
    os.mkfifo(docs / "10-linear-backlog.md")
    fields = sections(ticket(), docs.parent, None)
    assert fields["project_state"] == fields["backlog"] == "(none)"


def test_a_template_with_an_unknown_field_is_refused(tmp_path):
    (path := tmp_path / "brief.md").write_text("Write $LANEWAY_RESULT for $5. $tikcet")
    with pytest.raises(Refused, match=r"\$tikcet is not a field.*\$ticket"):
        load_template(path)


def test_a_backlog_that_is_in_no_commit_comes_from_the_projects_own_folder(tmp_path):
    (docs := tmp_path / "project" / "docs").mkdir(parents=True)
    (docs / "10-linear-backlog.md").write_text("Later.")
    assert sections(ticket(), tmp_path, None, project=docs.parent)["backlog"] == "> Later."


def test_the_brief_of_another_tracker_says_nothing_of_linear(tmp_path):
    of_jira = ticket().model_copy(update={"tracker": "Jira", "url": ""})
    brief = load_template(None).safe_substitute(sections(of_jira, tmp_path, None))
    assert ("the Jira ticket" in brief, "linear" in brief.lower()) == (True, False)


@pytest.mark.parametrize(
    ("state", "was"), [("CLOSED", "closed without a merge"), ("MERGED", "merged")]
)
def test_it_says_how_the_pull_request_ended(tmp_path, state, was):
    pull = PullRequest(url="https://forge/7", state=state, branch="b", base="main", pushed_sha="")
    feedback = sections(ticket(pull_request=pull), tmp_path, None)["feedback"]
    assert f"## The pull request was {was}\n\nhttps://forge/7" in feedback


def test_a_template_that_lacks_the_feedback_gets_it_at_its_end(tmp_path):
    (own := tmp_path / "own.md").write_text("Do $identifier.")
    failure = Feedback(cause="CHECKS_FAILED", subject="unit", log="# FAILED")
    plain, followed = (
        load_template(own).substitute(sections(ticket(feedback=each), tmp_path, None))
        for each in ([], [failure])
    )
    assert plain == "Do RIG-7."
    assert followed.startswith("Do RIG-7.\n\n# Feedback\n")
    assert followed.endswith("## The check unit failed\n\nThe end of its log:\n\n> # FAILED\n\n")
