"""Works out which issues pass a filter of Linear's, far faster than its simulator does."""

import operator
from functools import partial

_FIELDS = {
    ("id",): operator.attrgetter("id"),
    ("updatedAt",): operator.attrgetter("updated_at"),
    ("archivedAt",): operator.attrgetter("archived_at"),
    ("team", "id"): operator.attrgetter("team.id"),
    ("state", "type"): lambda issue: issue.state["type"],
}
_COMPARISONS = {
    "eq": operator.eq,
    "in": operator.contains,
    "nin": lambda wanted, value: value not in wanted,
    "gte": lambda wanted, value: value is not None and value >= wanted,
    "lte": lambda wanted, value: value is not None and value <= wanted,
    "null": lambda wanted, value: (value is None) == wanted,
}


def passing(issues, filter, path=()):
    """In the order given. A field that is not known here is an error, and never a match."""
    for name, wanted in filter.items():
        if name == "and":
            for each in wanted:
                issues = passing(issues, each, path)
        elif name == "or":
            found = {issue.id for each in wanted for issue in passing(issues, each, path)}
            issues = [issue for issue in issues if issue.id in found]
        elif name in _COMPARISONS:
            holds, field = partial(_COMPARISONS[name], wanted), _FIELDS[path]
            issues = [issue for issue in issues if holds(field(issue))]
        else:
            issues = passing(issues, wanted, (*path, name))
    return issues
