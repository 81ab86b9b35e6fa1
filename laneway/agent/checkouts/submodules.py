"""Fills a new checkout's submodules, before any command has touched it."""

from collections.abc import Sequence
from pathlib import Path

from laneway.agent.checkouts.git import Git, parse_git_config
from laneway.agent.workspace.repository_urls import is_allowed

MAX_DEPTH = 5


async def clone_submodules(
    git: Git, checkout: Path, allowed: Sequence[str], depth: int = MAX_DEPTH
) -> list[Path]:
    """Clone those whose URL is allowed, and return the others."""
    # No commit can hold a `.git`, so a folder of files cannot pass for a submodule.
    if not (checkout / ".gitmodules").is_file() or not (checkout / ".git").exists():
        return []
    # Git works out here what a relative URL stands for.
    await git.run(checkout, "submodule", "--quiet", "init", action="Reading the submodules")
    listing = ("--null", "--get-regexp", r"^submodule\.")
    local = parse_git_config(await git.read(checkout, "config", "--local", *listing))
    committed = await git.read(checkout, "config", "--blob=HEAD:.gitmodules", *listing)
    declared = parse_git_config(committed)
    left_out = []
    for key, url in local.items():
        section, _, setting = key.rpartition(".")
        if setting != "url" or not (path := declared.get(f"{section}.path")):
            continue
        if (checkout / path).resolve() != checkout / path or Path(path).is_absolute():
            continue
        action = f"Cloning the submodule {path}"
        if depth and is_allowed(url, allowed):
            updating = ("submodule", "--quiet", "update", "--checkout", "--", f":(literal){path}")
            await git.run(checkout, *updating, action=action)
            left_out += await clone_submodules(git, checkout / path, allowed, depth - 1)
        else:
            await git.run(checkout, "config", "--remove-section", section, action=action)
            left_out.append(checkout / path)
    return left_out
