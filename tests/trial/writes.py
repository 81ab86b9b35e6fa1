"""What people ask for on the board, chosen by a seed, with a ledger of it.

No issue is asked twice for one status, one assignee or one comment. So whatever Laneway's user does
at a tracker belongs to one write.
"""

import asyncio
import itertools
from collections import defaultdict
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from fixtures.forge import ForgeSimulator
from tests.trial.deployment import PATIENCE
from tests.trial.history import ASSIGNEE, STATUS, entries_of, replay, values_of
from tests.trial.work import PEOPLE, Item

# Only those who overtake a write use this assignee, and a status for review.
RIVAL = "ryo"
# No tracker will assign an issue to this account.
STRANGER = "stranger"
_FIELDS = {"MOVE": STATUS, "ASSIGN": ASSIGNEE, "COMMENT": None}
_MUTATIONS = {
    "MOVE": "mutation($ref: String!, $it: IssueState!) { moveIssue(ref: $ref, state: $it) { id } }",
    "ASSIGN": "mutation($ref: String!, $it: String) { assignIssue(ref: $ref, person: $it) { id } }",
    "COMMENT": """mutation($ref: String!, $it: String!) {
        commentOnIssue(ref: $ref, body: $it) { id }
    }""",
}
_STATUSES = {"TODO": "Todo", "IN_PROGRESS": "In Progress", "BLOCKED": "Blocked", "DONE": "Done"}
_FORGE_STATUSES = {"IN_PROGRESS": "in progress", "BLOCKED": "blocked", "DONE": "closed"}
_OUTCOMES = "query($ref: String!) { outbox(ref: $ref) { text status } }"


@dataclass(eq=False)
class Write:
    """`argument` is the mutation's. `target` is what the tracker should then have: None is nobody.

    `twist` is "overtaken" if someone changes the field before Laneway can read it, or "undone" if
    someone puts it back as soon as Laneway has changed it, while the reply is lost.
    """

    item: Item
    kind: str
    argument: str | None
    target: str | None
    twist: str | None = None
    # It is "accepted", "rejected", or "unknown" where no answer came. None: it was never asked for.
    answer: str | None = None
    # The field had these values at the tracker when it was asked for, after so many entries.
    values: frozenset = frozenset()
    entries: int = 0
    # Whoever overtook it set this.
    rival: str | None = None

    @property
    def field(self):
        return _FIELDS[self.kind]

    def steps(self):
        """What has become of its field since it was asked for."""
        entries = entries_of(self.item.simulator, self.item.id, self.field)
        return replay(self.values, entries[self.entries :])

    def __str__(self):
        twist = f", {self.twist}" if self.twist else ""
        return (
            f"{self.kind} {self.target!r} of {self.item.name} at {self.item.simulator.name}{twist}"
        )


