"""Carries out the Dockerfile with no Docker engine: a folder stands in for the image's root."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support import ROOT

_OWN_PATH = re.compile(r"(?<![\w/])/(?=opt/|src\b|etc/laneway|var/lib/laneway)")


class Image:
    """`declared` has the last stage's instructions that are not carried out, such as `CMD`."""

    def __init__(self, root):
        self.root = root
        # The base image is there for its Python and pip, and these take their place.
        (base := root.with_name("base")).mkdir()
        (base / "python").symlink_to(Path(sys.executable).resolve())
        (base / "pip").symlink_to(Path(sys.executable).with_name("pip"))
        self._base_path = f"{base}:{os.defpath}:/usr/sbin"
        self.variables, self.declared, self.workdir = {}, {}, root

    def build(self):
        text = re.sub(r"(?m)^#.*\n", "", (ROOT / "Dockerfile").read_text()).replace("\\\n", "")
        steps = {
            "FROM": self._begin_stage,
            "WORKDIR": self._enter,
            "ENV": self._set,
            "COPY": self._copy,
            "RUN": self._run,
        }
        for instruction, rest in re.findall(r"(?m)^(\w+) (.*)", text):
            if instruction in steps:
                steps[instruction](rest)
            else:
                self.declared[instruction] = rest
        # Of an earlier stage, only what was copied is in the image.
        shutil.rmtree(self._earlier_stage)
        return self

    def command(self, instruction):
        text = self.declared[instruction]
        return json.loads(text[text.index("[") :])

    def inside(self, text):
        return _OWN_PATH.sub(f"{self.root}/", text)

    @property
    def _earlier_stage(self):
        return self.root.with_name("earlier-stage")

    def _begin_stage(self, _):
        if self.root.exists():
            self.root.rename(self._earlier_stage)
        for folder in ("etc", "var/lib"):
            (self.root / folder).mkdir(parents=True)
        for name in ("passwd", "group"):
            (self.root / "etc" / name).touch()
        self.variables, self.declared, self.workdir = {"PATH": self._base_path}, {}, self.root

    def _enter(self, path):
        self.workdir = self.root / path.lstrip("/")
        self.workdir.mkdir(parents=True, exist_ok=True)

    def _set(self, assignments):
        words = shlex.split(self.inside(assignments).replace("$PATH", self.variables["PATH"]))
        self.variables |= dict(word.split("=", 1) for word in words)

    def _copy(self, arguments):
        if arguments == ". .":
            return _copy_context(self.workdir)
        stage, source, target = arguments.split()
        assert stage == "--from=build"
        return shutil.move(self._earlier_stage / source.lstrip("/"), self.inside(target))

    def _run(self, command):
        if not command.startswith("useradd "):
            command = self.inside(command)
        elif os.geteuid() == 0:
            command = f"{command} --prefix {self.root}"
        else:
            return
        # Compiling every module of every library would take longer than all the rest.
        env = os.environ | self.variables | {"UV_COMPILE_BYTECODE": "0"}
        subprocess.run(command, shell=True, cwd=self.workdir, env=env, check=True)


def _copy_context(target):
    """Copy what `.dockerignore` lets through. It must be a list of exceptions to `*`."""
    lines = re.findall(r"(?m)^[^#\n].*", (ROOT / ".dockerignore").read_text())
    assert lines[0] == "*"
    ignored = [line.removeprefix("**/") for line in lines[1:] if not line.startswith("!")]
    for source in (ROOT / line[1:] for line in lines if line.startswith("!")):
        if source.is_dir():
            shutil.copytree(source, target / source.name, ignore=shutil.ignore_patterns(*ignored))
        elif source.exists():
            shutil.copy(source, target)
