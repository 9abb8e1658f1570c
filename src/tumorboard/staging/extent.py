"""From findings to facts: each invaded structure, separate nodule, involved node and metastasis, once."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from tumorboard.evidence import Authority, Certainty, Evidence, Finding, Kind, Method, Phase, Side
from tumorboard.evidence.anatomy import Anatomy
from tumorboard.staging.episodes import ONE_ROUND
from tumorboard.staging.primary import Location
from tumorboard.staging.stage import Fact
from tumorboard.staging.weighing import CALLED, NEGATIVE, standing

_MOST_QUOTES = 3
_OTHER_SIDE = {Side.LEFT: Side.RIGHT, Side.RIGHT: Side.LEFT}


def find_extent(
    findings: Sequence[Finding], place: Location | None, primary: Fact | None, anatomy: Anatomy
) -> list[Fact]:
    by_kind: dict[Kind, list[Finding]] = {kind: [] for kind in (Kind.INVASION, Kind.TUMOUR, Kind.NODE, Kind.METASTASIS)}
    side = place.side if place else None
    for finding in findings:
        if finding.kind in by_kind:
            by_kind[finding.kind] += _by_side(finding, side)
    resected = any(f.phase is Phase.RESECTION for f in findings)
    invasion = list(
        _invasion(list(_beyond_own_part(by_kind[Kind.INVASION], place, anatomy)), by_kind[Kind.METASTASIS], anatomy)
    )
    nodules = list(_nodules(by_kind[Kind.TUMOUR], place, primary, anatomy))
    has_own_primary = any(
        f.site != anatomy.organ and f.site and "central" not in f.traits
        for f in by_kind[Kind.TUMOUR]
        if f.certainty not in NEGATIVE and f.value != "spread"
    )
    nodes = list(_nodes([f for f in by_kind[Kind.NODE] if "central" not in f.traits or has_own_primary], side, anatomy))
    distant = list(_metastases(by_kind[Kind.METASTASIS], [*invasion, *nodes], resected, anatomy))
    if not any(not fact.doubtful for fact in distant):
        distant += _unplaced_spread(by_kind[Kind.METASTASIS], [*nodules, *nodes], anatomy)
    return [*invasion, *nodules, *nodes, *distant]


def _by_side(finding: Finding, primary: Side | None) -> list[Finding]:
    """One finding for each side that it speaks of, with "ipsilateral" put as left or right where that is known."""
    if finding.side is Side.BOTH and finding.kind in (Kind.NODE, Kind.TUMOUR):
        return [replace(finding, side=side, traits=finding.traits | {"bilateral"}) for side in _OTHER_SIDE]
    if primary and finding.side in (Side.SAME, Side.OPPOSITE):
        return [replace(finding, side=primary if finding.side is Side.SAME else _OTHER_SIDE[primary])]
    return [finding]


def _strength(finding: Finding) -> tuple[bool, bool, bool, int]:
    return finding.counts, finding.method is Method.TISSUE, finding.certainty in CALLED, finding.authority


def _fact(findings: list[Finding], label: str, doubtful: bool | None = None) -> Fact:
    """The strongest of several findings about one place speaks for them."""
    ranked = sorted(findings, key=lambda f: (_strength(f), f.date.toordinal() if f.date else 0), reverse=True)
    best = ranked[0]
    evidence: dict[Evidence, None] = dict.fromkeys(
        item for f in ranked if f.counts is best.counts for item in f.evidence
    )
    traits = frozenset().union(*(f.traits for f in findings))
    return Fact(
        best.kind,
        best.site,
        label,
        tuple(evidence)[:_MOST_QUOTES],
        best.side,
        doubtful=not best.counts if doubtful is None else doubtful,
        proven=best.method is Method.TISSUE and best.counts,
        size_mm=max((f.size_mm for f in findings if f.size_mm), default=None),
        traits=traits if any(f.certainty in CALLED for f in findings) else traits | {"uncalled"},
    )


def _grouped(findings: Iterable[Finding], by_side: bool = True) -> list[list[Finding]]:
    groups: dict[tuple[str, str], list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.site or "", (finding.side or "") if by_side else ""), []).append(finding)
    return [groups[key] for key in sorted(groups)]


def _label(site: str | None, side: Side | None, anatomy: Anatomy) -> str:
    named = anatomy.site[site or anatomy.organ]
    return f"{side} {named.label}" if side in _OTHER_SIDE and not named.side else named.label


def _beyond_own_part(invasions: list[Finding], place: Location | None, anatomy: Anatomy) -> Iterator[Finding]:
    for finding in invasions:
        if "part" not in anatomy.site[finding.site or anatomy.organ].facets:
            yield finding
        elif anatomy.other_part and place and place.part not in (None, finding.site):
            yield replace(finding, site=anatomy.other_part)


def _invasion(findings: list[Finding], deposits: list[Finding], anatomy: Anatomy) -> Iterator[Fact]:
    biopsied = {f.evidence for f in deposits if f.method is Method.TISSUE and f.phase is not Phase.RESECTION}
    resected = any(f.phase is Phase.RESECTION for f in findings)
    for group in _grouped((f for f in standing(findings, anatomy) if f.evidence not in biopsied), by_side=False):
        # What only the naked eye or an earlier scan saw, the microscope has since had the chance to confirm.
        unconfirmed = all(
            f.authority is Authority.PROVISIONAL or (resected and f.method is not Method.TISSUE)
            for f in group
            if f.counts
        )
        if not (resected and unconfirmed and all(f.method is not Method.TISSUE for f in group)):
            yield _fact(group, _label(group[0].site, None, anatomy), doubtful=unconfirmed)


def _nodules(tumours: list[Finding], place: Location | None, primary: Fact | None, anatomy: Anatomy) -> Iterator[Fact]:
    independent = [f for f in tumours if f.value == "second_primary" and f.counts]
    elsewhere = [f for f in tumours if _is_second_lesion(f, place, primary, anatomy)]
    groups = _grouped(standing(elsewhere, anatomy))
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
        fact = _fact(spread or suspect, _label(group[0].site, group[0].side, anatomy), doubtful)
        yield replace(fact, relation=relation)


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
    return "separate" in tumour.traits or (tumour.value == "spread" and not is_itself)


def _relation(group: list[Finding], place: Location | None, anatomy: Anatomy) -> str:
    first = group[0]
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
    if first.side in _OTHER_SIDE and first.side is not place.side:
        return "opposite"
    return "same_part" if place.holds(first, anatomy.organ) else "same"


def _vague_relation(group: list[Finding], groups: list[list[Finding]], relations: list[str], anatomy: Anatomy) -> str:
    """ "Intrapulmonary metastases", with no lobe: where the described nodules are, else throughout the lung."""
    if any(f.traits & {"separate"} for f in group) and not any("bilateral" in f.traits for f in group):
        return "same_part"
    seen = [relation for other, relation in zip(groups, relations, strict=True) if other is not group]
    if any("bilateral" in f.traits or (f.side and "several" in f.traits) for f in group):
        return "same"
    return "opposite" if "opposite" in seen and not group[0].side else "same" if "same" in seen else "same_part"


def _nodes(findings: list[Finding], side: Side | None, anatomy: Anatomy) -> Iterator[Fact]:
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
    for group in _grouped(replace(f, side=side) if f.side is None and _has_sides(f, anatomy) else f for f in claims):
        first = group[0]
        fact = _fact(group, _label(first.site, first.side, anatomy))
        opposite = first.side is Side.OPPOSITE or (first.side in _OTHER_SIDE and first.side is not side)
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
    sides = [f.side for f in nodes if f.side in _OTHER_SIDE and f.counts]
    return max(_OTHER_SIDE, key=sides.count) if sides else None


def _metastases(findings: list[Finding], regional: list[Fact], resected: bool, anatomy: Anatomy) -> Iterator[Fact]:
    reached = {anatomy.site[f.site].as_organ or f.site for f in regional if f.site and not f.doubtful}
    invading = {item for fact in regional if fact.kind is Kind.INVASION for item in fact.evidence}
    findings = [f for f in findings if f.certainty in CALLED or f.site not in reached or f.evidence[0] not in invading]
    claims = [
        f
        for f in standing(findings, anatomy)
        if f.site
        and not (
            "or_direct" in f.traits
            and (f.phase is Phase.RESECTION or (f.site in reached and f.method is not Method.TISSUE))
        )
    ]
    unplaced = {f.document for f in findings if f.site is None and f.counts}
    for group in _grouped(claims, by_side=False):
        site = anatomy.site[group[0].site or anatomy.organ]
        called = any(f.certainty in CALLED for f in group)
        spread_is_known = any(f.document in unplaced for f in group)  # its report concludes "metastatic disease"
        if not called and (
            (resected and "effusion" in site.facets)
            or ("nodal" in site.facets and all(f.certainty is Certainty.DESCRIBED for f in group))
        ):
            continue
        if site.overlaps in reached and all(f.authority is Authority.SECOND_HAND for f in group):
            continue  # a referrer's "neck node" is the supraclavicular one that the scan shows
        hedged = any(f.certainty is Certainty.POSSIBLE for f in group)
        suggestive = any(f.counts and ("no_lesion" not in f.traits or spread_is_known) for f in group) and not hedged
        if not called and "rare" in site.facets and not (suggestive and spread_is_known):
            continue
        fact = _fact(group, site.label, doubtful=not (called or suggestive))
        if len({f.side for f in group if f.counts} & {Side.LEFT, Side.RIGHT, Side.BOTH}) > 1:
            fact = replace(fact, side=Side.BOTH)
        plain = spread_is_known or any(f.certainty in CALLED and "inferred" not in f.traits for f in group)
        fact = replace(fact, traits=fact.traits - {"uncalled"} if plain else fact.traits | {"uncalled"})
        count, traits = _lesions(group, "paired" in site.facets)
        yield replace(fact, count=count, traits=fact.traits - {"several"} | traits)


def _lesions(group: list[Finding], paired: bool) -> tuple[int | None, frozenset[str]]:
    """The number of lesions in one organ, or the trait "several" or "uncounted"."""
    scans = [f for f in group if f.method is Method.IMAGING and f.authority is not Authority.SECOND_HAND] or group
    called = [f for f in scans if f.counts]
    if any(f.count or "several" in f.traits for f in called):
        scans = called  # else the conclusion names the disease, and the description counts it
    latest = max((f.date for f in scans if f.date), default=None)
    scans = [f for f in scans if not (f.date and latest and latest - f.date > ONE_ROUND)]
    places = {(f.lesion, f.side) for f in scans if f.lesion or (paired and f.side in _OTHER_SIDE)}
    places -= {(lesion, None) for lesion, side in places if side}
    if any(lesion and lesion[-1].isdigit() for lesion, _ in places):  # "T8" and "the vertebra" are one lesion
        places = {(lesion, side) for lesion, side in places if lesion not in ("spine", "thoracic", "lumbar")}
    places -= {(lesion.split()[0], s) for lesion, side in places if lesion and " " in lesion for s in (side, None)}
    numbered = max((f.count or 0 for f in scans), default=0)
    several = any("several" in f.traits and not f.count for f in scans)
    first = {f.document for f in scans if f.count and "separate" not in f.traits}
    another = any(f.counts and "separate" in f.traits and f.document in first for f in scans)
    count = max(numbered, len(places), 2 * another)
    if several and numbered < 2:
        return None, frozenset({"several"})
    return (count, frozenset()) if count else (None, frozenset({"uncounted"}))


def _unplaced_spread(findings: list[Finding], regional: list[Fact], anatomy: Anatomy) -> list[Fact]:
    """ "Metastatic disease", with no site, is distant unless nodes or nodules explain it."""
    said = [f for f in standing(findings, anatomy) if f.site is None and f.counts]
    distant = [f for f in said if "distant" in f.traits]
    if not distant and (any(not fact.doubtful for fact in regional) or not said):
        return []
    fact = _fact(distant or said, "a site that is not named", doubtful=not distant)
    several = any("widespread" in f.traits for f in distant)
    return [replace(fact, traits=fact.traits | {"several" if several else "uncounted"})]
