"""Implements `laneway tenant`."""

import sys

from cyclopts import App

from laneway.cli.flags import DatabaseFlags, settings_from
from laneway.cli.prompt import ask
from laneway.cli.running import run, run_in_tenant
from laneway.settings import Settings
from laneway.values import checked_name, lowered
from model.errors import Refused
from model.store.access import tenants
from model.store.db.database import Store

app = App(name="tenant", help="Create, list and delete tenants.")


@app.command
def create(name: str, *, flags: DatabaseFlags | None = None) -> None:
    """Create a tenant. Then give it connections in laneway.toml, and a token."""
    name = checked_name(name)
    if not run(settings_from(flags), lambda laneway: tenants.create(laneway.database, name)):
        raise Refused(f"there is already a tenant {name!r}")
    print(f"Created the tenant {name}.")


@app.command(name="list")
def list_(*, flags: DatabaseFlags | None = None) -> None:
    """List the tenants."""
    print(*run(settings_from(flags), lambda laneway: tenants.by_name(laneway.database)), sep="\n")


@app.command
def delete(name: str, *, yes: bool = False, flags: DatabaseFlags | None = None) -> None:
    """Delete a tenant with all its data, for good.

    Parameters
    ----------
    yes
        Do not ask.
    """
    name, settings = checked_name(name), settings_from(flags)
    if name == tenants.BOOTSTRAP:
        raise Refused(f"the tenant {name!r} is part of every install, and cannot be deleted")
    if _has_connections(settings, name):
        raise Refused(f"first remove {name}'s connections from the settings, and restart Laneway")

    async def delete_if_confirmed(store: Store) -> None:
        question = f"This deletes all of {name}'s data. Type its name to go ahead: "
        if not yes and not (sys.stdin.isatty() and ask(question) == name):
            raise Refused(f"nothing was deleted; type the name {name} at a terminal, or give --yes")
        await tenants.delete(store)

    run_in_tenant(settings, name, delete_if_confirmed)
    print(f"Deleted the tenant {name}.")


def _has_connections(settings: Settings, tenant: str) -> bool:
    listed = settings.given.get("connections")
    return bool(listed and any(lowered(each.get("tenant")) == tenant for each in listed.value))
