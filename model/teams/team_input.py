"""Cleans what people type into the catalog. Each function raises `Refused` on bad input."""

import re
from urllib.parse import urlsplit

from model.access.people import SIGN_IN
from model.errors import Refused
from model.items.keys import Provider
from model.items.references import PATH, PREFIX, ItemUrls
from model.text import storable

LONGEST_NAME = 255
LONGEST_TEXT = 2000

_ACCOUNT = re.compile(rf"(?:{'|'.join(Provider).lower()}|{SIGN_IN}):\S.*|[^\s@:]+@[^\s@]+")
_REPO = re.compile(r"\*|[\w.*-]+(?:/[\w.*-]+)+", re.ASCII)
_PREFIX = re.compile(rf"{PREFIX}|{PATH}", re.ASCII)
_PUBLIC_FORGE = re.compile(r"(?:www\.)?git(?:hub|lab)\.com/", re.IGNORECASE)
_PAGE = re.compile(r"([^/]+/[^/]+)/(?:(?:tree|blob|src|commits?)/.*|issues|pulls)")


def text(typed: str, what: str, *, longest: int = LONGEST_NAME, required: bool = True) -> str:
    clean = storable(typed).replace("\r\n", "\n").strip()
    if required and not clean:
        raise Refused(f"{what} must not be empty")
    if len(clean) > longest:
        raise Refused(f"{what} may be at most {longest:,} characters long")
    return clean


def identity(typed: str) -> str:
    clean = re.sub(r":\s*@?", ":", text(typed, "an identity").lower()).removeprefix("mailto:")
    if not _ACCOUNT.fullmatch(clean):
        raise Refused(
            f"{typed.strip()!r} is no identity; write an email address, or a provider and an"
            " account there, such as github:<login> or jira:accountid:<id>"
        )
    return clean


def repository(typed: str, urls: ItemUrls, *, pattern: bool = True) -> str:
    """Return a repository's path, given a path or a pasted address."""
    clean = _path_in(text(typed, "a repository"), urls).lower()
    if not _REPO.fullmatch(clean) or ("*" in clean and not pattern):
        example = "acme/web or acme/*" if pattern else "acme/web"
        raise Refused(f"{typed.strip()!r} is no repository; write a path such as {example}")
    return clean


def key_prefix(typed: str, urls: ItemUrls) -> str:
    clean = _path_in(text(typed, "a key prefix"), urls).rstrip("-#!*")
    if not _PREFIX.fullmatch(clean):
        raise Refused(f"{typed.strip()!r} is no key prefix; write one such as RIG or acme/web")
    return clean.lower()


def project_key(typed: str, urls: ItemUrls) -> str:
    return _path_in(text(typed, "a project"), urls)


def _path_in(typed: str, urls: ItemUrls) -> str:
    if _PUBLIC_FORGE.match(typed):
        typed = f"https://{typed}"
    if "://" not in typed:
        return typed.rpartition(":")[2].removesuffix(".git") if "@" in typed else typed.strip("/")
    if reference := urls.parse(typed):
        return reference.key.repo
    try:
        path = urlsplit(typed).path
    except ValueError:
        return typed
    page = _PAGE.fullmatch(path := path.partition("/-/")[0].strip("/"))
    return page[1] if page else path.removesuffix(".git")
