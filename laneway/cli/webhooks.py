"""Implements `laneway webhooks`."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from cyclopts import App
from yarl import URL

from ingest.context import ConnectionContext
from ingest.webhooks.install.installer import Installer, Plan
from ingest.webhooks.install.report import Line
from laneway.cli.flags import MirrorFlags, settings_from
from laneway.cli.prompt import ask
from laneway.cli.running import run
from laneway.settings import connections_of
from laneway.wiring import ConnectionConfig, Laneway
from model.errors import Refused
from model.items.keys import ScopeName
from model.program import PROGRAM

app = App(name="webhooks", help="Create and mend the providers' webhooks.")


@app.command
def install(
    *,
    public_url: str | None = None,
    yes: bool = False,
    dry_run: bool = False,
    flags: MirrorFlags | None = None,
) -> int:
    """Create or mend each webhook, after showing the plan. Exits with 1 if something is left.

    Parameters
    ----------
    public_url
        Where providers reach this server. Required, here or as a setting.
    yes
        Make the changes without asking.
    dry_run
        Show the plan, and change nothing.
    """
    settings = settings_from(flags, public_url=public_url)
    url = checked_public_url(settings.general.outside_url)
    if not (connections := connections_of(settings)):
        raise Refused(f"no provider is connected; see what to set with: {PROGRAM} doctor")

    async def work(laneway: Laneway) -> int:
        confirm = (lambda: True) if yes else _confirm
        return await install_hooks(laneway, connections, url, None if dry_run else confirm)

    return run(settings, work, [replace(each, scopes=()) for each in connections])


async def install_hooks(
    laneway: Laneway,
    connections: Sequence[ConnectionConfig],
    public_url: str,
    confirm: Callable[[], bool] | None,
) -> int:
    """Return the exit status. Without `confirm`, it is a dry run."""
    titles: dict[Installer, str] = {}
    for context, config in zip(laneway.contexts, connections, strict=True):
        url = f"{public_url}{context.connection.webhook_path}"
        place = f"{context.plugin.title} at {context.connection.host}"
        installer = Installer(context, await _scopes(context, config), url)
        titles[installer] = f"{place} (connection {config.name}), to {url}"
    unfinished: dict[Installer, bool] = {}
    waiting = list(titles)
    while waiting:
        plans: dict[Installer, Plan] = {}
        for installer in waiting:
            print(titles[installer], flush=True)
            plan = await installer.plan()
            for line in plan.lines:
                _show(line)
            unfinished[installer] = any(line.needs_attention for line in plan.lines)
            if plan.changes:
                plans[installer] = plan
        if not plans or not confirm:
            print("This is a dry run: nothing was changed." if plans else "Nothing to change.")
            break
        if not confirm():
            print("The plan was not carried out. Answer y, or give --yes.")
            return 1
        waiting = []
        for installer, plan in plans.items():
            print(titles[installer])
            refused_before = len(installer.refusals)
            async for line in installer.apply(plan):
                _show(line)
                unfinished[installer] |= line.needs_attention
            # Narrower hooks may do instead, but they were not in the plan that was agreed to.
            if len(installer.refusals) > refused_before:
                waiting.append(installer)
    for installer, context in zip(titles, laneway.contexts, strict=True):
        if confirm and not unfinished[installer]:
            await context.mirror.sweeps.forget_unannounced()
    return int(any(unfinished.values()))


async def _scopes(context: ConnectionContext, config: ConnectionConfig) -> list[ScopeName]:
    """Return the scopes that are enabled, and those that the settings are about to add."""
    stored = {scope.repo: scope for scope in await context.mirror.scopes.all()}
    removed = await context.mirror.scopes.removed_among(config.scopes)
    new = [ScopeName(repo) for repo in config.scopes if repo not in (*stored, *removed)]
    return [*(scope.name for scope in stored.values() if scope.enabled), *new]


def checked_public_url(public_url: str | None) -> str:
    if not public_url:
        raise Refused(
            "say where providers reach this server: give --public-url https://board.example.com,"
            " or set LANEWAY_PUBLIC_URL"
        )
    if "@" in URL(public_url).raw_authority or "?" in public_url or "#" in public_url:
        raise Refused("the public URL must have no user, password, query or fragment")
    return public_url


def _confirm() -> bool:
    answer = ask("Make these changes? [y/N] ")
    if answer is None:
        print("There was no answer, so nothing is changed.")
    return answer in ("y", "yes")


def _show(line: Line) -> None:
    print(f"  {line.mark:4}  {line.text}", *line.details, sep="\n          ", flush=True)
