"""The system calls that the supervisor makes around bubblewrap, which Python 3.11 lacks."""

import ctypes
import fcntl
import os
import socket
import struct
from collections.abc import Sequence

_CLONE_NEWNS, _CLONE_NEWUSER = 0x20000, 0x10000000
_MS_RDONLY, _MS_REMOUNT, _MS_BIND = 1, 32, 4096
_NS_GET_USERNS, _SIOCSIFADDR, _SIOCSIFNETMASK, _IP_FREEBIND = 0xB701, 0x8916, 0x891C, 15
_DEVICES = ("null", "zero", "full", "random", "urandom", "tty")


def _call(function: str, *arguments: bytes | int | None) -> None:
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*arguments):
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")


def protect_devices() -> None:
    """Mount the device files read-only for this process, which leaves them usable.

    Root owns them, so its command could otherwise change their modes for the whole machine.
    """
    group = os.getegid()
    _call("unshare", _CLONE_NEWUSER | _CLONE_NEWNS)
    maps = {"setgroups": "deny", "uid_map": "0 0 1", "gid_map": f"{group} {group} 1"}
    for name, text in maps.items():
        with open(f"/proc/self/{name}", "w") as file:  # noqa: PTH123
            file.write(text)
    for name in _DEVICES:
        path = f"/dev/{name}".encode()
        kept = os.statvfs(path).f_flag & (os.ST_NOSUID | os.ST_NOEXEC)
        _call("mount", path, path, None, _MS_BIND, None)
        _call("mount", None, path, None, _MS_REMOUNT | _MS_BIND | _MS_RDONLY | kept, None)
    if os.path.samestat(os.fstat(0), os.stat(os.devnull)):  # noqa: PTH116
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)


def listen_in(pid: int, endpoints: Sequence[tuple[str, int]]) -> list[socket.socket]:
    """Listen at each address and port in the network namespace of another process."""
    ours, theirs = socket.socketpair()
    # A process cannot come back from another user namespace, so a child goes in its place.
    if not (child := os.fork()):
        try:
            network = os.open(f"/proc/{pid}/ns/net", os.O_RDONLY)
            _call("setns", fcntl.ioctl(network, _NS_GET_USERNS), 0)
            _call("setns", network, 0)
            listeners = [_listener(number, *endpoint) for number, endpoint in enumerate(endpoints)]
            socket.send_fds(theirs, [b"listening"], [each.fileno() for each in listeners])
        except OSError as error:
            theirs.send(str(error).encode())
        finally:
            os._exit(0)
    theirs.close()
    with ours:
        said, descriptors, _, _ = socket.recv_fds(ours, 1024, len(endpoints))
    os.waitpid(child, 0)
    if len(descriptors) != len(endpoints):
        raise OSError(f"cannot listen in the sandbox's network: {said.decode()}")
    return [socket.socket(fileno=descriptor) for descriptor in descriptors]


def _listener(number: int, address: str, port: int) -> socket.socket:
    listener = socket.socket()
    if not address.startswith("127."):
        alias = f"lo:{number}".encode()
        for request, value in ((_SIOCSIFADDR, address), (_SIOCSIFNETMASK, "255.255.255.255")):
            packed = struct.pack("16sH2x4s16x", alias, socket.AF_INET, socket.inet_aton(value))
            fcntl.ioctl(listener, request, packed)
    # Bubblewrap may not have brought the loopback interface up yet.
    listener.setsockopt(socket.IPPROTO_IP, _IP_FREEBIND, True)
    listener.bind((address, port))
    listener.listen(socket.SOMAXCONN)
    return listener
