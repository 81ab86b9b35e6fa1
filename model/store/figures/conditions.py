"""Builds the conditions on `item_figures` that a figure and the list of its items share."""

import re

from model.figures.subject import Subject
from model.store.board.selection import Selection
from model.store.board.where import Where

_PARAMETER = re.compile(r"\$(\d+)")


class FigureWhere(Where):
    """Its conditions are on the table `item_figures`, by the name `figures`."""

    def __init__(self, subject: Subject) -> None:
        super().__init__()
        self.period = subject.period
        if subject.team:
            self.add("figures.team = {}", subject.team)
        elif subject.no_team:
            self.add("figures.team IS NULL")

    def within_period(self, time: str) -> "FigureWhere":
        self.add(f"{time} >= {{}} AND {time} < {{}}", self.period.since, self.period.until)
        return self

    def selection(self, base: Selection) -> Selection:
        """Narrow a selection of cards to these rows. It numbers the parameters anew."""
        unbound = _PARAMETER.sub(lambda number: f"{{{int(number[1]) - 1}}}", str(self))
        among = f"card.item_id IN (SELECT item_id FROM item_figures figures WHERE {unbound})"
        return base.narrowed(among, *self.arguments)
