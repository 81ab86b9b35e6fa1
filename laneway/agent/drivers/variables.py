"""The runner's variables that a driver passes to its program without being asked."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from laneway.agent.errors import RunnerError


@dataclass(frozen=True, slots=True)
class DriverVariables:
    values: Mapping[str, str] = field(default_factory=dict, repr=False)
    # Only these are masked. A model's name or an address may well appear in the agent's work.
    secrets: Sequence[str] = field(default=(), repr=False)


def choose_variables(
    available: Mapping[str, str], secret: Iterable[str], plain: Iterable[str]
) -> DriverVariables:
    """A blank variable is not set, and the line break that a pasted key may bring is dropped."""
    hidden, shown = (
        {name: value for name in names if (value := available.get(name, "").strip())}
        for names in (secret, plain)
    )
    in_urls = (
        form
        for name, value in shown.items()
        if name.endswith("_URL") and (credential := _credential_in(name, value))
        for form in (credential, unquote(credential))
    )
    return DriverVariables(hidden | shown, [*hidden.values(), *in_urls])


def _credential_in(name: str, address: str) -> str | None:
    try:
        url = urlsplit(address)
    except ValueError:
        url = None
    if not url or url.scheme not in ("http", "https") or not url.hostname:
        raise RunnerError(f"{name} is not an address such as https://gateway.example.com")
    return url.password or url.username
