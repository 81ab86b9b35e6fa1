"""Reads the events of `claude --print --output-format stream-json`."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from laneway.agent.command.tokens import Tokens, count_in
from laneway.agent.drivers.stream import Event, EventStream, Failure
from laneway.agent.drivers.transcript import Transcript
from model.agents.usage import MOST_DOLLARS

_REFUSALS = ("authentication_failed", "billing_error", "rate_limit")
_REFUSING_STATUSES = (401, 402, 403, 429)
_EDITING_TOOLS = ("Edit", "MultiEdit", "NotebookEdit", "Write")
_SUBJECTS = ("file_path", "notebook_path", "pattern", "url", "query", "description", "skill")
_MESSAGE_COUNTS = (
    *("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"),
)
_MODEL_COUNTS = ("inputTokens", "cacheCreationInputTokens", "cacheReadInputTokens", "outputTokens")


class _Totals(NamedTuple):
    """These count from the session's beginning, through every resumption."""

    cost: float
    tokens: Tokens


class ClaudeStream(EventStream):
    def __init__(self, transcript: Transcript, earlier: Sequence[Event]) -> None:
        super().__init__(transcript)
        self._earlier = next(filter(None, map(_logged_totals, reversed(earlier))), None)
        # Several events repeat one reply's usage, each with what is known by then.
        self._replies: dict[str, Tokens] = {}
        self._streamed = Tokens()
        # This holds the reply under way for the agent and for each of its subagents.
        self._open_replies: dict[str, str] = {}
        self._running_commands: set[str] = set()
        self._api_error: Any = None

    def on_event(self, event: Event) -> None:
        match event:
            case {"type": "system", "subtype": "init", "session_id": str(session_id)}:
                self.session_id = session_id
                self.transcript.note(f"Claude Code started, with {event.get('model')}.")
            case {"type": "system", "subtype": "api_retry"}:
                self.transcript.error(f"The request failed ({event.get('error')}); trying again.")
            case {"type": "system", "subtype": "compact_boundary"}:
                self.transcript.note("The conversation was compacted.")
            case {"type": "stream_event", "event": dict(partial)}:
                self._on_partial(partial, speaker=str(event.get("parent_tool_use_id")))
            case {"type": "assistant", "error": str(kind)}:
                # Claude Code made this message up, and its result repeats the text.
                self._api_error = kind
            case {"type": "assistant", "message": {"id": str(reply), "content": list(blocks)}}:
                self.has_answer, self.is_complete, self._api_error = True, False, None
                self._count(reply, event["message"].get("usage"))
                self._show(blocks)
            case {"type": "user", "message": {"content": list(blocks)}}:
                self._show_results(blocks)
            case {"type": "result"}:
                self._on_result(event)

    def on_record(self, record: Event) -> None:
        """A run that is stopped prints no result, but logs its totals as it exits."""
        if record.get("sessionId") == self.session_id:
            self._take_totals(_logged_totals(record))

    def _on_partial(self, partial: Event, speaker: str) -> None:
        match partial:
            case {"type": "message_start", "message": {"id": str(reply), "usage": usage}}:
                self._open_replies[speaker] = reply
                self._count(reply, usage)
            case {"type": "message_delta", "usage": usage} if speaker in self._open_replies:
                self._count(self._open_replies[speaker], usage)

    def _count(self, reply: str, usage: Any) -> None:
        known = self._replies.get(reply, Tokens())
        self._replies[reply] = known.at_least(_tokens(usage, _MESSAGE_COUNTS))
        self._streamed += self._replies[reply] - known
        self.tokens = self._streamed.at_least(self.tokens or Tokens())

    def _take_totals(self, totals: _Totals | None) -> None:
        if not totals:
            return
        # Totals below the earlier ones mean that the program did not carry those over.
        if self._earlier and totals.cost >= self._earlier.cost:
            totals = _Totals(totals.cost - self._earlier.cost, totals.tokens - self._earlier.tokens)
        self.cost, self.tokens = totals.cost, totals.tokens.at_least(self._streamed)

    def _show(self, blocks: list[Any]) -> None:
        for block in blocks:
            match block:
                case {"type": "text", "text": str(text)}:
                    self.transcript.message(text)
                case {"name": "Bash", "id": str(call), "input": {"command": str(command)}}:
                    self._running_commands.add(call)
                    self.transcript.command(command)
                case {"type": "tool_use", "name": str(tool), "input": dict(given)}:
                    named = (given[name] for name in _SUBJECTS if isinstance(given.get(name), str))
                    verb = "Edit" if tool in _EDITING_TOOLS else tool
                    self.transcript.action(verb, next(named, None) or json.dumps(given))

    def _show_results(self, blocks: list[Any]) -> None:
        for block in blocks:
            match block:
                case {"type": "tool_result", "tool_use_id": str(call), "content": content}:
                    if block.get("is_error") or call in self._running_commands:
                        self.transcript.result(_text_of(content))
                    self._running_commands.discard(call)

    def _on_result(self, result: Event) -> None:
        self._take_totals(_totals(result.get("total_cost_usd"), result.get("modelUsage")))
        said = _text_of(result.get("result"))
        # An error from the API has the subtype `success`.
        if result.get("subtype") == "success" and not result.get("is_error"):
            self.final_message = said
            self.complete()
            return
        error = said or _text_of(result.get("errors")) or str(result.get("subtype"))
        self.transcript.error(error)
        if self._api_error in _REFUSALS or result.get("api_error_status") in _REFUSING_STATUSES:
            self.fail(Failure.REFUSED, error)
        elif result.get("terminal_reason") == "prompt_too_long" or "Prompt is too long" in error:
            self.fail(Failure.CONTEXT_OVERFLOW, error)
        else:
            self.fail(Failure.OTHER, error)


def _text_of(content: Any) -> str:
    parts = content if isinstance(content, list) else [content]
    texts = (each.get("text") if isinstance(each, dict) else each for each in parts)
    return "\n".join(each for each in texts if isinstance(each, str))


def _tokens(usage: Any, names: Sequence[str]) -> Tokens:
    fresh, written, cached, output = (count_in(usage, name) for name in names)
    return Tokens(fresh + written + cached, cached, output)


def _totals(cost: Any, by_model: Any) -> _Totals | None:
    if type(cost) not in (int, float) or not 0 <= cost <= MOST_DOLLARS:
        return None
    models = by_model.values() if isinstance(by_model, dict) else ()
    return _Totals(cost, sum((_tokens(each, _MODEL_COUNTS) for each in models), Tokens()))


def _logged_totals(record: Event) -> _Totals | None:
    if record.get("type") != "cost-state":
        return None
    return _totals(record.get("totalCostUSD"), record.get("modelUsage"))
