"""Publishes a run's work where the server allows it, and otherwise says where that work lies."""

import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import stamina

from laneway.agent.checkouts.checkout import Checkout
from laneway.agent.checkouts.git import Git, GitFailed, repository_of
from laneway.agent.checkouts.mirror import public_url
from laneway.agent.client.api import PublishTarget, Push
from laneway.agent.client.ticket import Ticket
from laneway.agent.errors import AttemptFailed, RemoteUnreachable
from laneway.agent.publishing.leftovers import RemoteTips, commit_and_catch_up, move_to_pushed
from laneway.agent.publishing.outgoing import Branch, Outgoing, named
from laneway.agent.publishing.ticket_text import quotes_ticket
from laneway.agent.workspace.layout import Workspace
from laneway.agent.workspace.preparation import PreparedDirectory

_PUSH = ("push", "--quiet", "--no-verify", "--no-follow-tags", "--recurse-submodules=no")
_NOISE = re.compile(r"\b(?:remote|error|fatal): ?| ?error: failed to push some refs.*")
_UNCHANGED = "No file was changed, so nothing was pushed."
# Trying again cannot help with these, unless the branch has moved or another push holds its lock.
_REFUSED = re.compile(
    r"\[remote rejected\]|Authentication failed"
    r"|could not read (?:Username|Password)|error: 40[134]|[Pp]ermission.{0,200}denied"
    r"|not allowed to push|[Rr]epository.{0,200} not found|read.only"
)


