"""Two network namespaces joined by one cable, with no route to anywhere else.

Call it only from a process that has network and mount namespaces of its own.
"""

import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

PORT = 8000
OWN, PUBLIC = "44.0.0.1", "44.0.0.2"
PRIVATE, REGISTRY, DATABASE, LINK_LOCAL = "10.9.0.2", "10.9.0.3", "10.9.0.4", "169.254.9.2"
_HOSTS = f"""127.0.0.1 localhost
{PUBLIC} model.example
{PRIVATE} wiki.example
{REGISTRY} registry.example
"""
_WEB_SERVER = """
import http.server as web, sys, threading
class Empty(web.BaseHTTPRequestHandler):
    def do_GET(self): self.send_error(404)
    def log_message(self, *_): pass
servers = [web.ThreadingHTTPServer(("", int(port)), Empty) for port in sys.argv[1:]]
print(flush=True)
for server in servers:
    threading.Thread(target=server.serve_forever, daemon=True).start()
sys.stdin.read()
"""


def run(*command, **options):
    subprocess.run(list(map(str, command)), check=True, text=True, **options)


@contextmanager
def network(directory):
    assert [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))] == []
    for name, text in (("hosts", _HOSTS), ("resolv.conf", ""), ("nsswitch.conf", "")):
        if Path("/etc", name).exists():
            (directory / name).write_text(text)
            run("mount", "--bind", directory / name, f"/etc/{name}")
    run("ip", "link", "set", "lo", "up")
    with ExitStack() as stack:
        stack.enter_context(_web_server([], PORT, PORT + 1))
        outside = stack.enter_context(_web_server(["unshare", "--net"], PORT))
        run("ip", "link", "add", "near", "type", "veth", "peer", "far", "netns", outside.pid)
        _configure([], "near", [f"{OWN}/24", "10.9.0.1/24", "169.254.9.1/24"])
        theirs = [f"{each}/24" for each in (PUBLIC, PRIVATE, REGISTRY, DATABASE, LINK_LOCAL)]
        _configure(["nsenter", "--net", "--target", outside.pid], "far", theirs)
        yield


def _configure(entering, link, addresses):
    lines = [*(f"address add {each} dev {link}" for each in addresses), f"link set {link} up"]
    run(*entering, "ip", "-batch", "-", input="\n".join(lines) + "\n")


@contextmanager
def _web_server(entering, *ports):
    """It ends when its input closes."""
    command = [*entering, sys.executable, "-c", _WEB_SERVER, *map(str, ports)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdout.readline()
        yield server
