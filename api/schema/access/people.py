"""Says whose accounts are whose, and lets admins join them and end people's sessions."""

from datetime import datetime

import strawberry

from api.context import Context, Info
from api.schema.fields import FOR_ADMINS, page_size, parse_id
from model.access import matches
from model.access.people import SIGN_IN, identity_of_sign_in
from model.access.roles import Role
from model.items.keys import Provider
from model.services import sign_ins
from model.services.teams import rule_edits
from model.store.access import people, sessions
from model.store.db.transaction import Row

_PROVIDERS = {provider.lower(): provider for provider in Provider}


@strawberry.type(description="An account at a provider, a sign-in, or a bare address.")
class KnownAccount:
    identity: str
    name: str
    email: str | None
    provider: Provider | None


@strawberry.type(description="An alias, which `setAlias` removes.")
class AccountJoin:
    alias: str
    canonical: str


@strawberry.type(description="The accounts that shared addresses and aliases make one person's.")
class KnownPerson:
    name: str
    identity: str = strawberry.field(description="It is that of the first account.")
    accounts: list[KnownAccount]
    aliases: list[AccountJoin]


@strawberry.type(description="Two people whose names agree. It means nothing until it is accepted.")
class OfferedMatch:
    person: KnownPerson
    other: KnownPerson


@strawberry.type
class PeopleDirectory:
    people: list[KnownPerson]
    people_count: int
    matches: list[OfferedMatch]
    match_count: int


@strawberry.type(description="A person at the OpenID Connect issuer who has been admitted.")
class SignIn:
    id: strawberry.ID
    identity: str = strawberry.field(description="An alias can join this to an account.")
    issuer: str
    name: str
    email: str | None = strawberry.field(description="It is given only if it is verified.")
    signed_in_at: datetime
    sessions: int
    role: Role | None = strawberry.field(description="That of its sessions, if it has any.")


@strawberry.type(description="A person whom a name, a login or an identity stands for.")
class CalledPerson:
    name: str | None = strawberry.field(description="Null if no mirrored item or team names them.")
    accounts: list[str] = strawberry.field(description="Identities and addresses, in lower case.")


@strawberry.type
class Query:
    @strawberry.field(
        description="The people who have this whole name or login, in any case. An identity or an"
        " address always gives one."
    )
    async def people_called(self, info: Info, name: str, first: int = 10) -> list[CalledPerson]:
        found = await info.context.read(people.called, name, page_size(first, info))
        return [CalledPerson(name=known_as, accounts=sorted(own)) for known_as, own in found]

    @strawberry.field(
        description="People by name, and the matches on offer; at most `first` of each. `search`"
        " is part of a name, an account or an address.",
        metadata=FOR_ADMINS,
    )
    async def people_directory(
        self, info: Info, search: str | None = None, first: int = 50
    ) -> PeopleDirectory:
        size, wanted = page_size(first, info), (search or "").strip().lower()
        everyone = await info.context.read(people.everyone)
        found = [person for person in everyone if person.matches(wanted)]
        offers = [
            each
            for each in matches.offered(everyone)
            if each.person.matches(wanted) or each.other.matches(wanted)
        ]
        return PeopleDirectory(
            people=list(map(_person, found[:size])),
            people_count=len(found),
            matches=[
                OfferedMatch(person=_person(each.person), other=_person(each.other))
                for each in offers[:size]
            ],
            match_count=len(offers),
        )

    @strawberry.field(description="Those with a session come first.", metadata=FOR_ADMINS)
    async def sign_ins(self, info: Info) -> list[SignIn]:
        return list(map(_sign_in, await info.context.read(sessions.sign_ins)))


@strawberry.type
class Mutation:
    @strawberry.mutation(
        description="Makes two people one by a new alias, and replaces no alias. It returns false"
        " if aliases already join them."
    )
    async def join_accounts(self, info: Info, account: str, to: str) -> bool:
        return await rule_edits.join_accounts(info.context.store, account, to)

    @strawberry.mutation(
        description="Signs a person out everywhere. While admitted, they can sign in again."
    )
    async def end_sessions(self, info: Info, sign_in: strawberry.ID) -> SignIn:
        return await _end_sessions(info.context, sign_in)


async def _end_sessions(context: Context, given: str) -> SignIn:
    id = parse_id(given.strip().lower().removeprefix(f"{SIGN_IN}:"), "sign-in")
    await sign_ins.end_sessions(context.store, id)
    [row] = await context.read(sessions.sign_ins, id)
    return _sign_in(row)


def _person(person: matches.KnownPerson) -> KnownPerson:
    accounts = [
        KnownAccount(
            identity=each.identity.lower(),
            name=each.name,
            email=each.email and each.email.lower(),
            provider=_PROVIDERS.get(each.identity.partition(":")[0]),
        )
        for each in person.accounts
    ]
    aliases = [AccountJoin(alias=alias, canonical=to) for alias, to in person.aliases]
    return KnownPerson(
        name=person.name, identity=person.identity, accounts=accounts, aliases=aliases
    )


def _sign_in(row: Row) -> SignIn:
    return SignIn(
        id=strawberry.ID(str(row["id"])),
        identity=identity_of_sign_in(row["id"]),
        issuer=row["issuer"],
        name=row["name"],
        email=row["email"],
        signed_in_at=row["signed_in_at"],
        sessions=row["sessions"],
        role=row["role"] and Role(row["role"]),
    )
