"""Separate nodules in the organ, and where each lies from the primary."""

from collections.abc import Iterator
from dataclasses import replace

from tumorboard.evidence import Authority, Certainty, Finding, Method, Phase, Side
from tumorboard.evidence.anatomy import Anatomy
from tumorboard.evidence.finding import CALLED, NEGATIVE
from tumorboard.staging.facts import OTHER_SIDE, fact_of, grouped, label_of
from tumorboard.staging.primary import Location
from tumorboard.staging.stage import Fact
from tumorboard.staging.weighing import standing


def find_nodules(
    tumours: list[Finding], place: Location | None, primary: Fact | None, anatomy: Anatomy
) -> Iterator[Fact]:
    independent = [f for f in tumours if f.value == "second_primary" and f.counts]
    elsewhere = [f for f in tumours if _is_second_lesion(f, place, primary, anatomy)]
    groups = grouped(standing(elsewhere, anatomy))
    relations = [_relation(group, place, anatomy) for group in groups]
    for group, relation in zip(groups, relations, strict=True):
        spread = [f for f in group if f.value == "spread" or ("separate" in f.traits and f.certainty in CALLED)]
        suspect = [f for f in group if _is_suspect(f)]
        if (
            independent and not any(f.value == "spread" and f.counts and f.authority >= Authority.BODY for f in group)
        ) or not (spread or suspect):
            continue
        if group[0].site == anatomy.organ and not spread and all(f.method is Method.TISSUE for f in group):
            continue
        vague = group[0].site in (None, anatomy.organ) and relation != "opposite"
        doubtful = not any(f.certainty in CALLED for f in spread)
        if vague:
            pinned = any(g[0].site not in (None, anatomy.organ) and any(f.value == "spread" for f in g) for g in groups)
            if pinned or not spread:
                continue
            relation = _vague_relation(group, groups, relations, anatomy)
        fact = fact_of(spread or suspect, label_of(group[0].site, group[0].side, anatomy), doubtful)
        yield replace(fact, relation=relation, count=max(f.count or 0 for f in group) or None)


def _is_suspect(tumour: Finding) -> bool:
    """A second lesion that is worth a question, though nobody called it a deposit."""
    seen = tumour.authority >= Authority.BODY and not tumour.traits & {"quiet", "ground_glass", "spanning", "recalled"}
    return seen and tumour.certainty is not Certainty.DESCRIBED and tumour.site is not None


def _is_second_lesion(tumour: Finding, place: Location | None, primary: Fact | None, anatomy: Anatomy) -> bool:
    if place is None:
        return tumour.value == "spread" or tumour.certainty in NEGATIVE
    if not place.holds(tumour, anatomy.organ):
        return "central" not in tumour.traits
    if tumour.certainty in NEGATIVE:
        return tumour.value == "spread" or bool(tumour.traits & {"separate", "other"})
    if tumour.phase is Phase.RESECTION and tumour.certainty in CALLED and (tumour.count or 0) > 1:
        return True  # several foci, and nothing said of how they are related
    is_itself = primary is not None and tumour.size_mm is not None and abs(tumour.size_mm - (primary.size_mm or 0)) < 1
    return bool(tumour.traits & {"separate", "distinct"}) or (tumour.value == "spread" and not is_itself)


def _relation(group: list[Finding], place: Location | None, anatomy: Anatomy) -> str:
    first = group[0]
    if any("other_part" in f.traits and f.counts for f in group) and (not place or first.side in (None, place.side)):
        return "same"
    if place and place.part is None and any("same_part" in f.traits for f in group):
        return "same_part"
    if place is None or place.side is None:
        return (
            "opposite"
            if first.side is Side.OPPOSITE or ("bilateral" in first.traits and first.side is Side.LEFT)
            else "same"
            if first.site not in (None, anatomy.organ, place and place.part)
            else "same_part"
        )
    if first.side in OTHER_SIDE and first.side is not place.side:
        return "opposite"
    return "same_part" if place.holds(first, anatomy.organ) else "same"


def _vague_relation(group: list[Finding], groups: list[list[Finding]], relations: list[str], anatomy: Anatomy) -> str:
    """ "Intrapulmonary metastases", with no lobe: where the described nodules are, else throughout the lung."""
    if any("other_part" in f.traits and f.counts for f in group):
        return "same"
    if any(f.traits & {"separate"} for f in group) and not any("bilateral" in f.traits for f in group):
        return "same_part"
    seen = [relation for other, relation in zip(groups, relations, strict=True) if other is not group]
    if any("bilateral" in f.traits or (f.side and "several" in f.traits) for f in group):
        return "same"
    return "opposite" if "opposite" in seen and not group[0].side else "same" if "same" in seen else "same_part"
