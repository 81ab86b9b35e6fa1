"""The runner's settings, and the variables that it withholds."""

from datetime import timedelta

import pytest
from structlog.testing import capture_logs

from ingest.providers import PLUGINS
from laneway.agent.process.environment import without_secrets
from laneway.agent.settings import load
from laneway.loader import variables_of
from laneway.secret_variables import secret_variables
from laneway.settings import load as load_server
from laneway.settings.connections import provider_settings
from laneway.settings.fields import General
from model.errors import Refused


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
    assert set(secret_variables()) == declared | {
        "OIDC_CLIENT_SECRET",
        *(f"LANEWAY_NOTIFY_{each}" for each in ("SLACK_URL", "WEBHOOK_URL", "WEBHOOK_SECRET")),
    }
    secrets = dict.fromkeys([*secret_variables(), "ACME_KEY", "AWS_SECRET"], "secret")
    token = {"LANEWAY_TOKEN": "lw_1\n", "HEADER": "Bearer lw_1", "LANEWAY_DATABASE_URL": "secret"}
    kept = {"PATH": "/bin", "ANTHROPIC_API_KEY": "its own", "GH_TOKEN": "its own"}
    hidden = load({"hide_env": ["aws_*"]}, {}).hide_env
    assert without_secrets(secrets | token | kept, hidden) == kept
