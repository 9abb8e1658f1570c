"""A proportion that keeps its counts, so that it can say how sure it is."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True, slots=True)
class Share:
    hits: int
    total: int

    @classmethod
    def of(cls, outcomes: Iterable[bool]) -> Self:
        listed = list(outcomes)
        return cls(sum(listed), len(listed))

    @property
    def value(self) -> float | None:
        return self.hits / self.total if self.total else None

    @property
    def interval(self) -> tuple[float, float] | None:
        """Wilson's 95% interval, which holds for few cases and for shares near 0 or 1."""
        if not self.total:
            return None
        centre = self.hits + _Z**2 / 2
        reach = _Z * math.sqrt(self.hits * (self.total - self.hits) / self.total + _Z**2 / 4)
        scale = self.total + _Z**2
        return max(0.0, (centre - reach) / scale), min(1.0, (centre + reach) / scale)
