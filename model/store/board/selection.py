"""Says which cards a view holds: as SQL for the cards, and as a test for the log's entries."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from model.board.facets import BY_ENUM_NAME, FACETS, PEOPLE_FACETS
from model.items.keys import Kind
from model.items.references import ItemUrls
from model.items.words import words_in
from model.store.board import facet_counts, search
from model.store.board.where import Where
from model.store.db.transaction import Transaction
from model.store.items import lookup


@dataclass(frozen=True, slots=True)
class Selection:
    """`wanted` pairs a facet with the values that it may have, and `without` names empty facets.

    Without a `kind` it holds issues and pull requests.
    """

    kind: Kind | None
    wanted: tuple[tuple[str, frozenset[str]], ...] = ()
    without: frozenset[str] = frozenset()
    search: str = ""
    conditions: tuple[tuple[Any, ...], ...] = ()
    # It reads a `search` that is a pasted URL.
    urls: ItemUrls = field(default_factory=ItemUrls, compare=False)

    @classmethod
    def of_filter(cls, kind: Kind | None, filter: Mapping[str, Any], urls: ItemUrls) -> "Selection":
        """`filter` has fields of the API's filter, with its teams and parents as ids."""
        typed = {name: filter.get(facet.filter_field, ()) for name, facet in FACETS.items()}
        # A card holds every facet in lower case, but for its provider.
        wanted = {name: [each.strip().lower() for each in values] for name, values in typed.items()}
        wanted["provider"] = list(map(str, typed["provider"]))
        return cls(
            kind,
            tuple((name, frozenset(values)) for name, values in wanted.items() if values),
            frozenset(BY_ENUM_NAME[name].name for name in filter.get("without", ())),
            filter.get("search", ""),
            urls=urls,
        )

    def narrowed(self, condition: str, *values: Any) -> "Selection":
        """Add a condition as `Where.add` does. The log cannot test it, so no subscription may."""
        return replace(self, conditions=(*self.conditions, (condition, *values)))

    @property
    def is_counted(self) -> bool:
        """Say whether `card_count` can answer for it."""
        narrow = self.search or self.without or self.conditions
        return not narrow and all(FACETS[facet].is_of_scope for facet, _ in self.wanted)

    @property
    def only_facet(self) -> tuple[str, frozenset[str]] | None:
        """Return the facet and values of its one condition, if `facet_count` can answer for it."""
        filters = self._facet_filters
        alone = len(filters) == 1 and not self.search and not self.conditions
        return filters[0] if alone and not FACETS[filters[0][0]].is_of_scope else None

    @property
    def _facet_filters(self) -> list[tuple[str, frozenset[str]]]:
        return [*self.wanted, *((facet, frozenset()) for facet in sorted(self.without))]

    @property
    def names_people(self) -> bool:
        return any(facet in PEOPLE_FACETS for facet, _ in self.wanted)

    def values_of(self, facet: str) -> frozenset[str]:
        return dict(self.wanted).get(facet, frozenset())

    def with_values(self, facet: str, values: frozenset[str]) -> "Selection":
        """Replace the values of a facet that the selection already filters by."""
        wanted = tuple((each, values if each == facet else own) for each, own in self.wanted)
        return replace(self, wanted=wanted)

    def admits(self, entry: Mapping[str, Any]) -> bool:
        """Test a log entry against all but the search, since an entry holds no text."""
        for facet, values in self.wanted:
            if values.isdisjoint(FACETS[facet].values_in(entry)):
                return False
        return not any(any(FACETS[facet].values_in(entry)) for facet in self.without)

    async def where(
        self, tx: Transaction, states: Sequence[str] = (), where: Where | None = None
    ) -> Where:
        """Build the conditions for these states, or for any, in a new `Where` or the given one.

        They hold only until the next call in this transaction, since a search is a setting of it.
        """
        where = where or Where()
        if len(states) == 1:
            where.add("card.state = {}", states[0])
        elif states:
            where.add("card.state = ANY({})", states)
        if self.kind:
            where.add("card.kind = {}", self.kind)
        for condition in self.conditions:
            where.add(*condition)
        for facet, values in self.wanted:
            test = "&& {0}" if FACETS[facet].is_list else "= ANY({0})"
            either = " OR ".join(f"card.{each} {test}" for each in FACETS[facet].columns)
            where.add(f"({either})", list(values))
        for facet in self.without:
            empty = "= ARRAY[]::text[]" if FACETS[facet].is_list else "IS NULL"
            where.add(" AND ".join(f"card.{each} {empty}" for each in FACETS[facet].columns))
        for facet, values in self._facet_filters:
            if not FACETS[facet].is_list:
                # Statistics tell a small team or scope from a large one.
                await tx.plan_each()
            elif not where.is_narrow:
                matching = await facet_counts.matching(tx, self.kind, facet, values)
                if (digests := matching.few_in(states)) is not None:
                    where.add(f"card.{facet}_digest = ANY({{}}::bigint[])", digests)
                    where.is_narrow = True
        if self.search:
            await self._search(tx, where, states)
        return where

    async def _search(self, tx: Transaction, where: Where, states: Sequence[str]) -> None:
        prefix, _, rest = self.search.partition(":")
        if prefix.lower() == "parent" and (of := await lookup.reference_in(tx, self.urls, rest)):
            where.add("card.parent = ANY({}::uuid[])", await lookup.find(tx, of))
            return
        reference = await lookup.reference_in(tx, self.urls, self.search)
        named = await lookup.find(tx, reference) if reference else []
        words = words_in(self.search)
        # As words, BIG-1 would find BIG-10. UTF-8 has a key's shape too, but no scope's prefix.
        if named or not words or (reference and await lookup.is_scope(tx, reference.key.repo)):
            where.add("card.item_id = ANY({}::uuid[])", named)
            return
        await search.restrict(tx, where, words, states)
