"""Reads the events of `codex exec --json`."""

import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from laneway.agent.command.tokens import Tokens, count_in
from laneway.agent.drivers.stream import Event, EventStream, Failure
from laneway.agent.drivers.transcript import Transcript

# An error has no code in the stream, only its message.
_REFUSAL = re.compile(
    r"status:? (401|402|403|429)\b|quota exceeded|usage limit|rate limit|out of credits", re.I
)
_OVERFLOW = re.compile(r"context window|context_length_exceeded", re.I)
_SHELL_WRAPPER = re.compile(r"\S*sh -l?c ")
_MAX_UNWRAPPED_LENGTH = 20_000


class CodexStream(EventStream):
    """The stream gives usage only as a turn completes, so it is read from the log meanwhile."""

    def __init__(self, transcript: Transcript, earlier: Sequence[Event]) -> None:
        super().__init__(transcript)
        self._earlier = Tokens()
        # A subagent's log may repeat the records of the thread that it was forked from.
        self._counted: set[str] = set()
        self._logged = Tokens()
        for record in earlier:
            match record:
                case {"payload": {"type": "token_count", "info": {"total_token_usage": total}}}:
                    self._earlier = _tokens(total)
                case {"type": "token_usage_record", "payload": {"response_id": str(reply)}}:
                    self._counted.add(reply)

    def on_event(self, event: Event) -> None:
        match event:
            case {"type": "thread.started", "thread_id": str(session_id)}:
                self.session_id = session_id
                self.transcript.note("Codex started.")
            case {"type": "item.started", "item": dict(item)}:
                self.has_answer = True
                self._on_item_started(item)
            case {"type": "item.completed", "item": dict(item)}:
                self.has_answer |= item.get("type") != "error"
                self._on_item_completed(item)
            case {"type": "error", "message": str(message)}:
                # Codex may yet recover from this. If it does not, the turn fails.
                self.transcript.error(message)
            case {"type": "turn.failed", "error": {"message": str(message)}}:
                self.fail(_failure(message), message)
            case {"type": "turn.completed"}:
                # This counts from the thread's beginning, through every resumption.
                if total := _tokens(event.get("usage")):
                    self.tokens = self._logged or total - self._earlier
                self.complete()

    def on_record(self, record: Event) -> None:
        match record:
            case {"type": "token_usage_record", "payload": {"response_id": str(reply)} as payload}:
                if reply not in self._counted:
                    self._counted.add(reply)
                    self._logged += _tokens(payload.get("usage"))
                    self.tokens = self._logged

    def _on_item_started(self, item: Event) -> None:
        match item:
            case {"type": "command_execution", "command": str(command)}:
                self.transcript.command(_unwrapped(command))
            case {"type": "mcp_tool_call", "server": str(server), "tool": str(tool)}:
                self.transcript.action(server, tool)

    def _on_item_completed(self, item: Event) -> None:
        match item:
            case {"type": "agent_message", "text": str(text)}:
                self.final_message = text
                self.transcript.message(text)
            case {"type": "command_execution", "aggregated_output": str(printed)}:
                code = item.get("exit_code")
                self.transcript.result(f"Exit code {code}\n{printed}" if code else printed)
            case {"type": "file_change", "changes": list(changes)}:
                verb = "Failed to edit" if item.get("status") == "failed" else "Edit"
                for change in changes:
                    match change:
                        case {"path": str(path)}:
                            self.transcript.action(verb, path)
            case {"type": "web_search", "query": str(query)}:
                self.transcript.action("Search", query)
            case {"type": "error", "message": str(message)} | {"error": {"message": str(message)}}:
                self.transcript.error(message)


def _tokens(usage: Any) -> Tokens:
    """The input includes the cached tokens, and the output includes the reasoning."""
    names = ("input_tokens", "cached_input_tokens", "output_tokens")
    return Tokens(*(count_in(usage, name) for name in names))


def _failure(message: str) -> Failure:
    if _OVERFLOW.search(message):
        return Failure.CONTEXT_OVERFLOW
    return Failure.REFUSED if _REFUSAL.search(message) else Failure.OTHER


def _unwrapped(command: str) -> str:
    """Return the command as the model wrote it, without `bash -lc` and its quotes."""
    if _SHELL_WRAPPER.match(command) and len(command) < _MAX_UNWRAPPED_LENGTH:
        with suppress(ValueError):
            _, _, script = shlex.split(command)
            return script
    return command
