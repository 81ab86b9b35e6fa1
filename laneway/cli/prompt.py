"""Asks the person at the terminal a question."""

import select
import signal
import sys

# A signal that comes just before a read begins does not end the read. So the wait for an answer is
# made of short ones, and Python handles signals between them.
WAIT_SECONDS = 0.1


def ask(question: str) -> str | None:
    """Return the answer, trimmed and in lower case, or None if the input has none."""
    # An event loop's handler only cancels its task, which cannot end a blocking call.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        print(question, end="", flush=True)
        line = _read_line()
    finally:
        signal.signal(signal.SIGINT, handler)
    if not line:
        print()
        return None
    return line.decode(errors="replace").strip().lower()


def _read_line() -> bytes:
    # A buffer would take the next answer too, where `select` does not see it.
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as stdin:
        while not select.select([stdin], [], [], WAIT_SECONDS)[0]:
            continue
        try:
            return stdin.readline()
        except OSError:
            # The input that nohup gives is open for writing only.
            return b""
