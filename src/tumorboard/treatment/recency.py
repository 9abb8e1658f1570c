"""Which of several findings is the latest. Undated documents are ordered by what they say, never by their position."""

import datetime
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from tumorboard.evidence import Authority, Evidence, Finding, Kind, Phase, Quote

_COPIED = 40  # characters from which on the same sentence twice is a copy, not a coincidence
MAX_QUOTES = 4  # a chart repeats itself; a few quotes show a claim as well as a hundred


def offset(finding: Finding) -> int:
    first = finding.evidence[0]
    return first.start if isinstance(first, Quote) else 0


def _age(finding: Finding) -> tuple[Any, ...]:
    traits = finding.traits
    return (
        finding.authority is Authority.CORRECTION,
        "past" not in traits,
        finding.date or datetime.date.min,
        "now" in traits,
        finding.authority is Authority.ADDENDUM,
        finding.phase is Phase.AFTER_TREATMENT,
    )


def latest(findings: Sequence[Finding], severity: Callable[[Finding], Any]) -> Finding:
    """Within a document the last word stands. Between documents that nothing orders, the graver one does."""
    if len(findings) == 1:
        return findings[0]
    newest = max(map(_age, findings))
    last_words = {finding.document: finding for finding in sorted(findings, key=offset) if _age(finding) == newest}
    return max(last_words.values(), key=lambda finding: (severity(finding), finding.document or ""))


def overrules(finding: Finding, other: Finding) -> bool:
    """Whether it is known to be the later word: it is dated later, or it amends the other."""
    if finding.authority >= Authority.ADDENDUM and finding.authority > other.authority:
        return finding.authority is Authority.CORRECTION or finding.document == other.document
    return bool(finding.date and other.date and finding.date > other.date and "past" not in finding.traits)


def follows(finding: Finding, other: Finding) -> bool:
    """Whether it comes later in the same document, or in one dated later."""
    if finding.document == other.document:
        return offset(finding) > offset(other)
    return bool(finding.date and other.date and finding.date > other.date)


def first_tellings(findings: Iterable[Finding]) -> list[Finding]:
    """Less what a later note copies forward, which would otherwise pass for the latest word."""
    kept: list[Finding] = []
    first_told: dict[tuple[Any, ...], datetime.date] = {}
    for finding in sorted(findings, key=lambda finding: finding.date or datetime.date.min):
        quote = finding.evidence[0]
        # A score can come back to an earlier value; a laboratory result in a note is always a retelling.
        from_laboratory = finding.kind is Kind.BIOMARKER or finding.site == "pd_l1"
        words = "" if from_laboratory or not isinstance(quote, Quote) else quote.quote
        if finding.date and (from_laboratory or len(words) >= _COPIED):
            told = first_told.setdefault((finding.site, finding.value, finding.certainty, words), finding.date)
            if told < finding.date and finding.authority is Authority.SECOND_HAND:
                continue
        kept.append(finding)
    return kept


def quoted(findings: Iterable[Finding]) -> tuple[Evidence, ...]:
    return tuple(dict.fromkeys(item for finding in findings for item in finding.evidence))[:MAX_QUOTES]
