"""The commands' questions, at a terminal and through a pipe."""

import asyncio
import os
import sys
from contextlib import asynccontextmanager

import pytest

from fixtures.linear.hook_api import WORKSPACE
from model.store.access import tenants
from tests.process import LANEWAY, environment_with, laneway

# A signal that another thread takes leaves the main thread's read as it is, and so does one that
# comes just before that read. Only the first can be brought about at will.
INTERRUPTED_IN_A_THREAD = """
import os, signal, sys, threading, time
from laneway.cli import main

def interrupt_when_told():
    os.read(int(os.environ["CUE"]), 1)
    time.sleep(0.2)
    signal.pthread_kill(threading.get_ident(), signal.SIGINT)

threading.Thread(target=interrupt_when_told, daemon=True).start()
main()
"""
INSTALL = ("webhooks", "install", "--public-url", "https://board.example.com/")
DELETE = ("tenant", "delete", "acme")
PROMPTS = {INSTALL: b"[y/N] ", DELETE: b"to go ahead: "}
END_OF_INPUT = b"\x04"


@pytest.fixture
async def acme(database):
    await tenants.create(database, "acme")


@asynccontextmanager
async def asked_at_a_terminal(command, env, program=LANEWAY, pass_fds=()):
    """Yields the process, once it has asked, and a function that types."""
    keyboard, terminal = os.openpty()
    process = await asyncio.create_subprocess_exec(
        *program,
        *command,
        env=environment_with(env),
        cwd="/",
        pass_fds=pass_fds,
        stdin=terminal,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
    )
    try:
        await process.stdout.readuntil(PROMPTS[command])
        yield process, lambda keys: os.write(keyboard, keys)
    finally:
        if process.returncode is None:
            process.kill()
        os.close(keyboard)
        os.close(terminal)


@pytest.mark.usefixtures("acme")
@pytest.mark.parametrize("command", PROMPTS, ids=["install", "delete"])
async def test_an_interrupt_that_does_not_end_the_read_still_ends_the_command(linear, env, command):
    linear.hooks.rights[WORKSPACE] = "write"
    cue, give_cue = os.pipe()
    program = (sys.executable, "-c", INTERRUPTED_IN_A_THREAD)
    async with asked_at_a_terminal(command, env | {"CUE": str(cue)}, program, [cue]) as (asking, _):
        os.close(cue)
        os.close(give_cue)
        assert await asking.wait() == 130
    assert linear.hooks.writes == 0


@pytest.mark.usefixtures("acme")
async def test_a_tenant_is_deleted_only_for_its_name(env):
    async def answer(keys):
        async with asked_at_a_terminal(DELETE, env) as (asking, type_in):
            type_in(keys)
            _, errors = await asking.communicate()
            return asking.returncode, errors.decode()

    refusal = "laneway: nothing was deleted; type the name acme at a terminal, or give --yes\n"
    answers = await asyncio.gather(answer(END_OF_INPUT), answer(b"acm\xe9\n"))
    assert answers == [(1, refusal)] * 2
    assert await answer(b" Acme \n") == (0, "")
    again = await laneway(*DELETE, env=env)
    assert (again.code, "there is no tenant 'acme'" in again.err) == (1, True)


@pytest.mark.parametrize("redirection", ["<&-", "0>/dev/null"], ids=["closed", "nohup"])
async def test_input_that_cannot_be_read_is_no_answer(linear, env, redirection):
    linear.hooks.rights[WORKSPACE] = "write"
    program = ("sh", "-c", f'exec "$@" {redirection}', "sh", *LANEWAY)
    ended = await laneway(*INSTALL, env=env, program=program)
    assert (ended.code, "There was no answer" in ended.out, linear.hooks.writes) == (1, True, 0)
