"""Gene by gene: found, looked for and not found, pending, or never tested."""

from collections.abc import Mapping, Sequence

from tumorboard.evidence import Authority, Certainty, Claim, Finding, Status
from tumorboard.treatment.profile import Assay, Biomarker
from tumorboard.treatment.recency import follows, overrules, quoted
from tumorboard.treatment.schema import Gene

_BROAD_PANEL = 6  # genes with a result, from which on a panel that was once pending is taken to have come back
_UNSPECIFIED = "mutation"
_NOT_MUTATIONS = frozenset({_UNSPECIFIED, "amplification", "overexpression"})


def biomarkers(findings: Sequence[Finding], genes: Mapping[str, Gene]) -> tuple[Biomarker, ...]:
    by_gene: dict[str | None, list[Finding]] = {}
    for finding in findings:
        by_gene.setdefault(finding.site, []).append(finding)
    clear_panel = [finding for finding in by_gene.get(None, ()) if finding.certainty is Certainty.ABSENT]
    found = (_biomarker(name, gene, by_gene.get(name, []), clear_panel) for name, gene in genes.items())
    return tuple(marker for marker in found if marker)


def drivers(
    markers: Sequence[Biomarker], pending: Sequence[Finding], genes: Mapping[str, Gene]
) -> Claim[tuple[str, ...]]:
    if found := [marker for marker in markers if marker.actionable]:
        why = "; ".join(f"{marker.gene} {', '.join(marker.alterations)}" for marker in found)
        evidence = tuple(dict.fromkeys(item for marker in found for item in marker.evidence))
        return Claim(tuple(marker.gene for marker in found), Status.SHOWN, why, evidence)
    if pending:
        return Claim(None, Status.UNKNOWN, "results are pending", quoted(pending))
    evidence = tuple(dict.fromkeys(item for marker in markers for item in marker.evidence))
    tested = {marker.gene: marker for marker in markers if is_settled(marker)}
    if lacking := [name for name, gene in genes.items() if gene.essential and name not in tested]:
        return Claim(None, Status.UNKNOWN, f"no result for {' or '.join(lacking)}", evidence)
    if not tested:
        return Claim(None, Status.UNKNOWN, "no gene was tested")
    if all(marker.plasma_only for marker in tested.values()):
        return Claim(None, Status.UNKNOWN, "none was found in plasma, which does not rule one out", evidence)
    return Claim((), Status.SHOWN, f"no actionable alteration in {', '.join(tested)}", evidence)


def is_settled(marker: Biomarker) -> bool:
    return marker.result is Assay.POSITIVE or marker.result is Assay.NEGATIVE


def still_pending(findings: Sequence[Finding], markers: Sequence[Biomarker]) -> list[Finding]:
    """What was said to be pending and has no result since."""
    waiting = {marker.gene for marker in markers if marker.result is Assay.PENDING}
    panels = [finding for finding in findings if finding.site is None and finding.certainty is Certainty.ABSENT]
    in_tissue = [panel for panel in panels if "plasma" not in panel.traits][-_BROAD_PANEL:]
    broad = not panels and sum(is_settled(marker) and not marker.plasma_only for marker in markers) >= _BROAD_PANEL

    def is_open(finding: Finding) -> bool:
        if finding.site:
            return finding.site in waiting
        return not broad and all(follows(finding, panel) for panel in in_tissue)

    return [finding for finding in findings if "pending" in finding.traits and is_open(finding)]


def _biomarker(name: str, gene: Gene, own: list[Finding], clear_panel: list[Finding]) -> Biomarker | None:
    if not own and not clear_panel:
        return None
    denials = [finding for finding in own if finding.certainty is Certainty.ABSENT]
    if found := _standing([finding for finding in own if finding.counts], denials, gene):
        if found.keys() - _NOT_MUTATIONS:
            found.pop(_UNSPECIFIED, None)
        actionable = not found.keys().isdisjoint(gene.actionable)
        return Biomarker(name, Assay.POSITIVE, quoted(found.values()), tuple(found), actionable)
    doubts = [finding for finding in own if finding.certainty is Certainty.POSSIBLE]
    waiting = [finding for finding in own if "pending" in finding.traits]
    negatives = [finding for finding in denials if "partial" not in finding.traits]
    negatives += [panel for panel in clear_panel if not any(follows(one, panel) for one in waiting[-1:])]
    plasma_only = all("plasma" in finding.traits for finding in negatives)
    if negatives and not (plasma_only and waiting):
        return Biomarker(name, Assay.NEGATIVE, quoted(negatives + doubts), plasma_only=plasma_only)
    untested = [finding for finding in own if "not_tested" in finding.traits]
    for result, said in ((Assay.PENDING, waiting), (Assay.UNCERTAIN, doubts), (Assay.NOT_TESTED, untested)):
        if said:
            return Biomarker(name, result, quoted(said))
    return None


def _standing(positives: list[Finding], denials: list[Finding], gene: Gene) -> dict[str, Finding]:
    """The latest report of each alteration, unless a later test took it back."""
    newest: dict[str, Finding] = {}
    for finding in positives:
        alteration = _alteration(finding.value, gene)
        if alteration not in newest or overrules(finding, newest[alteration]):
            newest[alteration] = finding
    return {
        alteration: finding
        for alteration, finding in newest.items()
        if not any(_takes_back(denial, finding, alteration) for denial in denials)
    }


def _takes_back(denial: Finding, finding: Finding, alteration: str) -> bool:
    """Plasma clears under treatment, so its silence takes nothing back. Sequencing or FISH outranks a stain."""
    if "plasma" in denial.traits or denial.value not in (None, alteration, _UNSPECIFIED):
        return False
    hearsay = denial.authority is Authority.SECOND_HAND and finding.authority is not Authority.SECOND_HAND
    return (overrules(denial, finding) and not hearsay) or (
        "stain" in finding.traits and "molecular" in denial.traits and denial.value != _UNSPECIFIED
    )


def _alteration(written: str | None, gene: Gene) -> str:
    if written is None:
        return "fusion" if "fusion" in gene.actionable else _UNSPECIFIED
    return written if written in gene.actionable or written in gene.other else "other"
