"""People change the status rules and move cards locally, with a ledger of both.

The cards that they move are kept from the other operations, so that each state which such an issue
has had at its provider is on record.
"""

from collections import defaultdict
from dataclasses import replace

from fixtures.forge import ForgeSimulator
from tests.trial.lanes import Facts, LocalMove, Rule, lanes_allowed, ruled_lane
from tests.trial.work import LABELS

# No write asks for these lanes, so no rule changes which status a write should give.
_RULED_LANES = ["BACKLOG", "QUEUED", "IN_REVIEW"]
_LANES = [*_RULED_LANES, "TODO", "BLOCKED", "IN_PROGRESS", "DONE"]
_STATUSES = ["Backlog", "Todo", "In Progress", "Canceled"]
_MOVED_PER_PROVIDER = 2
_SET_RULES = "mutation($rules: [StatusRuleInput!]!) { setStatusRules(rules: $rules) { state } }"
_RULES = "{ statusRules { provider repo statusName label state } }"
_MOVE = """mutation($ref: String!, $state: IssueState!) {
    setIssueState(ref: $ref, state: $state) { title state }
}"""


class Arrangers:
    def __init__(self, random, work, tally):
        self._random, self._work, self._tally = random, work, tally
        self._rules = []
        self._progress = {
            work.reserve_issue(simulator, scope): "todo"
            for simulator in work.simulators
            for scope in range(_MOVED_PER_PROVIDER)
        }
        # No rule here matches a finished issue. These keep their status and no move of theirs is
        # undone, so their moves have to hold whatever the timing.
        self._finished = [work.reserve_issue(simulator, 0) for simulator in work.simulators]
        for item in self._finished:
            item.simulator.edit_issue(item.id, progress="done")
            self._progress[item] = "done"
        self._moves = defaultdict(list)
        # Each issue's states, oldest first, and where among them each of its titles began.
        self._states, self._titled = defaultdict(list), {}
        self.note()

    def note(self):
        """Call it after each operation, since a label or a scope may have been renamed."""
        for item, progress in self._progress.items():
            simulator = item.simulator
            todo = "BACKLOG" if isinstance(simulator, ForgeSimulator) else "TODO"
            lane = {"todo": todo, "started": "IN_PROGRESS"}.get(progress, "DONE")
            facts = _facts(simulator, item.id, item.scope, simulator.labels_on(item.id), lane)
            states = [facts]
            if self._work.scopes[simulator][item.scope] not in simulator.scope_names:
                # Until Laneway has seen the rename, a rule with the new name matches nothing.
                states.append(replace(facts, scope=None))
            self._titled.setdefault(item.change.title, len(self._states[item]))
            self._states[item] += states
            for move in self._moves[item]:
                move.facts += [each for each in states if each not in move.facts]

    def edit_at_provider(self):
        """Edit an issue that has been moved locally. Returns the `Change`, if it has one."""
        random = self._random
        if not (moved := [each for each in self._progress if self._moves[each]]):
            return None
        return self._edit(
            random.choice(moved), random.choice(["title", "title", "status", "labels"])
        )

    async def move_locally(self, client):
        """Some moves are undone, by a move back to the issue's own lane."""
        async with self._work.naming:
            item = self._random.choice(list(self._progress))
            own = ruled_lane(self._states[item][-1], self._rules)
            may_undo = self._moves[item] and item not in self._finished
            undoes = bool(may_undo) and self._random.random() < 0.6
            lane = own if undoes else self._random.choice([x for x in _LANES if x != own])
            answer, data = await client.ask(_MOVE, ref=item.simulator.key_of(item.id), state=lane)
            if answer == "rejected":
                return
            self._tally[f"local moves {'undone' if undoes else 'made'}: {answer}"] += 1
            # The title tells how old Laneway's copy can be.
            since = self._titled[data["setIssueState"]["title"]] if data else 0
            facts = list(dict.fromkeys(self._states[item][since:]))
            self._moves[item].append(LocalMove(lane, bool(data), len(facts), facts, [self._rules]))
            # In a short storm, few other edits come after a move has been answered.
            if kind := self._random.choice([None, "title", "status", "status"]):
                self._edit(item, kind)
                self.note()

    async def change_rules(self, client):
        async with self._work.naming:
            kept = [each for each in self._rules if self._random.random() < 0.85]
            fresh = [self._some_rule(), self._some_rule()]
            by_match = {replace(each, state=""): each for each in (*kept, *fresh)}
            rules = self._random.sample(list(by_match.values()), len(by_match))
            given = list(map(self._input, rules))

            async def is_stored():
                return (await client.insist(_RULES))["statusRules"] == given

            if await client.edit(_SET_RULES, is_stored, rules=given):
                self._tally["changes of status rules"] += 1
                self._rules = rules
                for moves in self._moves.values():
                    for move in moves:
                        move.rules.append(rules)

    def lanes_of(self, simulator, truth):
        """Return an issue's lane under the rules, and the lanes that its card may be in."""
        scope = self._work.scopes[simulator].index(truth.scope)
        facts = _facts(simulator, truth.id, scope, truth.labels, truth.state)
        own = (x for x in self._progress if (x.simulator, x.id) == (simulator, truth.id))
        moves = self._moves.get(next(own, None), [])
        return ruled_lane(facts, self._rules), lanes_allowed(facts, self._rules, moves)

    def count(self, simulator, truth):
        """Tally what the comparison of this issue's lane shows."""
        ruled, allowed = self.lanes_of(simulator, truth)
        self._tally["lanes compared that a rule decides"] += ruled != truth.state
        self._tally["local moves that had to hold"] += ruled not in allowed
        self._tally["local moves that could hold or end"] += len(allowed) > 1
        self._tally["local moves that had to end"] += allowed == {ruled} and any(
            (item.simulator, item.id) == (simulator, truth.id) and moves[-1].lane != ruled
            for item, moves in self._moves.items()
            if moves
        )

    def _edit(self, item, kind):
        """Each edit is one change, even at Gitea."""
        random, progress = self._random, self._progress[item]
        if item in self._finished:
            kind = "title"
        self._tally[f"edits under a local move: {kind}"] += 1
        if kind == "title":
            item.simulator.edit_issue(item.id, title=self._work.retitle(item))
            return item.change
        if kind == "labels":
            fields = {"labels": random.sample(LABELS, 1), "progress": progress}
        else:
            others = ["started", "done", "cancelled"] if progress == "todo" else ["todo"]
            fields = {"progress": random.choice(others)}
        item.simulator.edit_issue(item.id, **fields)
        self._progress[item] = fields["progress"]
        return None

    def _some_rule(self):
        random = self._random
        provider = random.choice([None, random.choice(self._work.simulators).name])
        status = random.choice([None, random.choice(_STATUSES)])
        label = random.choice([None, *LABELS] if status else LABELS)
        scope = random.choice([None, 0, 1]) if provider else None
        return Rule(random.choice(_RULED_LANES), provider, scope, status, label)

    def _input(self, rule):
        scopes = {each.name: names for each, names in self._work.scopes.items()}
        return {
            "provider": rule.provider and rule.provider.upper(),
            "repo": None if rule.scope is None else scopes[rule.provider][rule.scope],
            "statusName": rule.status,
            "label": rule.label,
            "state": rule.state,
        }


def _facts(simulator, id, scope, labels, lane):
    status = None if isinstance(simulator, ForgeSimulator) else simulator.status_of(id)
    if lane == "TODO" and "waiting:agent" in labels:
        lane = "QUEUED"
    return Facts(simulator.name, scope, status, tuple(sorted(labels)), lane)
