"""Joins one person's several accounts, in the same way for assignees and for members."""

from collections.abc import Mapping

Aliases = Mapping[str, str]


def canonical(name: str, aliases: Aliases) -> str:
    """Return the end of the chain of aliases. Edits keep the chains free of loops."""
    while name in aliases:
        name = aliases[name]
    return name


def known_as(identity: str, email: str | None, aliases: Aliases) -> set[str]:
    """Return the account's canonical names. Two accounts are one person's if these overlap."""
    return {canonical(name.strip().lower(), aliases) for name in (identity, email) if name}


def would_loop(alias: str, target: str, aliases: Aliases) -> bool:
    while target != alias and target in aliases:
        target = aliases[target]
    return target == alias
