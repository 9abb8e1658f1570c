"""Which rules of a list hold. Most patients, and most branches of one plan, look alike to a list, so it remembers."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Generic, TypeVar

from tumorboard.treatment.conditions import Facts, Test

Rule = TypeVar("Rule")

_REMEMBERED = 4096


class Sieve(Generic[Rule]):
    def __init__(self, rules: Iterable[Rule], test_of: Callable[[Rule], Test]) -> None:
        self._rules = tuple((rule, test_of(rule)) for rule in rules)
        asked = {ask for _, test in self._rules for ask in test.asks()}
        self._bounds: dict[str, list[float]] = {}
        for name, bound in sorted((name, bound) for name, bound in asked if bound is not None):
            self._bounds.setdefault(name, []).append(bound)
        self._others = tuple({name for name, _ in asked} - self._bounds.keys())
        self._passed: dict[Hashable, tuple[Rule, ...]] = {}

    def __iter__(self) -> Iterator[Rule]:
        return (rule for rule, _ in self._rules)

    def holding(self, facts: Facts) -> tuple[Rule, ...]:
        likeness = self._likeness(facts)
        passed = self._passed.get(likeness)
        if passed is None:
            if len(self._passed) >= _REMEMBERED:
                self._passed.clear()
            passed = self._passed[likeness] = tuple(rule for rule, test in self._rules if test.holds(facts))
        return passed

    def _likeness(self, facts: Facts) -> Hashable:
        """All that the tests can tell of these facts. Of a number, that is its place among the bounds."""
        places = [
            (name, bisect_left(bounds, facts[name]), bisect_right(bounds, facts[name]))
            for name, bounds in self._bounds.items()
            if name in facts
        ]
        return (*map(facts.get, self._others), *places)
