"""Reads a git remote's address, to find the forge and the repository that it names."""

import re
from dataclasses import dataclass

_ADDRESS = re.compile(
    r"(?:(?P<scheme>https?|ssh|git)://(?:[^/]*@)?(?P<host>[^/:]+|\[[^/]+\])(?::(?P<port>\d{1,5}))?/"
    r"|(?:[\w.-]+@)?(?P<ssh_host>[^/:@]+):(?!//))/*(?P<path>[^?#]+?)(?:\.git)?/*"
)
# github.com and gitlab.com also take SSH on port 443 of these hosts.
_OTHER_NAMES = re.compile(r"^(?:www|ssh|altssh)\.")


@dataclass(frozen=True, slots=True)
class Remote:
    """All is in lower case. Only a web address has a `port`, or a path below a site's root."""

    host: str
    path: str
    is_web: bool
    port: int | None = None


def parse_remote(url: str) -> Remote | None:
    """Return None for a folder, or for what is no address at all."""
    if not (match := _ADDRESS.fullmatch(url.strip().lower()[:2000])):
        return None
    host = (match["host"] or match["ssh_host"]).strip("[]")
    is_web = match["scheme"] in ("http", "https")
    port = int(match["port"]) if is_web and match["port"] else None
    return Remote(host, match["path"], is_web, port)


def is_same_host(first: str, second: str) -> bool:
    return _OTHER_NAMES.sub("", first) == _OTHER_NAMES.sub("", second)
