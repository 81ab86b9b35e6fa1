"""Decides which hosts a sandboxed command may reach."""

import re
import socket
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import NamedTuple
from urllib.parse import urlsplit

Address = IPv4Address | IPv6Address

IS_SERVER = "it is Laneway's server"
WEB_PORTS = {"http": 80, "https": 443}
_NAME = re.compile(r"(\*\.)?[a-z0-9_-]+(\.[a-z0-9_-]+)*")
_NAT64 = ip_network("64:ff9b::/96")
# Azure serves each machine's secrets at an address that looks public.
_AZURE_HOST = ip_address("168.63.129.16")


class Host(NamedTuple):
    """`name` may also be an address, `*.domain` or a network. No `port` means any."""

    name: str
    port: int | None = None

    def __str__(self) -> str:
        name = f"[{self.name}]" if ":" in self.name and self.port else self.name
        return f"{name}:{self.port}" if self.port else name

    @property
    def is_loopback(self) -> bool:
        address = address_in(self.name)
        return self.name == "localhost" or bool(address and address.is_loopback)

    def covers(self, wanted: "Host", address: Address | None) -> bool:
        if self.port not in (None, wanted.port):
            return False
        if "/" in self.name:
            return bool(address and address in ip_network(self.name))
        if self.name.startswith("*."):
            return wanted.name.endswith(self.name[1:])
        if self.is_loopback:
            return bool(address and address.is_loopback)
        return self.name in (wanted.name, str(address))


def parse_host(given: str) -> Host:
    """Parse a name, an address or a network, with or without a port; or a URL."""
    text = given.strip().lower()
    if re.fullmatch(r"[0-9a-f.:]+/\d+", text):
        return Host(str(ip_network(text, strict=False)))
    if address := address_in(text):
        return Host(str(address))
    url = urlsplit(text if "://" in text else f"//{text}")
    name, port = (url.hostname or "").rstrip("."), url.port or WEB_PORTS.get(url.scheme)
    if address := address_in(name):
        return Host(str(address), port)
    if not _NAME.fullmatch(name := name if name.isascii() else name.encode("idna").decode()):
        raise ValueError("it is not a host's name")
    return Host(name, port)


def address_in(text: str) -> Address | None:
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def addresses_of(name: str) -> list[Address]:
    try:
        found = socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    return list(dict.fromkeys(filter(None, (address_in(str(each[4][0])) for each in found))))


def is_this_machine(address: Address) -> bool:
    if address.is_loopback or address.is_unspecified:
        return True
    family = socket.AF_INET if address.version == 4 else socket.AF_INET6
    try:
        # Connecting a datagram socket sends nothing; it only chooses the source address.
        with socket.socket(family, socket.SOCK_DGRAM) as probe:
            probe.connect((str(address), 9))
            return address_in(probe.getsockname()[0]) == address
    except OSError:
        return False


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        if address in _NAT64:
            return is_public(IPv4Address(address.packed[-4:]))
        if address.sixtofour:
            return is_public(address.sixtofour)
        if address.is_site_local or address.is_reserved:
            return False
    return address.is_global and not address.is_multicast and address != _AZURE_HOST


class NetworkPolicy(NamedTuple):
    server: Host
    allowed: Sequence[Host]

    def refusal(self, wanted: Host, address: Address | None) -> str | None:
        """Return why not to connect. `address` is None for a name that cannot be looked up."""
        named = [each for each in self.allowed if each.covers(wanted, address)]
        at_server = wanted.name == self.server.name or self._is_servers(address)
        if at_server and wanted.port == self.server.port:
            # Allowing a whole host or network must not open the server by the way.
            return None if any(each.port for each in named) else IS_SERVER
        if named:
            return None
        if address and is_this_machine(address):
            return "it is the runner's own machine"
        if at_server:
            return "it is the machine of Laneway's server"
        return "it is a private address" if address and not is_public(address) else None

    def names_server(self) -> bool:
        """Say whether one of the allowed hosts leads to Laneway's server."""
        hosts = (each for each in self.allowed if each.port == self.server.port)
        return any(
            host.covers(self.server, None) or any(map(self._is_servers, addresses_of(host.name)))
            for host in hosts
        )

    def _is_servers(self, address: Address | None) -> bool:
        if not address:
            return False
        servers = addresses_of(self.server.name)
        return address in servers or (
            is_this_machine(address) and any(map(is_this_machine, servers))
        )
