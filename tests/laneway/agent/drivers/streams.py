"""Shell scripts that print and log what Claude Code and Codex do, in the same shapes.

`./run drivers` holds the drivers to the real programs. Each reply here reads 5,000 tokens, of which
4,000 are cached, writes 200 and costs a cent.
"""

import json
import secrets
import shlex

SESSION = "0a1b2c3d-0000-4000-8000-000000000001"
OTHER_SESSION = "0a1b2c3d-0000-4000-8000-000000000002"
PRICES = "4,0.5,20"
WAIT = "sleep 600 & wait"


def prints(*events):
    return f"printf '%s\\n' {shlex.join(map(json.dumps, events))}\n"


def _logs(path, *records):
    return f'mkdir -p "$(dirname "{path}")"; {prints(*records).strip()} >> "{path}"\n'


class Claude:
    name, key = "claude", "ANTHROPIC_API_KEY"

    def starts(self, session=SESSION):
        return prints({"type": "system", "subtype": "init", "session_id": session, "model": "opus"})

    def says(self, text):
        return self._reply({"type": "text", "text": text})

    def runs(self, command, printed=""):
        call = {"type": "tool_use", "id": "call", "name": "Bash", "input": {"command": command}}
        result = {"type": "tool_result", "tool_use_id": "call", "content": printed}
        return self._reply(call) + prints({"type": "user", "message": {"content": [result]}})

    def edits(self, path):
        return self._reply({"type": "tool_use", "name": "Write", "input": {"file_path": path}})

    def finishes(self, text, replies):
        """`replies` counts from the session's beginning, as the program's totals do."""
        return self.says(text) + self._result(replies, is_error=False, result=text)

    def fails(self, text, replies=0, kind="unknown", status=400):
        made_up = {"id": "made-up", "model": "<synthetic>", "content": []}
        said = prints({"type": "assistant", "error": kind, "message": made_up})
        return said + self._result(replies, is_error=True, result=text, api_error_status=status)

    def is_refused(self):
        return self.fails("Credit balance is too low", kind="billing_error") + "exit 1"

    def overflows(self, replies):
        return self.fails("Prompt is too long", replies, "invalid_request") + "exit 1"

    def has_lost_the_session(self):
        fields = {"subtype": "error_during_execution", "errors": ["No conversation found"]}
        return prints({"type": "result", "is_error": True, "total_cost_usd": 0} | fields) + "exit 1"

    def reaches_its_limit(self, replies):
        fields = {"subtype": "error_max_budget_usd", "errors": ["Reached maximum budget"]}
        return self._result(replies, is_error=True, **fields) + "exit 1"

    def logs_totals(self, replies):
        totals = {"totalCostUSD": replies / 100, "modelUsage": self._by_model(replies)}
        record = {"type": "cost-state", "sessionId": SESSION} | totals
        return _logs(f"$CLAUDE_CONFIG_DIR/projects/hr/{SESSION}.jsonl", record)

    def _reply(self, block):
        usage = {
            "input_tokens": 400,
            "cache_creation_input_tokens": 600,
            "cache_read_input_tokens": 4000,
            "output_tokens": 1,
        }
        message = {"id": f"msg_{secrets.token_hex(4)}", "content": [], "usage": usage}
        ending = {"type": "message_delta", "usage": {"output_tokens": 200}}
        return prints(
            {"type": "stream_event", "event": {"type": "message_start", "message": message}},
            {"type": "assistant", "message": message | {"content": [block]}},
            {"type": "stream_event", "event": ending},
        )

    def _result(self, replies, **fields):
        totals = {"total_cost_usd": replies / 100, "modelUsage": self._by_model(replies)}
        result = {"subtype": "success", "type": "result"} | totals | fields
        return prints(result) + self.logs_totals(replies)

    def _by_model(self, replies):
        counts = {
            "inputTokens": 400,
            "cacheCreationInputTokens": 600,
            "cacheReadInputTokens": 4000,
            "outputTokens": 200,
        }
        return {"opus": {name: count * replies for name, count in counts.items()}}


class Codex:
    name, key = "codex", "OPENAI_API_KEY"

    def starts(self, session=SESSION):
        return prints({"type": "thread.started", "thread_id": session}, {"type": "turn.started"})

    def says(self, text):
        return self._reply(self._item(type="agent_message", text=text))

    def runs(self, command, printed=""):
        call = {"type": "command_execution", "command": shlex.join(["/bin/bash", "-lc", command])}
        done = self._item(**call, aggregated_output=printed, exit_code=0)
        return self._reply({"type": "item.started", "item": call}, done)

    def edits(self, path):
        return self._reply(self._item(type="file_change", changes=[{"path": path, "kind": "add"}]))

    def finishes(self, text, replies):
        return self.says(text) + self.completes(replies)

    def completes(self, replies):
        """`replies` counts from the session's beginning, as the program's totals do."""
        counted = {"type": "token_count", "info": {"total_token_usage": self._usage(replies)}}
        completed = prints({"type": "turn.completed", "usage": self._usage(replies)})
        return self._logs({"type": "event_msg", "payload": counted}) + completed

    def fails(self, text, replies=0):
        error = {"message": text}
        return prints({"type": "error"} | error, {"type": "turn.failed", "error": error})

    def is_refused(self):
        return self.fails("unexpected status 401 Unauthorized: invalid API key") + "exit 1"

    def overflows(self, replies):
        return self.fails("Codex ran out of room in the model's context window.") + "exit 1"

    def has_lost_the_session(self):
        return "echo 'Error: thread/resume failed: no rollout found' >&2; exit 1"

    def _item(self, **fields):
        return {"type": "item.completed", "item": fields}

    def _reply(self, *events):
        payload = {"response_id": f"resp_{secrets.token_hex(4)}", "usage": self._usage(1)}
        return prints(*events) + self._logs({"type": "token_usage_record", "payload": payload})

    def _logs(self, record):
        return _logs(f"$CODEX_HOME/sessions/2027/01/01/rollout-{SESSION}.jsonl", record)

    def _usage(self, replies):
        counts = {"input_tokens": 5000, "cached_input_tokens": 4000, "output_tokens": 200}
        return {name: count * replies for name, count in counts.items()}
