"""Adds up what one attempt uses, over each start of its program."""

from laneway.agent.client.api import Usage
from laneway.agent.command.tokens import MAX_TOKENS, TokenPrices, Tokens
from laneway.agent.drivers.stream import EventStream
from model.agents.usage import MOST_DOLLARS

# Subtracting a session's earlier cost leaves noise in the last digits.
_COST_DIGITS = 9


class Meter:
    def __init__(self, prices: TokenPrices | None, budget: float | None) -> None:
        self._prices, self._budget = prices, budget
        self._streams: list[EventStream] = []

    def add(self, stream: EventStream) -> None:
        self._streams.append(stream)

    @property
    def usage(self) -> Usage | None:
        counted = [each.tokens for each in self._streams if each.tokens is not None]
        if not counted:
            return None
        tokens = sum(counted, Tokens())
        return Usage(
            cost_usd=self._cost(),
            input_tokens=min(tokens.input, MAX_TOKENS),
            output_tokens=min(tokens.output, MAX_TOKENS),
        )

    @property
    def budget_left(self) -> float | None:
        if self._budget is None:
            return None
        return round(self._budget - (self._cost() or 0), _COST_DIGITS)

    @property
    def is_at_budget(self) -> bool:
        return (left := self.budget_left) is not None and left <= 0

    def _cost(self) -> float | None:
        costs = [self._cost_of(each) for each in self._streams if each.tokens is not None]
        known = round(min(sum(filter(None, costs), 0.0), MOST_DOLLARS), _COST_DIGITS)
        # A start that cost nothing must not make a later one, of unknown cost, look free.
        return None if not known and None in costs else known

    def _cost_of(self, stream: EventStream) -> float | None:
        """The program's own figure beats the user's prices."""
        if stream.cost is None and self._prices and stream.tokens is not None:
            return self._prices.cost(stream.tokens)
        return stream.cost
