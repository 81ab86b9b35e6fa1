"""Defines agents, and the settings for which tickets they take and how they hand them back."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import timedelta
from enum import StrEnum

from model.agents.accounts import provider_of
from model.errors import Refused
from model.items.keys import Provider

HOW_TO_ADD_AGENTS = (
    "start it with --agent NAME=ACCOUNT, or for another tenant than the default one set agent"
    " under [tenants.NAME]"
)


@dataclass(frozen=True, slots=True)
class Agent:
    """`accounts` are its users at the trackers, spelled as `model.agents.accounts` says."""

    name: str
    accounts: tuple[str, ...]

    def is_among(self, accounts: Collection[str]) -> bool:
        return any(account in accounts for account in self.accounts)


class StateRole(StrEnum):
    """A role is what a team's status means to an agent."""

    TODO = "todo"
    IN_PROGRESS = "in_progress"
    REVIEW = "review"
    BLOCKED = "blocked"
    DONE = "done"


_USUAL_NAMES = {
    StateRole.TODO: ("Todo", "To Do"),
    StateRole.IN_PROGRESS: ("In Progress",),
    StateRole.REVIEW: ("In Review", "Review"),
    StateRole.BLOCKED: ("Blocked",),
    StateRole.DONE: ("Done",),
}


@dataclass(frozen=True, slots=True)
class StateName:
    """A name with no `team` holds for every team that has none of its own for that role."""

    team: str | None
    role: StateRole
    name: str


@dataclass(frozen=True, slots=True, kw_only=True)
class AgentPolicy:
    agents: tuple[Agent, ...] = ()
    lease: timedelta = timedelta(seconds=30)
    attempts: int = 3
    # This is the wait before the second attempt. It doubles with each further one.
    backoff: timedelta = timedelta(seconds=30)
    daily_runs: int = 5
    # Only these accounts may instruct an agent. If there are none, any member may.
    requesters: frozenset[str] = frozenset()
    sweep_interval: timedelta = timedelta(minutes=5)
    states: tuple[StateName, ...] = ()
    # In these teams a merge, or else the agent's word, finishes a ticket. `*` stands for all.
    completes: frozenset[str] = frozenset()
    # Feedback starts a follow-up once no more has come for this long.
    feedback_quiet: timedelta = timedelta(seconds=30)
    # These are dollars: for one ticket in all, and for one agent in 24 hours.
    ticket_budget: float | None = None
    daily_budget: float | None = None
    # These three describe one connection's tracker, and are set by `at`.
    tracker: str = "the tracker"
    members: str = "a member of the workspace"
    has_statuses: bool = True

    def at(
        self, provider: Provider, tracker: str, members: str, *, has_statuses: bool
    ) -> "AgentPolicy":
        """Return the policy as it holds at one provider, where an agent may have no account."""
        agents = tuple(
            Agent(each.name, tuple(x for x in each.accounts if provider_of(x) is provider))
            for each in self.agents
        )
        # A name that was given for every team is a status's, and no forge's label.
        states = tuple(each for each in self.states if has_statuses or each.team)
        return replace(
            self,
            agents=agents,
            states=states,
            tracker=tracker,
            members=members,
            has_statuses=has_statuses,
        )

    @property
    def accounts(self) -> list[str]:
        return [account for agent in self.agents for account in agent.accounts]

    def named(self, name: str) -> Agent:
        for agent in self.agents:
            if agent.name.casefold() == name.strip().casefold():
                return agent
        known = ", ".join(agent.name for agent in self.agents)
        raise Refused(
            f"this server has no agent {name.strip()[:100]!r}; "
            + (f"its agents are: {known}" if known else HOW_TO_ADD_AGENTS)
        )

    def agent_among(self, identities: Collection[str]) -> Agent | None:
        return next((agent for agent in self.agents if agent.is_among(identities)), None)

    def state_names(self, team: str, role: StateRole) -> tuple[str, ...]:
        """Return the names of the statuses that have this role in the team, the best first."""
        given = [each for each in self.states if each.role == role]
        own = tuple(each.name for each in given if (each.team or "").upper() == team.upper())
        return own or tuple(each.name for each in given if not each.team) or _USUAL_NAMES[role]

    def has_role(self, team: str, status: str, role: StateRole) -> bool:
        return status.strip().casefold() in map(str.casefold, self.state_names(team, role))

    def accepts_done(self, team: str) -> bool:
        return not {team.upper(), "*"}.isdisjoint(each.upper() for each in self.completes)
