"""Lets a person link a pull request to an issue by hand."""

import asyncio

import strawberry

from api.context import Context, Info
from api.schema import refs
from api.schema.board.items import PullRequest
from api.schema.fields import ROLE, as_type
from api.schema.refs import Named
from ingest.connector import Connector
from ingest.errors import ProviderError
from model.access.roles import Role
from model.board.card import ArchiveReason
from model.errors import Refused
from model.items.keys import Handle, Kind, Reference
from model.services.board import edits

_GONE = (ArchiveReason.DELETED, ArchiveReason.MOVED)


async def _existing_issue(context: Context, wanted: Named) -> Reference:
    """Return the reference with its host, so that another tracker's key cannot take the link."""
    if not (reference := wanted.reference) or reference.key.sigil == "!":
        raise Refused(f"{wanted.text} is not an issue")
    if mirrored := wanted.one():
        if mirrored["archive_reason"] in _GONE:
            raise Refused(f"{wanted.text} is no longer at its provider, so nothing was linked")
        kind_by_host = {mirrored["host"]: mirrored["kind"]}
    else:
        kind_by_host = await _ask_providers(context, wanted.text, reference)
    hosts = sorted(host for host, kind in kind_by_host.items() if kind == Kind.ISSUE)
    if not hosts:
        raise Refused(f"{wanted.text} is a pull request, not an issue")
    if len(hosts) > 1:
        raise Refused(f"{wanted.text} is at both {' and '.join(hosts)}; give its URL")
    return Reference(reference.key, hosts[0])


async def _ask_providers(context: Context, text: str, reference: Reference) -> dict[str, Kind]:
    """Return the item's kind by host. If its scope is not mirrored, ask every likely provider."""
    connectors = [
        connector for connector in context.connectors if await connector.items.covers(reference)
    ]
    connectors = connectors or [
        connector for connector in context.connectors if connector.items.could_have(reference)
    ]
    if not connectors:
        raise Refused(f"no provider that could have {text} is connected, so nothing was linked")
    asking = (_kind_at(connector, reference) for connector in connectors)
    answers = dict(zip(connectors, await asyncio.gather(*asking), strict=True))
    found = {at.connection.host: kind for at, kind in answers.items() if isinstance(kind, Kind)}
    if found:
        return found
    for connector, answer in answers.items():
        if answer:
            raise Refused(
                f"{connector.plugin.title} could not be asked whether {text} exists, so nothing was"
                f" linked: {answer}"
            )
    titles = " or ".join(sorted({connector.plugin.title for connector in connectors}))
    raise Refused(
        f"{text} does not exist at {titles}, or is hidden from Laneway, so nothing was linked"
    )


async def _kind_at(connector: Connector, reference: Reference) -> Kind | ProviderError | None:
    """Return an error instead of raising it, so that it cannot hide another provider's answer."""
    try:
        return await connector.items.kind_at_provider(reference)
    except ProviderError as error:
        return error


@strawberry.type
class Mutation:
    @strawberry.mutation(
        description="An issue that is not mirrored must exist at its provider; the link then waits"
        " for it. It replaces the pull request's links of other origins: see `Link.replaced`.",
        metadata={ROLE: Role.MEMBER},
    )
    async def link_pull_request(self, info: Info, pull_request: str, issue: str) -> PullRequest:
        context = info.context
        id = await refs.id_of(context, pull_request, Kind.PULL_REQUEST)
        wanted = await refs.named(context, issue)
        reference = await _existing_issue(context, wanted)
        await edits.link_pull_request(context.store, id, reference)
        for connector in context.connectors:
            if not wanted.items and await connector.items.covers(reference):
                await connector.items.resync(Handle(key=reference.key))
        return as_type(await refs.reread(context, id))

    @strawberry.mutation(
        description="Removes a link that `linkPullRequest` made.", metadata={ROLE: Role.MEMBER}
    )
    async def unlink_pull_request(self, info: Info, pull_request: str, issue: str) -> PullRequest:
        context = info.context
        id = await refs.id_of(context, pull_request, Kind.PULL_REQUEST)
        wanted = await refs.named(context, issue)
        if not wanted.reference:
            raise Refused(f"{wanted.text} is not an issue")
        issue_ids = [item["id"] for item in wanted.items]
        await edits.unlink_pull_request(context.store, id, wanted.reference.key, issue_ids)
        return as_type(await refs.reread(context, id))
