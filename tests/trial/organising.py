"""What admins change of teams through the API, chosen by a seed, with a ledger of it."""

import itertools
from dataclasses import replace
from datetime import UTC, datetime

from tests.trial.ladder import Catalog, Claim
from tests.trial.work import OUTSIDE, PEOPLE

_PATTERNS = ["acme/*", "*/api*", "orbit/platform/*", "many/*"]
_CATALOG = """{
    teams {
        key members { id target: identity } ownership { id target }
        fallbacks { id scopeType target: scopeId }
    }
    aliases { alias canonical } bots sharedRepos { repo shared byDefault }
}"""
_TYPES = {
    "team": "ID!", "id": "ID!", "to": "ID!", "into": "ID!", "kind": "OwnershipKind!",
    "scopeType": "FallbackScope!", "priority": "Int!", "since": "DateTime", "at": "DateTime",
    "canonical": "String", "bot": "Boolean!", "shared": "Boolean",
}  # fmt: skip
_RESULTS = {"setAlias": "{ alias }", "setRepoShared": "{ repo }"} | dict.fromkeys(
    ["deleteTeam", "addFallback", "removeFallback", "setBot"], ""
)


class Organisers:
    """Their own teams are all made by hand, and have one claim at most to a scope or a person."""

    def __init__(self, random, work, at_providers, client, tally, *, aliases):
        self._random, self._work, self._at_providers = random, work, at_providers
        self._client, self._tally = client, tally
        self._at = {each.name: each for each in work.simulators}
        self._serials = itertools.count(1)
        self._teams, self._claims = [], []
        self._aliases, self._bots, self._shared = {}, set(), {}
        self._edits = {
            self._create: 1,
            self._delete: 0.3,
            self._merge: 1,
            self._own: 7,
            self._join: 3,
            self._fall_back: 3,
            self._remove: 3,
            self._hand_over: 3,
            self._alias: 4 if aliases else 0,
            self._mark_bot: 1,
            self._share: 3,
        }

    async def edit(self):
        """One edit. Each of those below returns None if there is nothing that it could do."""
        async with self._work.naming:
            while True:
                edit = self._random.choices(*zip(*self._edits.items(), strict=True))[0]
                if await (edit if len(self._teams) > 2 else self._create)() is not None:
                    return

    def catalog(self):
        imported, former = self._at_providers.claims()
        return Catalog([*imported, *self._claims], former, self._aliases, self._bots, self._shared)

    async def _create(self):
        key = f"T{next(self._serials)}"
        if done := await self._ask("createTeam", key=key, name=f"Team {key}"):
            self._teams.append(key)
        return done

    async def _delete(self):
        team = self._random.choice(self._teams)
        if done := await self._ask("deleteTeam", team=team):
            self._teams.remove(team)
            self._claims = [each for each in self._claims if each.team != team]
        return done

    async def _merge(self):
        team, into = self._random.sample(self._teams, 2)
        if not all(self._is_new(replace(x, team=into)) for x in self._claims if x.team == team):
            return None
        if done := await self._ask("mergeTeams", team=team, into=into):
            self._teams.remove(team)
            self._claims = [replace(x, team=into) if x.team == team else x for x in self._claims]
        return done

    async def _own(self):
        scope = self._some_scope("github", "github", "gitlab", "gitea", "jira")
        claim = self._claim("REPO_OWNERSHIP", "scope", scope, priority=self._random.randrange(2))
        if scope[0] == "jira":
            claim = replace(claim, source="ISSUE_PROJECT")
        elif self._random.random() < 0.25:
            claim = replace(claim, kind="pattern", target=self._random.choice(_PATTERNS))
        kind = "PROJECT_KEY" if scope[0] == "jira" else "REPO"
        given = {"kind": kind, "target": self._written(claim), "priority": claim.priority}
        return await self._add("addOwnership", claim, **given)

    async def _join(self):
        claim = self._claim("ASSIGNEE_MEMBERSHIP", "person", (self._some_person(),))
        if self._random.random() < 0.3:
            claim = replace(claim, since=datetime.now(UTC))
        since = claim.since and claim.since.isoformat()
        return await self._add("addMember", claim, identity=self._written(claim), since=since)

    async def _fall_back(self):
        random = self._random
        scope_type, kind, target = random.choice(
            [
                ("REPO", "scope", self._some_scope("github", "gitea")),
                ("ISSUE_KEY_PREFIX", "scope", self._some_scope("github", "linear")),
                ("MEMBER", "person", (self._some_person(),)),
            ]
        )
        claim = self._claim("MANUAL_FALLBACK", kind, target, priority=random.randrange(2))
        given = {"scopeId": self._written(claim), "reason": "Why not", "priority": claim.priority}
        return await self._add("addFallback", claim, scopeType=scope_type, **given)

    async def _remove(self):
        if not (current := [each for each in self._claims if not each.until]):
            return None
        claim = self._random.choice(current)
        name = {"ASSIGNEE_MEMBERSHIP": "removeMember", "MANUAL_FALLBACK": "removeFallback"}
        name = name.get(claim.source, "removeOwnership")
        if done := await self._ask(name, id=await self._id_of(claim)):
            self._claims.remove(claim)
        return done

    async def _hand_over(self):
        current = [x for x in self._claims if not x.until and x.source != "MANUAL_FALLBACK"]
        if not current:
            return None
        claim, to = self._random.choice(current), self._random.choice(self._teams)
        at = datetime.now(UTC)
        taken = replace(claim, team=to, since=at, serial=next(self._serials))
        if not self._is_new(taken):
            return None
        id = await self._id_of(claim)
        if done := await self._ask("handOver", id=id, to=to, at=at.isoformat()):
            self._claims.remove(claim)
            self._claims += [replace(claim, until=at), taken]
        return done

    async def _alias(self):
        login = self._random.choice(PEOPLE)
        alias = f"{self._random.choice(['github', 'gitlab', 'gitea'])}:{login}"
        canonical = None if alias in self._aliases else f"{login}@example.com"
        if done := await self._ask("setAlias", alias=alias, canonical=canonical):
            self._aliases = {a: c for a, c in (self._aliases | {alias: canonical}).items() if c}
        return done

    async def _mark_bot(self):
        identity = f"{self._random.choice(PEOPLE)}@example.com"
        if done := await self._ask("setBot", identity=identity, bot=identity not in self._bots):
            self._bots ^= {identity}
        return done

    async def _share(self):
        scope = self._some_scope("github", "gitlab", "gitea")
        options = [x for x in (True, True, False, None) if x != self._shared.get(scope)]
        shared = self._random.choice(options)
        if done := await self._ask("setRepoShared", repo=self._name_of(scope), shared=shared):
            self._shared = {
                k: v for k, v in (self._shared | {scope: shared}).items() if v is not None
            }
        return done

    async def _add(self, name, claim, **arguments):
        if not self._is_new(claim):
            return None
        if done := await self._ask(name, team=claim.team, **arguments):
            self._claims.append(claim)
        return done

    async def _ask(self, name, /, **arguments):
        """Return whether the mutation took effect."""
        declared = ", ".join(f"${each}: {_TYPES.get(each, 'String!')}" for each in arguments)
        passed = ", ".join(f"{each}: ${each}" for each in arguments)
        mutation = f"mutation({declared}) {{ {name}({passed}) {_RESULTS.get(name, '{ key }')} }}"
        before = await self._by_hand()

        async def is_stored():
            self._tally["changes of teams whose answer was lost"] += 1
            return await self._by_hand() != before

        done = await self._client.edit(mutation, is_stored, **arguments)
        self._tally[f"changes of teams: {name}"] += done
        return done

    async def _by_hand(self):
        """What only these people can have changed, with no name that Laneway may rename."""
        found = await self._client.insist(_CATALOG)
        teams = {
            team["key"]: {
                x["id"] for part in ("members", "ownership", "fallbacks") for x in team[part]
            }
            for team in found["teams"]
            if team["key"][0] == "T"
        }
        chosen = (x for x in found["sharedRepos"] if not x["byDefault"])
        sharing = sorted((_first_name(each["repo"]), each["shared"]) for each in chosen)
        return teams, found["aliases"], found["bots"], sharing

    async def _id_of(self, claim):
        teams = (await self._client.insist(_CATALOG))["teams"]
        [team] = (each for each in teams if each["key"] == claim.team)
        part = {"ASSIGNEE_MEMBERSHIP": "members", "MANUAL_FALLBACK": "fallbacks"}
        listed, wanted = team[part.get(claim.source, "ownership")], self._written(claim)
        ids = [x["id"] for x in listed if _first_name(x["target"]) == _first_name(wanted)]
        assert len(ids) == 1, f"{claim.team} should list {wanted} once, but has {listed}"
        return ids[0]

    def _is_new(self, claim):
        def subject(each):
            login = each.kind == "person" and next(x for x in PEOPLE if x in each.target[0])
            return each.team, each.source, login or each.target

        return subject(claim) not in map(subject, self._claims)

    def _claim(self, source, kind, target, **more):
        team = self._random.choice(self._teams)
        return Claim(team, source, kind, target, serial=next(self._serials), **more)

    def _some_scope(self, *providers):
        return self._random.choice(providers), self._random.randrange(OUTSIDE)

    def _some_person(self):
        form = self._random.choice(["github:{}", "github:{}", "gitea:{}", "{}@example.com"])
        return form.format(self._random.choice(PEOPLE))

    def _written(self, claim):
        if claim.kind == "scope":
            return self._name_of(claim.target)
        return claim.target if claim.kind == "pattern" else claim.target[0]

    def _name_of(self, scope):
        return self._work.scopes[self._at[scope[0]]][scope[1]]


def _first_name(name):
    """A rename adds a 2, and Laneway may not have seen it yet."""
    return name.lower().removesuffix("2")
