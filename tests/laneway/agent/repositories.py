"""Real git repositories on this machine."""

import subprocess

_WHO = ("-c", "user.name=Dana", "-c", "user.email=dana@example.com", "-c", "commit.gpgsign=false")


def git(directory, *arguments):
    command = ["git", *_WHO, "-C", str(directory), *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def commit(directory, name, text=""):
    (directory / name).parent.mkdir(parents=True, exist_ok=True)
    (directory / name).write_text(text)
    git(directory, "add", ".")
    git(directory, "commit", "-m", f"Write {name}")


def repository(directory):
    """With one commit. Returns its URL."""
    directory.mkdir(parents=True)
    git(directory, "init", "--initial-branch=main")
    commit(directory, "README.md", "Leave, managed.")
    return directory.as_uri()
