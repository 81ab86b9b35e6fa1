"""Declares the settings of agent dispatch."""

import re
from dataclasses import fields
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from laneway.values import Duration, Entries
from model.agents.accounts import parse_account
from model.agents.agent import Agent, AgentPolicy, StateName, StateRole

_AGENT = re.compile(r"(\w[\w .-]{0,39}?) *= *(.+)")
_DOLLARS = re.compile(
    r"(?:US)?\$? *((?:\d{1,9}|[1-9]\d{0,2}(?:,\d{3}){1,2})(?:\.\d+)?|\.\d+) *(?:\$|USD)?",
    re.IGNORECASE,
)
_STATE = re.compile(r"(?:([\w./-]+) *: *)?([\w -]+?) *= *(.+)")


def _agents(entries: tuple[str, ...]) -> tuple[Agent, ...]:
    """Join the entries that have one name: they are one agent's accounts."""
    agents: dict[str, Agent] = {}
    owners: dict[str, str] = {}
    for entry in entries:
        if not (match := _AGENT.fullmatch(entry)):
            raise ValueError("write NAME=ACCOUNT, such as Ryo=ryo@example.com or Ryo=github:ryo")
        name, account = match[1].casefold(), parse_account(match[2])
        if owners.setdefault(account, name) != name:
            raise ValueError(f"two agents have the same account, {account}")
        known = agents.get(name, Agent(match[1], ()))
        agents[name] = Agent(known.name, tuple(dict.fromkeys([*known.accounts, account])))
    return tuple(agents.values())


def _state(entry: str) -> StateName:
    match = _STATE.fullmatch(entry)
    role = re.sub("[ -]", "_", match[2].lower()) if match else None
    if not match or role not in tuple(StateRole):
        raise ValueError(
            f"write [TEAM:]ROLE=STATUS, such as RIG:review=QA; the roles are {', '.join(StateRole)}"
        )
    return StateName(match[1] and match[1].upper(), StateRole(str(role)), match[3])


def _dollars(given: Any) -> float:
    if not (match := _DOLLARS.fullmatch(str(given).strip())):
        raise ValueError("write an amount of US dollars, such as 20 or 7.50")
    if not (dollars := float(match[1].replace(",", ""))):
        raise ValueError("it must be more than nothing; for no limit, leave it out")
    return dollars


_Dollars = Annotated[float, BeforeValidator(_dollars)]
_Agents = Annotated[Entries, AfterValidator(_agents)]
_Identities = Annotated[Entries, AfterValidator(lambda given: frozenset(map(parse_account, given)))]
_States = Annotated[Entries, AfterValidator(lambda given: tuple(map(_state, given)))]
_Teams = Annotated[Entries, AfterValidator(frozenset)]


class AgentSettings(BaseModel):
    """None leaves a default of `AgentPolicy` as it is."""

    model_config = ConfigDict(frozen=True, str_strip_whitespace=True, hide_input_in_errors=True)

    agent: _Agents = ()
    agent_lease: Duration | None = None
    agent_attempts: int | None = Field(None, ge=1)
    agent_backoff: Duration | None = None
    agent_daily_runs: int | None = Field(None, ge=1)
    agent_sweep_interval: Duration | None = None
    agent_requesters: _Identities | None = None
    agent_states: _States | None = None
    agent_completes: _Teams | None = None
    agent_feedback_quiet: Duration | None = None
    agent_ticket_budget: _Dollars | None = None
    agent_daily_budget: _Dollars | None = None

    @property
    def agents(self) -> AgentPolicy:
        given: dict[str, Any] = {
            each.name: getattr(self, f"agent_{each.name}", None) for each in fields(AgentPolicy)
        } | {"agents": self.agent}
        return AgentPolicy(**{name: value for name, value in given.items() if value is not None})
