"""Turns Jira's rich text into Markdown. Wiki markup is parsed into ADF, so one writer does both.

No input fails, and time and output grow in step with it.
"""

import re
from typing import Any

from ingest.providers.jira.markup import adf, wiki

# Jira has no comments, so an agent's owner header arrives as text. The strip node must find it.
_OWNER_HEADER = re.compile(r"^\\(<!-- compass:owner [a-z0-9 =-]{1,200}>)[ \n]*", re.MULTILINE)


def to_markdown(description: Any) -> str:
    """Convert Cloud's Atlassian Document Format tree, or Data Center's wiki markup."""
    document = wiki.parse(description) if isinstance(description, str) else description
    return _OWNER_HEADER.sub("\\1\n", adf.write(document))
