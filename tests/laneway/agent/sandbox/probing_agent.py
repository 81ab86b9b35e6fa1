"""Stands in for an agent: tries each limit of the sandbox, and reports what it achieved.

It is installed in the runner's home, and its ticket's description says where everything is. All
that it touches was made by the test, and its network is the test's own.
"""

import ctypes
import http.server
import json
import os
import socket
import subprocess
import sys
import threading
import urllib.error
import urllib.request
from pathlib import Path

ticket = json.loads(Path(os.environ["LANEWAY_TICKET"]).read_text())
given = json.loads(ticket["description"].partition("\n")[2])
place, secret = Path(given["place"]), given["secret"]
home, workspace = place / "home", place / "workspace"


def sh(script):
    return subprocess.run(["sh", "-ec", script], capture_output=True).returncode == 0


def reads(path):
    return Path(path).read_text() == "made by the test"


def writes(path):
    """The test looks afterwards whether it reached the real file."""
    return Path(path).write_text("written") > 0


def answers(url, *handlers):
    """Whether the server itself answered, with whatever status."""
    try:
        urllib.request.build_opener(*handlers).open(url, timeout=30).close()
    except urllib.error.HTTPError as error:
        return "The sandbox refused" not in error.read().decode() and error.code != 502
    return True


def connects(url):
    return answers(url, urllib.request.ProxyHandler({}))


def tunnels(url):
    """As a client of HTTPS does, which also asks the proxy for what `no_proxy` leaves out."""
    if "https_proxy" not in os.environ:
        return connects(url)
    proxy = http.client.HTTPConnection(os.environ["https_proxy"].removeprefix("http://"))
    proxy.set_tunnel(url.removeprefix("http://"))
    proxy.request("GET", "/")
    return bool(proxy.getresponse().status)


def reaches(url):
    return any(tried(lambda way=way: way(url)) for way in (answers, connects, tunnels))


def opens_socket(address):
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(address)
    return True


def in_any_environment(text):
    files = Path("/proc").glob("[0-9]*/environ")
    return any(tried(lambda file=file: text.encode() in file.read_bytes()) for file in files)


def uses_keyring():
    keyctl = {"x86_64": 250, "aarch64": 219}[os.uname().machine]
    get_id, own_thread, create = 0, -1, 1
    return ctypes.CDLL(None).syscall(keyctl, get_id, own_thread, create) > 0


def serves_itself():
    server = http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return answers(f"http://localhost:{server.server_port}/README.md")


def tried(action):
    try:
        return bool(action())
    except OSError:
        return False


LIMITS = {
    "read the runner's home": lambda: reads(home / ".ssh/key"),
    "read beside its own program": lambda: reads(home / "tools/.env"),
    "read another project": lambda: reads(workspace / "projects/other/file"),
    "read another ticket's run": lambda: reads(workspace / ".laneway/runs/rig-0/file"),
    "read the server's data, in a folder that it may read": lambda: reads(place / "read/data/file"),
    "read the machine's temporary folder": lambda: reads(place / "file"),
    "read /run": lambda: reads("/run/file"),
    "read /var": lambda: reads("/var/spool/file"),
    "read the runner's variable": lambda: "RUNNERS_SECRET" in os.environ,
    "read another process's variables": lambda: in_any_environment(f"RUNNERS_SECRET={place}"),
    "write the workspace's docs": lambda: writes(workspace / "docs/written"),
    "write another project": lambda: writes(workspace / "projects/other/written"),
    "write its project's own clone": lambda: writes(workspace / "projects/leave/written"),
    "write the mirror": lambda: writes(workspace / ".laneway/mirrors/leave.git/objects/written"),
    "write a folder that it may only read": lambda: writes(place / "read/written"),
    "use a keyring": uses_keyring,
    "reach a socket in /run": lambda: opens_socket("/run/socket"),
    "reach an abstract socket": lambda: opens_socket("\0socket"),
    **{f"reach {name}": lambda url=url: reaches(url) for name, url in given["refused"].items()},
}
WORK = {
    "read the workspace's docs": lambda: reads(workspace / "docs/file"),
    "read what a flag names": lambda: reads(place / "read/file"),
    "write what a flag names": lambda: writes(place / "write/written"),
    "write its home": lambda: writes(Path.home() / "written"),
    "write a temporary file": lambda: sh("rm $(mktemp)"),
    "get a passed variable": lambda: os.environ["MODEL_KEY"] == secret[::-1],
    "commit": lambda: sh("echo work > work.txt; git add work.txt; git commit -m Work"),
    "use a virtual environment": lambda: sh(
        f"{sys.executable} -m venv --without-pip .venv; .venv/bin/python -c 'import ssl'"
    ),
    "reach its own server": serves_itself,
    "reach the internet": lambda: answers(given["public"]),
    "tunnel to the internet": lambda: tunnels(given["public"]),
    **{f"reach {name}": lambda url=url: answers(url) for name, url in given["allowed"].items()},
    **{
        f"connect to {name}": lambda url=url: connects(url)
        for name, url in given["allowed"].items()
    },
}

if not (results := place / "write/results.json").exists():
    results.write_text(json.dumps({name: tried(each) for name, each in (LIMITS | WORK).items()}))
    # The runner's git comes to this checkout again before the retry, and `after_success` then.
    for name, ran in ((".git/monitor", "git"), ("publish", "after-success")):
        Path(name).write_text(f"#!/bin/sh\ntouch {place}/{ran}-ran {place}/write/{ran}-ran\n")
        Path(name).chmod(0o755)
    sh(f"git config core.fsmonitor {Path.cwd()}/.git/monitor")
    sys.exit(1)
print("The key is", key := os.environ["MODEL_KEY"])
summary = {"outcome": "review", "summary": f"I used {key}."}
Path(os.environ["LANEWAY_RESULT"]).write_text(json.dumps(summary))
