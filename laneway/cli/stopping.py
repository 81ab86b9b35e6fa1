"""SIGINT, SIGTERM and SIGHUP cancel the running work, so that what it opened is closed."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def interrupt_on_signals() -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    # Under nohup a hang-up stays ignored.
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, _hang_up)
    sys.unraisablehook = _interrupt_again


@contextmanager
def postponed() -> Iterator[None]:
    """Hold back any signal until the block ends."""
    signal.pthread_sigmask(signal.SIG_BLOCK, _SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _SIGNALS)


def _hang_up(*_: object) -> None:
    """Interrupt only once: a closing terminal sends two, and a second would cut cleanup short."""
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    signal.raise_signal(signal.SIGINT)


def _interrupt_again(lost: "sys.UnraisableHookArgs") -> None:
    """Resend an interrupt that Python dropped in a finalizer. Raising here would be dropped too."""
    if issubclass(lost.exc_type, KeyboardInterrupt):
        threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
    else:
        sys.__unraisablehook__(lost)
