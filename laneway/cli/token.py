"""Implements `laneway token`."""

import sys
from functools import partial

from cyclopts import App

from laneway.cli.flags import DatabaseFlags, settings_from
from laneway.cli.running import run_in_tenant
from model.access.roles import Role
from model.errors import Refused
from model.services.access import create_token, revoke_token
from model.store.access import tokens
from model.store.access.tenants import BOOTSTRAP

app = App(name="token", help="Create, list and revoke access tokens.")

LONGEST_NAME = 100


@app.command
def create(
    name: str,
    *,
    role: Role = Role.READ,
    tenant: str = BOOTSTRAP,
    flags: DatabaseFlags | None = None,
) -> None:
    """Print a new token. Once one exists, all but webhooks and health checks need one.

    Parameters
    ----------
    name
        Whose it is, or what it is for.
    role
        `read` sees all but agents' output; `agent` also reads that and takes jobs; `admin` also
        changes things.
    """
    name = name.strip()
    if not name or len(name) > LONGEST_NAME or not name.isprintable():
        raise Refused(f"a token's name is one line of 1 to {LONGEST_NAME} characters")
    print(run_in_tenant(settings_from(flags), tenant, partial(create_token, name=name, role=role)))
    print(f"This {role.lower()} token is not stored and cannot be shown again.", file=sys.stderr)


@app.command(name="list")
def list_(*, tenant: str = BOOTSTRAP, flags: DatabaseFlags | None = None) -> None:
    """List a tenant's tokens."""
    rows = run_in_tenant(settings_from(flags), tenant, tokens.listed)
    width = max((len(row["name"]) for row in rows), default=0)
    for row in rows:
        revoked = f", revoked {row['revoked_at']:%Y-%m-%d}" if row["revoked_at"] else ""
        created = f"created {row['created_at']:%Y-%m-%d}"
        print(f"{row['name']:{width}}  {row['role'].lower():5}  {created}{revoked}")
    if not rows:
        print("There is no token.", file=sys.stderr)


@app.command
def revoke(name: str, *, tenant: str = BOOTSTRAP, flags: DatabaseFlags | None = None) -> None:
    """Revoke a token, which also ends its subscriptions."""
    run_in_tenant(settings_from(flags), tenant, partial(revoke_token, name=name.strip()))
    print(f"Revoked {name.strip()}.")
