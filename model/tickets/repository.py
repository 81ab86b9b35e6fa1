"""Describes a forge's repository as the project of its issues, and names their branches."""

import re

from model.tickets.details import TicketLink, TicketProject

_LONGEST_BRANCH = 60


def repository_as_project(path: str, url: str, description: str = "") -> TicketProject:
    """Link the repository, so that a runner that may clone it needs to be told nothing more."""
    return TicketProject(
        name=path, description=description, url=url, labels=(), links=(TicketLink(path, url),)
    )


def branch_name(number: int, title: str) -> str:
    """Put the issue's number first, since GitLab links such a branch to the issue."""
    words = re.findall(r"[a-z0-9]+", title.lower())
    return "-".join([str(number), *words])[:_LONGEST_BRANCH].rstrip("-")
