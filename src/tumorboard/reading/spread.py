"""Nodes and metastases."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from tumorboard.evidence import Certainty, Kind, Method, Side
from tumorboard.evidence.anatomy import Anatomy
from tumorboard.evidence.finding import CALLED, NEGATIVE
from tumorboard.reading.drafts import Draft
from tumorboard.reading.judged import Judged
from tumorboard.reading.mention import Mention, Mode, Role
from tumorboard.reading.places import Place
from tumorboard.reading.sizes import Sense, Size

_ENLARGED_MM = 10
_KEPT_TRAITS = frozenset({"other", "bulky", "isolated_cells", "widespread", "separate"})


def read_nodes(judged: Judged, sizes: dict[Mention, Size], anatomy: Anatomy) -> Iterator[Draft]:
    places = [place for place in judged.places if place.family == "nodes"]
    if not places and (not judged.nodal or _lie_elsewhere(judged)):
        return
    measured = _sizes_by_place(judged, places, sizes)
    each_measured = any(measured.keys() - {None}) and not judged.signals.abnormal
    targets: Sequence[Place | None] = places or [None]
    for place in targets:
        size = measured.get(place) or (None if each_measured else measured.get(None))
        certainty = _node_certainty(judged, place, size)
        if certainty is None:
            continue
        draft = _draft(Kind.NODE, judged, certainty)
        draft.site, draft.size_mm = _region(judged, place, anatomy), min(size.values) if size else None
        draft.side = place.side if place and (place.side or "midline" in place.site.facets) else judged.statement.side
        if "nodal" in anatomy.site[draft.site].facets:
            draft.kind = Kind.METASTASIS
            _count_lesions(draft, judged, place)
        elif ratio := (place.ratio if place else None) or (judged.signals.ratio if len(places) < 2 else None):
            draft.count = int(ratio.values[0]) if certainty in CALLED else 0
            draft.examined = int(ratio.values[1]) if len(ratio.values) > 1 else None
        if place and "ambiguous" in place.mention.traits:
            draft.traits |= {"ambiguous"}
        yield draft


def _lie_elsewhere(judged: Judged) -> bool:
    """Nodes with no station, in a scan's abdominal section or beside an organ, are not the regional ones."""
    away = judged.abdominal or any("organ" in place.site.facets for place in judged.places)
    return away and not judged.sampled and not judged.signals.spread


def _region(judged: Judged, place: Place | None, anatomy: Anatomy) -> str:
    if place is None:
        return anatomy.any_station
    lower = place.site.below_diaphragm if "numbered" not in place.mention.traits else None
    in_abdomen = judged.abdominal or any("abdominal" in other.site.facets for other in judged.places)
    return lower if lower and in_abdomen else place.name


def _sizes_by_place(judged: Judged, places: list[Place], sizes: dict[Mention, Size]) -> dict[Place | None, Mention]:
    """A size between two places is the first's, unless sizes come first. Any other is the whole list's."""
    found: dict[Place | None, Mention] = {}
    core = [m for m in judged.statement.core if m.role is Role.SIZE and _is_present(m, sizes)]
    if len(places) > 1 and len(core) > 1:
        leading = core[0].start < places[0].mention.start
        for mention in core:
            before = [place for place in places if place.mention.start < mention.start]
            after = [place for place in places if place.mention.start > mention.start]
            found.setdefault(after[0] if leading and after else before[-1] if before else None, mention)
        for place, other in pairwise(places):
            if place.name == other.name and (size := found.get(place) or found.get(other)):
                found[place] = found[other] = size
        return found
    rest = core + [m for m in judged.statement.comments if m.role is Role.SIZE and _is_present(m, sizes)]
    short = next((m for m in judged.statement.words if m.concept == "short"), None)
    if short and rest:
        return {None: min(rest, key=lambda size: max(size.start - short.end, short.start - size.end))}
    return {None: rest[0]} if rest else {}


def _is_present(mention: Mention, sizes: dict[Mention, Size]) -> bool:
    sense = sizes[mention].sense if mention in sizes else None
    return sense is Sense.PRESENT or (sense is Sense.AT_LEAST and min(mention.values) > _ENLARGED_MM)


