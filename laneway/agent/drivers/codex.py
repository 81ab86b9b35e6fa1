"""How Codex is started. See https://developers.openai.com/codex/noninteractive."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from laneway.agent.drivers.codex_stream import CodexStream
from laneway.agent.drivers.driver import Invocation, flag_value
from laneway.agent.drivers.stream import Event
from laneway.agent.drivers.transcript import Transcript
from laneway.agent.drivers.variables import DriverVariables, choose_variables
from laneway.agent.errors import RunnerError

_KEYS = ("CODEX_API_KEY", "CODEX_ACCESS_TOKEN")
_SETTINGS = ("OPENAI_BASE_URL", "OPENAI_ORGANIZATION", "OPENAI_PROJECT")
# Codex refuses a second one of these.
_SANDBOX_FLAGS = (
    *("--sandbox", "-s", "--approve-for-me"),
    *("--dangerously-bypass-approvals-and-sandbox", "--yolo"),
)
# A shell snapshot would copy the key to the disk, and the plugins are downloaded at each start.
_CONFIG = """\
approval_policy = "never"
check_for_update_on_startup = false
cli_auth_credentials_store = "ephemeral"
analytics.enabled = false
feedback.enabled = false
features.shell_snapshot = false
features.plugins = false
"""


class Codex:
    name = "codex"
    title = "Codex"
    npm_package = "@openai/codex"
    log_pattern = "sessions/*/*/*/*.jsonl"
    usage_markers: Sequence[bytes] = (b'"token_usage_record"', b'"token_count"')

    def variables(self, available: Mapping[str, str]) -> DriverVariables:
        chosen = choose_variables(available, _KEYS, _SETTINGS)
        if not chosen.values.keys().isdisjoint(_KEYS):
            return chosen
        if not (key := available.get("OPENAI_API_KEY", "").strip()):
            raise RunnerError(
                "--driver codex needs a credential: export CODEX_API_KEY or OPENAI_API_KEY."
                " The login in ~/.codex is not used"
            )
        # `codex exec` does not read the key under its usual name.
        values = {**chosen.values, "CODEX_API_KEY": key}
        return replace(chosen, values=values, secrets=[*chosen.secrets, key])

    def configure(self, state: Path, variables: Mapping[str, str]) -> dict[str, str]:
        config = _CONFIG
        # Codex takes the address only from its settings.
        if address := variables.get("OPENAI_BASE_URL"):
            config += f"openai_base_url = {json.dumps(address)}\n"
        with (state / "config.toml").open("x") as file:
            file.write(config)
        return {"CODEX_HOME": str(state)}

    def arguments(self, invocation: Invocation) -> list[str]:
        resume = ["resume", invocation.session_id] if invocation.session_id else []
        # A docs-only project is no git repository.
        always = ("exec", "--json", "--skip-git-repo-check")
        return [*always, *_permissions(invocation), *invocation.flags, *resume, "-"]

    def stream(self, transcript: Transcript, earlier: Sequence[Event]) -> CodexStream:
        return CodexStream(transcript, earlier)


def _permissions(invocation: Invocation) -> list[str]:
    if flag_value(invocation.flags, *_SANDBOX_FLAGS) is not None:
        return []
    if invocation.is_sandboxed:
        return ["--sandbox", "danger-full-access"]
    # Nothing else confines the agent, so Codex's own sandbox stays on. It guards `.git` unless
    # that is named.
    histories = (each / ".git" for each in invocation.writable if (each / ".git").is_dir())
    folders = (f"--add-dir={each}" for each in (*invocation.writable, *histories))
    return ["--sandbox", "workspace-write", *folders]
