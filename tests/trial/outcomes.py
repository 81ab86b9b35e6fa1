"""Whether each write did at its tracker what the outbox says. Nothing here imports Laneway."""

from tests.trial.history import ASSIGNEE, STATUS, entries_of
from tests.trial.history import LANEWAY as CREDENTIAL

_FAILED = ("DROPPED", "REFUSED", "DEAD_LETTER")
_PENDING = "{ outbox(statuses: [PENDING]) { identifier kind } }"
_OF_ISSUE = """query($ref: String!) {
    outbox(ref: $ref, first: 250) { id kind status text error }
    issue(ref: $ref) { writes { id status error } }
}"""


async def check_writes(ledger, work, server, tally):
    """One line for each thing that is wrong. Call it at rest."""
    lines = [f"{each} is still pending" for each in (await server.query(_PENDING))["outbox"]]
    for item, planned in ledger.items():
        writes = [each for each in planned if each.answer]
        if item.has_left:
            # Its writes have left the outbox with its card, so only a repeat can be told.
            tally["writes whose issue left the board"] += len(writes)
            if item in work.issues and not item.is_copy:
                lines += [f"{w} {x}" for w in writes for x in _repeats(w, _copies(w))]
            continue
        found = await server.query(_OF_ISSUE, ref=item.simulator.key_of(item.id))
        shown = {each["id"]: each for each in found["issue"]["writes"]}
        for write in writes:
            entries = [each for each in found["outbox"] if _is_entry_of(write, each)]
            later = [x for x in writes[writes.index(write) + 1 :] if x.answer != "rejected"]
            is_last = all(each.kind != write.kind for each in later)
            status = entries[0]["status"] if entries else None
            faults = [
                *judge_entries(write, entries, shown, is_last=is_last),
                *judge_effects(
                    write, status, _copies(write), write.field and write.steps(), is_last=is_last
                ),
            ]
            history = "".join(f"; {step}" for step in write.steps()) if write.field else ""
            lines += [f"{write} ({status}) {fault}{history}" for fault in faults]
            if status:
                tally[f"writes that ended as {status}"] += 1
                tally[f"writes checked at {item.simulator.name}"] += 1
                tally[f"writes checked: {write.kind}"] += 1
                tally["writes overtaken on purpose"] += bool(write.rival)
    return lines + _unasked(ledger, work)


def judge_entries(write, entries, shown, *, is_last):
    """`shown` is the issue's `writes`, by id."""
    allowed = {"accepted": (1,), "rejected": (0,), "unknown": (0, 1)}[write.answer]
    if len(entries) not in allowed:
        yield f"was {write.answer}, and has {len(entries)} entries in the outbox"
    for entry in entries:
        on_card = shown.get(entry["id"])
        if entry["status"] not in _FAILED:
            if on_card:
                yield "is still on its card"
        elif not entry["error"]:
            yield "failed with no reason"
        # A later move or assignment takes the place of one that failed.
        elif (is_last or not write.field) and (on_card or {}).get("error") != entry["error"]:
            yield "failed, and its card does not say why"


def judge_effects(write, status, copies, steps, *, is_last):
    """`copies` counts its landings, and `steps` are its field's since it was asked for."""
    yield from _repeats(write, copies)
    if not status and copies:
        yield "landed, though the outbox does not have it"
    if not write.field:
        if status == "SENT" and not copies:
            yield "is not at the tracker"
        return
    if any(step.by_laneway and write.rival in step.before for step in steps):
        yield "was made over the change that had overtaken it"
    wanted, states = {write.target} - {None}, [write.values, *(step.after for step in steps)]
    if status == "SENT":
        if not any(wanted <= state if wanted else not state for state in states):
            yield "never happened"
        elif is_last and all(step.by_laneway for step in steps) and states[-1] != wanted:
            yield f"left the issue with {sorted(states[-1])}"
    elif status == "DROPPED" and copies and is_last and steps[-1].by_laneway:
        by_others = {x for step in steps if not step.by_laneway for x in step.after - step.before}
        if steps[-1].before - steps[-1].after & by_others:
            yield "overwrote a later change"


def _repeats(write, copies):
    if copies > 1:
        yield f"landed {copies} times"


def _copies(write):
    if not write.field:
        return sum(write.target in x for x in write.item.simulator.comments_on(write.item.id))
    return sum(x.by_laneway and write.target in x.after - x.before for x in write.steps())


def _is_entry_of(write, entry):
    """The outbox has a comment with its signature, and a lane or an account in its own case."""
    text, argument = entry["text"].lower(), (write.argument or "").lower()
    return entry["kind"] == write.kind and (text == argument if write.field else argument in text)


def _unasked(ledger, work):
    return [
        f"Laneway gave {item.name} the {field} {entry.value!r}, which nobody asked for"
        for item in work.issues
        for field in (STATUS, ASSIGNEE)
        for entry in entries_of(item.simulator, item.id, field)
        if entry.actor == CREDENTIAL
        and entry.action != "remove"
        and entry.value not in (each.target for each in ledger.get(item, ()) if each.field == field)
    ]
