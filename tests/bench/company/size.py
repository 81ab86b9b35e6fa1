"""How large the company is, and how fast its time runs."""

from dataclasses import dataclass

FULL_ITEMS = 100_000
FEW_SCOPES = 3


@dataclass(frozen=True)
class Size:
    """Below the full size, waits shrink with the company, and budgets refill that much faster."""

    share: float

    @classmethod
    def of(cls, items):
        return cls(min(1, items / FULL_ITEMS))

    @property
    def is_full(self):
        return self.share == 1

    def scopes(self, at_full_size):
        return max(FEW_SCOPES, round(at_full_size * self.share))

    def seconds(self, at_full_size):
        return at_full_size * self.share

    def budget(self, at_full_size):
        return round(at_full_size / self.share)
