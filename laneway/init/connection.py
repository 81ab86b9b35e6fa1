"""Asks for a provider's address and credential, until they work or the person gives up."""

from contextlib import AbstractAsyncContextManager, nullcontext
from pathlib import Path
from typing import Any

import aiohttp
from pydantic import HttpUrl, ValidationError

from ingest.errors import ProviderError
from ingest.plugin import ConnectionSettings, CredentialKind, Plugin, Question
from ingest.source import Source
from ingest.transport.http import HttpContext
from laneway.cli.checklist import Checklist
from laneway.init.questions import InputEnded, ask_line, ask_text, choose_one, confirm, unquoted
from laneway.loader import Given, checked
from laneway.settings import Settings
from laneway.settings.connections import given_for
from laneway.toml_file import LARGEST_FILE
from laneway.values import complaint
from model.errors import Refused
from model.sync.budget import Budget

_BACKOFF_SECONDS = 0.1


class ConnectionForm:
    """The form starts with what the environment and the settings file already say."""

    def __init__(self, plugin: Plugin[Any], settings: Settings) -> None:
        self._plugin = plugin
        self._kind = 0
        self._given = given_for(plugin, settings)

    @property
    def has_credential(self) -> bool:
        return any(map(self._is_filled, self._plugin.credential_kinds))

    async def connect(
        self, session: aiohttp.ClientSession
    ) -> tuple[ConnectionSettings, Source] | None:
        """Return settings whose credential works, and their client."""
        checklist, again = Checklist(), False
        http_context = HttpContext(session, _NeverWaits(), _BACKOFF_SECONDS)
        while True:
            try:
                settings = self._fill_in(again)
            except InputEnded:
                raise
            except Refused as refusal:
                checklist.say("FIX", str(refusal))
            else:
                source = self._plugin.connect(settings, http_context)
                if await checklist.try_credential(source):
                    return settings, source
            if not (again := confirm(f"Try {self._plugin.title} again?", default=True)):
                return None

    def _fill_in(self, again: bool) -> ConnectionSettings:
        """Ask for what is missing. On a further try, ask for everything."""
        if site := self._plugin.site_question:
            self._fill(site, again)
        if not again and self.has_credential and not self._settings().missing:
            secrets = [self._given.get(field) for field in self._plugin.secret_fields]
            print(f"Using {', '.join(each.source for each in secrets if each)}.")
            self._kind = self._fullest_kind()
            return self._settings()
        for question in self._choose_kind().questions:
            self._fill(question, again)
        if missing := self._settings().missing:
            raise Refused(f"this also needs {missing}")
        return self._settings()

    def _choose_kind(self) -> CredentialKind:
        """Forget what only other kinds use, since the provider might prefer it."""
        kinds = self._plugin.credential_kinds
        if len(kinds) == 1:
            print(f"The credential is {kinds[0].description}.")
            return kinds[0]
        descriptions = [kind.description for kind in kinds]
        self._kind = choose_one("Kind of credential", descriptions, self._kind)
        chosen = kinds[self._kind]
        unused = {each.field for kind in kinds for each in kind.questions}
        for field in unused - {each.field for each in chosen.questions}:
            self._given.pop(field, None)
        return chosen

    def _fill(self, question: Question, again: bool) -> None:
        known = self._given.get(question.field)
        if known and not again:
            print(f"Using {known.source}.")
        elif question.field not in self._plugin.secret_fields:
            self._given[question.field] = self._ask_address(question, known)
        elif secret := _ask_secret(question, may_keep=bool(known)):
            self._given[question.field] = Given(secret, self._plugin.variable(question.field))

    def _ask_address(self, question: Question, known: Given | None) -> Given:
        settings_type, field = self._plugin.settings_type, question.field
        default = str(known.value if known else settings_type.model_fields[field].default or "")
        while True:
            # What precedes an @ may be a password, which must not be shown.
            text = ask_text(question.text, "" if "@" in default else default)
            if not (fault := self._fault_in(field, text)):
                return Given(text, question.text)
            print(f"That address cannot be used: {fault}.")

    def _fault_in(self, field: str, address: str) -> str | None:
        # The settings would take a scheme by itself for a host's name.
        if address.rstrip("/").endswith(":"):
            return "it is cut short"
        try:
            settings = self._plugin.settings_type.model_validate({field: address})
        except ValidationError as error:
            return complaint(error)[1]
        return "leave the credential out of it" if holds_login(getattr(settings, field)) else None

    def _is_filled(self, kind: CredentialKind) -> bool:
        return all(each.field in self._given for each in kind.questions)

    def _fullest_kind(self) -> int:
        kinds = self._plugin.credential_kinds
        sizes = [len(kind.questions) * self._is_filled(kind) for kind in kinds]
        return sizes.index(max(sizes))

    def _settings(self) -> ConnectionSettings:
        settings: ConnectionSettings = checked(self._plugin.settings_type, self._given)
        return settings


def holds_login(address: object) -> bool:
    return isinstance(address, HttpUrl) and bool(address.username or address.password)


def _ask_secret(question: Question, *, may_keep: bool) -> str:
    """Return the secret, or nothing if the one at hand is to be kept."""
    notes = ["not shown"] * (not question.from_file) + ["Enter keeps the present one"] * may_keep
    prompt = f"{question.text} ({'; '.join(notes)}): " if notes else f"{question.text}: "
    while True:
        answer = unquoted(ask_line(prompt, hidden=not question.from_file))
        if not answer and may_keep:
            return ""
        try:
            if secret := _read_file(answer) if answer and question.from_file else answer:
                return secret
            print("This needs an answer.")
        except Refused as refusal:
            print(f"That file cannot be used: {refusal}.")


def _read_file(path: str) -> str:
    """No error quotes the path, since the secret itself may have been pasted in its place."""
    try:
        with Path(path).expanduser().open(encoding="utf-8-sig") as file:
            return file.read(LARGEST_FILE).strip()
    except OSError as error:
        raise Refused(str(error.strerror).lower()) from None
    except (ValueError, RuntimeError):
        raise Refused("it is not a text file") from None


class _NeverWaits:
    """This gate needs no database, and reports a rate limit, since a person is waiting."""

    async def admit(self) -> None:
        return

    async def observe(self, budget: Budget) -> None:
        return

    async def shut(self, seconds: float) -> None:
        raise ProviderError(f"the rate limit is used up; try again in {max(seconds, 1):.0f} s")

    def awaiting_reply(self) -> AbstractAsyncContextManager[None]:
        return nullcontext()
