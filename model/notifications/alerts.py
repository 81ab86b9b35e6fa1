"""Decides which overdue reviews and failing scopes a rule tells of. Each is told once."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from uuid import UUID

from model.items.keys import Provider
from model.notifications.message import AlertKind, Notice, ScopeGroup

# This is a share of the time for which a failure must last.
_CLEAR_SPELL = 0.2
_MOST_NAMED = 20
_LONGEST_ERROR = 500


@dataclass(frozen=True, slots=True)
class AwaitedReview:
    """Laneway has followed its scope since `watched_since`, and had read it all at `read_at`."""

    item_id: UUID
    since: datetime
    watched_since: datetime
    read_at: datetime

    def is_overdue(self, wait: timedelta) -> bool:
        """While the mirror is behind, the review may have been given."""
        return self.since + wait <= self.read_at

    @property
    def notice(self) -> Notice:
        return Notice(AlertKind.REVIEW_OVERDUE, self.since, self.item_id)


def newly_overdue(
    reviews: Sequence[AwaitedReview], wait: timedelta, told: Collection[UUID], saved_at: datetime
) -> tuple[list[Notice], set[UUID]]:
    """Return the notices, and the items whose present wait has then been told.

    `reviews` were all asked for at least `wait` ago. One that was overdue before the rule was
    saved, or before its scope was followed, is no news.
    """
    new = [
        each
        for each in reviews
        if each.is_overdue(wait)
        and each.item_id not in told
        and each.since + wait > max(saved_at, each.watched_since)
    ]
    still_told = {each.item_id for each in reviews if each.item_id in told}
    return [each.notice for each in new], still_told | {each.item_id for each in new}


@dataclass(frozen=True, slots=True)
class ScopeHealth:
    id: str
    provider: Provider
    connection: str
    repo: str
    error: str | None
    # Its `owner/*` no longer finds it. It may have been deleted on purpose.
    is_left_out: bool = False


@dataclass(frozen=True, slots=True)
class Failure:
    since: datetime
    told: bool = False
    # The scope has had no error since this time.
    clear_since: datetime | None = None


def scope_alerts(
    scopes: Iterable[ScopeHealth], before: Mapping[str, Failure], now: datetime, patience: timedelta
) -> tuple[list[Notice], dict[str, Failure]]:
    """Return the notices, and the failures as they then stand, by scope.

    `scopes` has none that was switched off, so such a one is never said to have recovered. An
    error may be gone for a moment between two tries, so a failure ends only after a clear spell.
    """
    failures, changed = {}, []
    for scope in scopes:
        if scope.error is not None:
            failure = before.get(scope.id, Failure(now))
            if is_due := not failure.told and now - failure.since >= patience:
                changed.append((scope, failure.since))
            failures[scope.id] = Failure(failure.since, failure.told or is_due)
        elif ended := before.get(scope.id):
            clear_since = ended.clear_since or now
            if now - clear_since < patience * _CLEAR_SPELL:
                failures[scope.id] = replace(ended, clear_since=clear_since)
            elif ended.told:
                changed.append((scope, clear_since))
    return grouped(changed), failures


def grouped(scopes: Iterable[tuple[ScopeHealth, datetime]]) -> list[Notice]:
    """A refused credential fails a thousand scopes in one way, which is one notice."""
    groups = defaultdict(list)
    for scope, since in scopes:
        error = scope.error and scope.error[:_LONGEST_ERROR]
        groups[scope.provider, scope.connection, error].append((scope.repo, since))
    # An `owner/*` is no repository, so it is named only where none of its own is.
    for key, members in groups.items():
        groups[key] = [each for each in members if not each[0].endswith("/*")] or members
    return [
        Notice(
            AlertKind.SCOPE_RECOVERED if error is None else AlertKind.SCOPE_FAILING,
            min(since for _, since in members),
            scopes=ScopeGroup(
                provider,
                connection,
                sorted(repo for repo, _ in members)[:_MOST_NAMED],
                len(members),
                error,
            ),
        )
        for (provider, connection, error), members in groups.items()
    ]
