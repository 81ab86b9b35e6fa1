"""Tells issues from merge requests, which GitLab lists, numbers and identifies apart."""

from dataclasses import dataclass

from ingest.transport.json_fields import Json, number_at, text_at
from model.items.keys import Handle, Key, Sigil


@dataclass(frozen=True, slots=True)
class ItemKind:
    name: str
    sigil: Sigil
    # This names its list in the REST API.
    resource: str
    closed_states: tuple[str, ...]

    def handle(self, item: Json, path: str | None, project_id: str | None) -> Handle:
        """Put the kind in the handle's id, since an issue and a merge request can share an id."""
        id, number = text_at(item, "id"), number_at(item, "iid")
        key = Key(path, self.sigil, number) if path and number else None
        return Handle(f"{self.name}/{id}" if id else None, key, project_id)


ISSUE = ItemKind("Issue", "#", "issues", ("closed",))
MERGE_REQUEST = ItemKind("MergeRequest", "!", "merge_requests", ("closed", "merged"))
KINDS = {kind.sigil: kind for kind in (ISSUE, MERGE_REQUEST)}
