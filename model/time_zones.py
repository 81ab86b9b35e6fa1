"""Finds a time zone by its name, as people type it."""

from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from model.errors import Refused


@cache
def _names() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


def zone_named(typed: str) -> ZoneInfo:
    if not (name := _names().get(typed.strip().lower())):
        raise Refused(f"{typed[:100]!r} is no time zone; write one like Europe/Berlin")
    return ZoneInfo(name)
