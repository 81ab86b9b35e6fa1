"""The sandbox's settings as people type them, and what is refused before any job is claimed."""

import sys
from ipaddress import ip_address

import pytest

from laneway.agent.sandbox.hosts import is_public
from laneway.agent.settings import load
from model.errors import Refused
from tests.laneway.agent.executors import executor_with


@pytest.mark.parametrize(
    ("typed", "host"),
    [
        (" NPM.Example.com. ", "npm.example.com"),
        ("http://localhost:11434/v1", "localhost:11434"),
        ("https://npm.example.com/", "npm.example.com:443"),
        ("10.1.2.3/16", "10.1.0.0/16"),
        ("*.example.com", "*.example.com"),
        ("[FD00::1]:80", "[fd00::1]:80"),
        ("fd00::1", "fd00::1"),
    ],
)
def test_a_host_is_read_as_it_is_typed(typed, host):
    assert load({"allow_host": [typed]}, {}).allow_host == (host,)


@pytest.mark.parametrize(
    "address",
    [
        *("10.0.0.1", "172.16.0.1", "192.168.0.1", "100.64.0.1", "169.254.0.1", "168.63.129.16"),
        *("0.0.0.0", "224.0.0.1", "::1", "fe80::1", "fd00::1", "fec0::1", "::10.0.0.1"),
        *("64:ff9b::10.0.0.1", "2002:a00:1::"),
    ],
)
def test_an_address_that_is_not_the_internets_is_known(address):
    assert not is_public(ip_address(address))
    assert all(is_public(ip_address(each)) for each in ("44.0.0.2", "2a00::2", "64:ff9b::44.0.0.2"))


def test_paths_in_the_file_start_at_its_folder(tmp_path):
    (file := tmp_path / "laneway.toml").write_text(
        'data_dir = "db"\r\n[runner]\r\nAllow-Read = [" a, b "]\r\nallow_write = "c, d"'
    )
    settings = load({"config": file}, {})
    assert settings.allow_read == (tmp_path / "a, b",)
    assert settings.allow_write == (tmp_path / "c", tmp_path / "d")
    assert {file, tmp_path / "db"} <= set(settings.private_paths)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux confines")
@pytest.mark.parametrize(
    ("flag", "value", "complaint"),
    [
        ("pass_env", "KEY=hunter2", "--pass-env: write only a variable's name"),
        ("pass_env", "laneway_token", "never goes to the command"),
        ("pass_env", "GITHUB_TOKEN", "under another name"),
        ("allow_host", "localhost", "name the port"),
        ("allow_host", "a b", "--allow-host: write a host"),
        ("allow_host", "a:99999", "--allow-host: write a host"),
        ("allow_read", "{}/absent", "--allow-read: .*absent does not exist"),
        ("allow_write", "/", "would show other processes"),
        ("allow_read", "{}/projects/hr/link", "a command could change where the link"),
    ],
)
async def test_a_bad_one_is_named(tmp_path, flag, value, complaint):
    (tmp_path / "projects/hr").mkdir(parents=True)
    (tmp_path / "projects/hr/link").symlink_to(tmp_path)
    env = {"LANEWAY_TOKEN": "hunter2", "GITHUB_TOKEN": "hunter3"}
    with pytest.raises(Refused, match=complaint) as refused:
        await executor_with(tmp_path, env, **{flag: [value.format(tmp_path)]})
    assert "hunter" not in str(refused.value)


async def test_on_another_system_the_runner_refuses_and_names_the_way_out(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(Refused, match=r"cannot confine the command on .*--no-sandbox"):
        await executor_with(tmp_path)
