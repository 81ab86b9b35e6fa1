"""Asks GraphQL who edited an item's comments, which the REST API does not say."""

from collections.abc import Sequence

from ingest.errors import UnexpectedReply
from ingest.providers.gitlab import queries
from ingest.providers.gitlab.kinds import KINDS
from ingest.providers.gitlab.tickets.activity import NoteEdit, is_comment
from ingest.transport.graphql import GraphQL, connection_in
from ingest.transport.json_fields import Json, nodes, required_moment
from ingest.transport.nested import complete
from ingest.transport.whole_seconds import end_of_second
from model.items.keys import Key


async def edits_of(graphql: GraphQL, key: Key, notes: Sequence[Json]) -> dict[str, NoteEdit]:
    """Ask only if one of these has a later update time, which anyone's emoji causes too."""
    if not any(is_comment(it) and it.get("updated_at") != it["created_at"] for it in notes):
        return {}

    async def page(after: str | None) -> Json:
        answer = await graphql.execute(
            queries.note_edits(KINDS[key.sigil]), path=key.repo, iid=str(key.number), after=after
        )
        if answer.errors:
            raise UnexpectedReply("GitLab fails to say who edited a comment")
        return connection_in(answer.data, "project", "item", "notes")

    await complete(listed := await page(None), page)
    return {
        _number_in(note["id"]): NoteEdit(
            editor | {"id": _number_in(editor["id"])},
            end_of_second(required_moment(note, "lastEditedAt").replace(microsecond=0)),
        )
        for note in nodes(listed)
        if (editor := note.get("lastEditedBy"))
    }


def _number_in(global_id: str) -> str:
    return global_id.rpartition("/")[2]
