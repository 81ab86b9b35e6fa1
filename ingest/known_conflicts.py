"""Remembers whether pull requests conflict, for the times when their forge does not know.

A push to a base branch makes a forge forget its answer for every pull request into it. The last
answer for the same head stands in until there is a new one, so that a card does not flicker.
"""

from collections.abc import Iterable

from model.sync.sweep import OpenPull

# The answers that were noted longest ago go first, and each sweep notes every open pull request.
_MOST = 50_000


class KnownConflicts:
    def __init__(self) -> None:
        self._answers: dict[str, tuple[str, bool]] = {}

    def note_mirrored(self, pulls: Iterable[OpenPull]) -> None:
        """Take the mirror's answers, which outlast a restart and include other processes' reads."""
        for each in pulls:
            self.latest(each.handle.id_or_key, each.pull.head_sha, each.pull.conflicting)

    def latest(self, id: str, head: str, answer: bool | None) -> bool | None:
        """Note and return the forge's answer. If it has none, return its last one for this head."""
        if answer is None:
            last_head, last = self._answers.get(id, (None, None))
            return last if last_head == head else None
        self._answers.pop(id, None)
        self._answers[id] = head, answer
        if len(self._answers) > _MOST:
            del self._answers[next(iter(self._answers))]
        return answer