class Writers:
    def __init__(self, random, work, client, weathers, tally):
        self._random, self._work, self._client = random, work, client
        self._weathers, self._tally = weathers, tally
        self._numbers = itertools.count(1)
        self._turns = defaultdict(asyncio.Lock)
        # Every tracker gets every kind of write in turn, so that a short run leaves none out.
        self._rota = itertools.cycle(itertools.product(_FIELDS, work.simulators))
        self._twists = defaultdict(
            lambda: itertools.cycle(["overtaken", None, "undone", None, None])
        )
        self.ledger = defaultdict(list)

    async def write(self):
        """One write. Often it follows another to the same issue, and so waits behind it."""
        kind, tracker = next(self._rota)
        shown = self._shown(tracker)
        recent = [each for each in list(self.ledger)[-15:] if each in shown]
        item = self._random.choice(recent if recent and self._random.random() < 0.4 else shown)
        if write := self._choose(item, kind):
            await self._ask(write)

    async def refusals(self, tracker):
        """The credential may only read, until a write has been refused for that."""
        random = self._random
        tracker.refuse_writes = True
        try:
            async with asyncio.timeout(PATIENCE):
                asked = []
                while not any([await self._is_refused(each) for each in asked]):
                    if all(each.answer != "accepted" or each.item.has_left for each in asked):
                        asked.append(self._choose(random.choice(self._shown(tracker)), "COMMENT"))
                        await self._ask(asked[-1])
                    await asyncio.sleep(0.2)
        except TimeoutError:
            raise AssertionError(f"no write to {tracker.name} is shown as refused") from None
        finally:
            tracker.refuse_writes = False
        self._tally["spells of refused writes"] += 1

    def _shown(self, tracker):
        return [x for x in self._work.issues if x.simulator is tracker and not x.has_left]

    def _choose(self, item, kind):
        earlier = [each for each in self.ledger[item] if each.kind == kind]
        tracker, used = item.simulator, {each.target for each in earlier}
        if kind == "COMMENT":
            text = f"Remark {next(self._numbers)}."
            options = {text: text}
        elif kind == "MOVE":
            options = _statuses(tracker)
        else:
            options = {tracker.account_of(login): login for login in PEOPLE} | {None: None}
            options[_stranger_at(tracker)] = STRANGER
        options = [each for each in options.items() if each[1] not in used]
        # A write with a twist is the only one to its field, since a later one would see the twist.
        if not options or any(each.twist for each in earlier):
            return None
        write = Write(item, kind, *self._random.choice(options))
        if write.field and not earlier and write.target in (*PEOPLE, *_statuses(tracker).values()):
            write.twist = next(self._twists[kind, tracker])
        self.ledger[item].append(write)
        return write

    async def _ask(self, write):
        item, weather = write.item, self._weathers[write.item.simulator]
        is_overtaken = write.twist == "overtaken"
        async with self._turns[item], weather.held if is_overtaken else nullcontext():
            if item.has_left:
                return
            if write.field:
                # Gitea may be taking an earlier write, whose entry can safely be replayed.
                write.entries = len(entries_of(item.simulator, item.id, write.field))
                write.values = values_of(item.simulator, item.id, write.field)
            if write.twist == "undone":
                weather.reply_spoilers.append(partial(self._undo, write))
            await self._send(write)
            if is_overtaken:
                self._overtake(write)

    async def _send(self, write):
        ref = write.item.simulator.key_of(write.item.id)
        write.answer, _ = await self._client.ask(_MUTATIONS[write.kind], ref=ref, it=write.argument)
        self._tally[f"writes asked for: {write.answer}"] += 1

    def _overtake(self, write):
        if not write.item.has_left:
            is_forge = isinstance(write.item.simulator, ForgeSimulator)
            review = "in review" if is_forge else "In Review"
            write.rival = review if write.kind == "MOVE" else RIVAL
            _set(write.item, write.field, {write.rival})

    def _undo(self, write, call, has_written):
        """Returns whether it has undone the write, or None while that has not landed."""
        if write.item.has_left or write.answer == "rejected":
            return False
        if write.item.simulator.name == "gitea" and not (has_written and _is_about(write, call)):
            # Its database shows the write before its reply comes. If another reply were lost in
            # place of that one, the same try would go on to its next request, after the undoing.
            return None
        if not any(x.by_laneway and write.target in x.after - x.before for x in write.steps()):
            return None
        # GitHub and Gitea tell time in seconds, and a person takes longer than one.
        write.item.simulator.skew += timedelta(seconds=2)
        _set(write.item, write.field, write.values)
        self._tally["writes undone while their reply was lost"] += 1
        return True

    async def _is_refused(self, write):
        if write.item.has_left:
            return False
        _, found = await self._client.ask(_OUTCOMES, ref=write.item.simulator.key_of(write.item.id))
        refused = (x for x in (found["outbox"] if found else ()) if x["status"] == "REFUSED")
        return any(each["text"].endswith(write.target) for each in refused)


def _is_about(write, call):
    scope, _, number = write.item.simulator.key_of(write.item.id).partition("#")
    return f"{call.name}/".startswith(f"repos/{scope}/issues/{number}/")


def _statuses(tracker):
    """By lane."""
    if isinstance(tracker, ForgeSimulator):
        return _FORGE_STATUSES
    return _STATUSES | ({"TODO": "To Do"} if tracker.name == "jira" else {})


def _stranger_at(tracker):
    """`account_of` would make the user."""
    forms = {"linear": f"{STRANGER}@example.com", "jira": f"jira:accountid:{STRANGER}"}
    return forms.get(tracker.name, f"{tracker.name}:{STRANGER}")


def _set(item, field, values):
    """Give the field these values, as a person at the tracker does."""
    tracker, value = item.simulator, next(iter(values), None)
    if field == ASSIGNEE:
        tracker.edit_issue(item.id, assignee=value)
    elif tracker.name == "linear":
        tracker.set_state(item.id, value)
    elif tracker.name == "jira":
        tracker.set_status(item.id, value, "Done" if value == "Done" else None)
    else:
        others = set(tracker.labels_on(item.id)) - values_of(tracker, item.id, STATUS)
        tracker.edit_issue(item.id, progress="done" if "closed" in values else "todo")
        tracker.edit_issue(item.id, labels=sorted(others | values - {"closed", "in progress"}))
        if "in progress" in values:
            tracker.edit_issue(item.id, progress="started")
