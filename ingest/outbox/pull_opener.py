"""Opens a pushed branch's pull request, so that it has one however often that is tried."""

from dataclasses import replace

from ingest.context import ConnectionContext
from ingest.errors import Declined
from ingest.outbox.markers import has_marker, marked
from ingest.outbox.once import Dropped, send_once
from model.items.item import PullRequestState
from model.outbox.entry import OutgoingComment, WriteBack
from model.pulls.activity import OpenedPullRequest
from model.pulls.description import pull_request_for


async def open_pull_request(context: ConnectionContext, write: WriteBack) -> None:
    if not context.forge or context.why_read_only:
        raise Declined(context.why_read_only)
    forge, pulls = context.forge.pull_requests, context.mirror.followed_pulls
    if not (pushed := await pulls.pushed_branch(write)):
        raise Declined("its repository is no longer an enabled scope")

    async def find() -> OpenedPullRequest | None:
        """A person may have opened one, or have closed the one that an earlier try opened."""
        found = await forge.latest_from(pushed.scope, pushed.branch)
        is_open = found and found.state is PullRequestState.OPEN
        return found if found and (is_open or has_marker(found.body, write.id)) else None

    if not (opened := await find()):
        new = pull_request_for(pushed, is_public=await forge.is_public(pushed.scope))
        new = replace(new, body=marked(OutgoingComment(write.id, new.body)))

        async def send() -> OpenedPullRequest:
            """It is dropped only here, once an earlier try can no longer arrive."""
            if pushed.is_ticket_deleted:
                raise Dropped("the ticket was deleted")
            return await forge.open(pushed.scope, new)

        try:
            opened = await send_once(context, write, send)
        except Declined:
            # A forge refuses a branch's second open pull request, so the first may be a moment old.
            if not (opened := await find()):
                raise
    await pulls.record_opening(pushed, opened)
