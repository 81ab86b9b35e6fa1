"""Implements `laneway token`."""

import getpass
import sys
from dataclasses import replace
from functools import partial

from cyclopts import App

from laneway.cli.flags import DatabaseFlags, settings_from
from laneway.cli.running import run_in_tenant
from laneway.values import parse_duration
from model.access.history import COMMAND_LINE, Author
from model.access.roles import Role
from model.errors import Refused
from model.services.access import create_token, revoke_token
from model.store.access import tokens
from model.store.access.tenants import BOOTSTRAP
from model.store.db.transaction import Row
from model.text import storable

app = App(name="token", help="Create, list and revoke access tokens.")

LONGEST_NAME = 100


@app.command
def create(
    name: str,
    *,
    role: Role = Role.READ,
    person: str | None = None,
    expires: str | None = None,
    tenant: str = BOOTSTRAP,
    flags: DatabaseFlags | None = None,
) -> None:
    """Print a new token. Once one exists, all but webhooks and health checks need one.

    Parameters
    ----------
    name
        Whose it is, or what it is for.
    role
        `read` sees all but agents' output. `member` also reads that and works on cards; `agent`
        reads it and takes jobs. `admin` may do everything.
    person
        The address or account of the person whose token it is, such as github:dana.
    expires
        How long it lasts, such as 12h or 30d. Without this, it lasts until it is revoked.
    """
    name = name.strip()
    if not name or len(name) > LONGEST_NAME or not name.isprintable():
        raise Refused(f"a token's name is one line of 1 to {LONGEST_NAME} characters")
    try:
        lifetime = None if expires is None else parse_duration(expires)
    except ValueError as error:
        raise Refused(f"--expires: {error}") from None
    creating = partial(
        create_token, name=name, role=role, person=person, lifetime=lifetime, author=_author()
    )
    print(run_in_tenant(settings_from(flags), tenant, creating))
    print(f"This {role.lower()} token is not stored and cannot be shown again.", file=sys.stderr)


@app.command(name="list")
def list_(*, tenant: str = BOOTSTRAP, flags: DatabaseFlags | None = None) -> None:
    """List a tenant's tokens."""
    rows = run_in_tenant(settings_from(flags), tenant, tokens.listed)
    width = max((len(row["name"]) for row in rows), default=0)
    role_width = max([5, *(len(row["role"]) for row in rows)])
    for row in rows:
        print(f"{row['name']:{width}}  {row['role'].lower():{role_width}}  {_terms(row)}")
    if not rows:
        print("There is no token.", file=sys.stderr)


@app.command
def revoke(name: str, *, tenant: str = BOOTSTRAP, flags: DatabaseFlags | None = None) -> None:
    """Revoke a token, which also ends its subscriptions."""
    revoking = partial(revoke_token, name=name.strip(), author=_author())
    run_in_tenant(settings_from(flags), tenant, revoking)
    print(f"Revoked {name.strip()}.")


def _terms(row: Row) -> str:
    terms = [f"created {row['created_at']:%Y-%m-%d}"]
    if row["person"]:
        terms.append(f"belongs to {row['person']}")
    if row["revoked_at"]:
        terms.append(f"revoked {row['revoked_at']:%Y-%m-%d}")
    elif row["expires_at"]:
        verb = "expired" if row["has_ended"] else "expires"
        terms.append(f"{verb} {row['expires_at']:%Y-%m-%d %H:%M} UTC")
    return ", ".join(terms)


def _author() -> Author:
    try:
        return replace(COMMAND_LINE, name=storable(getpass.getuser()))
    except (OSError, KeyError):
        # A container's user may have no name.
        return COMMAND_LINE
