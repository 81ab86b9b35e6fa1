"""Destinations, as an operator writes them."""

import pytest

from laneway.agent import settings as runner_settings
from laneway.settings import destinations_of, load
from model.errors import Refused
from tests.notifications.steps import KEY, SECRET
from tests.process import laneway

ADDRESS = "https://hooks.example.com/services/made-up-secret-path"
SLACK = '[[destinations]]\ntype = "slack"\n'
WEBHOOK = '[[destinations]]\ntype = "webhook"\nurl_env = "HOOK"\n'


def destinations(tmp_path, text="", **environment):
    (file := tmp_path / "laneway.toml").write_text(text)
    return destinations_of(load({}, {"HOOK": ADDRESS, "KEY": SECRET, **environment}, file))


def test_variables_and_tables_make_destinations(tmp_path):
    text = f'{WEBHOOK}Name = " Pager "\ntenant = "acme"\nsecret-env = "KEY"\n'
    found = destinations(
        tmp_path,
        text,
        LANEWAY_NOTIFY_SLACK_URL=f" {ADDRESS}\r\n",
        LANEWAY_NOTIFY_WEBHOOK_URL=ADDRESS,
        LANEWAY_NOTIFY_WEBHOOK_SECRET=SECRET.removeprefix("whsec_").rstrip("="),
    )
    assert [(each.name, each.type, each.tenant, str(each.url)) for each in found] == [
        ("slack", "SLACK", "default", ADDRESS),
        ("webhook", "WEBHOOK", "default", ADDRESS),
        ("pager", "WEBHOOK", "acme", ADDRESS),
    ]
    assert found[1].key == found[2].key == KEY
    assert "example.com" not in repr(found)


@pytest.mark.parametrize(
    ("text", "environment", "cause"),
    [
        ("", {"LANEWAY_NOTIFY_SLACK_URL": ADDRESS[8:]}, "SLACK_URL must be a whole address"),
        ("", {"LANEWAY_NOTIFY_SLACK_URL": f"{ADDRESS} x"}, "SLACK_URL must be a whole address"),
        ("", {"LANEWAY_NOTIFY_WEBHOOK_URL": ADDRESS}, "WEBHOOK_SECRET must be whsec_"),
        (f'{WEBHOOK}secret_env = "KEY"', {"KEY": "whsec_c2hvcnQ="}, "at least 24 bytes"),
        (f'{WEBHOOK}secret_env = "KEY"', {"KEY": "made-up-secret-path" * 3}, "in base64"),
        (WEBHOOK, {}, "set secret_env"),
        (f'{SLACK}url = "{ADDRESS}"', {}, "url is a secret"),
        (f'{SLACK}url_env = "{ADDRESS}"', {}, "and not the secret"),
        (f'{SLACK}url_env = "UNSET"', {}, "UNSET, which is not set"),
        (f'{SLACK}url_env = "HOOK"\nchannel = "x"', {}, "channel is not one of its keys"),
        (f'{SLACK}url_env = "HOOK"', {"LANEWAY_NOTIFY_SLACK_URL": ADDRESS}, "two destinations"),
        ('[[destinations]]\ntype = "mail"', {}, "one of slack, webhook"),
        ('destinations = ["slack"]', {}, "under its own \\[\\[destinations"),
        (f'notify_slack_url = "{ADDRESS}"', {}, "set the variable LANEWAY_NOTIFY_SLACK_URL"),
    ],
)
def test_a_bad_destination_is_refused_without_its_secret(tmp_path, text, environment, cause):
    with pytest.raises(Refused, match=cause) as refusal:
        destinations(tmp_path, text, **environment)
    assert "secret-path" not in str(refusal.value)


def test_a_runner_beside_the_server_hides_their_variables_from_its_agents(tmp_path):
    (file := tmp_path / "laneway.toml").write_text(f'{WEBHOOK}secret_env = "KEY"')
    assert set(runner_settings.load({"config": file}, {}).hide_env) == {"HOOK", "KEY"}


async def test_doctor_checks_destinations_and_sends_nothing(tmp_path, database_url, slack):
    (file := tmp_path / "laneway.toml").write_text(f'{SLACK}url_env = "HOOK"\n')
    doctor = "doctor", "--config", file, "--database-url", database_url
    assert "not tried: slack" in (await laneway(*doctor, env={"HOOK": slack.url})).out
    file.write_text(f'{SLACK}url_env = "HOOK"\ntenant = "acme"\n')
    refused = await laneway(*doctor, env={"HOOK": slack.url})
    assert "the destination 'slack' names the tenant 'acme', which does not exist" in refused.err
    assert not slack.requests
