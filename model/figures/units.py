"""Groups items into work units, and works out each item's figures.

A work unit is an issue with the pull requests that close it, or a pull request alone.
"""

from collections.abc import Mapping, Sequence
from uuid import UUID

from model.figures.effort import efforts_of
from model.figures.facts import FigureFacts, ItemFigures
from model.figures.reverts import reverted_by
from model.figures.themes import Theme, ThemeChoice, ThemeRule, ThemeSource, choose_theme
from model.figures.times import in_progress_from, review_asked_at, start_of
from model.items.item import Stage
from model.items.keys import Kind

# Parents can form a loop while one of them is stale, so a theme is inherited only this far.
MOST_ANCESTORS = 8


class Units:
    """`items` must hold each item's parent, and all that it closes or is closed by."""

    def __init__(self, items: Mapping[UUID, FigureFacts], rules: Sequence[ThemeRule]) -> None:
        self._items, self._rules = items, rules
        self._head_ids = {id: self._head_of(item).id for id, item in items.items()}
        self._themes: dict[tuple[UUID, int], ThemeChoice] = {}

    def figures_of(self, item: FigureFacts) -> ItemFigures:
        unit_id, is_pull = self._head_ids[item.id], item.kind == Kind.PULL_REQUEST
        choice = self._theme_of(item, MOST_ANCESTORS) if unit_id == item.id else None
        efforts = None
        if choice and item.completed_at:
            efforts = efforts_of(item, [item] if is_pull else self._pulls_of(item))
        started_at, start_source = start_of(item)
        asked_at = review_asked_at(item)
        reverts_number, reverts_title = None, None
        if is_pull and item.completed_at:
            reverts_number, reverts_title = reverted_by(
                item.traits.repo, item.traits.title, item.body
            )
        return ItemFigures(
            item_id=item.id,
            kind=item.kind,
            team=item.team,
            parent=item.parent,
            is_counted=item.is_counted,
            created_at=item.created_at,
            updated_at=item.updated_at,
            repository=item.repository,
            project=item.project,
            started_at=started_at,
            start_source=start_source,
            completed_at=item.completed_at,
            ended_at=item.ended_at or item.archived_at,
            in_progress_from=in_progress_from(item, started_at, start_source),
            review_asked_at=asked_at,
            first_reviewed_at=item.first_reviewed_at if asked_at else None,
            unit_id=unit_id,
            theme=choice.theme if choice else None,
            theme_source=choice.source if choice else ThemeSource.ISSUE,
            theme_match=choice.match if choice else None,
            repos=[each.repo for each in efforts] if efforts else None,
            changed_lines=[each.changed_lines for each in efforts] if efforts else None,
            active_hours=[each.active_hours for each in efforts] if efforts else None,
            agent=item.agent.lower() if is_pull and item.agent else None,
            reverts_number=reverts_number,
            reverts_title=reverts_title,
        )

    def _head_of(self, item: FigureFacts) -> FigureFacts:
        """A pull request joins only the oldest issue that it closes, so that it counts once."""
        if item.kind == Kind.ISSUE or not item.closing:
            return item
        issues = (self._items[id] for id in item.closing)
        wanted = (each for each in issues if each.is_counted and each.stage != Stage.CANCELLED)
        return min(wanted, key=_age_order, default=item)

    def _pulls_of(self, head: FigureFacts) -> list[FigureFacts]:
        """Return an issue's pull requests, oldest first, without those that were given up."""
        own = (self._items[id] for id in head.closing if self._head_ids[id] == head.id)
        return sorted((pull for pull in own if pull.stage != Stage.CANCELLED), key=_age_order)

    def _theme_of(self, head: FigureFacts, ancestors: int) -> ThemeChoice:
        if (key := (head.id, ancestors)) not in self._themes:
            of_parent: Theme | None = None
            if ancestors and head.parent and (parent := self._items.get(head.parent)):
                of_parent = self._theme_of(parent, ancestors - 1).theme
            pulls = [pull.traits for pull in self._pulls_of(head)]
            self._themes[key] = choose_theme(self._rules, head.traits, pulls, of_parent)
        return self._themes[key]


def _age_order(item: FigureFacts) -> tuple[object, ...]:
    """Times may be whole seconds. Of two keys of one scope, the shorter has the lower number."""
    return item.created_at, len(item.key), item.key
