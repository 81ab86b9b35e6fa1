"""Everyone who uses Laneway during the storm, and how often each acts."""

from random import Random

from tests.trial.arranging import Arrangers
from tests.trial.client import Client
from tests.trial.organising import Organisers
from tests.trial.provider_teams import ProviderTeams
from tests.trial.runners import Runners
from tests.trial.tickets import Owners
from tests.trial.writes import Writers


class People:
    """Each kind has its own random numbers, so that timing cannot change what another does."""

    def __init__(self, seed, work, tally):
        """Make the issues and teams that the providers must have before Laneway starts."""
        self._seed, self._work, self._tally = seed, work, tally
        # An alias resets the subscriber, whose query would hide what it had missed until then.
        self.set_aliases = seed % 3 == 0
        self.arrangers = Arrangers(self._random("lanes"), work, tally)
        self.owners = Owners(self._random("tickets"), work, tally)
        self.provider_teams = ProviderTeams(self._random("providers' teams"), work)

    def connect(self, servers, weathers):
        work, tally = self._work, self._tally
        self.client = client = Client(self._random("servers"), servers)
        self.writers = Writers(self._random("writes"), work, client, weathers, tally)
        self.organisers = Organisers(
            self._random("teams"),
            work,
            self.provider_teams,
            client,
            tally,
            aliases=self.set_aliases,
        )
        self.runners = Runners(self._random("runners"), self.owners, client, tally)

    def act_at_providers(self, number):
        """What is done after that operation. Returns its `Change`, if it has one."""
        self.arrangers.note()
        if number % 12 == 2:
            self.provider_teams.change()
            self._tally["changes of teams at a provider"] += 1
        change = self.arrangers.edit_at_provider() if number % 8 == 7 else None
        self.arrangers.note()
        return change

    def requests(self, number):
        """Yield what is asked of Laneway before that operation, which does not wait for it."""
        if number % 5 == 0:
            yield self.writers.write()
        if number % 4 == 1:
            yield self.organisers.edit()
        if number % 4 == 3 and (ticket := self.owners.act()):
            yield self.owners.give_on_board(ticket, self.client)
        if number % 8 == 2:
            yield self.arrangers.move_locally(self.client)
        if number % 25 == 4:
            yield self.arrangers.change_rules(self.client)

    def _random(self, kind):
        return Random(f"{kind} {self._seed}")
