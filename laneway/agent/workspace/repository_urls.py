"""Finds repositories in people's text, and says which may be cloned."""

import re
from collections.abc import Sequence

_URL = re.compile(
    r"(?<![\w.@/-])(?:(?:https?|ssh|git|file)://|git@[\w.-]{1,253}:|(?=git(?:hub|lab)\.com/))"
    r"[^\s<>()\[\]\"'`|*]{1,2000}",
    re.IGNORECASE,
)
_LABEL = re.compile(r"\brepo(?:sitory)?[*_]*:[*_ \t<\[`]*\Z", re.IGNORECASE)
_PARTS = re.compile(r"(?P<site>\w+://(?:git@)?[\w.:-]*/|git@\w[\w.-]*:)(?P<path>[\w.~+/-]+)")
# On these a repository is the first two segments of any of its pages.
_OWNER_AND_NAME = ("github.com", "bitbucket.org", "codeberg.org")
_NOT_OWNERS = ("user-attachments", "orgs", "users", "settings", "marketplace", "apps", "advisories")
_PAGE = re.compile(r"/-/.*|(?<=[^/])/(?:pulls?/\d+|issues/\d+|commit/[0-9a-f]{7}|tree/|blob/).*")


def repositories_in(text: str, allowed: Sequence[str]) -> list[str]:
    """Return each once. A link to a pull request or a file stands for its repository."""
    found: dict[str, str] = {}
    for link in _URL.finditer(text):
        labelled = _LABEL.search(text, max(0, link.start() - 30), link.start())
        if url := _repository(link[0], allowed, labelled=bool(labelled)):
            found.setdefault(normalized_url(url), url)
    return list(found.values())


def normalized_url(url: str) -> str:
    plain = url.strip().rstrip("/").removesuffix(".git")
    return plain if plain.startswith("file:") else plain.lower()


def is_allowed(url: str, allowed: Sequence[str]) -> bool:
    """A prefix ends at a segment: `github.com/acme` does not allow `github.com/acme-evil`."""
    parts = _PARTS.fullmatch(url)
    if not parts or {".", ".."} & set(parts["path"].split("/")) or parts["path"][0] == "-":
        return False
    prefixes = [normalized_url(prefix) for prefix in allowed]
    return any(
        f"{normalized_url(url)}/".startswith(prefix if prefix.endswith(":") else f"{prefix}/")
        for prefix in prefixes
    )


def _repository(link: str, allowed: Sequence[str], *, labelled: bool) -> str | None:
    link = re.split("[?#]", link)[0].rstrip(".,;:!/")
    if link.lower().startswith(("github.com/", "gitlab.com/")):
        link = f"https://{link}"
    if not (parts := _PARTS.match(link)):
        return None
    site, path = parts["site"].lower().replace("://www.", "://"), parts["path"]
    host = re.split("[/@]", site[:-1])[-1]
    if host in _OWNER_AND_NAME:
        segments = path.split("/")[:2]
        is_repository = len(segments) == 2 and segments[0] not in _NOT_OWNERS
        return site + "/".join(segments) if is_repository else None
    url = site + _PAGE.sub("", path)
    certain = url.endswith(".git") or site.startswith(("git", "ssh")) or host == "gitlab.com"
    return url if labelled or certain or is_allowed(url, allowed) else None


def without_credentials(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s@]+@", "", text)