def _node_certainty(judged: Judged, place: Place | None, size: Mention | None) -> Certainty | None:
    certainty, signals, setting = judged.certainty, judged.signals, judged.passage.setting
    if certainty is None:
        return None
    ratio = (place.ratio if place else None) or signals.ratio
    if place and place.mention.mode is Mode.DENIED and not ratio and len(judged.places) > 1 and certainty in CALLED:
        return Certainty.ABSENT  # "positive in 4R and not in 7"
    if setting.section == "gross" and signals.spread is None:
        ratio = None
    if setting.method is Method.TISSUE or (
        ratio and setting.method is Method.CLINICAL and judged.statement.role is Role.NODE
    ):
        return _sampled_certainty(judged, ratio, own_ratio=bool(place and place.ratio))
    if place and place.mention.mode is Mode.DENIED and certainty not in CALLED:
        return Certainty.ABSENT
    if signals.number == 0:
        return Certainty.ABSENT
    large = size is not None and min(size.values) > _ENLARGED_MM
    if certainty is Certainty.DESCRIBED:
        if large:
            return Certainty.SUGGESTIVE
        seen_small = size is not None or signals.quiet
        return Certainty.ABSENT if seen_small else certainty if judged.statement.role is Role.NODE else None
    if certainty is Certainty.SUGGESTIVE and signals.quiet and not large and "uptake" not in signals.traits:
        return Certainty.POSSIBLE if "borderline" in signals.traits else Certainty.ABSENT
    return certainty


def _sampled_certainty(judged: Judged, ratio: Mention | None, own_ratio: bool) -> Certainty | None:
    certainty, signals = judged.certainty, judged.signals
    if "inadequate" in signals.traits and certainty not in CALLED:
        return None
    head = judged.statement.head
    if head and head.role is Role.NODE and head.mode is Mode.DENIED and signals.malignant is None and not signals.clear:
        return None  # "no lymph nodes were found": not sampled, so not negative
    if _has_only_isolated_cells(judged) or signals.number == 0:
        return Certainty.ABSENT
    if ratio:
        if ratio.values[0] == 0:
            return Certainty.ABSENT
        if certainty not in NEGATIVE:
            return Certainty.DEFINITE
        if head and any(m.role is Role.BENIGN and 0 < ratio.start - m.end <= 2 for m in judged.statement.words):
            return certainty  # "granuloma (1/8)" counts the granulomas
        if ratio.values[0] == ratio.values[-1]:
            return certainty  # "three of three are negative"
        leads = head is not None and head.role is Role.NODE and ratio.start < head.start
        return Certainty.POSSIBLE if leads and not own_ratio else Certainty.DEFINITE
    if signals.spread is None and (judged.passage.setting.describes_specimen or _is_only_a_location(judged)):
        return None  # a list of blocks: "tumour and hilar node"
    if certainty in CALLED and "tally" in signals.traits and not signals.number:
        return Certainty.DEFINITE if any(m.role is Role.QUANTITY for m in judged.statement.comments) else None
    return None if certainty in (Certainty.DESCRIBED, Certainty.SUGGESTIVE) else certainty


def _has_only_isolated_cells(judged: Judged) -> bool:
    """Isolated cells leave a node negative, but take nothing from the metastases that they are added to."""
    if "isolated_cells" not in judged.signals.traits:
        return False
    added = any(
        phrase.lead in ("with", "and") and any("isolated_cells" in mention.traits for mention in phrase.mentions)
        for phrase in judged.passage.own
    )
    return not (added and judged.signals.spread is Mode.AFFIRMED)


def _is_only_a_location(judged: Judged) -> bool:
    """ "Tumour at the hilum" is the primary. "Hilum: tumour" and "tumour in 10R" are nodes."""
    head = judged.statement.head
    if judged.label or not head or head.role is not Role.LESION or head not in judged.statement.core:
        return False
    return all(place.mention.start > head.start and "numbered" not in place.mention.traits for place in judged.places)


def read_metastases(judged: Judged, anatomy: Anatomy) -> Iterator[Draft]:
    statement, signals, certainty = judged.statement, judged.signals, judged.certainty
    if certainty is None or statement.role is Role.THING:
        return
    organs = [place for place in judged.places if "organ" in place.site.facets]
    fluid = next((s.head for s in (judged.label, statement) if s and s.role is Role.FLUID), None)
    if fluid:
        yield from _read_effusions(judged, fluid, organs, anatomy)
    elif (not judged.places or _is_metastatic_disease(judged)) and statement.role is not Role.NODE and not judged.nodal:
        general = signals.spread is not None or "distant" in signals.traits or "anywhere" in signals.traits
        sampled = judged.sampled  # a specimen comes from somewhere: we missed where
        if general and (certainty is Certainty.ABSENT or (certainty in CALLED and not sampled)):
            draft = _draft(Kind.METASTASIS, judged, certainty)
            disseminated = signals.several and "organ" in signals.traits  # "multiple metastatic lung cancer"
            if disseminated or signals.traits & {"distant", "widespread", "anywhere"}:
                draft.traits |= {"distant"}
            yield draft
    for place in organs if not fluid else ():
        if said := _organ_certainty(judged, place):
            draft = _draft(Kind.METASTASIS, judged, said)
            draft.site, draft.side = place.site.as_organ or place.name, place.side
            if signals.spread is None and not judged.sampled:
                draft.traits |= {"inferred"}
            if statement.head is None or "uptake" in statement.head.traits:
                draft.traits |= {"no_lesion"}
            if "structure" in place.site.facets and signals.spread is None:
                draft.traits |= {"or_direct"}
            _count_lesions(draft, judged, place)
            yield draft


