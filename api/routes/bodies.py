"""Request bodies are read, and responses sent, within the limits on memory."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress

from aiohttp import web

from api.routes.app_state import RECEIVE_BUFFERS, SEND_BUFFERS
from model.errors import Overloaded

MOST_RECEIVING = 60_000_000
MOST_SENDING = 64_000_000
# The kernel takes a shorter response at once.
_SHORT = 16_000
_LARGE = 1_000_000
# A client counts as reading for as long as it takes one chunk within this time of the last.
READING_SECONDS = 5
_CHUNK = 250_000
_JSON = {"Content-Type": "application/json"}


async def read_at_most(request: web.Request, limit: int) -> bytes | None:
    """Return the body, or None if it is too long. Raise `Overloaded` if memory is short.

    A body whose header says that it is too long is not read at all.
    """
    if (request.content_length or 0) > limit:
        return None
    buffers, chunks, size = request.app[RECEIVE_BUFFERS], [], 0
    try:
        async with asyncio.timeout(None) as reading:
            with buffers.open(lambda: reading.reschedule(0)) as buffer:
                async for chunk in request.content.iter_any():
                    chunks.append(chunk)
                    if (size := size + len(chunk)) > limit:
                        return None
                    if not request.content.at_eof():
                        buffers.resize(buffer, size)
        return b"".join(chunks)
    except TimeoutError:
        raise Overloaded("too many large bodies are arriving at once") from None
    except web.RequestPayloadError:
        raise web.HTTPBadRequest(text="the body is not in its stated encoding") from None
    except ConnectionError:
        raise web.HTTPBadRequest(text="the body was cut short") from None
    finally:
        # An error's traceback would keep the chunks for as long as its response takes.
        chunks.clear()


def require_room(request: web.Request, body: bytes) -> None:
    """Raise `Overloaded` where sending a large response could cut off a client that is reading.

    A quarter of the memory is left for the smaller responses, which are never refused.
    """
    buffers = request.app[SEND_BUFFERS]
    if len(body) > _LARGE and buffers.active_bytes + len(body) > MOST_SENDING * 3 // 4:
        raise Overloaded("too many large answers are being sent at once")


async def send_json(
    request: web.Request, body: bytes, headers: Mapping[str, str] = _JSON
) -> web.StreamResponse:
    """Send the body. A client that does not read it is cut off once the memory is needed."""
    if len(body) <= _SHORT or not request.transport:
        return web.Response(body=body, headers=headers)
    response, buffers = web.StreamResponse(headers=headers), request.app[SEND_BUFFERS]
    response.content_length = len(body)
    with buffers.open(request.transport.abort) as buffer, suppress(ConnectionError):
        buffers.resize(buffer, len(body))
        await response.prepare(request)
        for start in range(0, len(body), _CHUNK):
            await response.write(body[start : start + _CHUNK])
            buffer.note_progress()
        await response.write_eof()
    return response
