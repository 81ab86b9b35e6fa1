"""Runs `laneway init`. Every test gives each credential's provider a simulator's address."""

import tomllib

from tests.process import LANEWAY, laneway


def addresses_of(*simulators):
    """Return the variables that point at the simulators, without their secrets."""
    variables = {name: text for each in simulators for name, text in each.environment().items()}
    return {name: text for name, text in variables.items() if name.startswith("LANEWAY_")}


async def init(folder, answers, env, *arguments, line_end="\n", program=LANEWAY):
    """Pipe the answers in."""
    piping = ("sh", "-c", 'printf %s "$0" | "$@"', "".join(f"{it}{line_end}" for it in answers))
    return await laneway("init", *arguments, env=env, cwd=folder, program=(*piping, *program))


def with_secrets(folder):
    """Return the program as `init` advises running it."""
    return ("sh", "-c", 'set -a; . "$0"; set +a; exec "$@"', folder / "laneway.env", *LANEWAY)


def settings_in(folder):
    return tomllib.loads((folder / "laneway.toml").read_text())
