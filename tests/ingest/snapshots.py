"""Reads a simulated item's snapshot, as a provider's client and its translation give it."""

import json

from ingest.providers.gitea.translate import snapshot_from as from_gitea
from ingest.providers.github.translate import snapshot_from as from_github
from ingest.providers.gitlab.translate import snapshot_from as from_gitlab
from model.items.keys import Handle
from model.items.references import parse_key

_TRANSLATE = {"gitea": from_gitea, "github": from_github, "gitlab": from_gitlab}


async def snapshot(rig, id):
    forge = rig.simulator
    handle = Handle(id, parse_key(forge.key_of(id)))
    [envelope] = (await rig.worker.context.source.read([handle])).items
    return _TRANSLATE[forge.name](envelope)


async def stored(rig, id, column):
    [row] = await rig.sql(f"SELECT to_json({column}) FROM item WHERE provider_id = $1", id)
    return json.loads(row[0] or "null")


def steps(history):
    """Each transition as what it changed, without its time."""
    return [
        each.from_stage
        or each.assignees_added
        or " ".join(
            [*(f"+{n}" for n in each.labels_added), *(f"-{n}" for n in each.labels_removed)]
        )
        for each in history.transitions
    ]
