"""The benchmark's items. Each is a function of its index, so any answer can be worked out."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from uuid import NAMESPACE_URL, uuid5

from tests.bench.contents import STATUSES, IssueContent, PullContent, contents

# Between the update times of two items. A million then span less than a cold start's 30 days.
SPACING = timedelta(seconds=1)
CYCLE = timedelta(days=14)


@dataclass(frozen=True, slots=True)
class Sample:
    index: int
    updated_at: datetime
    content: IssueContent | PullContent

    @property
    def id(self):
        return id_of(self.index)

    @property
    def number(self):
        return self.index + 1

    @property
    def is_issue(self):
        return isinstance(self.content, IssueContent)

    @property
    def key(self):
        return f"{self.content.scope}{'-' if self.is_issue else '#'}{self.number}"

    def other(self, content):
        """The item that this one is linked with, of those that have this content."""
        distance = content.position - self.content.position
        return Sample(self.index + distance, self.updated_at - distance * SPACING, content)


@dataclass(frozen=True)
class Dataset:
    """Newest first. Contents repeat every `base` items, which lets SQL multiply a mirror."""

    base: int
    newest: datetime = field(
        default_factory=lambda: datetime.now(UTC).replace(microsecond=0) - timedelta(hours=1)
    )

    def __getitem__(self, index):
        return Sample(index, self.newest - index * SPACING, contents(self.base)[index % self.base])

    def issues(self, indexes):
        return [sample for index in indexes if (sample := self[index]).is_issue]

    def standalone_issues(self):
        """Those of the first `base` whose edit changes one card of an issue."""
        issues = self.issues(range(self.base))
        return [each for each in issues if not each.content.shows_on_other_issues]

    def pulls(self, indexes):
        return [sample for index in indexes if not (sample := self[index]).is_issue]

    def counts(self, items):
        """Of issues, by lane."""
        once = Counter(each.content.state for each in self.issues(range(self.base)))
        return {state: once[state] * (items // self.base) for state in STATUSES}

    def cycle(self, offset):
        """Its name, start and end. The current one has a week to go."""
        starts_at = self.newest + (offset - 0.5) * CYCLE
        return f"Cycle {10 + offset}", starts_at, starts_at + CYCLE

    def due_date(self, content):
        days = content.due_in_days
        return None if days is None else (self.newest + timedelta(days=days)).date().isoformat()


def id_of(name):
    return str(uuid5(NAMESPACE_URL, f"bench/{name}"))
