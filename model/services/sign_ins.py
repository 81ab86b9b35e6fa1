"""Admits people who have signed in at the issuer, and ends their sessions."""

import secrets
from collections.abc import Iterable
from datetime import timedelta
from uuid import UUID

from model.access.admission import Admission, Claims, why_not_admitted
from model.access.history import Author, Outcome
from model.access.people import SIGN_IN, identity_of_sign_in
from model.access.roles import Grant
from model.errors import Refused
from model.store.access import history, sessions
from model.store.db.database import Store


async def apply_admission(store: Store, admission: Admission, others: Iterable[Store]) -> None:
    """Make these the lists of every process, and end each session that they would not start.

    `others` are the other tenants, of which one may have had the sign-ins until now.
    """
    async with store.transaction() as tx:
        await sessions.put_admission(tx, admission)
        ended = [
            row["digest"]
            for row in await sessions.with_claims(tx)
            if row["issuer"] != admission.issuer
            or row["role"] != admission.role_of(row["email"], frozenset(row["groups"]))
        ]
        await sessions.end(tx, ended)
    for other in others:
        async with other.transaction() as tx:
            await sessions.drop_admission(tx)
            await sessions.end(tx, [row["digest"] for row in await sessions.with_claims(tx)])


async def sign_in(store: Store, issuer: str, claims: Claims) -> tuple[str, timedelta]:
    """Return a new session's secret and lifetime, or raise `Refused`.

    The stored lists decide, so a process that started before they changed admits nobody extra.
    """
    async with store.transaction() as tx:
        admission = await sessions.admission(tx)
        if not admission or admission.issuer != issuer:
            raise Refused("Sign-in has been set up anew since this server started. Restart it.")
        if role := admission.role_of(claims.email, claims.groups):
            id = await sessions.put_sign_in(tx, issuer, claims)
            # What the issuer says now also holds for the person's other browsers.
            await sessions.end_of_sign_in(tx, id, but_role=role, with_email=claims.email)
            secret = f"lws_{secrets.token_urlsafe(32)}"
            await sessions.add(tx, secret, id, role, claims, admission.session_lifetime)
            author = Author(identity_of_sign_in(id), claims.name, role, claims.email)
            await history.add(tx, author, "signIn")
            return secret, admission.session_lifetime
        if known := await sessions.sign_in_id(tx, issuer, claims.subject):
            await sessions.end_of_sign_in(tx, known)
        key = identity_of_sign_in(known) if known else f"{SIGN_IN}:"
        author, reason = Author(key, claims.name, None, claims.email), "no list admits this person"
        await history.add(tx, author, "signIn", outcome=Outcome.REFUSED, reason=reason)
    raise Refused(why_not_admitted(claims))


async def note_token_sign_in(store: Store, grant: Grant) -> None:
    async with store.nondurable() as tx:
        await history.add(tx, Author.of(grant), "signIn")


async def sign_out(store: Store, grant: Grant) -> None:
    """End the grant's session. A token has none, and stays valid."""
    async with store.transaction() as tx:
        if grant.digest and await sessions.end(tx, [grant.digest]):
            await history.add(tx, Author.of(grant), "signOut")


async def end_sessions(store: Store, id: UUID) -> None:
    async with store.transaction() as tx:
        if not await sessions.sign_ins(tx, id):
            raise Refused("there is no such sign-in")
        await sessions.end_of_sign_in(tx, id)
