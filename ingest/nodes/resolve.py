"""The resolve node."""

from ingest.nodes.link_prs import Touched
from ingest.ports import Writer
from model.sync.read import LoggedCard


async def resolve(attribute: Touched, store: Writer) -> list[LoggedCard]:
    """Put each card in its lane, and write what changed to the log that subscribers follow."""
    return await store.settle(attribute.ids, attribute.changed)
