"""What people do at the providers, chosen by a seed, with a ledger of the links that they make."""

import asyncio
import itertools
from collections import Counter
from contextlib import nullcontext
from dataclasses import dataclass, field

from fixtures.forge import ForgeSimulator
from fixtures.simulator import Simulator
from tests.trial.planning import edits_at

PROGRESS = ["backlog", "todo", "todo", "started", "started", "done", "cancelled"]
PEOPLE = ["dana", "lee", "noor"]
LABELS = ["bug", "ui", "infra"]
# Of a provider's scopes, the first two have most of the work, the next is never enabled, and the
# one after that is enabled for the race.
OUTSIDE, RACED = 2, 3
# GitHub has more than one query takes. A repository of the real Gitea is slow to make.
SMALL_SCOPES = {"linear": 20, "github": 60, "gitlab": 20, "jira": 20, "gitea": 4}
# Creating stops here, so that a longer run means more changes to each item.
MOST_ITEMS = 400


@dataclass
class Change:
    """An item's newest title, or its deletion. `announced`: a server answered 200 to the news."""

    name: str
    title: str | None
    announced: bool = False


@dataclass(eq=False)
class Item:
    simulator: Simulator
    scope: int
    name: str
    id: str = ""
    # None after what a title does not show, such as a move.
    change: Change | None = None
    hidden_by: object = None
    # It is or once was off the board: deleted, hidden, in no enabled scope, or closed for a copy.
    has_left: bool = False
    is_copy: bool = False
    finished: bool = False
    # Of a pull request: the tracker's issue that its text names.
    names: "Item | None" = None
    # Its branch names that issue, at a forge where a branch cannot be renamed.
    named_for_good: bool = False
    # Of a Linear issue: the pull requests that are attached, by URL.
    attached: dict = field(default_factory=dict)
    # The issues that it blocks, each with the provider's handle on that link.
    blocks: dict = field(default_factory=dict)


def scopes_of(simulator, size):
    """At a simulated forge the small ones have their own owner, for `owner/*` to stand for."""
    first = simulator.scope_names[0]
    stem = {"github": "many/r", "gitlab": "orbit/many/p"}.get(simulator.name, f"{first}S")
    small = [f"{stem}{n}x" for n in range(round(size * SMALL_SCOPES[simulator.name]))]
    names = [f"{first}R", *small]
    return [*simulator.scope_names, *(n.upper() if first.isupper() else n.lower() for n in names)]


