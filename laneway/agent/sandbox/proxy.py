"""The sandboxed command's only way out: an HTTP proxy that connects where the policy allows."""

import os
import socket
import threading
from base64 import b64encode
from contextlib import suppress
from functools import cache
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import SplitResult, unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

from laneway.agent.sandbox import hosts
from laneway.agent.sandbox.hosts import Address, Host, NetworkPolicy

CONNECT_SECONDS = 20
_HOP_HEADERS = ("connection", "proxy-connection", "proxy-authorization", "keep-alive")


class Denied(Exception):
    """The policy forbids the connection."""


def serve(client: socket.socket, policy: NetworkPolicy, target: Host | None) -> None:
    """Serve one connection: as a proxy, or by passing it straight on to `target`."""
    with client, suppress(OSError, Denied):
        if not target:
            _Request(client, policy)
            return
        with _tunnel(target, policy) as remote:
            _relay(client, remote)


class _Request(BaseHTTPRequestHandler):
    # Unbuffered, so that whatever follows the headers is left in the socket for the relay.
    rbufsize = 0
    error_content_type = "text/plain"
    error_message_format = "%(explain)s\n"

    def __init__(self, client: socket.socket, policy: NetworkPolicy) -> None:
        self._policy = policy
        super().__init__(client, ("sandbox", 0), None)  # type: ignore[arg-type]

    def handle(self) -> None:
        self.raw_requestline = self.rfile.readline(65536)
        if not self.raw_requestline or not self.parse_request():
            return
        try:
            remote = self._connect()
        except ValueError:
            self.send_error(HTTPStatus.BAD_REQUEST, explain="The request names no host and port.")
        except Denied as denied:
            self.send_error(HTTPStatus.FORBIDDEN, explain=str(denied))
        except OSError as error:
            self.send_error(HTTPStatus.BAD_GATEWAY, explain=error.strerror or str(error))
        else:
            with remote:
                _relay(self.connection, remote)

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not logged, since standard error is the command's output."""

    def _connect(self) -> socket.socket:
        target = hosts.parse_host(self.path)
        if not target.port or (self.command != "CONNECT" and not self.path.startswith("http://")):
            raise ValueError(self.path)
        if self.command == "CONNECT":
            remote = _tunnel(target, self._policy)
            self.wfile.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
            return remote
        addresses, url = _permitted(target, self._policy), urlsplit(self.path)
        if upstream := _upstream("http", target):
            # The tunnel holds the connection to the one host that was checked.
            remote = _through(upstream, target)
        else:
            remote = _direct(addresses, target)
        path = url._replace(scheme="", netloc="", path=url.path or "/").geturl()
        headers = [f"{k}: {v}" for k, v in self.headers.items() if k.lower() not in _HOP_HEADERS]
        head = [f"{self.command} {path} {self.request_version}", *headers, "Connection: close"]
        remote.sendall("\r\n".join([*head, "", ""]).encode("latin-1"))
        return remote


def _tunnel(target: Host, policy: NetworkPolicy) -> socket.socket:
    addresses = _permitted(target, policy)
    upstream = _upstream("https", target)
    return _through(upstream, target) if upstream else _direct(addresses, target)


def _permitted(target: Host, policy: NetworkPolicy) -> list[Address]:
    found: list[Address | None] = [*hosts.addresses_of(target.name)] or [None]
    refusals = {address: policy.refusal(target, address) for address in found}
    if all(refusals.values()):
        message = f"The sandbox refused a connection to {target}: {refusals[found[0]]}."
        if refusals[found[0]] != hosts.IS_SERVER:
            message += f" To allow it, start the runner with --allow-host {target}"
        _print_once(message)
        raise Denied(message)
    return [address for address in found if address and not refusals[address]]


@cache
def _print_once(message: str) -> None:
    """Most clients show only the proxy's status code, so the reason goes to the output too."""
    os.write(2, f"laneway: {message}\n".encode())


def _direct(addresses: list[Address], target: Host) -> socket.socket:
    """Connect by address, since a second look-up of the name might give another one."""
    failure = OSError(f"{target.name} could not be looked up.")
    for address in addresses:
        try:
            return socket.create_connection((str(address), target.port), CONNECT_SECONDS)
        except OSError as error:
            failure = error
    raise failure


def _upstream(scheme: str, target: Host) -> SplitResult | None:
    """Return the proxy that the runner's own environment names for this target."""
    url = getproxies().get(scheme)
    if not url or target.is_loopback or proxy_bypass(str(target)):
        return None
    return urlsplit(url if "://" in url else f"http://{url}")


def _through(proxy: SplitResult, target: Host) -> socket.socket:
    head = [f"CONNECT {target} HTTP/1.1", f"Host: {target}"]
    if proxy.username:
        login = f"{unquote(proxy.username)}:{unquote(proxy.password or '')}"
        head.append(f"Proxy-Authorization: Basic {b64encode(login.encode()).decode()}")
    remote = socket.create_connection((proxy.hostname, proxy.port or 80), CONNECT_SECONDS)
    remote.sendall("\r\n".join([*head, "", ""]).encode())
    with remote.makefile("rb", buffering=0) as reply:
        status = b"".join(reply.readline(1024).split()[1:2]).decode("latin-1")
        while reply.readline(65536).strip():
            pass
    if status != "200":
        remote.close()
        raise OSError(f"The runner's own proxy answered with status {status}.")
    return remote


def _relay(client: socket.socket, remote: socket.socket) -> None:
    remote.settimeout(None)
    remote.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    sending = threading.Thread(target=_copy, args=(client, remote), daemon=True)
    sending.start()
    _copy(remote, client)
    sending.join()


def _copy(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        while chunk := source.recv(1 << 16):
            sink.sendall(chunk)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)
