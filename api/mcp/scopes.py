"""Finds the scopes that an argument names, and says why an item's scope may be behind."""

from typing import Any

from api.mcp.caller_api import CallerApi
from api.mcp.untrusted import marked_line
from model.errors import Refused

MOST_PROBLEMS = 2

_CALLED = """
query($name: String!) {
  scopesCalled(name: $name) { repo enabled }
  alike: searchScopes(search: $name, first: 10) { nodes { repo } }
}"""
# The field `connections` has the same problems, but asking for it makes the server ping providers.
_HEALTH = """
query($name: String!) {
  scopesCalled(name: $name) {
    provider host enabled sweepOnly intervalSeconds problems { severity text }
  }
}"""


async def repos_meant(api: CallerApi, name: str) -> list[str]:
    data = await api.execute(_CALLED, name=name)
    if enabled := [scope["repo"] for scope in data["scopesCalled"] if scope["enabled"]]:
        return enabled
    # A URL is not repeated, since it may hold a token.
    shown = "that URL" if "://" in name else marked_line(name)
    if data["scopesCalled"]:
        raise Refused(f"`repos`: {shown} is not enabled, so Laneway does not follow its items")
    alike = ", ".join(scope["repo"] for scope in data["alike"]["nodes"])
    hint = f"did you mean {marked_line(alike)}?" if alike else "give one such as acme/web or RIG"
    raise Refused(f"`repos`: Laneway mirrors no repository or tracker's team as {shown}; {hint}")


async def why_behind(api: CallerApi, item: dict[str, Any]) -> list[str]:
    """Return a sentence for each reason why the mirror may not have the item's latest change."""
    scopes = [
        scope
        for scope in (await api.execute(_HEALTH, name=item["repo"]))["scopesCalled"]
        if scope["enabled"]
        and (scope["provider"], scope["host"]) == (item["provider"], item["host"])
    ]
    problems = [x["text"] for scope in scopes for x in scope["problems"] if x["severity"] != "INFO"]
    reasons = [
        f"The mirror may be behind: {marked_line(text)}"
        for text in list(dict.fromkeys(problems))[:MOST_PROBLEMS]
    ]
    if scopes and all(scope["sweepOnly"] for scope in scopes):
        seconds = scopes[0]["intervalSeconds"]
        pace = f", about every {seconds:.0f} s" if seconds else ""
        reasons.append(f"Its connection is sweep-only, so a change shows only after a sweep{pace}.")
    return reasons
