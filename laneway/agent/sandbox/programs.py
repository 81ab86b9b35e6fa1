"""Finds what it takes to run a program that is installed outside the system's folders."""

import os
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from laneway.agent.sandbox.symlinks import symlinks_on
from laneway.agent.sandbox.system_paths import is_system

MAX_WRAPPER_BYTES = 64_000
_SHELL = re.compile(r"(ba|da|z|k|a)?sh")
_INTERPRETER = re.compile(r"((ba|da|z|k|a)?sh|python|pypy|node|deno|bun|ruby|perl|php)[\d.]*")
_COMMAND_WORD = re.compile(
    r"""(?:^|[;&|(`]|\b(?:exec|then|else|do)\s)[ \t]*(?:\w+=\S*[ \t]+)*"""
    r"""([\w"'~$/][\w"'${}/.@+-]*)""",
    re.MULTILINE,
)
_PROGRAM_FOLDERS = ("bin", "sbin", "libexec", "shims")
# The parts of a prefix that hold programs, as opposed to settings and data. The last ones are a
# version manager's, such as pyenv, rbenv or asdf.
_PREFIX_PARTS = (
    *(*_PROGRAM_FOLDERS, "lib", "lib64", "include", "share", "ssl/cacert.pem", "pyvenv.cfg"),
    *("versions", "version", "installs", "plugins", "pyenv.d", "rbenv.d"),
)


class Installation:
    """It collects the paths that a command needs. An agent could write `untrusted` ones."""

    def __init__(self, search_path: str, home: Path, untrusted: Callable[[Path], bool]) -> None:
        self._search_path, self._home, self._untrusted = search_path, home, untrusted
        self.paths: dict[Path, None] = {}

    def add_command(self, command: Sequence[str]) -> None:
        """Add its program and, where that is an interpreter, the script that it is given."""
        words = list(command)
        if words and Path(words[0]).name == "env":
            words = [word for word in words[1:] if not re.match(r"-|\w+=", word)]
        if not words:
            return
        self.add_program(words[0])
        script = Path(next((word for word in words[1:] if not word.startswith("-")), ""))
        if not _INTERPRETER.fullmatch(name := Path(words[0]).name) or not script.is_absolute():
            return
        if os.path.isfile(script) and not any(map(self._untrusted, symlinks_on(script))):  # noqa: PTH113
            self._add_file(script, is_shell=bool(_SHELL.fullmatch(name)))

    def add_program(self, name: str) -> None:
        found = shutil.which(name, path=self._search_path)
        if found and Path(found).is_absolute():
            self._add_file(Path(found))

    def _add_file(self, path: Path, *, is_shell: bool = False) -> None:
        if path in self.paths:
            return
        self.paths[path] = None
        real = path.resolve()
        # A virtual environment's interpreter is a link, and finds its packages beside the link.
        for link in symlinks_on(path):
            if (link.parent.parent / "pyvenv.cfg").is_file():
                self._add_parts(link)
        if is_system(real):
            return
        self._add_parts(real)
        try:
            with real.open("rb") as file:
                start = os.fsdecode(file.read(MAX_WRAPPER_BYTES))
        except OSError:
            return
        shebang = start[2:].partition("\n")[0].split() if start.startswith("#!") else []
        self.add_command(shebang)
        is_shell = is_shell or any(_SHELL.fullmatch(Path(word).name) for word in shebang)
        if is_shell and not self._untrusted(real):
            for word in dict.fromkeys(_COMMAND_WORD.findall(start)):
                plain = re.sub("[\"']", "", word)
                self.add_program(re.sub(r"^(~|\$HOME|\$\{HOME\})(?=/)", str(self._home), plain))

    def _add_parts(self, file: Path) -> None:
        for part in self._parts_around(file):
            if part.exists() and not (self._untrusted(part) and part.resolve() != part):
                self.paths[part] = None

    def _parts_around(self, file: Path) -> Iterator[Path]:
        if packages := [each for each in file.parents if each.name == "node_modules"]:
            yield packages[-1]
            return
        prefix = file.parent.parent
        if cellars := [each for each in file.parents if each.name == "Cellar"]:
            # Homebrew's packages find each other through its prefix.
            yield from (cellars[0].with_name(part) for part in ("Cellar", "opt", "lib", "bin"))
        elif prefix.name == "versions":
            yield file.parent
        elif prefix == self._home / ".local":
            # All else there is the user's data; `pip install --user` fills these folders.
            yield from prefix.glob("lib/python*")
        elif file.parent.name in _PROGRAM_FOLDERS and not self._home.is_relative_to(prefix):
            yield from (prefix / part for part in _PREFIX_PARTS)
            yield from self._base_interpreter(prefix / "pyvenv.cfg")

    def _base_interpreter(self, settings: Path) -> Iterator[Path]:
        """A virtual environment may hold a copy of its interpreter, which needs the original."""
        if settings.is_file() and not self._untrusted(settings):
            for folder in re.findall(
                r"^home *= *(/.*)", settings.read_text(errors="replace"), re.M
            ):
                if not is_system(base := Path(folder).resolve().parent):
                    yield from (base / part for part in ("bin", "lib", "lib64", "include"))