def _is_metastatic_disease(judged: Judged) -> bool:
    """ "Metastatic lung cancer" has spread somewhere, whatever lobe its sentence borrows."""
    named = judged.signals.spread is not None and "organ" in judged.signals.traits and not judged.statement.places
    return named and all(place.family == "part" for place in judged.places)


def _organ_certainty(judged: Judged, place: Place) -> Certainty | None:
    statement, signals, setting = judged.statement, judged.signals, judged.passage.setting
    certainty = judged.certainty
    if statement.role is Role.NODE and signals.spread is None and certainty is not Certainty.ABSENT:
        return None
    if certainty in NEGATIVE or place.mention.mode is Mode.DENIED:
        return certainty if certainty in NEGATIVE else Certainty.ABSENT
    if setting.method is Method.TISSUE:
        is_specimen = statement.labelled or judged.label is not None or setting.study is not None
        direct = "structure" in place.site.facets and not is_specimen
        if setting.describes_specimen or certainty not in CALLED or (direct and signals.spread is None):
            return None
    head = statement.head
    if (
        head
        and "cancer" in head.traits
        and signals.spread is None
        and not judged.sampled
        and 0 <= head.start - place.mention.end <= 1
    ):
        return None  # "skin cancers" are its own
    beside_primary = any(other.family == "part" for other in judged.places) and statement.role is Role.LESION
    if (
        beside_primary
        and signals.spread is None
        and statement.head
        and not statement.head.traits & {"plural", "uptake"}
    ):
        return None  # "a right upper lobe mass near the pleura"
    if certainty is Certainty.DESCRIBED and (statement.role is not Role.LESION or signals.quiet):
        return None
    return certainty


def _read_effusions(judged: Judged, head: Mention, organs: list[Place], anatomy: Anatomy) -> Iterator[Draft]:
    certainty = judged.certainty
    assert certainty
    cavities = [(place.site.fluid, place.side) for place in organs if place.site.fluid]
    if not cavities and not organs:
        default = next((site.fluid for site in anatomy.site.values() if site.fluid), None)
        cavities = [(default, judged.statement.side)] if default and "effusion" in head.traits else []
    for name, side in cavities:
        draft = _draft(Kind.METASTASIS, judged, Certainty.DESCRIBED if certainty is Certainty.SUGGESTIVE else certainty)
        draft.site, draft.side = name, side
        yield draft


def _draft(kind: Kind, judged: Judged, certainty: Certainty) -> Draft:
    draft = Draft(
        kind, judged.passage, *judged.span(), certainty=certainty, traits=judged.signals.traits & _KEPT_TRAITS
    )
    if certainty is Certainty.DEFINITE and "proven" in judged.signals.traits:
        draft.method = Method.TISSUE
    return draft


def _which_one(judged: Judged, place: Place) -> str | None:
    """ "The 4th rib" is not "the 8th rib"."""
    for number in judged.statement.core if "serial" in place.mention.traits else ():
        if number.concept == "digits" and 0 <= place.mention.start - number.end <= 3:
            return f"{place.detail} {number.values[0]:g}"
    return place.detail


def _count_lesions(draft: Draft, judged: Judged, place: Place | None) -> None:
    """A number or a plural belongs to an organ only when the statement names no other."""
    head, signals = judged.statement.head, judged.signals
    organs = {other.site.as_organ or other.name for other in judged.places if other.family != "part"}
    draft.lesion = _which_one(judged, place) if place else None
    if place and (place.side is Side.BOTH or "plural" in place.mention.traits):
        draft.traits |= {"several"}
    if len(organs) > 1:
        return
    if signals.number:
        draft.count = int(signals.number)
    elif signals.several or (head and "plural" in head.traits) or "widespread" in signals.traits:
        draft.traits |= {"several"}
    elif head and head.role in (Role.LESION, Role.NODE, Role.SPREAD) and "uncounted" not in head.traits:
        draft.count = None if "several" in draft.traits else 1
