"""The tumour's type and grade."""

import datetime
from collections.abc import Sequence

from tumorboard.evidence import Authority, Certainty, Claim, Finding, Kind, Method, Phase, Status


def decide_histology(findings: Sequence[Finding]) -> Claim[str]:
    """Tissue decides, the latest first. A radiologist's guess at a type is no histology."""
    named = [f for f in findings if f.kind is Kind.HISTOLOGY and f.counts and not _is_guess(f)]
    if not named:
        return Claim(None, Status.UNKNOWN, "no report gives a tissue diagnosis")
    first = [f for f in named if f.phase is not Phase.AFTER_TREATMENT and f.authority > Authority.SECOND_HAND]
    named = first or named
    tally: dict[str | None, int] = {}
    for finding in named:
        tally[finding.value] = tally.get(finding.value, 0) + 1

    def standing(f: Finding) -> tuple[object, ...]:
        final = f.authority >= Authority.BODY
        resected = f.phase is Phase.RESECTION
        return (
            final,
            "generic" not in f.traits,
            resected,
            f.authority,
            "mixed" in f.traits,
            f.date or datetime.date.min,
            tally[f.value],
            f.value,
        )

    best = max(named, key=standing)
    return Claim(best.value, Status.SHOWN, f"named in {best.document}", best.evidence)


def _is_guess(finding: Finding) -> bool:
    return finding.certainty is not Certainty.DEFINITE and finding.method is not Method.TISSUE


def decide_grade(findings: Sequence[Finding]) -> Claim[str]:
    graded = [f for f in findings if f.kind is Kind.STATED and f.site == "grade" and f.method is not Method.IMAGING]
    if not graded:
        return Claim(None, Status.UNKNOWN, "no report gives a grade")
    best = max(graded, key=lambda f: (f.phase is Phase.RESECTION, f.authority, f.value))
    return Claim(best.value, Status.SHOWN, f"named in {best.document}", best.evidence)
