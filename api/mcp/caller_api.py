"""Runs GraphQL for a tool as `/graphql` would for its caller: same roles, tenant and limits."""

from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Any

import orjson

from api.dependencies import Dependencies
from api.execution import responses
from api.execution.executor import Executor
from api.execution.operation import Forbidden, Rejected, prepare
from api.live.log_follower import LogFollower
from api.mcp.untrusted import marked_line
from api.mcp.waits import Waits
from api.mcp.wording import reworded
from model.access.roles import Grant
from model.errors import Refused
from model.store.db.pools import Workload


@dataclass(frozen=True, slots=True)
class CallerApi:
    dependencies: Dependencies
    executor: Executor
    waits: Waits
    grant: Grant

    def allows(self, document: str) -> bool:
        try:
            prepare({"query": document}, self.grant.role)
        except Forbidden:
            return False
        return True

    async def execute(self, document: str, **variables: Any) -> Any:
        """Return the data. Raise `Refused`, `DatabaseDown` or `Overloaded`."""
        # The API takes times and enums as JSON has them.
        payload = {"query": document, "variables": orjson.loads(orjson.dumps(variables))}
        try:
            request = prepare(payload, self.grant.role)
            response = orjson.loads(await self.executor.execute(request, self.grant))
        except Rejected as rejected:
            response = {"errors": responses.format_errors(rejected.errors)}
        for error in response.get("errors", ()):
            raise Refused(_message_of(error))
        return response["data"]

    def following_changes(self) -> AbstractAsyncContextManager[LogFollower]:
        store = self.dependencies.store_of(self.grant.tenant_id, Workload.READERS)
        return self.executor.log_followers.of(store)


def _message_of(error: dict[str, Any]) -> str:
    """A refusal may quote a provider's text, such as a status or a URL, so it is marked."""
    message = reworded(error["message"])
    if error.get("extensions", {}).get("code") == "REFUSED":
        return f"Laneway refused this: {marked_line(message)}"
    return message
