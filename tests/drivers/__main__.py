"""Installs Claude Code and Codex, and checks the drivers with them in an empty network."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from laneway import conda
from tests.support import ROOT

PACKAGES = {"claude": "@anthropic-ai/claude-code", "codex": "@openai/codex"}
VERSIONS = {"claude": "2.1.358", "codex": "0.177.4"}
TOOLS = ("node", "npm", "git", "bwrap", "unshare", "ip", "openssl")


def install(folder, versions):
    """An install script could start its program, so none runs while there is a network."""
    if not (folder / "node_modules/.package-lock.json").exists():
        wanted = [f"{PACKAGES[name]}@{version}" for name, version in versions.items()]
        flags = ("--ignore-scripts", "--no-audit", "--no-fund", "--prefix", folder)
        subprocess.run(["npm", "install", *flags, *wanted], check=True)


def main():
    parser = argparse.ArgumentParser(prog="./run drivers", description=__doc__)
    for name, version in VERSIONS.items():
        parser.add_argument(f"--{name}", default=version, metavar="VERSION")
    parser.add_argument(
        "-k", default="", metavar="TEXT", help="run only the checks that name this, and show them"
    )
    given = parser.parse_args()
    search = f"{os.environ['PATH']}:/usr/sbin:/sbin"
    tools = {name: shutil.which(name, path=search) for name in TOOLS}
    if missing := [name for name, path in tools.items() if not path]:
        sys.exit(f"This needs Linux, and: {' '.join(missing)}")
    cache = conda.cache() / "drivers"
    programs = cache / f"claude-{given.claude}-codex-{given.codex}"
    programs.mkdir(parents=True, exist_ok=True)
    install(programs, {name: getattr(given, name) for name in VERSIONS})
    folders = [programs / "node_modules/.bin", *(Path(each).parent for each in tools.values())]
    # Codex will not set up its helpers under /tmp, so the scratch folder is in the cache.
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        (home := Path(scratch, "home")).mkdir()
        path = ":".join(map(str, dict.fromkeys([*folders, Path("/usr/bin"), Path("/bin")])))
        command = [
            *(tools["unshare"], "--net", *(["--map-root-user"] if os.geteuid() else [])),
            *(sys.executable, "-u", "-m", "tests.drivers.isolated", programs, scratch, given.k),
        ]
        return subprocess.run(command, cwd=ROOT, env={"HOME": str(home), "PATH": path}).returncode


sys.exit(main())
