"""At a terminal, `laneway init` shows no secret, and leaves the echo on however it ends."""

import asyncio
import os
import signal
import termios
import tty
from contextlib import asynccontextmanager, suppress

from tests.laneway.init.steps import addresses_of, settings_in
from tests.process import LANEWAY, environment_with
from tests.support import eventually


class Terminal:
    def __init__(self):
        self.keyboard, self.device = os.openpty()
        os.set_blocking(self.keyboard, False)
        self._shown = b""

    @property
    def screen(self):
        with suppress(BlockingIOError):
            self._shown += os.read(self.keyboard, 65536)
        return self._shown.decode(errors="replace")

    @property
    def echoes(self):
        return bool(termios.tcgetattr(self.device)[tty.LFLAG] & termios.ECHO)

    async def answer(self, prompt, keys):
        await eventually(lambda: self.screen.endswith(prompt))
        os.write(self.keyboard, keys.encode())


@asynccontextmanager
async def asked_for_the_key(linear, folder):
    terminal = Terminal()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal.device)
    env = environment_with(addresses_of(linear))
    process = await asyncio.create_subprocess_exec(*LANEWAY, "init", env=env, cwd=folder, **streams)
    try:
        await terminal.answer("to mirror: ", "Linear\n")
        await terminal.answer("[1]: ", "\n")
        await terminal.answer("(not shown): ", "")
        yield process, terminal
    finally:
        if process.returncode is None:
            process.kill()
        os.close(terminal.keyboard)
        os.close(terminal.device)


async def test_a_typed_secret_is_not_shown_and_other_answers_are(linear, tmp_path):
    async with asked_for_the_key(linear, tmp_path) as (process, terminal):
        await terminal.answer("(not shown): ", f"{linear.api_key}\n")
        await terminal.answer("mirror? ", "rIg\n")
        await terminal.answer("[Y/n] ", "\n")
        assert await process.wait() == 0
        assert "rIg" in terminal.screen
        assert linear.api_key not in terminal.screen
    assert settings_in(tmp_path)["forge_linear_teams"] == ["RIG"]
    assert (tmp_path / "laneway.env").read_text() == f"LINEAR_API_KEY={linear.api_key}\n"


async def test_an_interrupt_writes_nothing_and_turns_the_echo_on_again(linear, tmp_path):
    async with asked_for_the_key(linear, tmp_path) as (process, terminal):
        assert not terminal.echoes
        process.send_signal(signal.SIGINT)
        assert await process.wait() == 130
        assert terminal.echoes
        assert "Traceback" not in terminal.screen
    assert list(tmp_path.iterdir()) == []
