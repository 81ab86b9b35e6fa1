"""Finds the project's own uploads in a text, and where its API serves them."""

import re
from collections.abc import Iterator
from datetime import datetime
from urllib.parse import unquote

from ingest.errors import Declined
from ingest.providers.gitlab.rest import Route, project_route
from ingest.providers.gitlab.settings import GitLabSettings
from model.items.keys import ScopeName
from model.tickets.details import TicketFile
from model.tickets.ticket import Actor

_SECRET = r"(?:[0-9a-f]{32}|[0-9a-f]{10})"
_NOT_IN_ADDRESS = r"""\s"'`()<>\[\]"""
# GitLab gives an upload a name with none of these, so no name can lead to another path.
_SOURCE = re.compile(rf"(?P<secret>{_SECRET})/(?P<name>(?!\.+\Z)[^/\\%?#\x00-\x20]{{1,255}})")


def files_in(
    text: str, author: Actor, at: datetime, scope: ScopeName, settings: GitLabSettings
) -> Iterator[TicketFile]:
    """List each upload once. An address under any other project or site is only a link."""
    by_id = f"/-/project/{scope.provider_id}"
    places = ("", by_id, settings.item_root + by_id, f"{settings.item_root}/{scope.repo}")
    places_on_site = (settings.site + by_id, f"{settings.site}/{scope.repo}")
    place = "|".join(map(re.escape, (*places, *places_on_site)))
    address = re.compile(
        rf"(?<![^{_NOT_IN_ADDRESS}])(?i:{place})/uploads/({_SECRET}/[^{_NOT_IN_ADDRESS}?#]+)"
    )
    found = {match[0].rstrip(".,;:"): match[1].rstrip(".,;:") for match in address.finditer(text)}
    for mention, path in found.items():
        if source := _SOURCE.fullmatch(unquote(path)):
            yield TicketFile(
                name=source["name"], source=source[0], author=author, at=at, mention=mention
            )


def upload_route(scope: ScopeName, file: TicketFile) -> Route:
    if not (source := _SOURCE.fullmatch(file.source)):
        raise Declined("the file is not one of this GitLab project's uploads")
    return *project_route(scope), "uploads", source["secret"], source["name"]
