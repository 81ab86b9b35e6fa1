"""Asks the person at the terminal a question."""

import select
import signal
import sys
import termios
import tty
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress

# A signal that comes just before a read begins does not end the read. So the wait for an answer is
# made of short ones, and Python handles signals between them.
WAIT_SECONDS = 0.1


def ask(question: str) -> str | None:
    """Return the answer, trimmed and in lower case, or None if the input has none."""
    answer = read_answer(question)
    return answer and answer.lower()


def read_answer(question: str, *, hidden: bool = False) -> str | None:
    """Return the answer, trimmed, or None if the input has none."""
    # An event loop's handler only cancels its task, which cannot end a blocking call.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with _without_echo() if hidden and sys.stdin.isatty() else nullcontext():
            print(question, end="", flush=True)
            line = _read_line()
    finally:
        signal.signal(signal.SIGINT, handler)
    if hidden or not line or not sys.stdin.isatty():
        # No echo has ended the question's line.
        print()
    return line.decode("utf-8-sig", errors="replace").strip() if line else None


@contextmanager
def _without_echo() -> Iterator[None]:
    """`getpass` does this too, but it reads the terminal even where the answers are piped in."""
    before, quiet = termios.tcgetattr(sys.stdin), termios.tcgetattr(sys.stdin)
    quiet[tty.LFLAG] &= ~termios.ECHO
    try:
        termios.tcsetattr(sys.stdin, termios.TCSANOW, quiet)
        yield
    finally:
        # A terminal that has hung up takes no settings.
        with suppress(termios.error):
            termios.tcsetattr(sys.stdin, termios.TCSANOW, before)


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
