"""People hand tickets to an agent and take them back, chosen by a seed, with a ledger of it.

The tickets are kept from the other operations, since each of those could be a cause for a run.
"""

import itertools
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from fixtures.forge import ForgeSimulator
from tests.gitea.server import PASSWORD, Refusal
from tests.trial.history import STATUS, values_of
from tests.trial.work import Item

AGENT = "kai"
WAITING = "waiting:agent"
_PER_PROVIDER = 2
_GIVE = "mutation($ref: String!, $agent: String!) { giveToAgent(ref: $ref, agent: $agent) { id } }"


@dataclass(frozen=True)
class Act:
    """`kind` is give, give on the board, comment or take. `at` is by the trial's own clock."""

    kind: str
    at: float


@dataclass(eq=False)
class Ticket:
    item: Item
    acts: list = field(default_factory=list)
    runs: list = field(default_factory=list)
    # It was taken from a run that goes on until it is stopped, so nobody gives it again.
    is_withheld: bool = False
    was_closed: bool = False

    @property
    def key(self):
        return self.item.simulator.key_of(self.item.id)

    @property
    def is_open(self):
        return self.item.simulator.status_of(self.item.id) not in ("closed", "Done")

    @property
    def is_agents(self):
        return self.is_open and AGENT in self.item.simulator.assignees_on(self.item.id)

    @property
    def awaits_work(self):
        tracker, id = self.item.simulator, self.item.id
        status = {each.lower() for each in values_of(tracker, id, STATUS)}
        is_waiting = status <= {"todo", "to do"} and WAITING in tracker.labels_on(id)
        return self.is_agents and (is_waiting or status == {"in progress"})

    @property
    def stays_closed(self):
        """No tracker has a conditional write, so a move that is under way would reopen it.

        None is while a run works on a ticket that is in progress. A forge's moves are only labels.
        """
        tracker = self.item.simulator
        is_worked_on = bool(self.runs) and not self.runs[-1].reported_at
        is_started = tracker.status_of(self.item.id) == "In Progress"
        return isinstance(tracker, ForgeSimulator) or (is_worked_on and is_started)

    def __str__(self):
        return f"{self.item.name} at {self.item.simulator.name}"


def sign_up_agent(gitea):
    """The simulators make a user on first use."""
    account = {"username": AGENT, "email": f"{AGENT}@example.com", "password": PASSWORD}
    # An earlier trial may have done so.
    with suppress(Refusal):
        gitea.call("POST", "admin/users", account | {"must_change_password": False})
    gitea.call("PUT", f"teams/{gitea.writers}/members/{AGENT}")


class Owners:
    def __init__(self, random, work, tally):
        self._random, self._tally = random, tally
        self._numbers = itertools.count(1)
        self.tickets = [
            Ticket(work.reserve_issue(simulator, scope))
            for scope in range(_PER_PROVIDER)
            for simulator in work.simulators
        ]
        # Every tracker comes in turn, so that a short run leaves none out.
        self._rota = itertools.cycle(random.sample(self.tickets, len(self.tickets)))

    def act(self):
        """One act. Returns the ticket if it is to be given on the board, which takes a request."""
        ticket, chance = next(self._rota), self._random.random()
        if ticket.is_withheld:
            return None
        if not ticket.is_agents:
            if ticket.is_open and chance < 0.3:
                return ticket
            self._give(ticket)
        elif chance < 0.25:
            with self._doing(ticket, "comment") as tracker:
                tracker.post_comment(ticket.item.id, f"One more thing, {next(self._numbers)}.")
        else:
            self.take(ticket)
            if chance > 0.6:
                self._give(ticket)
        return None

    async def give_on_board(self, ticket, client):
        self._record(ticket, "give on the board")
        try:
            await client.ask(_GIVE, ref=ticket.key, agent=AGENT)
        except AssertionError as error:
            # Laneway may not have heard yet that it was reopened.
            if not (ticket.was_closed and " is closed;" in str(error)):
                raise

    def take(self, ticket):
        ways = [{"assignee": "lee"}, {"assignee": None}]
        ways += [{"progress": "done"}] if ticket.stays_closed else []
        with self._doing(ticket, "take") as tracker:
            tracker.edit_issue(ticket.item.id, **self._random.choice(ways))
        ticket.was_closed |= not ticket.is_open

    def _give(self, ticket):
        """The assignment comes last, so that it is the only step that can start a job."""
        id, is_forge = ticket.item.id, isinstance(ticket.item.simulator, ForgeSimulator)
        progress, labels = self._random.choice([("todo", [WAITING]), ("started", [])])
        with self._doing(ticket, "give") as tracker:
            if AGENT in tracker.assignees_on(id):
                tracker.edit_issue(id, assignee=None)
            if is_forge:
                tracker.edit_issue(id, labels=[], progress="todo")
            tracker.edit_issue(id, labels=labels, progress=progress)
            tracker.edit_issue(id, assignee=AGENT)

    @contextmanager
    def _doing(self, ticket, kind):
        with ticket.item.simulator.acting_as("dana"):
            yield ticket.item.simulator
        self._record(ticket, kind)

    def _record(self, ticket, kind):
        ticket.acts.append(Act(kind, time.monotonic()))
        self._tally[f"acts on tickets: {kind}"] += 1
