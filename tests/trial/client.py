"""Asks either server, and says what is known of a request whose answer may have been lost."""

import asyncio

import aiohttp

from tests.trial.deployment import PATIENCE

# It takes the tenant's lock and changes nothing, so it ends after any commit that was under way.
_FENCE = 'mutation { removeFallback(id: "00000000-0000-0000-0000-000000000000") }'


class Client:
    def __init__(self, random, servers):
        self._random, self._servers = random, servers

    async def ask(self, query, **variables):
        """Return "accepted" with the data, or else "rejected" or "unknown" with None."""
        try:
            return "accepted", await self._random.choice(self._servers).query(query, **variables)
        except aiohttp.ClientConnectorError:
            return "rejected", None
        except aiohttp.ClientError:
            return "unknown", None
        except AssertionError as error:
            # A database that went away may have committed it.
            if "database" in str(error):
                return "unknown", None
            # The board may not have the issue yet.
            if "mirrored" in str(error):
                return "rejected", None
            raise AssertionError(f"{' '.join(query.split())} with {variables}: {error}") from None

    async def insist(self, query, **variables):
        """Repeat a request that may be repeated, until it is answered."""
        async with asyncio.timeout(PATIENCE):
            while True:
                answer, data = await self.ask(query, **variables)
                if answer == "accepted":
                    return data
                await asyncio.sleep(0.2)

    async def edit(self, mutation, is_stored, **variables):
        """Return whether it took effect. It is not repeated, which would mend a half-made edit.

        If its answer is lost, `is_stored` asks the servers.
        """
        answer, _ = await self.ask(mutation, **variables)
        if answer != "unknown":
            return answer == "accepted"
        await self.insist(_FENCE)
        return await is_stored()
