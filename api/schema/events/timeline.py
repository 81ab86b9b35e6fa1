"""Serves an item's timeline. It grows with the clock, so it is no field of an item."""

from datetime import datetime

import strawberry

from api.context import Info
from api.schema import refs
from api.schema.events.events import Event
from api.schema.fields import LARGEST_PAGE, as_type
from model.events.event import EventKind
from model.events.timeline import Phase, spans_of
from model.store.events import lives

strawberry.enum(Phase, name="TimelinePhase")

_RUNS = (EventKind.RUN_STARTED, EventKind.RUN_ENDED)


@strawberry.type
class TimelineSpan:
    phase: Phase
    start: datetime
    end: datetime


@strawberry.type
class PhaseTotal:
    phase: Phase
    seconds: float


@strawberry.type
class Timeline:
    start: datetime
    end: datetime | None = strawberry.field(description="Null while its life goes on.")
    spans: list[TimelineSpan] = strawberry.field(description="In order, with no gap or overlap.")
    totals: list[PhaseTotal] = strawberry.field(description="Every phase. They add up to its life.")
    events: list[Event] = strawberry.field(
        description=f"The latest {LARGEST_PAGE}, newest first. An issue has its pull requests' too,"
        " and a pull request the runs on its issues."
    )
    event_count: int


@strawberry.type
class Query:
    @strawberry.field(description="Where an item's time went. Null if it is not mirrored.")
    async def timeline(self, info: Info, ref: str) -> Timeline | None:
        if not (item := (await refs.named(info.context, ref)).one()):
            return None
        found = await info.context.read(lives.of, item["id"])
        own, spans = found.own, spans_of(found.own, found.related, found.now)
        events = [
            each
            for each in found.events
            if not own.is_pull
            or each["item_id"] == item["id"]
            or (each["kind"] in _RUNS and own.start <= each["at"] <= (own.end or found.now))
        ]
        events.sort(key=lambda each: (each["at"], each["serial"]), reverse=True)
        seconds = dict.fromkeys(Phase, 0.0)
        for span in spans:
            seconds[span.phase] += (span.end - span.start).total_seconds()
        info.context.spend(len(spans) + len(events[:LARGEST_PAGE]))
        return Timeline(
            start=own.start,
            end=own.end,
            spans=as_type(spans),
            totals=[PhaseTotal(phase=phase, seconds=each) for phase, each in seconds.items()],
            events=as_type(events[:LARGEST_PAGE]),
            event_count=len(events),
        )
