"""What the runner reads and hands on: settings, environment, brief, outcome file and replies."""

import os
from datetime import timedelta

import pytest
from structlog.testing import capture_logs

from ingest.providers import PLUGINS
from laneway.agent.client.api import Unauthorized, Unreachable, answer_in
from laneway.agent.command.brief import LONGEST_SECTION, load_template, sections
from laneway.agent.command.outcome_file import Outcome, read_outcome
from laneway.agent.errors import AttemptFailed
from laneway.agent.process.environment import without_secrets
from laneway.agent.settings import load
from laneway.agent.workspace.scaffold import write_scaffold
from laneway.loader import variables_of
from laneway.secret_variables import secret_variables
from laneway.settings import load as load_server
from laneway.settings.connections import provider_settings
from laneway.settings.fields import General
from model.errors import Refused
from tests.laneway.agent.tickets import ticket


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_flag_beats_the_environment_which_beats_the_file(tmp_path):
    (tmp_path / "laneway.toml").write_text(
        '[runner]\nname = "File"\nconcurrency = 2\ntimeout = "5m"\n'
        'allow-clone = ["github.com/acme"]\n[runner.project]\n"Leave Management" = "projects/hr"\n'
    )
    variables = {"LANEWAY_NAME": "Env", "LANEWAY_CONCURRENCY": " 3\r\n"}
    settings = load({"name": "Flag", "server": "board.test:8420/agents?job=1"}, variables)
    assert (settings.name, settings.concurrency) == ("Flag", 3)
    assert (settings.timeout, settings.server) == (timedelta(minutes=5), "http://board.test:8420")
    assert settings.allow_clone == ("https://github.com/acme",)
    assert settings.project == {"Leave Management": "projects/hr"}
    assert "runner" not in load_server({}, {}).given


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("worktree = true", "runner.worktree is not a setting; try worktrees"),
        ('token = "hunter2"', "set the variable LANEWAY_TOKEN"),
        ('server = "https://a:hunter2@board.test"', "no password"),
        ('workspace = "~nobody-here/x"', "runner.workspace: the ~ names no known home"),
        ('brief = "~nobody-here/x"', "runner.brief: the ~ names no known home"),
        ("concurrency = 0", "runner.concurrency: input should be greater"),
        ("timeout = 5", "runner.timeout: write a number and its unit"),
        ('allow_clone = "https://"', "runner.allow_clone: write the start of a URL"),
        ('project = "A=https://a:hunter2@forge.test/a.git"', "take the credential out"),
        ('project = "Leave"', "runner.project: write NAME=TARGET"),
        ('after_success = "echo \'a"', "runner.after_success: no closing quotation"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, line, complaint):
    (tmp_path / "laneway.toml").write_text(f"[runner]\n{line}")
    with pytest.raises(Refused, match=complaint) as refused:
        load({}, {})
    assert "hunter2" not in str(refused.value)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[runer]\nconcurrency = 2", r"runer is not a setting; did you mean \[runner\]"),
        ("Concurrency = 2\n[runner]", r"write concurrency under \[runner\]"),
        ("worktree = true", r"write worktrees under \[runner\]"),
    ],
)
def test_a_setting_outside_its_table_is_refused(tmp_path, text, complaint):
    (tmp_path / "laneway.toml").write_text(text)
    with pytest.raises(Refused, match=complaint):
        load({}, {})


def test_a_misspelt_variable_is_warned_of_and_the_servers_settings_are_not(tmp_path):
    servers = [*General.model_fields, *provider_settings(), "connections"]
    (tmp_path / "laneway.toml").write_text("".join(f"{name} = 1\n" for name in servers))
    variables = [*variables_of(servers), "LANEWAY_TOKEN", "LANEWAY_WORKSPCE", "laneway_name"]
    with capture_logs() as logs:
        load({"config": "laneway.toml"}, dict.fromkeys(variables, "x"))
    assert [each["event"] for each in logs] == [
        "LANEWAY_WORKSPCE is not a setting; did you mean LANEWAY_WORKSPACE?",
        "laneway_name is not a setting; did you mean LANEWAY_NAME?",
    ]


