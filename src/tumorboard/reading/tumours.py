"""Lesions in the organ itself: where, how large, and whether the writer takes them for the primary or its spread."""

from collections.abc import Iterator

from tumorboard.evidence import Certainty, Kind, Method, Side
from tumorboard.evidence.anatomy import Anatomy
from tumorboard.reading.drafts import Draft
from tumorboard.reading.mention import Mention, Mode, Role
from tumorboard.reading.places import Place
from tumorboard.reading.sizes import Sense, Size
from tumorboard.reading.topics import Judged

_KEPT_TRAITS = frozenset({"mass", "ground_glass", "separate", "other", "lymphangitic", "same_part", "uptake"})
_LARGEST_MM = 250


def is_in_organ(judged: Judged) -> bool:
    """A lesion with no place at all is taken to be the one that the report is about."""
    statement = judged.statement
    if statement.role not in (Role.LESION, Role.SPREAD, Role.BENIGN) or statement.role is Role.NODE:
        return False
    if any(place.family == "part" for place in judged.places):
        return not (judged.nodal and judged.label)
    if statement.role is not Role.LESION or (judged.label and judged.nodal):
        return "lymphangitic" in judged.signals.traits or "intrapulmonary" in judged.signals.traits
    if not judged.places:  # uptake at a place that we do not know is nothing of ours
        return not (statement.head and "uptake" in statement.head.traits and judged.signals.malignant is None)
    return is_central_mass(judged)


def is_central_mass(judged: Judged) -> bool:
    """A "right hilar mass" may be the tumour or its nodes; staging decides by what else there is."""
    head, signals = judged.statement.head, judged.signals
    if not head or head.role is not Role.LESION or head not in judged.statement.core or signals.spread:
        return False
    if judged.passage.setting.method is Method.TISSUE and not any("lumen" in p.site.facets for p in judged.places):
        return False
    return "uptake" not in head.traits and all("central" in place.site.facets for place in judged.places)


def read_tumour(judged: Judged, sizes: dict[Mention, Size], anatomy: Anatomy) -> Iterator[Draft]:
    certainty, signals, statement = judged.certainty, judged.signals, judged.statement
    if certainty is None:
        return
    start, end = judged.span()
    role = _role(judged)
    traits = signals.traits & _KEPT_TRAITS
    if signals.several or (statement.head and "plural" in statement.head.traits):
        traits |= {"several"}
    head = statement.head
    if head and not any("other" in m.traits and m.start < head.start for m in statement.core):
        traits -= {"other"} if certainty is not Certainty.ABSENT else set()
    if signals.spread in (Mode.AFFIRMED, Mode.PROBABLE):
        traits |= {"metastatic"}
    if head and "residual" in head.traits:
        traits |= {"residual"}
    if "separate" in traits and not _is_called_separate(judged):
        traits -= {"separate"}
    if signals.quiet:
        traits |= {"quiet"}
    if judged.places and is_central_mass(judged):
        traits |= {"central"}
    measured = [size for size in _own_sizes(judged, sizes) if max(size.mention.values) <= _LARGEST_MM]
    whole = [size for size in measured if not _is_invasive(size)]
    largest = max((max(size.mention.values) for size in whole), default=None)
    locations = _locations(judged, anatomy)
    if len(locations) > 1 and "several" not in traits and role != "spread":
        traits |= {"spanning"}
    if not whole and any(m.concept in ("done", "treated", "history") for m in (*statement.core, *statement.comments)):
        traits |= {"recalled"}  # "right lung cancer, after surgery"
    for site, side in locations:
        lesion = " ".join(filter(None, (side, site))) or None
        if site or side or role or "residual" in traits or certainty is not Certainty.ABSENT:
            count = int(signals.number) if signals.number else None
            draft = Draft(Kind.TUMOUR, judged.passage, start, end, value=role, certainty=certainty, count=count)
            draft.size_mm, draft.traits = largest, traits
            yield _at(draft, site, side, lesion)
        if certainty in (Certainty.ABSENT, Certainty.BENIGN) or role == "spread" or "separate" in traits:
            continue
        for size in measured:
            mention = size.mention
            draft = Draft(Kind.SIZE, judged.passage, min(start, mention.start), max(end, mention.end))
            draft.value, draft.size_mm = "invasive" if _is_invasive(size) else "whole", max(mention.values)
            draft.traits = traits
            yield _at(draft, site, side, lesion)


