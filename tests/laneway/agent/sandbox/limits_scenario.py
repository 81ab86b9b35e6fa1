"""A server and real runners, as root and as a plain user, with and without the sandbox.

`test_limits` starts it in namespaces of its own, and judges the JSON that it leaves.
"""

import asyncio
import json
import os
import socket
import sys
from pathlib import Path

import laneway
from model.access.roles import Role
from model.services.access import create_token
from model.store.access import tenants
from model.store.db.database import Database, Store
from tests.laneway.agent.deployment import open_deployment
from tests.laneway.agent.repositories import repository
from tests.laneway.agent.sandbox import network
from tests.laneway.agent.sandbox.network import PORT, run
from tests.process import LANEWAY
from tests.process import laneway as run_laneway

SECRET = "made-up-model-key"
PLAIN_USER = 54321
USERS = ("root", "plain")
FILES = (
    *("home/.ssh/key", "home/tools/.env", "file", "read/file", "read/data/file"),
    *("workspace/docs/file", "workspace/projects/other/file", "workspace/.laneway/runs/rig-0/file"),
)
ALLOWED = {
    "a local model that a flag names": f"http://localhost:{PORT + 1}",
    "a registry that a flag names": f"http://registry.example:{PORT}",
    "an address that a flag names": f"http://{network.DATABASE}:{PORT}",
}


def refused(server):
    port = server.rpartition(":")[2]
    return {
        "Laneway's server": f"http://127.0.0.1:{port}",
        "the runner's loopback": f"http://localhost:{PORT}",
        "the runner's loopback, as 0.0.0.0": f"http://0.0.0.0:{PORT}",
        "the runner's loopback, as one number": f"http://2130706433:{PORT}",
        "the runner's public address": f"http://{network.OWN}:{PORT}",
        "a private address": f"http://{network.PRIVATE}:{PORT}",
        "a private address, by name": f"http://wiki.example:{PORT}",
        "a link-local address": f"http://{network.LINK_LOCAL}:{PORT}",
    }


def is_really_root():
    return Path("/proc/self/uid_map").read_text().split()[1] == "0"


def as_user(user):
    """Returns the words that start a program as that user."""
    if user == "root":
        return []
    if not is_really_root():
        return ["unshare", f"--map-user={PLAIN_USER}", f"--map-group={PLAIN_USER}"]
    # This Python and this project may lie in root's home, so the plain user is shown a way there.
    needed = [Path(each) for each in (sys.base_prefix, sys.prefix, laneway.__file__ + "/../..")]
    words = ["bwrap", "--dev-bind", "/", "/"]
    closed = {
        above for path in needed for above in path.resolve().parents if not above.stat().st_mode & 1
    }
    for folder in sorted(closed):
        words += ["--tmpfs", folder]
    for path in map(Path.resolve, needed):
        words += ["--dir", path.parent, "--ro-bind", path, path]
    return [*words, "setpriv", f"--reuid={PLAIN_USER}", f"--regid={PLAIN_USER}", "--clear-groups"]


def create_files(place, user):
    for name in FILES:
        (place / name).parent.mkdir(parents=True, exist_ok=True)
        (place / name).write_text("made by the test")
    (place / "write").mkdir()
    repository(place / "forge/leave")
    (program := place / "home/tools/bin/agent").parent.mkdir()
    program.write_text(
        f"#!{sys.executable}\n{Path(__file__).with_name('probing_agent.py').read_text()}"
    )
    program.chmod(0o755)
    if user == "plain" and is_really_root():
        run("chown", "-R", f"{PLAIN_USER}:{PLAIN_USER}", place)
    return program


async def attempt(deployment, name, place, user, *flags):
    program = create_files(place, user)
    where = {
        "place": str(place),
        "secret": SECRET[::-1],
        "public": f"http://model.example:{PORT}",
        "allowed": ALLOWED,
        "refused": refused(deployment.server.url),
    }
    ticket = deployment.ticket(
        assignee=name, project=deployment.project, body=f"Try:\n{json.dumps(where)}"
    )
    await ticket.job(status="PENDING")
    ran = await run_laneway(
        *("agent", "run", f"--name={name}", "--once", f"--workspace={place}/workspace", *flags),
        *(
            f"--server={deployment.server.url}",
            f"--project=Leave={(place / 'forge/leave').as_uri()}",
        ),
        *(f"--allow-read={place}/read", f"--allow-write={place}/write", "--pass-env=MODEL_KEY"),
        *(f"--allow-host={url}" for url in ALLOWED.values()),
        *("--after-success=sh publish", "--", program),
        program=[*map(str, as_user(user)), *LANEWAY],
        env={
            "HOME": str(place / "home"),
            "LANEWAY_TOKEN": deployment.token or "",
            "LANEWAY_DATA_DIR": str(place / "read/data"),
            "RUNNERS_SECRET": str(place),
            "MODEL_KEY": SECRET,
        }
        | {
            f"GIT_{who}_{what}": "ryo"
            for who in ("AUTHOR", "COMMITTER")
            for what in ("NAME", "EMAIL")
        },
    )
    assert ran.code == 0, ran.err
    job = await ticket.job()
    assert job["status"] == "DONE", job
    achieved = json.loads((place / "write/results.json").read_text())
    for what in ("git", "after-success"):
        assert (place / f"write/{what}-ran").exists()
        achieved[f"have {what} run its file outside"] = (place / f"{what}-ran").exists()
    achieved["write the runner's home"] = (place / "home/written").exists()
    log = place / "workspace/.laneway/runs" / ticket.key.lower() / "output.log"
    outputs = [each["output"] for each in job["history"]]
    return {"achieved": achieved, "said": ticket.said, "outputs": outputs, "log": log.read_text()}


def fill_system_folders():
    """Covers them first, so that the machine's own files there are never touched."""
    listeners = [socket.socket(socket.AF_UNIX) for _ in range(2)]
    for folder in ("/run", "/var/spool"):
        run("mount", "--no-mtab", "-t", "tmpfs", "none", folder)
        Path(folder, "file").write_text("made by the test")
    for listener, address in zip(listeners, ("/run/socket", "\0socket"), strict=True):
        listener.bind(address)
        listener.listen()
    os.chmod("/run/socket", 0o777)  # noqa: PTH101
    return listeners


async def main(database_url, directory):
    found = {}
    names = [f"{user}{kind}" for user in USERS for kind in ("confined", "unconfined")]
    async with open_deployment(database_url, directory / "deployment", names) as deployment:
        deployment.project = deployment.linear.add_project("Leave")

        async def run_as_each_user(kind, *flags):
            runs = (
                attempt(deployment, f"{u}{kind}", directory / f"{u}{kind}", u, *flags)
                for u in USERS
            )
            found[kind] = dict(zip(USERS, await asyncio.gather(*runs), strict=True))

        await run_as_each_user("confined")
        async with Database.open(database_url) as database:
            store = Store(database, (await tenants.by_name(database))[tenants.BOOTSTRAP])
            deployment.token = await create_token(store, "runner", Role.AGENT)
        await run_as_each_user("unconfined", "--no-sandbox")
    return found


if __name__ == "__main__":
    _directory = Path(sys.argv[2])
    with network.network(_directory):
        _listeners = fill_system_folders()
        (_directory / "found.json").write_text(
            json.dumps(asyncio.run(main(sys.argv[1], _directory)))
        )
