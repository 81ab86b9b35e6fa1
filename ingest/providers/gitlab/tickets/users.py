"""Looks up GitLab's users and their roles, which a note or an event does not give."""

import re
import time
from collections.abc import Callable, Collection, Iterable, Mapping

from ingest.providers.gitlab.people import people
from ingest.providers.gitlab.responses import NotFound
from ingest.providers.gitlab.rest import MOST_PER_PAGE, Rest, project_route
from ingest.transport.json_fields import Json, number_at, text_at
from ingest.transport.recent import Recent
from model.agents.accounts import accounts_of
from model.chunks import chunks
from model.items.keys import ScopeName
from model.tickets.ticket import Actor, ActorKind

REPORTER = 20
DEVELOPER = 30
ROLES_KEPT_SECONDS = 60
# An account never stops being a bot, and gitlab.com answers only 300 such lookups in ten minutes.
_BOTS_KEPT_SECONDS = 3600
_PREFIX = "gitlab:"
# Service Desk files and comments as this bot, whose name has a suffix where that was taken.
_SUPPORT_BOT = re.compile(r"support[-_]bot", re.IGNORECASE)
# What a deleted account wrote passes to this user.
_GHOST = "ghost"
NOBODY = Actor(ActorKind.UNNAMED)


class Actors:
    """These are the people in one item's history."""

    def __init__(self, by_id: Mapping[str, Actor]) -> None:
        self._by_id = by_id

    def of(self, user: Json | None) -> Actor:
        return self._by_id.get(text_at(user, "id") or "", NOBODY)


class Users:
    """A lookup that fails raises, so that nobody is judged by a guess."""

    def __init__(self, rest: Rest, clock: Callable[[], float] = time.monotonic) -> None:
        self._rest = rest
        self._me: Json | None = None
        self._levels = Recent[tuple[ScopeName, str], int](ROLES_KEPT_SECONDS, clock)
        self._bots = Recent[str, bool](_BOTS_KEPT_SECONDS, clock)

    async def me(self) -> Json:
        if not self._me:
            self._me = await self._rest.one(("user",))
        return self._me

    async def my_id(self) -> str:
        return str((await self.me())["id"])

    async def named(self, username: str) -> Json | None:
        found = (await self._rest.page(("users",), 1, MOST_PER_PAGE, username=username)).rows
        same = (each for each in found if str(each.get("username")).lower() == username.lower())
        return next(same, None)

    async def with_account(self, account: str) -> Json | None:
        """Find the user by an account such as `gitlab:ryo`."""
        username = account[len(_PREFIX) :] if account.lower().startswith(_PREFIX) else ""
        return await self.named(username) if username else None

    async def levels(self, scope: ScopeName, ids: Collection[str]) -> dict[str, int]:
        """Return the users' access levels, inherited ones included. A non-member's is 0."""
        levels = {id: it for id in ids if (it := self._levels.peek((scope, id))) is not None}
        route = (*project_route(scope), "members", "all")
        for part in chunks(sorted(set(ids) - set(levels)), MOST_PER_PAGE):
            members = await self._rest.every(route, **{"user_ids[]": list(part)})
            found = {text_at(each, "id"): _level_of(each) for each in members}
            levels |= {id: self._levels.put((scope, id), found.get(id, 0)) for id in part}
        return levels

    async def actors(self, scope: ScopeName, users: Iterable[Json | None]) -> Actors:
        by_id = {id: user for user in users if user and (id := text_at(user, "id"))}
        my_id, levels = await self.my_id(), await self.levels(scope, by_id)
        actors = {}
        for id, user in by_id.items():
            if (kind := await self._kind(id, user, levels[id])) is not ActorKind.UNNAMED:
                name = text_at(user, "name") or text_at(user, "username") or ""
                actors[id] = Actor(kind, name, accounts_of(people([user])), id == my_id)
        return Actors(actors)

    async def _kind(self, id: str, user: Json, level: int) -> ActorKind:
        username = (text_at(user, "username") or "").lower()
        # Only GitLab's own bots act without being members, and it puts "bot" in their names.
        if not level and "bot" not in username:
            return ActorKind.UNNAMED if username == _GHOST else ActorKind.READER
        is_bot = await self._is_bot(id)
        if is_bot:
            return ActorKind.EXTERNAL if _SUPPORT_BOT.match(username) else ActorKind.BOT
        return ActorKind.MEMBER if is_bot is False and level >= DEVELOPER else ActorKind.READER

    async def _is_bot(self, id: str) -> bool | None:
        """Return None where GitLab will not say, as of a banned user."""
        if (known := self._bots.peek(id)) is not None:
            return known
        try:
            stated = (await self._rest.one(("users", id))).get("bot")
        except NotFound:
            return None
        return self._bots.put(id, stated) if isinstance(stated, bool) else None


def _level_of(member: Json) -> int:
    """A blocked user is still listed, and so is one who waits for a paid seat."""
    active = all(member.get(name, "active") == "active" for name in ("state", "membership_state"))
    return (number_at(member, "access_level") or 0) if active else 0