@dataclass(frozen=True, slots=True)
class Published:
    """`remarks` are paragraphs for the summary."""

    push: Push | None = None
    remarks: Sequence[str] = ()
    # Work that should have been pushed was not, so the ticket is not done whatever the agent says.
    falls_short: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Publisher:
    workspace: Workspace
    agent: str
    is_on: bool
    allows_ci_changes: bool
    # A remote that is out of reach is tried for this long, since a new attempt would cost a run.
    retry_seconds: float

    async def publish(
        self,
        ticket: Ticket,
        prepared: PreparedDirectory,
        ask_server: Callable[[str], Awaitable[PublishTarget]],
    ) -> Published:
        """Raise `AttemptFailed` where another attempt may be able to publish it."""
        git, checkout, remote = Git(prepared.launcher), prepared.checkout, prepared.source
        if not checkout:
            return self._in_place(prepared)
        if not isinstance(remote, str):
            return await self._kept(git, checkout, "its repository has no remote")
        if not self.is_on:
            return await self._kept(git, checkout, "the runner is set not to publish")
        if (target := await ask_server(public_url(remote))).refusal:
            return await self._kept(git, checkout, target.refusal)
        try:
            async for attempt in stamina.retry_context(
                on=RemoteUnreachable, attempts=None, timeout=self.retry_seconds, wait_max=10
            ):
                with attempt:
                    published = await self._publish(git, checkout, remote, ticket, target)
        except _PushRefused as refusal:
            kept = await self._kept(git, checkout, f"the runner's push was refused ({refusal})")
            return replace(kept, falls_short=True)
        return published

    async def _publish(
        self, git: Git, checkout: Checkout, remote: str, ticket: Ticket, target: PublishTarget
    ) -> Published:
        """Each try starts from the remote as it is, so one whose reply was lost is found done."""
        base, base_tip, pushed = tips = await self._fetch(git, checkout, remote, ticket)
        published = ticket.pull_request.pushed_sha if ticket.pull_request else None
        await commit_and_catch_up(git, checkout, self.agent, tips, published)
        if failure := await checkout.collect(git, remote):
            raise AttemptFailed(failure)
        kept, locks = checkout.commits, self.workspace.locks
        async with self.workspace.temporary() as scratch, git.locking(locks, kept.path) as locked:
            branch = Branch(
                git=locked,
                repository=kept.path,
                scratch=scratch,
                name=checkout.branch,
                tip=str(await kept.tip(git, checkout.branch)),
                pushed=pushed,
                base=base_tip,
            )
            outgoing = await branch.outgoing(
                allows_ci_changes=self.allows_ci_changes,
                is_private=lambda messages: target.is_public and quotes_ticket(messages, ticket),
            )
        remarks = [self._held_back(checkout, outgoing.held)] if outgoing.held else []
        if not _needs_pull_request(outgoing, ticket):
            return Published(None, remarks or [_UNCHANGED], falls_short=bool(outgoing.held))
        if outgoing.commit != pushed:
            try:
                await self._push(git, checkout, remote, outgoing)
            except _PushRefused as refusal:
                # Curl repeats a request whose reply is lost, and then the repeat is refused.
                if (await self._fetch(git, checkout, remote, ticket)).pushed == pushed:
                    raise
                raise RemoteUnreachable(f"Pushing {checkout.branch} failed: {refusal}.") from None
        elif pushed == published and not remarks:
            remarks = [_UNCHANGED]
        head, url = outgoing.commit, public_url(remote)
        return Published(Push(remote=url, branch=checkout.branch, base=base, head=head), remarks)

    async def _fetch(self, git: Git, checkout: Checkout, remote: str, ticket: Ticket) -> RemoteTips:
        mirror, pull = checkout.mirror, ticket.pull_request
        async with git.locking(self.workspace.locks, mirror.path) as locked:
            try:
                await mirror.update(locked, remote)
            except AttemptFailed as error:
                raise RemoteUnreachable(str(error)) from None
            chosen = [pull.base] if pull and pull.state == "OPEN" else []
            pushed = await git.commit_at(mirror.path, f"refs/heads/{checkout.branch}")
            for base in (*chosen, await mirror.default_branch(git)):
                if base and (tip := await git.commit_at(mirror.path, f"refs/heads/{base}")):
                    return RemoteTips(base, tip, pushed)
        raise AttemptFailed("Nothing was pushed, since the repository has no default branch.")

    async def _push(self, git: Git, checkout: Checkout, remote: str, outgoing: Outgoing) -> None:
        """Never force, so that a commit that someone has pushed meanwhile makes this fail."""
        kept, mirror, locks = checkout.commits, checkout.mirror, self.workspace.locks
        wanted = f"{outgoing.commit}:refs/heads/{checkout.branch}"
        try:
            await git.run(
                kept.path, *_PUSH, "--", remote, wanted, action=f"Pushing {checkout.branch}"
            )
        except GitFailed as error:
            if _REFUSED.search(error.said) and ".lock': File exists" not in error.said:
                raise _PushRefused(_NOISE.sub("", error.said)[-400:].rstrip(".")) from None
            raise RemoteUnreachable(str(error)) from None
        # The work is published now, and the next run would catch up with whatever fails here.
        with suppress(AttemptFailed):
            async with git.locking(locks, kept.path) as locked:
                await kept.record_push(locked, checkout.branch, outgoing.commit)
            if outgoing.is_rewritten:
                async with git.locking(locks, mirror.path) as locked:
                    await mirror.update(locked, remote)
                await move_to_pushed(git, checkout, self.agent, outgoing.commit)

    def _in_place(self, prepared: PreparedDirectory) -> Published:
        if not repository_of(prepared.directory, self.workspace.root):
            return Published()
        place = self.workspace.relative(prepared.directory)
        return Published(
            remarks=[
                f"Not published, since it was done in place. It is in `{place}` on the runner."
            ]
        )

    async def _kept(self, git: Git, checkout: Checkout, why: str) -> Published:
        if not await checkout.unsaved_work(git):
            return Published()
        return Published(remarks=[f"Not published: {why}. The work is {self._place(checkout)}."])

    def _held_back(self, checkout: Checkout, paths: Sequence[str]) -> str:
        return (
            f"Changes to CI definitions were held back: {named([f'`{path}`' for path in paths])}."
            f" They are {self._place(checkout)}; `--allow-ci-changes` would push them."
        )

    def _place(self, checkout: Checkout) -> str:
        path, kept = map(self.workspace.relative, (checkout.path, checkout.commits.path))
        return f"in the runner's `{path}`, and what is committed is `{checkout.branch}` of `{kept}`"


class _PushRefused(Exception):
    """The runner's credential, or a rule of the repository, does not allow the push."""


def _needs_pull_request(outgoing: Outgoing, ticket: Ticket) -> bool:
    """Work that a person has closed or merged is not put to them again."""
    if not (pull := ticket.pull_request):
        return outgoing.changes_base
    return pull.state == "OPEN" or (outgoing.changes_base and outgoing.commit != pull.pushed_sha)
