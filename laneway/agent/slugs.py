"""How projects are named in folders and in lists."""

import re
import unicodedata

_NUMBERED = re.compile(r"^p?\d+-")
_PROJECT_NUMBER = re.compile(r"^p\d+-")


def slug(name: str) -> str:
    """Letters and digits of any script, joined by hyphens: safe as a folder's or branch's name."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    plain = unicodedata.normalize("NFC", re.sub("[\u0300-\u036f'\u2019]", "", letters))
    words = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in plain).split()
    return "-".join(words).encode()[:120].decode(errors="ignore").strip("-")


def names_project(name: str, project_slug: str) -> bool:
    """`p02-leave-management` and `Leave management` both name "Leave Management"."""
    own = slug(name)
    return bool(own) and (
        project_slug in (own, _NUMBERED.sub("", own))
        or own == _PROJECT_NUMBER.sub("", project_slug)
    )
