"""The one runner: each case is solved, timed and marked, and a case that fails costs only itself."""

import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Generic, TypeVar

from tumorboard.benchmarks.scorecard import Graded, Mark, Metric, Scorecard
from tumorboard.evidence import BadRecord, BadUsage, TumorboardError

Given = TypeVar("Given")
Labels = TypeVar("Labels")
Answer = TypeVar("Answer")


@dataclass(frozen=True, slots=True)
class Case(Generic[Given, Labels]):
    id: str
    given: Given
    labels: Labels
    language: str | None = None


@dataclass(frozen=True, slots=True)
class Benchmark(Generic[Given, Labels, Answer]):
    name: str
    metrics: tuple[Metric, ...]
    solve: Callable[[Given], Answer]
    """Never sees the labels."""
    mark: Callable[[Labels, Answer | None], Mapping[str, Mark]]
    """Handed None for a case that failed, of which every mark must be wrong."""
    flagged: Callable[[Answer], bool]

    def run(self, cases: Iterable[Case[Given, Labels] | BadRecord], limit: int | None = None) -> Scorecard:
        if limit is not None and limit < 1:
            raise BadUsage(f"The limit is a number of cases, 1 or more, not {limit}.")
        return Scorecard(self.name, self.metrics, tuple(map(self._grade, islice(cases, limit))))

    def _grade(self, case: Case[Given, Labels] | BadRecord) -> Graded:
        if isinstance(case, BadRecord):
            return Graded(case.name, None, flagged=True, error=str(case))
        started = time.perf_counter()
        try:
            answer = self.solve(case.given)
        except Exception as error:
            # Only our own errors are known to hold no patient text.
            cause = str(error) if isinstance(error, TumorboardError) else f"An internal {type(error).__name__}."
            return Graded(case.id, self.mark(case.labels, None), True, case.language, error=cause)
        seconds = time.perf_counter() - started
        return Graded(case.id, self.mark(case.labels, answer), self.flagged(answer), case.language, seconds=seconds)
