"""How Claude Code is started. See https://code.claude.com/docs/en/cli-reference."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from laneway.agent.drivers.claude_stream import ClaudeStream
from laneway.agent.drivers.driver import Invocation, flag_value
from laneway.agent.drivers.stream import Event
from laneway.agent.drivers.transcript import Transcript
from laneway.agent.drivers.variables import DriverVariables, choose_variables
from laneway.agent.errors import RunnerError

_KEYS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")
_SECRETS = (
    *(*_KEYS, "ANTHROPIC_CUSTOM_HEADERS"),
    *("AWS_BEARER_TOKEN_BEDROCK", "ANTHROPIC_FOUNDRY_API_KEY"),
)
# A cloud's general credentials open far more than a model, so they need --pass-env.
_CLOUDS = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")
_SETTINGS = (
    *("ANTHROPIC_BASE_URL", "ANTHROPIC_MODEL", "CLAUDE_CODE_SUBAGENT_MODEL"),
    *(f"ANTHROPIC_DEFAULT_{family}_MODEL" for family in ("OPUS", "SONNET", "HAIKU")),
    *("CLAUDE_CODE_MAX_RETRIES", *_CLOUDS, "AWS_REGION", "ANTHROPIC_BEDROCK_BASE_URL"),
    *("CLOUD_ML_REGION", "ANTHROPIC_VERTEX_PROJECT_ID"),
    *("ANTHROPIC_FOUNDRY_RESOURCE", "ANTHROPIC_FOUNDRY_BASE_URL"),
)
_TURNED_OFF = (
    *("DISABLE_AUTOUPDATER", "DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING"),
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
)
# Only the partial messages carry a reply's output tokens before the run has ended.
_STREAM = ("--print", "--output-format", "stream-json", "--verbose", "--include-partial-messages")


class Claude:
    name = "claude"
    title = "Claude Code"
    npm_package = "@anthropic-ai/claude-code"
    log_pattern = "projects/*/*.jsonl"
    usage_markers: Sequence[bytes] = (b'"cost-state"',)

    def variables(self, available: Mapping[str, str]) -> DriverVariables:
        chosen = choose_variables(available, _SECRETS, _SETTINGS)
        if chosen.values.keys().isdisjoint((*_KEYS, *_CLOUDS)):
            raise RunnerError(
                "--driver claude needs a credential: export ANTHROPIC_API_KEY, or for a"
                " subscription CLAUDE_CODE_OAUTH_TOKEN, which `claude setup-token` makes."
                " The login in ~/.claude is not used"
            )
        return chosen

    def configure(self, state: Path, variables: Mapping[str, str]) -> dict[str, str]:
        return {"CLAUDE_CONFIG_DIR": str(state), **dict.fromkeys(_TURNED_OFF, "1")}

    def arguments(self, invocation: Invocation) -> list[str]:
        """Where a flag is given twice, the later one counts."""
        resume = ["--resume", invocation.session_id] if invocation.session_id else []
        permissions, budget = _permissions(invocation), _budget(invocation)
        return [*permissions, *_STREAM, *invocation.flags, *budget, *resume]

    def stream(self, transcript: Transcript, earlier: Sequence[Event]) -> ClaudeStream:
        return ClaudeStream(transcript, earlier)


def _permissions(invocation: Invocation) -> list[str]:
    if invocation.is_sandboxed:
        return ["--permission-mode", "bypassPermissions"]
    # Nothing else confines the agent, so it may edit and commit, and the user allows the rest.
    return [
        *("--permission-mode", "acceptEdits", "--add-dir", *map(str, invocation.writable)),
        *("--allowedTools", "Bash(git add:*)", "Bash(git commit:*)"),
    ]


def _budget(invocation: Invocation) -> list[str]:
    if invocation.budget is None:
        return []
    with suppress(ValueError):
        if float(flag_value(invocation.flags, "--max-budget-usd") or "inf") < invocation.budget:
            return []
    # Rounding down would stop the run just short of its budget, which the server would restart.
    return ["--max-budget-usd", f"{math.ceil(round(invocation.budget * 1e6, 3)) / 1e6:.6f}"]
