"""Judges an address without any look-up."""

from ipaddress import ip_address

from yarl import URL

_PRIVATE_ENDINGS = (".localhost", ".local", ".internal", ".lan", ".home.arpa")


def is_private(url: URL) -> bool:
    """Say whether the host is surely private. Any other name may still resolve to such a host."""
    if not (host := url.host):
        return False
    try:
        return not ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith(_PRIVATE_ENDINGS)


def is_our_hook(hook_url: str, webhook_url: URL) -> bool:
    """Compare paths alone, since a provider may reach Laneway by another name than people do."""
    return hook_url.partition("?")[0].rstrip("/").endswith(webhook_url.path)