class Work:
    def __init__(self, random, simulators, size):
        """`size`, from 0 to 1, is the share of the small scopes that there are."""
        self.random = random
        self.simulators = simulators
        self.scopes = {each: scopes_of(each, size) for each in simulators}
        self.issues, self.pulls, self.deleted = [], [], []
        self._reserved = []
        self.done = Counter()
        # No scope is renamed while someone holds it, so a request can name one as it is called.
        self.naming = asyncio.Lock()
        self._numbers = itertools.count(1)
        self._operations = {
            self.create_issue: 12,
            self.edit_issue: 30,
            self.plan_issue: 10,
            self.move_issue: 6,
            self.delete_issue: 4,
            self.hide_or_restore: 3,
            self.block_or_unblock: 4,
            self.attach_or_detach: 4,
            self.open_pull: 5,
            self.relink_pull: 9,
            self.review_pull: 14,
            self.close_pull: 2,
            self.rename_label: 0.4,
            self.rename_scope: 0.2,
        }

    async def step(self, before):
        """One operation, just after a call of `before`. Returns its `Change`, if it has one."""
        while True:
            operation = self.random.choices(*zip(*self._operations.items(), strict=True))[0]
            async with self.naming if operation == self.rename_scope else nullcontext():
                before()
                if outcome := operation():
                    self.done[operation.__name__.replace("_", " ")] += 1
                    return outcome.change if isinstance(outcome, Item) else None

    def changes(self):
        items = (*self.issues, *self.pulls, *self.deleted, *self._reserved)
        return [item.change for item in items if item.change]

    def retitle(self, item):
        title = f"{item.name}, take {next(self._numbers)}"
        unseen = item.scope == OUTSIDE or item.hidden_by
        item.change = None if unseen else Change(item.name, title)
        return title

    def reserve_issue(self, simulator, scope):
        """Make an issue that no operation here chooses."""
        self._reserved.append(item := Item(simulator, scope, f"Item {next(self._numbers)}"))
        item.id = simulator.create_issue(self._scope(item), title=self.retitle(item))
        return item

    def create_issue(self, simulator=None, scope=None):
        if item := self._new(self.issues, simulator or self.random.choice(self.simulators), scope):
            item.id = item.simulator.create_issue(self._scope(item), **self._fields(item))
        return item

    def edit_issue(self, item=None):
        if item := item or self._pick(self.issues):
            item.simulator.edit_issue(item.id, **self._fields(item))
        return item

    def plan_issue(self):
        """A parent is older than its child, so that no issue descends from itself."""
        if not (item := self._pick(self.issues)):
            return False
        older = self.issues[: self.issues.index(item)]
        parent = self._pick(
            [x for x in older if (x.simulator, x.scope) == (item.simulator, item.scope)]
        )
        edit, values = self.random.choice(
            edits_at(item.simulator, self._scope(item), parent and parent.id)
        )
        edit(item.id, self.random.choice(values))
        return True

    def move_issue(self):
        movable = [each for each in self.issues if each.simulator.moves_issues]
        if not (item := self._pick(movable)) or item.hidden_by:
            return None
        copied = isinstance(item.simulator, ForgeSimulator)
        # What becomes of a copied issue's links differs between versions of the forges.
        if copied and (item.blocks or self._blockers(item)):
            return None
        item.scope = self.random.choice([each for each in range(3) if each != item.scope])
        item.id, item.change = item.simulator.move_issue(item.id, self._scope(item)), None
        item.has_left |= copied or item.scope == OUTSIDE
        if copied:
            item.is_copy = True
            item.name = f"Copy {next(self._numbers)}"
            self.edit_issue(item)
        return item

    def delete_issue(self, item=None):
        if item := item or self._pick(self.issues):
            item.simulator.delete_issue(item.id)
            self.issues.remove(item)
            self.deleted.append(item)
            item.has_left = True
            item.change = None if item.scope == OUTSIDE else Change(item.name, None)
        return item

    def hide_or_restore(self):
        hidden = [each for each in self.issues if each.hidden_by]
        if not (item := self._pick(self.random.choice([hidden, self.issues]))):
            return None
        if not (ways := _WAYS_TO_HIDE.get(item.simulator.name)):
            return None
        way = item.hidden_by or self.random.choice(ways)
        way(item.simulator, item.id, not item.hidden_by)
        item.hidden_by, item.change = None if item.hidden_by else way, None
        item.has_left = True
        return item

    def block_or_unblock(self):
        if not (item := self._pick(self.issues)):
            return False
        simulator = item.simulator
        block, unblock = _BLOCKING[simulator.name]
        if unblock and (other := self._pick([o for o in item.blocks if o in self.issues])):
            unblock(simulator, item.id, other.id, item.blocks.pop(other))
            return True
        other = self._pick([each for each in self.issues if each.simulator is simulator])
        if other is item or other in item.blocks or item in other.blocks:
            return False
        item.blocks[other] = block(simulator, item.id, other.id)
        return True

    def attach_or_detach(self):
        item = self._pick([each for each in self.issues if each.simulator.name == "linear"])
        # Linear has no integration that would attach one of Gitea's.
        attachable = [each for each in self.pulls if each.simulator.name != "gitea"]
        if not item or not (pull := self._pick(attachable)):
            return False
        if item.attached:
            item.simulator.detach(item.id, item.attached.popitem()[0])
        else:
            item.attached[url := pull.simulator.url_of(pull.id)] = pull
            item.simulator.attach(item.id, url, pull.simulator.name)
        return True

    def open_pull(self):
        forges = [each for each in self.simulators if isinstance(each, ForgeSimulator)]
        if pull := self._new(self.pulls, self.random.choice(forges), None):
            fork = self.random.random() < 0.2
            pull.id = pull.simulator.open_pull(self._scope(pull), fork=fork, **self._text(pull))
        return pull

    def relink_pull(self):
        if pull := self._pick(self.pulls):
            fields = {"title": self.retitle(pull)} if pull.named_for_good else self._text(pull)
            pull.simulator.edit_pull(pull.id, **fields)
        return pull

    def review_pull(self):
        if not (pull := self._pick([each for each in self.pulls if not each.finished])):
            return False
        forge, choice = pull.simulator, self.random.choice
        verdicts = ["approved", "approved", "changes_requested", "commented"]
        action, *arguments = choice(
            [
                (forge.request_review, choice(PEOPLE[1:])),
                (forge.review, choice(PEOPLE[1:]), choice(verdicts)),
                (forge.set_checks, choice(["pending", "success", "success", "failure"])),
                (forge.set_unresolved_threads, choice([0, 0, 1])),
                # A conflict in real git cannot be taken back.
                *([(forge.set_conflict, choice([True, False]))] if forge.name != "gitea" else []),
            ]
        )
        action(pull.id, *arguments)
        return True

    def close_pull(self):
        if pull := self._pick([each for each in self.pulls if not each.finished]):
            pull.simulator.close_pull(pull.id, merged=self.random.random() < 0.7)
            pull.finished = True
        return bool(pull)

    def rename_label(self):
        simulator = self.random.choice(self.simulators)
        names = self.random.choice(LABELS), f"label{next(self._numbers)}"
        if simulator.name == "linear":
            simulator.rename_label(*names)
        elif simulator.name in ("github", "gitea"):
            simulator.rename_label(self.random.choice(self.scopes[simulator]), *names)
        return simulator.name in ("linear", "github", "gitea")

    def rename_scope(self):
        """Each only once: of a name that came and went between two reads, no record is left."""
        simulator, scope = self.random.choice(self.simulators), self.random.randrange(3)
        if (name := self.scopes[simulator][scope]) not in simulator.scope_names:
            return False
        self.scopes[simulator][scope] = f"{name}2"
        simulator.rename_scope(name, f"{name}2")
        return True

    def _new(self, items, simulator, scope):
        if len(self.issues) + len(self.pulls) >= MOST_ITEMS or len(items) >= 0.7 * MOST_ITEMS:
            return None
        if scope is None:
            small = self.random.randrange(RACED, len(self.scopes[simulator]))
            scope = self.random.choice([0, 0, 0, 1, 1, small, small, OUTSIDE])
        items.append(item := Item(simulator, scope, f"Item {next(self._numbers)}"))
        item.has_left = scope == OUTSIDE
        return item

    def _pick(self, items):
        """Often one of the newest few, so that changes to one item race each other."""
        if not items:
            return None
        return self.random.choice(items[-8:] if self.random.random() < 0.3 else items)

    def _scope(self, item):
        return self.scopes[item.simulator][item.scope]

    def _blockers(self, item):
        return [each for each in self.issues if item in each.blocks]

    def _fields(self, item):
        random, forge = self.random, isinstance(item.simulator, ForgeSimulator)
        fields = {
            "progress": random.choice(PROGRESS),
            "labels": random.sample([*LABELS, "blocked"] if forge else LABELS, random.randrange(3)),
            "assignee": random.choice([None, *PEOPLE]),
        }
        some = {name: value for name, value in fields.items() if random.random() < 0.5}
        return some | {"title": self.retitle(item)}

    def _text(self, pull):
        """It names a tracker's issue, closes one in its own repository, or only mentions one."""
        fields = {"body": "", "branch": "patch", "draft": self.random.random() < 0.25}
        if pull.finished:
            del fields["draft"]
        candidates = [
            each
            for each in self.issues
            if each.scope != OUTSIDE
            and (
                (each.simulator, each.scope) == (pull.simulator, pull.scope)
                or not isinstance(each.simulator, ForgeSimulator)
            )
        ]
        pull.names = None
        if target := self._pick(candidates):
            key = target.simulator.key_of(target.id)
            if target.simulator is pull.simulator:
                fields["body"] = f"Fixes #{key.partition('#')[2]}"
            elif self.random.random() < 0.15:
                fields["body"] = f"Upgrades to UTF-8, see {key}"
            else:
                ways = [("body", f"Fixes {key}"), ("branch", f"dana/{key.lower()}-work")]
                fixed_branch = not pull.simulator.renames_branches
                part, text = self.random.choice(ways[:1] if fixed_branch and pull.id else ways)
                fields[part], pull.names = text, target
                pull.named_for_good = fixed_branch and part == "branch"
        return fields | {"title": self.retitle(pull)}


_WAYS_TO_HIDE = {
    "linear": [lambda linear, it, hide: linear.archive(it) if hide else linear.restore(it)],
    "gitlab": [lambda gitlab, it, hide: gitlab.set_confidential(it, hide)],
    "jira": [
        lambda jira, it, hide: jira.set_archived(it, hide),
        lambda jira, it, hide: jira.set_security(it, "Staff" if hide else None),
    ],
}
_BLOCKING = {
    "linear": (lambda linear, a, b: linear.relate(a, "blocks", b), None),
    "github": (lambda github, a, b: github.block(b, a), None),
    "gitlab": (
        lambda gitlab, a, b: gitlab.link(a, "blocks", b),
        lambda gitlab, a, b, _: gitlab.unlink(a, b),
    ),
    "gitea": (lambda gitea, a, b: gitea.block(b, a), lambda gitea, a, b, _: gitea.unblock(b, a)),
    "jira": (
        lambda jira, a, b: jira.link(a, "Blocks", b),
        lambda jira, _, __, link: jira.unlink(link),
    ),
}
