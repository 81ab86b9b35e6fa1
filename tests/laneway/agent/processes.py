"""Looks at this machine's processes."""

import psutil


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def processes_with(variable, prefix):
    """Those whose environment has such a value. In a sandbox, a process knows no usable pid."""
    return [
        process.pid
        for process in psutil.process_iter(["environ"])
        if (process.info["environ"] or {}).get(variable, "").startswith(prefix)
    ]
