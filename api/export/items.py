"""Writes every item of a list, with the times and numbers that the figures are made of."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from uuid import UUID

from api.context import Context
from api.export.sheet import Sheet
from api.export.tables import UNKNOWN
from api.schema.figures.item_figures import ItemFigures, figures_in
from api.schema.teams.catalog import labels_by_id
from model.chunks import chunks
from model.figures.agent_worth import AgentTicket
from model.store.board import listings
from model.store.db.transaction import Row
from model.store.figures import item_figures

LISTS = (
    *("issues", "pullRequests", "waitingOnUser"),
    *("figureItems", "coverageItems", "exchangeItems", "flowItems"),
)

# The server answers others between two of these.
_AT_ONCE = 250
_PLAIN = (
    *("key", "title", "url", "kind", "provider", "repo", "state", "labels", "priority", "type"),
    *("estimate", "due_date", "additions", "deletions", "created_at", "updated_at", "closed_at"),
)
_NAMED = ("lane", "team", "assignees", "author", "project", "cycle")
_FIGURES = (
    *("theme", "theme_evidence", "started_at", "start_source", "completed_at"),
    *("cycle_time_hours", "review_asked_at", "first_reviewed_at"),
)
_EFFORT = ("effort_repo", "units", "changed_lines", "active_hours")
_TICKET = (
    *("agent", "taken_at", "runs", "unpriced_runs", "known_cost_usd"),
    *("feedback_rounds", "was_blocked", "merged_changes", "was_reverted"),
)


async def write_items(context: Context, connection: Mapping[str, Any], sheet: Sheet) -> None:
    """Behind effort there is a row for each repository, and behind agents' work for each agent."""
    by_repo, of_agents = connection.get("by_repo"), connection.get("tickets") is not None
    more = _EFFORT if by_repo else (*_TICKET, "cost_usd") if of_agents else ()
    sheet.write([(*_PLAIN, *_NAMED, *_FIGURES, *more)])
    tickets: dict[UUID, list[AgentTicket]] = defaultdict(list)
    for ticket in connection.get("tickets") or ():
        tickets[ticket.item_id].append(ticket)

    def lines_of(item: Row, stored: Row | None) -> Iterator[Sequence[object]]:
        figures = figures_in(stored) if stored else None
        cells = _cells(item, teams.get(str(item["team_id"])), figures)
        if by_repo and figures:
            for place, each in enumerate(figures.efforts):
                if connection["repo"] in ("", each.repo):
                    yield *cells, each.repo, int(place == 0), each.changed_lines, each.active_hours
        elif of_agents:
            for ticket in tickets[item["id"]]:
                cost = UNKNOWN if ticket.unpriced_runs else ticket.known_cost_usd
                yield *cells, *(getattr(ticket, name) for name in _TICKET), cost
        else:
            yield cells

    teams = await labels_by_id(context)
    for ids in chunks(await context.read(listings.ids_by_update, connection["listing"]), _AT_ONCE):
        items = await context.read(listings.by_id, ids)
        stored = await context.read(item_figures.of_items, ids)
        sheet.write(line for id in ids for line in lines_of(items[id], stored.get(id)))


def _cells(item: Row, team: str | None, figures: ItemFigures | None) -> list[object]:
    return [
        *(item[name] for name in _PLAIN),
        item["lane"],
        team,
        [person["name"] for person in item["assignees"]],
        *(item[name] and item[name]["name"] for name in ("author", "project", "cycle")),
        *(figures and getattr(figures, name) for name in _FIGURES),
    ]
