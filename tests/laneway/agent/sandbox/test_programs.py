"""A program runs wherever it is installed, and shows no more of that place than it needs."""

import sys
from pathlib import Path

import pytest

from laneway.agent.process.output import Output
from laneway.agent.sandbox.access import Access
from tests.laneway.agent.executors import executor_with

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux confines")

SECRETS = (".env", "bin/other", ".local/share/notes", ".nvm/.npmrc", "tools/.env", "tools/key")
SHOW = 'find "$HOME/" -type f -exec cat {} + | grep -cx private'
NODE = ".nvm/versions/node/v22"
FILES = {
    ".local/share/claude/versions/2.1": "#!/bin/sh\n",
    f"{NODE}/bin/node": '#!/bin/sh\n. "${0%/*}/../lib/runtime"; . "$1"',
    f"{NODE}/lib/runtime": "",
    ".npm-global/lib/node_modules/codex/bin/cli.js": (
        "#!/usr/bin/env node\n. ~/.npm-global/lib/node_modules/other/index.js"
    ),
    ".npm-global/lib/node_modules/other/index.js": "",
    "bin/wrapper": '#!/bin/sh\nset -e\nMODE=1 claude && "$HOME/.npm-global/bin/codex"',
    "tools/script.sh": "set -e; claude",
}
LINKS = {
    ".local/bin/claude": "../share/claude/versions/2.1",
    ".npm-global/bin/codex": "../lib/node_modules/codex/bin/cli.js",
}


@pytest.fixture
def home(tmp_path):
    files = {name: f"{text}\necho ran" for name, text in FILES.items()}
    for name, text in (files | dict.fromkeys(SECRETS, "private\n")).items():
        (path := tmp_path / "home" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{text}\n{SHOW}; true\n" if name in FILES else text)
        path.chmod(0o755 if name in FILES else 0o644)
    for name, target in LINKS.items():
        (path := tmp_path / "home" / name).parent.mkdir(exist_ok=True)
        path.symlink_to(target)
    return tmp_path / "home"


async def printed(home, command, **flags):
    env = {"HOME": str(home), "PATH": f"{home}/.local/bin:{home}/{NODE}/bin:/usr/bin:/bin"}
    launcher = (await executor_with(home / "agent", env, **flags)).launcher
    words = [word.replace("~", str(home)) for word in command]
    await launcher.run_sandboxed(words, Access(Path("/")), output := Output(), 60)
    return output.tail


@pytest.mark.parametrize(
    "command",
    [
        ["~/.local/bin/claude"],
        ["~/.npm-global/bin/codex"],
        ["~/bin/wrapper", "~/tools/key"],
        ["/usr/bin/env", "MODE=1", "sh", "-u", "~/tools/script.sh", "~/tools/key"],
    ],
    ids=["one file behind a link", "an npm package", "a wrapper of both", "a script"],
)
async def test_a_program_in_the_home_runs_and_sees_nothing_else_there(home, command):
    assert set((await printed(home, command)).split()) == {"ran", "0"}


async def test_a_flag_adds_a_program_with_its_installation_or_a_file(home):
    added = [home / ".npm-global/bin/codex", home / "tools/key"]
    text = await printed(home, ["sh", "-c", "~/.npm-global/bin/codex"], allow_read=added)
    assert set(text.split()) == {"ran", "1"}


async def test_a_script_that_a_command_replaced_with_a_link_shows_nothing(home):
    (script := home / "agent/projects/tools/run.sh").parent.mkdir(parents=True)
    script.symlink_to(home / "tools/key")
    assert "private" not in await printed(home, ["sh", "-v", str(script)])
