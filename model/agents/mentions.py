"""Tells whether a comment names an agent."""

import re

from model.agents.agent import Agent
from model.links.prose import prose

# Linear writes a mention as the address of the person's profile.
_MENTION = r"(?:(?<![\w.])@|/profiles/)"


def names_agent(markdown: str, agent: Agent) -> bool:
    """Its name counts as a word, and its logins as mentions. Code and quotations do not count."""
    name = r"\s+".join(map(re.escape, agent.name.split()))
    logins = (re.escape(each.rpartition(":")[2].partition("@")[0]) for each in agent.accounts)
    pattern = rf"(?:(?<![\w/.-]){name}|{_MENTION}(?:{'|'.join([name, *logins])}))(?![\w/@]|[.-]\w)"
    return bool(re.search(pattern, prose(markdown), re.IGNORECASE))
