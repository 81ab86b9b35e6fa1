"""Checks what a person asks to have written, and turns it into notes."""

import hashlib
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from uuid import UUID

from model.access.roles import Role
from model.access.viewer import Viewer
from model.agents.accounts import form_at, parse_account, provider_of, spelled
from model.agents.agent import AgentPolicy
from model.board.card import IssueState
from model.errors import Refused
from model.items.keys import Provider
from model.outbox.entry import LONGEST_COMMENT, Asker, Note, WriteBackKind
from model.outbox.lane_moves import AIMS
from model.tickets.authority import may_instruct
from model.tickets.hidden_text import one_line
from model.tickets.ticket import Actor, ActorKind, folded

MOST_LABELS = 20
LONGEST_LABEL = 255
LONGEST_STATUS = 255

_MARKUP = re.compile(r"[\\`*\[\]<>@]")


def asker_of(viewer: Viewer, role: Role) -> Asker:
    is_credential = role is Role.ADMIN and not viewer.is_person
    return Asker(viewer.key, viewer.name, None if is_credential else sorted(viewer.accounts))


def actor_of(name: str, accounts: Sequence[str]) -> Actor:
    """Whoever may work on the board is a member, as far as agents are concerned."""
    return Actor(ActorKind.MEMBER, name, frozenset(map(spelled, accounts)), through_board=True)


def comment(actor: str, body: str) -> Note:
    """Sign it, since the provider shows it under the credential's name."""
    if not (text := body.replace("\r\n", "\n").strip()):
        raise Refused("the comment is empty")
    if len(text) > LONGEST_COMMENT:
        raise Refused(f"a comment may be {LONGEST_COMMENT:,} characters long")
    name = _MARKUP.sub(r"\\\g<0>", one_line(actor))
    return Note(WriteBackKind.COMMENT, f"{name}, through Laneway:\n\n{text}")


def repeatable(note: Note, item_id: UUID, asker: Asker, key: str) -> Note:
    """Give it an id that the same request gets again. Linear takes only a UUID of version 4."""
    digest = hashlib.sha256(repr((item_id, asker.key, key, note.text)).encode()).digest()
    return replace(note, id=UUID(bytes=digest[:16], version=4))


def move(state: IssueState, status: str | None) -> Note:
    if state not in AIMS:
        raise Refused(f"no status stands for {state}; choose one of {', '.join(AIMS)}")
    if len(choice := (status or "").strip()) > LONGEST_STATUS:
        raise Refused(f"a status's id or name is at most {LONGEST_STATUS} characters long")
    return Note(WriteBackKind.MOVE, AIMS[state], choice=choice or None)


def labels(add: Sequence[str], remove: Sequence[str]) -> list[Note]:
    if not 0 < len(add) + len(remove) <= MOST_LABELS:
        raise Refused(f"name from 1 to {MOST_LABELS} labels to add or to remove")
    added, removed = ({folded(name): name.strip() for name in each} for each in (add, remove))
    for name in (*added, *removed):
        if not 0 < len(name) <= LONGEST_LABEL or len(name.splitlines()) > 1:
            raise Refused(f"a label is one line of 1 to {LONGEST_LABEL} characters")
        if name in added and name in removed:
            raise Refused(f"the label {name!r} is both to be added and to be removed")
    return [
        *(Note(WriteBackKind.ADD_LABEL, name) for name in added.values()),
        *(Note(WriteBackKind.REMOVE_LABEL, name) for name in removed.values()),
    ]


def assignment(
    person: str | None, also_known_as: Collection[str], provider: Provider, policy: AgentPolicy
) -> Note:
    """`also_known_as` are the identities that are joined with `person`, at any provider."""
    if person is None:
        return Note(WriteBackKind.ASSIGN, "")
    accounts: Sequence[str] = ()
    with suppress(ValueError):
        accounts = [parse_account(person)]
    for agent in policy.agents:
        if agent.name.casefold() == person.strip().casefold():
            accounts = agent.accounts
    for account in accounts:
        if provider_of(account) is provider:
            return Note(WriteBackKind.ASSIGN, account)
    others = sorted(each for each in also_known_as if each.startswith(f"{provider.lower()}:"))
    if len(others) > 1:
        raise Refused(f"that person has several accounts there; name one: {', '.join(others)}")
    if others:
        return Note(WriteBackKind.ASSIGN, spelled(others[0]))
    raise Refused(
        f"{person.strip()[:100]!r} is no account at this issue's provider, and no agent that has"
        f" one; write it as {form_at(provider)}"
    )


def hand_over(agent_name: str, asker: Asker, policy: AgentPolicy) -> Note:
    """`policy` is as it holds at the issue's provider."""
    agent = policy.named(agent_name)
    if not agent.accounts:
        raise Refused(f"{agent.name} has no account at {policy.tracker}; add one to --agent")
    if asker.accounts is not None and not may_instruct(actor_of("", asker.accounts), policy):
        raise Refused("only those in agent_requesters may instruct an agent, and you are not one")
    return Note(WriteBackKind.HAND_OVER, agent.accounts[0], choice=agent.name)
