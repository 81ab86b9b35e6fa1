"""Lists the scopes that a credential sees, and lets the person choose among them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from ingest.errors import ProviderError
from ingest.plugin import ConnectionSettings, Plugin
from ingest.source import Source
from laneway.cli.checklist import NOT_FOUND, Checklist, scopes_under
from laneway.init.questions import ask_line, words_in
from model.errors import Refused
from model.items.keys import ScopeName
from model.sync.scope import patterns_over

# A longer list would scroll the question's start off the screen.
MOST_SHOWN = 20
_NUMBERS = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9}))?")


class ScopeChooser:
    def __init__(self, plugin: Plugin[Any], settings: ConnectionSettings, source: Source) -> None:
        self._plugin = plugin
        self._settings = settings
        self._source = source
        self._checklist = Checklist()
        self._listed: list[str] = []

    async def choose(self, present: Iterable[str]) -> list[str]:
        """Return the names of the scopes that are `present`, and of those that are added."""
        chosen = [name for entry in present if (name := self._parsed(entry))]
        await self._list()
        if chosen:
            print(f"These stay: {_abridged(chosen)}.")
        while True:
            answer = ask_line("Any others? " if chosen else "Which should Laneway mirror? ")
            if answer.startswith("?"):
                self._search(answer[1:].strip().lower())
                continue
            # A range may be written with spaces around its dash.
            entries = words_in(re.sub(r"(?<=\d)\s+-\s+(?=\d)", "-", answer))
            found = [await self._names_for(entry) for entry in entries]
            chosen = list(dict.fromkeys([*chosen, *(name for names in found for name in names)]))
            if chosen:
                self._checklist.say("ok", f"chosen: {_abridged(chosen)}")
            elif not entries:
                self._checklist.say("note", "none is chosen; add some on the settings page")
            if all(found):
                return chosen

    async def _list(self) -> None:
        listing = self._source.visible_scopes()
        visible = await self._checklist.tried("the list", listing, mark="note")
        self._listed = sorted({scope.repo for scope in visible or ()})
        if visible is not None:
            self._checklist.say("ok", f"it sees {len(self._listed):,}")
        self._print(self._listed[:MOST_SHOWN])
        if (hidden := len(self._listed) - MOST_SHOWN) > 0:
            print(f"        and {hidden:,} more: ?TEXT lists those with that text, and ? all")
        owners = Counter(over[-1] for name in self._listed if (over := patterns_over(name)))
        if owners:
            counts = [f"{owner} ({count:,})" for owner, count in owners.most_common()]
            print(f"To take all of an owner's, later ones too, give: {_abridged(counts)}")
        numbers = "numbers such as 1,3-5, or all, or " if self._listed else ""
        print(f"Give {numbers}each {self._plugin.scope_noun}'s name or address.")

    def _search(self, text: str) -> None:
        if not (matches := [name for name in self._listed if text in name.lower()]):
            print("No name has that text.")
        self._print(matches)

    def _print(self, names: Sequence[str]) -> None:
        numbers = {name: number for number, name in enumerate(self._listed, 1)}
        for name in names:
            print(f"  {numbers[name]:4}  {name}")

    async def _names_for(self, entry: str) -> Sequence[str]:
        """Return what the entry stands for, or else say why it stands for nothing."""
        # A name comes first, since a Linear team's key may be ALL or a number.
        if entry.upper() in self._listed:
            return [entry.upper()]
        if entry.lower() in ("all", "*") and self._listed:
            return self._listed
        if numbers := _NUMBERS.fullmatch(entry):
            first, last = sorted((int(numbers[1]), int(numbers[2] or numbers[1])))
            if first >= 1 and last <= len(self._listed):
                return self._listed[first - 1 : last]
            self._checklist.say("FIX", f"{entry}: the list has {len(self._listed):,} numbers")
            return []
        ending_so = [name for name in self._listed if name.endswith(f"/{entry.lower()}")]
        if len(ending_so) == 1 and "/" not in entry:
            return ending_so
        if not (name := self._parsed(entry)):
            return []
        found = await self._checklist.tried(name, self._find(name, entry))
        return [found] if found else []

    def _parsed(self, entry: str) -> str | None:
        secrets = (getattr(self._settings, field) for field in self._plugin.secret_fields)
        try:
            # Piped answers slip by a line when a secret that they hold is set already.
            if any(secret and secret.get_secret_value() == entry for secret in secrets):
                raise Refused("that is a secret, and not a name")
            return self._plugin.parse_scope(entry, self._settings)
        except Refused as refusal:
            self._checklist.say("FIX", str(refusal))
            return None

    async def _find(self, name: str, entry: str) -> str:
        """Return the scope's current name. The provider is asked only what the list cannot say."""
        workspace = self._plugin.workspace_in(entry)
        if not workspace and any(name in (each, *patterns_over(each)) for each in self._listed):
            return name
        if name.endswith("/*"):
            await scopes_under(self._source, name)
            return name
        if not (found := await self._source.find_scope(ScopeName(name))):
            raise ProviderError(NOT_FOUND)
        if workspace and workspace not in found.workspaces:
            raise ProviderError(f"that address is of the workspace {workspace}, and not this one")
        return found.repo


def _abridged(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)