def test_no_secret_of_any_provider_or_connection_is_inherited(tmp_path):
    (tmp_path / "laneway.toml").write_text('[[connections]]\napi-key-env = "ACME_KEY"')
    declared = {name for plugin in PLUGINS.values() for name in plugin.secret_variables}
    assert set(secret_variables()) == declared
    secrets = dict.fromkeys([*secret_variables(), "ACME_KEY", "AWS_SECRET"], "secret")
    token = {"LANEWAY_TOKEN": "lw_1\n", "HEADER": "Bearer lw_1", "LANEWAY_DATABASE_URL": "secret"}
    kept = {"PATH": "/bin", "ANTHROPIC_API_KEY": "its own", "GH_TOKEN": "its own"}
    hidden = load({"hide_env": ["aws_*"]}, {}).hide_env
    assert without_secrets(secrets | token | kept, hidden) == kept


def test_the_brief_quotes_people_and_cuts_what_is_long(tmp_path):
    long = ticket(description="$agent\n# Working rules", comments=["old", "x" * LONGEST_SECTION])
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


def test_an_outcome_is_read_as_models_and_shells_write_it(tmp_path):
    text = '\ufeff{"outcome": " Blocked", "summary": null, "reason": "a\nb\\u0000", "x": 1}\r\n'
    (path := tmp_path / "result").write_text(text)
    assert read_outcome(path) == Outcome(outcome="blocked", reason=["a\nb"])
    assert read_outcome(tmp_path / "absent") is None


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda path: path.write_text(""), "is not JSON"),
        (lambda path: path.write_bytes(b'{"outcome": "\xff"}'), "is not JSON"),
        (lambda path: path.write_text("[" * 90_000), "is not JSON"),
        (lambda path: path.write_text("[]"), "is not a JSON object"),
        (lambda path: path.write_text('{"outcome": "ok"}'), "bad `outcome`.*'review'"),
        (lambda path: path.write_text('{"outcome": "done", "needed": [1]}'), "bad `needed`"),
        (lambda path: path.write_text(" " * 200_000), "larger than 100 kB"),
        (lambda path: path.symlink_to("elsewhere"), "symbolic link"),
        (os.mkfifo, "not a regular file"),
        (os.mkdir, "cannot be read"),
    ],
)
def test_a_malformed_outcome_says_what_is_wrong(tmp_path, make, reason):
    make(path := tmp_path / "result")
    with pytest.raises(AttemptFailed, match=reason):
        read_outcome(path)


@pytest.mark.parametrize(
    ("status", "body", "kind", "words"),
    [
        (401, b"", Unauthorized, "LANEWAY_TOKEN"),
        (502, b"<html>", Unreachable, "502"),
        (200, b"<html>", Refused, "check --server"),
        (200, b"[]", Refused, "check --server"),
        (200, b'{"errors": [{"message": "no such agent"}]}', Refused, "no such agent"),
        (
            200,
            b'{"errors": [{"message": "down", "extensions": {"code": "UNAVAILABLE"}}]}',
            Unreachable,
            "down",
        ),
    ],
)
def test_an_outage_is_told_from_a_refusal(status, body, kind, words):
    with pytest.raises(Refused, match=words) as raised:
        answer_in(status, body, "http://board.test")
    assert raised.type is kind


def test_an_outsiders_title_stays_out_of_a_new_projects_docs(tmp_path):
    write_scaffold(tmp_path, ticket(project=None, title_outside=True), None)
    docs = "".join(each.read_text() for each in (tmp_path / "docs").iterdir())
    assert ("RIG-7" in docs, "Carry leave over" in docs) == (True, False)


def test_a_backlog_that_is_in_no_commit_comes_from_the_projects_own_folder(tmp_path):
    (docs := tmp_path / "project" / "docs").mkdir(parents=True)
    (docs / "10-linear-backlog.md").write_text("Later.")
    assert sections(ticket(), tmp_path, None, project=docs.parent)["backlog"] == "> Later."
