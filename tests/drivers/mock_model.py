"""A scripted model that streams Anthropic's Messages API and OpenAI's Responses API."""

import asyncio
import json
import secrets
from collections import deque
from contextlib import asynccontextmanager
from dataclasses import dataclass

from aiohttp import web

# Every reply uses this many tokens.
FRESH, CACHED, OUTPUT = 1000, 4000, 200


@dataclass
class Say:
    text: str


@dataclass
class Shell:
    command: str


@dataclass
class Create:
    """The model makes a file with the program's own editing tool."""

    path: str
    text: str


@dataclass
class Refuse:
    """The refusal is repeated for as long as the program retries."""

    status: int
    kind: str
    message: str


@dataclass
class Overflow:
    """The model refuses every request that holds this text, as too long."""

    text: str


class Hang:
    pass


class MockModel:
    def __init__(self, key):
        self.key, self.script, self.requests = key, deque(), []
        self._overflow = None

    def play(self, *steps):
        self._overflow = next((each.text for each in steps if isinstance(each, Overflow)), None)
        self.script = deque(each for each in steps if not isinstance(each, Overflow))
        self.requests = []

    @asynccontextmanager
    async def serving(self, address, tls):
        """Yield the port."""
        app = web.Application(client_max_size=1 << 26)
        app.router.add_post("/v1/messages", self._messages)
        app.router.add_post("/v1/responses", self._responses)
        app.router.add_get("/v1/responses", _no_websockets)
        runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=1)
        await runner.setup()
        await web.TCPSite(runner, address, 0, ssl_context=tls).start()
        try:
            yield runner.addresses[0][1]
        finally:
            await runner.cleanup()

    async def _next_step(self, request, too_long):
        self.requests.append(body := await request.text())
        given = (request.headers.get("x-api-key"), request.headers.get("Authorization"))
        if self.key not in given and f"Bearer {self.key}" not in given:
            return Refuse(401, "authentication_error", "invalid API key")
        if self._overflow and self._overflow in body:
            return too_long
        if not self.script:
            return Refuse(400, "invalid_request_error", "The script has ended.")
        if isinstance(self.script[0], Hang):
            await asyncio.Event().wait()
        return self.script[0] if isinstance(self.script[0], Refuse) else self.script.popleft()

    async def _messages(self, request):
        too_long = Refuse(
            400, "invalid_request_error", "prompt is too long: 9999999 tokens > 1000000"
        )
        step = await self._next_step(request, too_long)
        if isinstance(step, Refuse):
            return _refusal(step)
        return _stream(_message_events(step, (await request.json())["model"]))

    async def _responses(self, request):
        step = await self._next_step(request, Overflow(""))
        if isinstance(step, Refuse):
            return _refusal(step)
        return _stream(_response_events(step))


async def _no_websockets(_):
    """This status makes Codex turn to HTTP at once."""
    return web.Response(status=426)


def _refusal(step):
    error = {"type": step.kind, "code": step.kind, "message": step.message}
    return web.json_response({"type": "error", "error": error}, status=step.status)


def _stream(events):
    text = "".join(
        f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"
        for kind, fields in events
    )
    return web.Response(text=text, content_type="text/event-stream")


def _id(prefix):
    return f"{prefix}_{secrets.token_hex(8)}"


def _message_events(step, model):
    """As at Anthropic, the output tokens are known only once the message has ended."""
    usage = {"input_tokens": FRESH, "cache_read_input_tokens": CACHED, "output_tokens": 1}
    message = {"id": _id("msg"), "type": "message", "role": "assistant", "content": []}
    yield "message_start", {"message": message | {"model": model, "usage": usage}}
    if isinstance(step, Say):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step.text}
    else:
        name, given = (
            ("Bash", {"command": step.command})
            if isinstance(step, Shell)
            else ("Write", {"file_path": step.path, "content": step.text})
        )
        block = {"type": "tool_use", "id": _id("toolu"), "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(given)}
    yield "content_block_start", {"index": 0, "content_block": block}
    yield "content_block_delta", {"index": 0, "delta": delta}
    yield "content_block_stop", {"index": 0}
    stop = {"stop_reason": "end_turn" if isinstance(step, Say) else "tool_use"}
    yield "message_delta", {"delta": stop, "usage": {"output_tokens": OUTPUT}}
    yield "message_stop", {}


def _response_events(step):
    response = {"id": _id("resp")}
    yield "response.created", {"response": response}
    if isinstance(step, Overflow):
        error = {"code": "context_length_exceeded", "message": "Your input exceeds the context."}
        yield "response.failed", {"response": response | {"error": error}}
        return
    if isinstance(step, Say):
        content = [{"type": "output_text", "text": step.text}]
        item = {"type": "message", "id": _id("msg"), "role": "assistant", "content": content}
    else:
        # Codex offers its default model one tool, whose JavaScript calls the others.
        item = {"type": "custom_tool_call", "name": "exec", "call_id": _id("call")}
        item["input"] = f"text(await {_tool_call(step)})"
    yield "response.output_item.done", {"output_index": 0, "item": item}
    usage = {
        "input_tokens": FRESH + CACHED,
        "input_tokens_details": {"cached_tokens": CACHED},
        "output_tokens": OUTPUT,
        "output_tokens_details": {"reasoning_tokens": 50},
        "total_tokens": FRESH + CACHED + OUTPUT,
    }
    yield "response.completed", {"response": response | {"usage": usage}}


def _tool_call(step):
    if isinstance(step, Shell):
        return f"tools.exec_command({json.dumps({'cmd': step.command})})"
    patch = f"*** Begin Patch\n*** Add File: {step.path}\n+{step.text}\n*** End Patch"
    return f"tools.apply_patch({json.dumps(patch)})"