def _is_called_separate(judged: Judged) -> bool:
    """The word must stand by its noun, and the noun be more than a form's label."""
    statement = judged.statement
    head, words = statement.head, [*statement.core, *statement.comments]
    beside = head is not None and any("separate" in m.traits and abs(head.start - m.end) < 30 for m in words)
    told = bool(statement.places) or any(m.role in (Role.SIZE, Role.MODAL, Role.QUANTITY) for m in words)
    return beside and told and not judged.passage.setting.describes_specimen


def _at(draft: Draft, site: str | None, side: Side | None, lesion: str | None) -> Draft:
    draft.site, draft.side, draft.lesion = site, side, lesion
    return draft


def _role(judged: Judged) -> str | None:
    signals = judged.signals
    if "second_primary" in signals.traits and not any(
        "second_primary" in m.traits and m.mode is Mode.POSSIBLE
        for m in (*judged.statement.core, *judged.statement.comments)
    ):
        return "second_primary"
    if signals.spread not in (None, Mode.DENIED, Mode.UNASSERTED) and "primary" not in signals.traits:
        # "Metastatic adenocarcinoma of the left lung" names the disease, and puts no deposit in that lung.
        words = [m for m in (*judged.statement.core, *judged.statement.comments) if m.role is Role.SPREAD]
        head = judged.statement.head
        names_disease = head is not None and "malignant" in head.traits and all("adjective" in m.traits for m in words)
        if head and "cancer" in head.traits and not signals.traits & {"intrapulmonary", "plural"}:
            names_disease |= all(place.mention.end == head.start for place in judged.statement.places)  # 肺腺癌转移
        if not names_disease or judged.passage.setting.method is Method.TISSUE and "separate" in signals.traits:
            return (
                "spread"
                if judged.places or "intrapulmonary" in signals.traits or "lymphangitic" in signals.traits
                else None
            )
    return "primary" if signals.traits & {"primary", "organ"} else None


def _is_invasive(size: Size) -> bool:
    return size.owner is not None and "invasive_part" in size.owner.traits


def _own_sizes(judged: Judged, sizes: dict[Mention, Size]) -> Iterator[Size]:
    statement = judged.statement
    if judged.signals.traits & {"with_collapse"}:
        return
    words = (*statement.core, *statement.comments)
    owned = [mention for mention, size in judged.passage.sizes.items() if size.owner in words and mention not in words]
    for mention in (*words, *owned):
        size = sizes.get(mention) if mention.role is Role.SIZE else None
        if size and size.sense is Sense.PRESENT and mention.mode not in (Mode.DENIED, Mode.UNASSERTED):
            follows_head = statement.head is not None and mention.start > statement.head.start
            if size.owner.role in (Role.LESION, Role.SPREAD) if size.owner else follows_head:
                yield size


def _is_one_lesion(judged: Judged, head: Mention) -> bool:
    after_heading = judged.label is not None or judged.statement.labelled
    return after_heading and head.asserted and not head.traits & {"plural", "uncounted"} and not judged.signals.several


def _side_is_the_lesions(judged: Judged) -> bool:
    """ "A left mass" or "on the left"; not "in the left parotid", where it belongs to a word that we do not know."""
    words = sorted((*judged.statement.core, *judged.statement.comments), key=lambda mention: mention.start)
    for side, after in zip(words, [*words[1:], None], strict=True):
        if side.role is Role.SIDE:
            return (after.start if after else judged.passage.sentence.end) - side.end <= 3
    return True


def _locations(judged: Judged, anatomy: Anatomy) -> list[tuple[str | None, Side | None]]:
    parts: list[Place] = [place for place in judged.places if place.family == "part"]
    loose = judged.statement.side if judged.places or _side_is_the_lesions(judged) else None
    if not parts:
        side = judged.places[0].side if judged.places else loose
        named = side or judged.places or judged.signals.traits & {"organ", "intrapulmonary", "lymphangitic"}
        return [(anatomy.organ if named else None, side)]
    head = judged.statement.head
    if [(p.name, p.side) for p in parts] == [(anatomy.organ, Side.BOTH)] and head and _is_one_lesion(judged, head):
        return [(anatomy.organ, loose)]  # under the heading "Lungs:"
    sides = {place.side for place in parts} - {None}
    only_side = sides.pop() if len(sides) == 1 else loose
    finest = [
        place
        for place in parts
        if place.name != anatomy.organ
        or not any(p.name != anatomy.organ and (place.side in (None, p.side or place.side)) for p in parts)
    ]
    return list(dict.fromkeys((place.name, place.side or only_side) for place in finest))
