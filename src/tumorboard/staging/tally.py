"""The node counts that a registry records."""

from collections.abc import Sequence

from tumorboard.evidence import Finding, Kind, Phase


def tally_nodes(findings: Sequence[Finding]) -> tuple[int | None, int | None]:
    """Positive and examined nodes of the resection, where every station has its count or the report gives a total."""
    nodes = [f for f in findings if f.kind is Kind.NODE and f.phase is Phase.RESECTION]
    counted = {(f.site, f.side, f.count, f.examined): f for f in nodes if f.examined is not None}.values()
    largest = max(counted, key=lambda f: f.examined or 0, default=None)
    if largest is None:
        return None, None
    rest = [f for f in counted if f is not largest]
    positive, examined = sum(f.count or 0 for f in rest), sum(f.examined or 0 for f in rest)
    if not rest or examined != largest.examined:
        if {f.site for f in nodes} - {f.site for f in counted} or len({f.site for f in counted}) < len(counted):
            return None, None
        positive, examined = positive + (largest.count or 0), examined + (largest.examined or 0)
    return positive, examined
