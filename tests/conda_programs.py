"""Programs from conda-forge that the tests run."""

import fcntl
import sys

from laneway import conda


def conda_program(name, version):
    """Install it where it is missing. Several test processes may ask at once."""
    prefix = conda.cache() / f"{name}-{version}"
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with prefix.with_name(f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (installed := prefix / "installed").exists():
            print(f"Installing conda-forge's {name} {version} in {prefix}", file=sys.stderr)
            conda.install(f"{name} {version}.*", prefix)
            installed.touch()
    return prefix / "bin" / name
