"""Chooses which of the runner's variables go to git, and which to the agent's command."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

from laneway.secret_variables import secret_variables

_SECRETS = ("LANEWAY_TOKEN", "LANEWAY_DATABASE_URL", "*_WEBHOOK_SECRET")
# Laneway's other settings are no secrets, and no business of the command's. Git's would send it
# to another repository.
_UNWANTED = ("LANEWAY_*", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
# Each names a file or a folder of certificates, which the command may then read.
CERTIFICATES = (
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "NIX_SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "PIP_CERT"),
    *("CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "AWS_CA_BUNDLE", "GIT_SSL_CAINFO"),
)
_LOCALE = ("ALL", "COLLATE", "CTYPE", "MESSAGES", "MONETARY", "NUMERIC", "TIME")
# A sandboxed command gets these without being asked for.
ALWAYS_PASSED = (
    *("PATH", "LANG", "LANGUAGE", *(f"LC_{each}" for each in _LOCALE), "TZ", "TERM", "NO_COLOR"),
    *(f"GIT_{who}_{what}" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")),
    *CERTIFICATES,
)
# With no sandbox a command gets every variable, so those that look secret are masked as well.
SECRET_PATTERNS = ("*KEY", "*TOKEN", "*SECRET*", "*PASSWORD*", "*CREDENTIALS")


def without_secrets(environment: Mapping[str, str], hidden: Iterable[str] = ()) -> dict[str, str]:
    """Also drop the names or patterns in `hidden`, and any copy of the API token."""
    withheld = matching(environment, [*_SECRETS, *secret_variables(), *_UNWANTED, *hidden])
    token = environment.get("LANEWAY_TOKEN", "").strip()
    return {
        name: value
        for name, value in environment.items()
        if name not in withheld and not (token and token in value)
    }


def matching(environment: Mapping[str, str], patterns: Iterable[str]) -> dict[str, str]:
    wanted = [pattern.upper() for pattern in patterns]
    return {
        name: value
        for name, value in environment.items()
        if any(fnmatchcase(name.upper(), pattern) for pattern in wanted)
    }
