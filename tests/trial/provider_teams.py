"""The teams that the providers have, what people change of them there, and the claims they make."""

from dataclasses import replace

from tests.gitea.server import AGENT_USERS, WRITERS
from tests.trial.ladder import Claim
from tests.trial.tickets import AGENT
from tests.trial.work import OUTSIDE, PEOPLE

# Each has one permission, so that they never tie.
_GITHUB_TEAMS = {"core": ("WRITE", 1), "leads": ("ADMIN", 3)}
_GITEA_TEAMS = {"writers": (*WRITERS, *AGENT_USERS, AGENT)}


def names_of(simulator, login):
    """An assignee's account, with the address where the provider tells it."""
    address = f"{login}@example.com"
    if simulator.name == "linear":
        return f"linear:{simulator.workspace.user(login)['id']}", address
    account = simulator.account_of(login).lower()
    return (account,) if simulator.name != "jira" else (account, address)


class ProviderTeams:
    """A team is called by its provider and its key there. A scope's own team goes by its place."""

    def __init__(self, random, work):
        self._random, self._work = random, work
        self._at = {each.name: each for each in work.simulators}
        self._github = {slug: self._at["github"].add_team(slug) for slug in _GITHUB_TEAMS}
        self._claims, self._ever = set(), set()
        for _ in range(8):
            self.change()
        self._ever.clear()

    def change(self):
        """Someone joins or leaves a team, or a team gains or loses a repository."""
        random = self._random
        login, place = random.choice(PEOPLE), random.randrange(OUTSIDE)
        simulator = self._at[random.choice(["linear", "jira", "gitlab", "github", "github"])]
        scope, names = self._work.scopes[simulator][place], names_of(simulator, login)
        key = {"github": random.choice(list(_GITHUB_TEAMS)), "gitlab": scope.rpartition("/")[0]}
        team = f"{simulator.name}:{key.get(simulator.name, place)}"
        # A role at Jira tells no address.
        claim = _member(team, names[:1] if simulator.name == "jira" else names)
        if simulator.name == "github" and random.random() < 0.5:
            permission, strength = _GITHUB_TEAMS[key["github"]]
            claim = Claim(team, "REPO_OWNERSHIP", "scope", ("github", place), strength)
            granted = permission if self._toggle(claim) else None
            simulator.grant(self._github[key["github"]], scope, granted)
            return
        joins = self._toggle(claim)
        if simulator.name == "jira":
            simulator.set_role(scope, f"Role of {login}", [login] * joins)
        elif simulator.name == "github":
            members = simulator.team(self._github[key["github"]]).members
            (members.append if joins else members.remove)(login)
        else:
            edit = simulator.add_member if joins else simulator.remove_member
            edit(key.get(simulator.name, scope), login)

    def claims(self):
        """Return those that hold now, and those that did."""
        now = [replace(each, has_changed=each in self._ever) for each in self._claims]
        former = [replace(each, has_changed=True) for each in self._ever - self._claims]
        return [*now, *self._fixed()], former

    def name_of(self, team):
        """`team` is the API's."""
        for origin in team["origins"]:
            provider, key = origin["provider"].lower(), origin["key"]
            scopes = self._work.scopes[self._at[provider]]
            return f"{provider}:{scopes.index(key) if key in scopes else key}"
        return team["key"]

    def _toggle(self, claim):
        self._claims ^= {claim}
        self._ever.add(claim)
        return claim in self._claims

    def _fixed(self):
        for team, logins in _GITEA_TEAMS.items():
            for login in logins:
                # Gitea tells a team member's address, though not an assignee's.
                yield _member(f"gitea:{team}", (f"gitea:{login}", f"{login}@example.com"))
        for simulator, scopes in self._work.scopes.items():
            for place, name in enumerate(scopes):
                scope, own = (simulator.name, place), f"{simulator.name}:{place}"
                if simulator.name in ("linear", "jira"):
                    source = "NATIVE_TEAM" if simulator.name == "linear" else "ISSUE_PROJECT"
                    yield Claim(own, source, "scope", scope, 0)
                elif simulator.name == "gitea":
                    yield Claim("gitea:writers", "REPO_OWNERSHIP", "scope", scope, 1)
                elif simulator.name == "gitlab":
                    for depth in range(1, name.count("/") + 1):
                        group = "/".join(name.split("/")[:depth])
                        yield Claim(f"gitlab:{group}", "PROJECT_OWNERSHIP", "scope", scope, depth)


def _member(team, names):
    return Claim(team, "ASSIGNEE_MEMBERSHIP", "person", names, 0)
