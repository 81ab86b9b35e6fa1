"""A response's bodies are rendered with no transaction open, and off the event loop."""

import asyncio
import hashlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import orjson

from api import markdown
from api.context import Context
from api.execution.response_cache import ResponseCache
from api.markdown.pending import PendingHtml
from model.errors import Overloaded

# This many characters may wait to be rendered, over all responses.
MOST_WAITING = 30_000_000


class Renderer:
    """Responses queue one body at a time, so one that has a single body does not wait long."""

    def __init__(self) -> None:
        # A second thread would render no faster, and would take the interpreter from the loop.
        self._thread = ThreadPoolExecutor(1, "markdown")
        # Only that thread uses the cache.
        self._cache = ResponseCache()
        self._waiting = 0

    async def render_all(self, context: Context) -> None:
        """Render the context's pending HTML, or raise `Overloaded` or `TooLarge`."""
        size = sum(len(each.body) for each in context.pending_html)
        if len(context.pending_html) > 1 and self._waiting + size > MOST_WAITING:
            raise Overloaded("too many bodies wait to be rendered")
        self._waiting += size
        try:
            for each in context.pending_html:
                resolve = partial(
                    context.dependencies.plugins[each.provider].resolve_link, each.url
                )
                each.encoded = await asyncio.get_running_loop().run_in_executor(
                    self._thread, self._render, each, resolve
                )
                context.spend_bytes(len(each.encoded))
        finally:
            self._waiting -= size

    def _render(self, pending: PendingHtml, resolve: Callable[[str], str]) -> bytes:
        digest = hashlib.sha256(f"{pending.url} {pending.body}".encode()).digest()
        # The prefixes stand in for a revision: the HTML holds for as long as they do.
        if not (encoded := self._cache.get(digest, version := hash(pending.prefixes))):
            encoded = orjson.dumps(markdown.render(pending.body, pending.prefixes, resolve))
            self._cache.put(digest, version, encoded)
        return encoded


RENDERER = Renderer()
