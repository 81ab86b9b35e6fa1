"""What the team tests ask of the board."""

import json

from model.services.teams.catalog_changes import reattribute_all

PULL = "acme/web#1"
_ENUMS = ("kind", "scopeType", "policy", "provider", "status", "source")


def call(field, selection="", **arguments):
    """One field with its arguments written out. A trailing underscore is dropped from a name."""
    written = ", ".join(
        f"{name.rstrip('_')}: {value if name in _ENUMS else json.dumps(value)}"
        for name, value in arguments.items()
    )
    return (
        field + (f"({written})" if written else "") + (f" {{ {selection} }}" if selection else "")
    )


async def ask(rig, field, selection="", **arguments):
    return (await rig.query(f"{{ {call(field, selection, **arguments)} }}"))[field]


async def edit(rig, field, selection="id", **arguments):
    return (await rig.query(f"mutation {{ {call(field, selection, **arguments)} }}"))[field]


async def refusal(rig, field, selection="id", **arguments):
    response = await rig.post(f"mutation {{ {call(field, selection, **arguments)} }}")
    [error] = response["errors"]
    return error["message"]


async def import_teams(rig):
    """Their ids, by key."""
    return {team["key"]: team["id"] for team in await edit(rig, "importTeams", "id key")}


async def start(rig):
    """As at boot: the teams, then the items."""
    teams = await import_teams(rig)
    assert await rig.sync() == {}
    return teams


async def fall_back(rig, scope, id, team, **more):
    rule = {"scopeType": scope, "scopeId": id, "team": team, "reason": "agreed"}
    return await edit(rig, "addFallback", "", **rule | more)


async def item(rig, ref, fields):
    return await rig.issue(ref, fields) or await rig.pull(ref, fields)


async def ladder(rig, ref=PULL):
    """Each candidate as `SOURCE key`."""
    found = await item(rig, ref, "team { key } attributions { source isPrimary team { key } }")
    candidates = found["attributions"]
    assert [each["isPrimary"] for each in candidates] == [True] + [False] * (len(candidates) - 1)
    assert found["team"] == candidates[0]["team"]
    return [
        f"{each['source']} {each['team']['key']}" if each["team"] else each["source"]
        for each in candidates
    ]


async def left_to_recompute(rig):
    """The keys of the items whose stored attribution or card a full recompute finds wrong."""
    altered = [id async for _, ids in reattribute_all(rig.store) for id in ids]
    rows = await rig.sql(
        "SELECT key FROM item JOIN card ON card.item_id = id JOIN attribution USING (item_id)"
        " WHERE id = ANY($1) OR team IS DISTINCT FROM team_id",
        altered,
    )
    return sorted(row["key"] for row in rows)


async def _pending_ids(rig):
    """By what each change adds or removes, as `+lee` or `-acme/web`."""
    return {
        " ".join([*(f"+{x}" for x in each["added"]), *(f"-{x}" for x in each["removed"])])
        or each["field"]: each["changeId"]
        for each in await ask(rig, "driftChanges", "changeId field added removed")
    }


async def pending(rig):
    return sorted(await _pending_ids(rig))


async def decide(rig, mutation, *changes):
    """Decide the changes that `pending` lists so, and return their ids."""
    by_change = await _pending_ids(rig)
    ids = [by_change[each] for each in changes]
    await edit(rig, mutation, "status", changeIds=ids)
    return ids
