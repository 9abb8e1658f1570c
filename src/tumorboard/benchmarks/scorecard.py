"""The marks of a run, and every figure that follows from them."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from tumorboard.benchmarks.share import Share
from tumorboard.evidence import Evidence


@dataclass(frozen=True, slots=True)
class Metric:
    name: str
    title: str
    step: bool = False
    """A miss here is a mistake of its own, where other metrics only sum up or relax the steps."""
    categorical: bool = False
    """Its labels are a few classes, so it has a confusion table and a majority baseline."""
    pools: tuple[str, ...] = ()
    """The metrics whose marks it counts together, if it has none of its own."""


@dataclass(frozen=True, slots=True)
class Mark:
    right: bool
    expected: str = ""
    got: str = ""
    why: str = ""
    evidence: tuple[Evidence, ...] = ()

    def to_json(self) -> dict[str, Any]:
        evidence = [item.to_json() for item in self.evidence]
        return {"expected": self.expected, "got": self.got, "why": self.why, "evidence": evidence}


@dataclass(frozen=True, slots=True)
class Graded:
    id: str
    marks: Mapping[str, Mark] | None
    """By metric, for those that the case has a label for. None if not even its labels could be read."""
    flagged: bool
    """The answer asked for a person's review, or there was none."""
    language: str | None = None
    error: str | None = None
    seconds: float = 0.0


@dataclass(frozen=True, slots=True)
class Scorecard:
    benchmark: str
    metrics: tuple[Metric, ...]
    cases: tuple[Graded, ...]

    @property
    def failures(self) -> list[Graded]:
        return [case for case in self.cases if case.error]

    @property
    def scored(self) -> list[Metric]:
        """The metrics that some case has a label for."""
        return [metric for metric in self.metrics if self._marks(metric)]

    @property
    def unflagged(self) -> Self:
        return self._among(lambda case: not case.flagged)

    @property
    def unflagged_share(self) -> Share:
        return Share.of(not case.flagged for case in self.cases)

    @property
    def by_language(self) -> dict[str, Self]:
        return {
            language: self._in_language(language)
            for language in sorted({case.language for case in self.cases if case.language})
        }

    @property
    def cases_per_second(self) -> float | None:
        """Without the first case, which loads the knowledge files."""
        timed = [case.seconds for case in self.cases if not case.error][1:]
        return len(timed) / sum(timed) if sum(timed) else None

    def accuracy(self, metric: Metric) -> Share:
        """A case that failed counts as wrong. One whose labels were unreadable counts so on every scored metric."""
        marks = self._marks(metric)
        unread = sum(case.marks is None for case in self.cases) * (len(metric.pools) or 1) if marks else 0
        return Share(sum(mark.right for mark in marks), len(marks) + unread)

    def baseline(self, metric: Metric) -> tuple[str, Share] | None:
        """The commonest label, and the score of always answering with it."""
        commonest = Counter(mark.expected for mark in self._marks(metric)).most_common(1)
        if not (metric.categorical and commonest):
            return None
        [(label, count)] = commonest
        return label, Share(count, self.accuracy(metric).total)

    def confusion(self, metric: Metric) -> dict[str, Counter[str]]:
        """For each label, how often each answer was given."""
        table: dict[str, Counter[str]] = {}
        for mark in self._marks(metric):
            table.setdefault(mark.expected, Counter())[mark.got] += 1
        return dict(sorted(table.items()))

    def misses(self) -> list[tuple[Graded, list[tuple[Metric, Mark]]]]:
        """Each answered case that went wrong, with its wrong steps in the order of the pathway."""
        steps = [metric for metric in self.metrics if metric.step]
        missed = []
        for case in self.cases:
            marks = {} if case.error else case.marks or {}
            if wrong := [(step, mark) for step in steps if (mark := marks.get(step.name)) and not mark.right]:
                missed.append((case, wrong))
        return missed

    def first_wrong_steps(self) -> Counter[Metric]:
        return Counter(wrong[0][0] for _, wrong in self.misses())

    def to_json(self) -> dict[str, Any]:
        steps = [metric for metric in self.scored if metric.step]
        return {
            "benchmark": self.benchmark,
            **self._totals(),
            "counts": {metric.name: _counts(self.accuracy(metric)) for metric in self.scored},
            "by_language": {language: card._totals() for language, card in self.by_language.items()},
            "confusion": {metric.name: self.confusion(metric) for metric in steps if metric.categorical},
            "first_wrong_step": {step.name: count for step, count in self.first_wrong_steps().most_common()},
            "misses": [
                {"id": case.id, "needs_review": case.flagged, "wrong": {s.name: mark.to_json() for s, mark in wrong}}
                for case, wrong in self.misses()
            ],
            "failures": [{"id": case.id, "error": case.error} for case in self.failures],
            "cases_per_second": self.cases_per_second,
        }

    def _totals(self) -> dict[str, Any]:
        unflagged = self.unflagged
        figures = {metric.name: self.accuracy(metric).value for metric in self.metrics}
        figures["unflagged"] = self.unflagged_share.value
        figures |= {f"unflagged_{metric.name}": unflagged.accuracy(metric).value for metric in self.metrics}
        for metric in self.metrics:
            if metric.categorical:
                baseline = self.baseline(metric)
                figures[f"baseline_{metric.name}"] = baseline[1].value if baseline else None
        return {"cases": len(self.cases), "failed": len(self.failures), "metrics": figures}

    def _marks(self, metric: Metric) -> list[Mark]:
        names = metric.pools or (metric.name,)
        return [case.marks[name] for case in self.cases if case.marks for name in names if name in case.marks]

    def _in_language(self, language: str) -> Self:
        return self._among(lambda case: case.language == language)

    def _among(self, keep: Callable[[Graded], bool]) -> Self:
        return replace(self, cases=tuple(filter(keep, self.cases)))


def _counts(share: Share) -> dict[str, Any]:
    return {"right": share.hits, "scored": share.total, "interval": share.interval}
