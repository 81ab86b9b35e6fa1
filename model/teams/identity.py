"""One person's several accounts. Assignees and members go through the same functions."""

from collections.abc import Mapping

Aliases = Mapping[str, str]


def canonical(facet: str, aliases: Aliases) -> str:
    """The end of the chain of aliases. Edits keep the chains free of loops."""
    while facet in aliases:
        facet = aliases[facet]
    return facet


def known_as(identity: str, email: str | None, aliases: Aliases) -> set[str]:
    """Two accounts are one person's if these sets meet."""
    return {canonical(facet.strip().lower(), aliases) for facet in (identity, email) if facet}


def would_loop(alias: str, target: str, aliases: Aliases) -> bool:
    while target != alias and target in aliases:
        target = aliases[target]
    return target == alias
