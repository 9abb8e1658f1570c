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
    given: Given | BadRecord
    labels: Labels | None
    """None if the record is too broken to have any."""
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

    def run(self, cases: Iterable[Case[Given, Labels]], limit: int | None = None) -> Scorecard:
        if limit is not None and limit < 1:
            raise BadUsage(f"The limit is a number of cases, 1 or more, not {limit}.")
        return Scorecard(self.name, self.metrics, tuple(map(self._grade, islice(cases, limit))))

    def _grade(self, case: Case[Given, Labels]) -> Graded:
        if isinstance(case.given, BadRecord):
            return self._failed(case, str(case.given))
        started = time.perf_counter()
        try:
            answer = self.solve(case.given)
        except TumorboardError as error:
            return self._failed(case, str(error))
        except Exception as error:
            # Only our own errors are known to hold no patient text.
            return self._failed(case, f"An internal {type(error).__name__}.")
        seconds = time.perf_counter() - started
        return Graded(case.id, self._marks(case, answer), self.flagged(answer), case.language, seconds=seconds)

    def _failed(self, case: Case[Given, Labels], error: str) -> Graded:
        return Graded(case.id, self._marks(case, None), flagged=True, language=case.language, error=error)

    def _marks(self, case: Case[Given, Labels], answer: Answer | None) -> Mapping[str, Mark] | None:
        return None if case.labels is None else self.mark(case.labels, answer)
