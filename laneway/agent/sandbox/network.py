"""What the network looks like from inside: a proxy, and the allowed hosts under their own names."""

from collections.abc import Sequence
from typing import NamedTuple

from laneway.agent.sandbox.hosts import WEB_PORTS, Host, address_in

HOSTNAME = "sandbox"
# It lies above the ports that Linux hands out, so no server of the command's is given it.
PROXY_PORT = 61080

_PROXY = f"http://127.0.0.1:{PROXY_PORT}"
_OWN = f"localhost,.localhost,127.0.0.1,::1,0.0.0.0,{HOSTNAME}"
_VARIABLES = {"http_proxy": _PROXY, "https_proxy": _PROXY, "no_proxy": _OWN}
PROXY_VARIABLES = {
    **_VARIABLES,
    **{name.upper(): value for name, value in _VARIABLES.items()},
    "NODE_USE_ENV_PROXY": "1",
}


class Route(NamedTuple):
    """The supervisor listens here and connects to `target`, or with none acts as the proxy."""

    address: str
    port: int
    target: Host | None


def routes(allowed: Sequence[Host]) -> list[Route]:
    """A program that knows nothing of proxies can still reach a host that is allowed by name."""
    found = {("127.0.0.1", PROXY_PORT): Route("127.0.0.1", PROXY_PORT, None)}
    names = list(dict.fromkeys(host.name for host in allowed))
    for host in allowed:
        if host.is_loopback and not host.name.startswith("127."):
            address = "127.0.0.1"
        elif {"*", "/", ":"} & set(host.name):
            continue
        else:
            address = str(address_in(host.name) or f"127.0.1.{names.index(host.name) + 1}")
        for port in [host.port] if host.port else WEB_PORTS.values():
            found.setdefault((address, port), Route(address, port, Host(host.name, port)))
    return list(found.values())


def hosts_file(routed: Sequence[Route]) -> str:
    named = {
        route.target.name: route.address
        for route in routed
        if route.target and not route.target.is_loopback and not address_in(route.target.name)
    }
    lines = (f"{address} {name}\n" for name, address in named.items())
    return f"127.0.0.1 localhost {HOSTNAME}\n::1 localhost\n{''.join(lines)}"
