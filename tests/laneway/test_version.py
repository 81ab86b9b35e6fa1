"""The version comes from git, so installing again from a `git+` URL takes the newer commit."""

import os
import runpy
import shutil
import subprocess
import sys
import tarfile

import pytest

from tests.support import ROOT


def run(*command, cwd, **variables):
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def commit(repository, at):
    """Return the version that the new commit should have."""
    run("git", "add", "--all", cwd=repository)
    author = ("-c", "user.name=Dana", "-c", "user.email=dana@example.com")
    options = ("--allow-empty", "--no-gpg-sign", "--message=Work")
    run("git", *author, "commit", *options, cwd=repository, GIT_COMMITTER_DATE=f"{at}T12:00:00Z")
    hash = run("git", "rev-parse", "HEAD", cwd=repository)
    return f"0.1.0.post{at.replace('-', '')}120000+g{hash[:9]}"


def version_in(source):
    return runpy.run_path(str(source / "laneway/version.py"))["of_source"]()


@pytest.fixture
def repository(tmp_path):
    """It has the files that decide the version, and no tag."""
    (source := tmp_path / "source").mkdir()
    (source / "laneway").mkdir()
    for name in ("pyproject.toml", "README.md", ".gitattributes", "laneway/version.py"):
        shutil.copy(ROOT / name, source / name)
    run("git", "init", cwd=source)
    return source


def test_pip_takes_the_newer_commit(repository, tmp_path):
    run(sys.executable, "-m", "venv", "--without-pip", venv := tmp_path / "venv", cwd=tmp_path)
    pip = (sys.executable, "-m", "pip", "--disable-pip-version-check", "--python", venv)
    for day in ("2026-01-30", "2026-01-31"):
        (repository / "laneway/day.py").write_text(f"print({day!r})")
        version = commit(repository, day)
        run(*pip, "install", "--no-deps", f"git+{repository.as_uri()}", cwd=tmp_path)
        assert run(venv / "bin/python", "-m", "laneway.day", cwd=tmp_path) == day
    assert list(venv.glob(f"lib/*/site-packages/laneway-{version}.dist-info"))


def test_a_shallow_clone_and_an_archive_have_their_commits_version(repository, tmp_path):
    commit(repository, "2026-01-30")
    version = commit(repository, "2026-01-31")
    run("git", "clone", "--depth=1", repository.as_uri(), "shallow", cwd=tmp_path)
    run("git", "archive", "--output", tar := tmp_path / "source.tar", "HEAD", cwd=repository)
    with tarfile.open(tar) as archive:
        archive.extractall(tmp_path / "archive", filter="data")
    assert version_in(tmp_path / "shallow") == version_in(tmp_path / "archive") == version


def test_a_plain_copy_does_not_take_the_version_of_a_repository_around_it(repository):
    commit(repository, "2026-01-31")
    shutil.copytree(repository / "laneway", repository / "vendor/laneway")
    assert version_in(repository / "vendor") == "0.1.0"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")
def test_another_users_clone_has_its_commits_version(repository):
    version = commit(repository, "2026-01-31")
    run("chown", "-R", "12345", repository, cwd=repository)
    assert version_in(repository) == version
