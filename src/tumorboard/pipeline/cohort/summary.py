"""Accounting for a run: what went in, under which versions and options, and what became of every row."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from tumorboard.pipeline.cohort.outcome import Fate, Outcome

FAILURES_LISTED = 100
NO_GROUP = "unknown"


class Tally(NamedTuple):
    """All that the summary and the audit sample need to know of one record."""

    id: str
    fate: str
    rows: int
    duplicate_rows: int
    groups: list[tuple[str, str]]
    """For each staged tumour, the table that it was staged by and its group."""
    review_reasons: list[str]
    unreadable_files: int
    error: str | None

    @classmethod
    def of(cls, outcome: Outcome) -> "Tally":
        record, skipped = outcome.record, outcome.result.skipped if outcome.result else ()
        return cls(
            record.id,
            outcome.fate.value,
            len(record.rows) or 1,
            record.duplicate_rows,
            [(f"{site}, edition {stage.edition}", stage.group.value or NO_GROUP) for site, stage in outcome.stages],
            outcome.review_reasons,
            sum(item.reason == "unreadable" for item in skipped),
            outcome.error,
        )


@dataclass(slots=True)
class Summary:
    """What `tumorboard.batch` returns, and writes beside its output."""

    input: dict[str, Any]
    """Its name, format and SHA-256, and notes on how it was read."""
    output: dict[str, str]
    """Its name and SHA-256."""
    versions: dict[str, str]
    options: dict[str, Any]
    started: str
    seconds: float
    resumed: int
    """The records that an earlier, interrupted run had finished."""
    records: dict[str, int] = field(default_factory=lambda: dict.fromkeys(map(str, Fate), 0))
    """Patients: staged, no_cancer_found, another_site, duplicate and failed."""
    rows: dict[str, int] = field(default_factory=lambda: dict.fromkeys(map(str, Fate), 0))
    """The input's rows, lines or folders, by the same five fates."""
    stages: dict[str, dict[str, int]] = field(default_factory=dict)
    """Tumours by site and edition, then by group."""
    needs_review: int = 0
    review_reasons: dict[str, int] = field(default_factory=dict)
    """Patients with each reason, the most frequent first."""
    unreadable_files: int = 0
    """Files that could not be read, of patients who have a result from their other files."""
    failures: list[dict[str, str]] = field(default_factory=list)
    """The first hundred. The output has them all."""
    audit: dict[str, Any] | None = None

    @property
    def failed(self) -> int:
        return self.records[Fate.FAILED]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def count(self, tallies: Iterable[Tally]) -> None:
        stages: defaultdict[str, Counter[str]] = defaultdict(Counter)
        reasons: Counter[str] = Counter()
        for tally in tallies:
            self.records[tally.fate] += 1
            self.rows[tally.fate] += tally.rows - tally.duplicate_rows
            self.rows[Fate.DUPLICATE] += tally.duplicate_rows
            self.unreadable_files += tally.unreadable_files
            if tally.error and len(self.failures) < FAILURES_LISTED:
                self.failures.append({"id": tally.id, "error": tally.error})
            self.needs_review += bool(tally.review_reasons)
            reasons.update(tally.review_reasons)
            if tally.fate == Fate.STAGED:
                for table, group in tally.groups:
                    stages[table][group] += 1
        # As text, the groups from 0 to IVB already sort in their clinical order.
        self.stages = {table: dict(sorted(groups.items())) for table, groups in sorted(stages.items())}
        self.review_reasons = dict(reasons.most_common())
