"""Tells a request made on this machine from one that was passed in from outside."""

import ipaddress
from collections.abc import Iterable

from model.access.roles import Exposure

_FORWARDING = ("forwarded", "via", "x-real-ip", "x-client-ip", "true-client-ip", "x-original-host")
_FORWARDING_PREFIXES = ("x-forwarded-", "cf-", "ngrok-", "tailscale-")


def is_loopback(host: str | None) -> bool:
    if host == "localhost" or (host or "").endswith(".localhost"):
        return True
    try:
        return ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def is_forwarded(header_names: Iterable[str]) -> bool:
    names = map(str.lower, header_names)
    return any(name in _FORWARDING or name.startswith(_FORWARDING_PREFIXES) for name in names)


def came_unmarked(provider_host: str, header_names: Iterable[str]) -> bool:
    """Say whether a delivery from this provider came from outside, with no header to show it.

    `Host` is no such header: whoever can send through a raw tunnel chooses it.
    """
    return not is_loopback(provider_host) and not is_forwarded(header_names)


def why_locked(program: str, exposure: Exposure | None = None) -> str:
    """Explain the lock. Without `exposure` the text names no provider or time, so is public."""
    when = f" at {exposure.webhook_path} on {exposure.seen_at:%F %R} UTC" if exposure else ""
    return (
        f"Laneway has locked itself: a webhook delivery arrived from outside{when} with no"
        " forwarding header, so anyone who can reach that tunnel or proxy would be an"
        " administrator. It takes webhooks, and serves no data until a token exists. Run:"
        f" `{program} token create NAME --role admin`"
    )
