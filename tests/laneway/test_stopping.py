"""A stop signal ends a command, at whatever moment it comes."""

import sys

import pytest

from tests.process import laneway

IN_AN_IMPORT = """
import os, signal, sys
from laneway.cli import main

class Swallowing:
    def find_spec(self, name, *_):
        if name == "strawberry":
            try:
                os.kill(os.getpid(), signal.{name})
                sum(range(10))
            except BaseException:
                pass

sys.meta_path.insert(0, Swallowing())
main()
"""
IN_A_FINALIZER = """
import os, signal, time
from laneway.cli import app, main

class Garbage:
    def __del__(self):
        os.kill(os.getpid(), signal.{name})
        sum(range(10))

@app.command
def linger():
    Garbage()
    time.sleep(20)

main()
"""
HUNG_UP_TWICE = """
import signal
from laneway.cli import app, main

@app.command
def linger():
    try:
        signal.raise_signal(signal.SIGHUP)
    finally:
        signal.raise_signal(signal.SIGHUP)
        print("closed")

signal.signal(signal.SIGHUP, signal.SIG_DFL)
main()
"""


@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT", "SIGHUP"])
@pytest.mark.parametrize(
    ("script", "command"),
    [(IN_AN_IMPORT, "schema"), (IN_A_FINALIZER, "linger")],
    ids=["import", "gc"],
)
async def test_a_signal_is_not_lost(script, command, name):
    # The tests themselves may run under nohup.
    script = f"import signal; signal.signal(signal.SIGHUP, signal.SIG_DFL){script}"
    ended = await laneway(command, program=(sys.executable, "-c", script.format(name=name)))
    assert (ended.code, ended.out, ended.err) == (130, "", "")


async def test_a_second_hang_up_does_not_cut_the_closing_short():
    ended = await laneway("linger", program=(sys.executable, "-c", HUNG_UP_TWICE))
    assert (ended.code, ended.out) == (130, "closed\n")


async def test_under_nohup_a_hang_up_stops_nothing():
    script = IN_AN_IMPORT.format(name="SIGHUP")
    ended = await laneway("schema", program=("nohup", sys.executable, "-c", script))
    assert (ended.code, "type Query" in ended.out) == (0, True)
