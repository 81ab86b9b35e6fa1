"""Finds bubblewrap on this machine, or installs conda-forge's."""

import platform
import shutil
import sys
from pathlib import Path

from laneway import conda
from laneway.agent.errors import RunnerError
from laneway.agent.sandbox.seccomp import PROCESSORS

WAY_OUT = (
    "Or give --no-sandbox, which lets whoever writes a ticket do all that the runner's user can"
)


def bubblewrap() -> Path:
    if sys.platform != "linux" or platform.machine() not in PROCESSORS:
        raise RunnerError(
            f"cannot confine the command on {platform.system()} {platform.machine()}. Start the"
            f" runner on Linux for x86-64 or ARM64; a virtual machine will do. {WAY_OUT}"
        )
    if found := shutil.which("bwrap"):
        return Path(found).absolute()
    prefix = conda.cache() / "bubblewrap"
    if not (program := prefix / "bin" / "bwrap").exists():
        print(f"No bubblewrap here: installing conda-forge's in {prefix}", file=sys.stderr)
        try:
            conda.install("bubblewrap", prefix)
        except Exception as error:
            raise RunnerError(
                f"cannot install bubblewrap, which confines the command ({error}). Install this"
                f" system's package bubblewrap. {WAY_OUT}"
            ) from None
    return program
