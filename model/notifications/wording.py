"""Puts a notification into words for people, as paragraphs that know no markup."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta

from model.board.card import lane_title
from model.events.event import EventKind
from model.notifications.message import (
    AlertKind,
    EventDetails,
    Item,
    MessageType,
    Notice,
    Notification,
    ScopeGroup,
)

_MOST_LINES = 15
_MOST_LINES_OF_A_SECTION = 5
_MOST_PHRASES = 4
_MOST_NAMES = 3
_LONGEST_TITLE = 150
_LONGEST_REASON = 200
_LONGEST_NAME = 60
_LATE = timedelta(minutes=10)

# These need a person, so they come first, and are the last to be cut.
_URGENT = (EventKind.AGENT_BLOCKED, AlertKind.SCOPE_FAILING, AlertKind.REVIEW_OVERDUE)
_SECTIONS = {
    EventKind.AGENT_BLOCKED: "Agents that need a person",
    AlertKind.SCOPE_FAILING: "Failures",
    AlertKind.REVIEW_OVERDUE: "Overdue reviews",
    EventKind.CLOSED: "Completed",
    EventKind.MERGED: "Merged",
    EventKind.OPENED: "Opened",
}
_PLAIN_PHRASES = {
    EventKind.OPENED: "opened",
    EventKind.MERGED: "merged",
    EventKind.REOPENED: "reopened",
    EventKind.REMOVED: "deleted, transferred or hidden",
    EventKind.RESTORED: "restored",
    EventKind.MARKED_DRAFT: "marked as a draft",
    EventKind.MARKED_READY: "marked as ready",
    EventKind.CHECKS_STARTED: "checks began",
    EventKind.CHECKS_PASSED: "checks passed",
    EventKind.CHECKS_FAILED: "checks failed",
    EventKind.CHECKS_CLEARED: "no checks on its latest commit",
}
_VERDICTS = {"APPROVED": "reviewed, and approved", "CHANGES_REQUESTED": "changes requested"}
_OUTCOMES = {
    "REVIEW": "ended, ready for review",
    "DONE": "ended, reported as done",
    "BLOCKED": "ended as blocked",
    "FAILED": "failed",
    "RELEASED": "was given back",
    "EXPIRED": "lost its runner",
    "STOPPED": "was stopped",
}


@dataclass(frozen=True, slots=True)
class Span:
    text: str
    url: str | None = None
    is_bold: bool = False


Line = Sequence[Span]


@dataclass(frozen=True, slots=True)
class Paragraph:
    line: Line
    bullets: Sequence[Line] = ()


def paragraphs(notification: Notification, board_url: str | None) -> list[Paragraph]:
    name = Span(notification.rule_name, board_url, is_bold=True)
    match notification.message.type:
        case MessageType.TEST:
            found = [Paragraph([name, Span(": this is a test from Laneway's Settings.")])]
        case MessageType.DIGEST:
            found = [Paragraph([name, Span(": digest")]), *_sections(notification)]
        case MessageType.NEWS:
            found = [Paragraph([name], _news(notification))]
    if notification.claimed_at - notification.created_at > _LATE:
        since = f"{notification.created_at:%Y-%m-%d %H:%M} UTC"
        found.append(Paragraph([Span(f"This message has waited since {since}.")]))
    return found


def _news(notification: Notification) -> list[Line]:
    """Each item has one line, whatever has happened to it."""
    by_subject = defaultdict[object, list[Notice]](list)
    for place, notice in enumerate(notification.message.notices):
        by_subject[notice.item_id or place].append(notice)
    # A scope's failure and its recovery keep their order.
    subjects = sorted(by_subject.values(), key=lambda x: not (x[0].scopes or any(map(_urgent, x))))
    shown = subjects[:_MOST_LINES]
    left_out = sum(notification.message.counts.values()) - sum(map(len, shown))
    lines = [_line(notification, _worth_telling(notices)) for notices in shown]
    return [*lines, *_more(left_out, " update" if left_out == 1 else " updates")]


def _urgent(notice: Notice) -> bool:
    return notice.kind in _URGENT


def _worth_telling(notices: Sequence[Notice]) -> list[Notice]:
    """Keep the urgent ones and the latest, in their order."""
    places = sorted(range(len(notices)), key=lambda place: (_urgent(notices[place]), place))
    return [notices[place] for place in sorted(places[-_MOST_PHRASES:])]


def _sections(notification: Notification) -> Iterator[Paragraph]:
    message = notification.message
    for kind, heading in _SECTIONS.items():
        if count := message.counts.get(kind):
            shown = [x for x in message.notices if x.kind is kind][:_MOST_LINES_OF_A_SECTION]
            lines = [_line(notification, [each], is_worded=_urgent(each)) for each in shown]
            title = Span(f"{heading} ({count:,})", is_bold=True)
            yield Paragraph([title], [*lines, *_more(count - len(shown))])


def _more(count: int, noun: str = "") -> list[Line]:
    return [[Span(f"and {count:,} more{noun}")]] if count else []


def _line(notification: Notification, notices: Sequence[Notice], *, is_worded: bool = True) -> Line:
    if scopes := notices[0].scopes:
        return _scopes_line(scopes)
    item = notification.item_of(notices[0])
    assert item
    title = f" {_clipped(item.title, _LONGEST_TITLE)}" if item.title else ""
    line = [Span(item.key, item.url), Span(title)]
    if is_worded:
        phrases = (_phrase(notification, notice, item) for notice in notices)
        line += [Span(": "), Span("; ".join(phrases), is_bold=True)]
    events = filter(None, map(notification.event_of, reversed(notices)))
    if reason := next((event.reason for event in events if event.reason), None):
        line.append(Span(f" ({_clipped(reason, _LONGEST_REASON)})"))
    return line


def _scopes_line(scopes: ScopeGroup) -> Line:
    names = _listed(scopes.names, scopes.count)
    if scopes.error is None:
        return [Span(f"Laneway reads {names} again", is_bold=True)]
    return [Span(f"Laneway cannot read {names}", is_bold=True), Span(f": {scopes.error}")]


def _phrase(notification: Notification, notice: Notice, item: Item) -> str:
    event = notification.event_of(notice) or EventDetails()
    people = _listed(event.people)
    match notice.kind:
        case AlertKind.REVIEW_OVERDUE:
            waited = _duration(notification.created_at - notice.at)
            by = f" by {_listed(item.reviewers)}" if item.reviewers else ""
            return f"has waited {waited} for a review{by}"
        case EventKind.MOVED:
            return f"moved to {lane_title(event.to_lane) if event.to_lane else 'an unknown status'}"
        case EventKind.CLOSED:
            return "closed" if event.completed is not False else "closed without being completed"
        case EventKind.ASSIGNED:
            return f"assigned to {people}"
        case EventKind.UNASSIGNED:
            return f"unassigned from {people}"
        case EventKind.REVIEW_REQUESTED:
            return f"review requested from {people}" if people else "review requested"
        case EventKind.REVIEWED:
            return _VERDICTS.get(event.review or "", "reviewed")
        case EventKind.RUN_STARTED:
            return f"{event.agent} began a run"
        case EventKind.RUN_ENDED:
            return f"{event.agent}'s run {_OUTCOMES.get(event.outcome or '', 'ended')}"
        case EventKind.AGENT_BLOCKED:
            return f"{event.agent} needs a person"
    return _PLAIN_PHRASES[EventKind(notice.kind)]


def _listed(names: Sequence[str], count: int = 0) -> str:
    shown = [_clipped(name, _LONGEST_NAME) for name in names[:_MOST_NAMES]]
    if others := (count or len(names)) - len(shown):
        shown.append(f"{others:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def _duration(waited: timedelta) -> str:
    if (hours := waited // timedelta(hours=1)) >= 48:
        return f"{hours // 24} days"
    return f"{hours} h" if hours else f"{max(waited // timedelta(minutes=1), 1)} min"


def _clipped(text: str, longest: int) -> str:
    """A line break in a title would let it pose as a line of Laneway's."""
    text = " ".join(text.split())
    return text if len(text) <= longest else f"{text[: longest - 1]}…"
