"""The environment of the agent's command and of git: the runner's, less its secrets."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

from laneway.secret_variables import secret_variables

_SECRETS = ("LANEWAY_TOKEN", "LANEWAY_DATABASE_URL", "*_WEBHOOK_SECRET")
# Laneway's other settings are no secrets, and no business of the command's. Git's would send it
# to another repository.
_UNWANTED = ("LANEWAY_*", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


def without_secrets(environment: Mapping[str, str], hidden: Iterable[str] = ()) -> dict[str, str]:
    """`hidden` are more names or patterns. A copy of the token under another name goes too."""
    patterns = [
        *_SECRETS,
        *secret_variables(),
        *_UNWANTED,
        *(pattern.upper() for pattern in hidden),
    ]
    token = environment.get("LANEWAY_TOKEN", "").strip()
    return {
        name: value
        for name, value in environment.items()
        if not any(fnmatchcase(name.upper(), pattern) for pattern in patterns)
        and not (token and token in value)
    }
