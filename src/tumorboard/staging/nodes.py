"""Involved regional nodes, and whether each is on the side of the primary."""

from collections.abc import Iterator
from dataclasses import replace

from tumorboard.evidence import Certainty, Finding, Method, Phase, Side
from tumorboard.evidence.anatomy import Anatomy
from tumorboard.staging.facts import OTHER_SIDE, fact_of, grouped, label_of
from tumorboard.staging.stage import Fact
from tumorboard.staging.weighing import standing


def find_nodes(findings: list[Finding], side: Side | None, anatomy: Anatomy) -> Iterator[Fact]:
    sampled = [f for f in findings if f.phase is Phase.RESECTION and f.method is Method.TISSUE]
    if sampled:  # the dissection decides; a node that a scan was sure of, and that was left in, stays a question
        unsampled = [
            replace(f, certainty=Certainty.POSSIBLE)
            for f in findings
            if f.method is not Method.TISSUE and f.certainty is Certainty.DEFINITE
        ]
        findings = [f for f in findings if f.method is Method.TISSUE] + unsampled
    claims = [f for f in standing(findings, anatomy) if f.certainty is not Certainty.DESCRIBED]
    if side is None:
        side = _commonest_side(claims)
    for group in grouped(replace(f, side=side) if f.side is None and _has_sides(f, anatomy) else f for f in claims):
        first = group[0]
        fact = fact_of(group, label_of(first.site, first.side, anatomy))
        opposite = first.side is Side.OPPOSITE or (first.side in OTHER_SIDE and first.side is not side)
        finer = [f for f in claims if f.site != first.site and anatomy.covers(first.site, f.site)]
        if any(
            (f.counts or fact.doubtful) and (f.side is first.side or (not opposite and f.side is None)) for f in finer
        ):
            continue
        if opposite and all("ambiguous" in f.traits for f in group):
            yield replace(fact, relation="same")  # a pretracheal node: across the line, though seldom to its writer
            fact = replace(fact, doubtful=True)
        is_region = any(first.site in site.within for site in anatomy.site.values())
        yield replace(
            fact, relation="opposite" if opposite else "same", traits=fact.traits | ({"region"} if is_region else set())
        )


def _has_sides(node: Finding, anatomy: Anatomy) -> bool:
    return node.site is not None and "midline" not in anatomy.site[node.site].facets


def _commonest_side(nodes: list[Finding]) -> Side | None:
    sides = [f.side for f in nodes if f.side in OTHER_SIDE and f.counts]
    return max(OTHER_SIDE, key=sides.count) if sides else None
