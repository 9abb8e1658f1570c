"""What to draw on the chest diagram, in the coordinates of templates/chest.svg.

The patient faces the reader, so their right is on the left. Nothing is drawn at a place that the record does not give:
a fact with no place here is still listed beneath the diagram.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from tumorboard.evidence import Kind, Side
from tumorboard.staging.stage import Fact, Stage

State: TypeAlias = Literal["involved", "doubtful"]

_R, _L = Side.RIGHT, Side.LEFT
_UNITS_PER_MM = 0.62
_SMALLEST, _LARGEST, _UNMEASURED = 4.0, 23.0, 9.0

_LOBES = {
    ("upper_lobe", _R): (84, 97),
    ("middle_lobe", _R): (76, 147),
    ("lower_lobe", _R): (55, 181),
    ("upper_lobe", _L): (217, 99),
    ("lower_lobe", _L): (240, 173),
}
_STATIONS: dict[tuple[str, Side | None], tuple[str, int, int]] = {
    ("station_1", _R): ("1", 121, 40),
    ("station_1", _L): ("1", 179, 40),
    ("station_2", _R): ("2", 135, 66),
    ("station_2", _L): ("2", 165, 66),
    ("station_3", None): ("3", 150, 80),
    ("station_4", _R): ("4", 135, 98),
    ("station_4", _L): ("4", 165, 98),
    ("station_5", None): ("5", 181, 107),
    ("station_6", None): ("6", 179, 85),
    ("station_7", None): ("7", 150, 132),
    ("station_8", _R): ("8", 141, 158),
    ("station_8", _L): ("8", 159, 158),
    ("station_9", _R): ("9", 130, 180),
    ("station_9", _L): ("9", 170, 180),
    ("station_10", _R): ("10", 122, 121),
    ("station_10", _L): ("10", 181, 127),
    ("station_11", _R): ("11+", 110, 140),
    ("station_11", _L): ("11+", 196, 141),
}
_DRAWN_AS = {
    **dict.fromkeys(("station_12", "station_13", "station_14"), "station_11"),
    **dict.fromkeys(("paratracheal", "level_1"), "mediastinum"),
    **dict.fromkeys(("pleural_effusion", "visceral_pleura", "parietal_pleura"), "pleura"),
    **dict.fromkeys(("rib", "vertebra", "marrow"), "bone"),
    "meninges": "brain",
}


class Spot(NamedTuple):
    x: float
    y: float
    radius: float
    doubtful: bool


class Station(NamedTuple):
    label: str
    x: int
    y: int
    state: State | None


@dataclass(slots=True)
class Chest:
    tumour: Spot | None = None
    nodules: list[Spot] = field(default_factory=list)
    stations: list[Station] = field(default_factory=list)
    shaded: dict[tuple[str, Side | None], State] = field(default_factory=dict)
    """Organs and regions, by site and side. Each stands under the side None too."""


def draw_chest(stage: Stage) -> Chest:
    chest, nodes = Chest(), dict[tuple[str, Side | None], State]()
    primary = stage.primary
    own_side = primary.side if primary and primary.side in (_R, _L) else None
    if primary and own_side:
        if centre := _LOBES.get((primary.site or "", own_side)):
            chest.tumour = Spot(*centre, _radius(primary), primary.doubtful)
        else:
            chest.shaded["lung", own_side] = _state(primary)
    # Doubtful facts first, so that a sure one at the same place draws over them.
    for fact in sorted(stage.extent, key=lambda fact: not fact.doubtful):
        site = _DRAWN_AS.get(fact.site or "", fact.site or "")
        sides = list(_sides(fact, own_side))
        if fact.kind is Kind.TUMOUR:
            chest.nodules += [_nodule(_LOBES[site, side], fact) for side in sides if (site, side) in _LOBES]
        elif fact.kind is not Kind.INVASION:
            marked = nodes if site.startswith("station") else chest.shaded
            marked |= {(site, side): _state(fact) for side in (*sides, None)}
    chest.stations = [Station(*drawn, nodes.get(place)) for place, drawn in _STATIONS.items()]
    return chest


def _sides(fact: Fact, own_side: Side | None) -> Iterator[Side]:
    said = fact.side or fact.relation
    if said == Side.BOTH:
        yield from (_R, _L)
    elif said in (_R, _L):
        yield Side(said)
    elif own_side and said in (Side.SAME, "same_part"):
        yield own_side
    elif own_side and said == Side.OPPOSITE:
        yield _L if own_side is _R else _R


def _nodule(lobe: tuple[int, int], fact: Fact) -> Spot:
    """Off the centre of its lobe, which the primary may hold."""
    x, y = lobe
    return Spot(x + (17 if x < 150 else -17), y - 24 if y < 120 else y + 14, _SMALLEST, fact.doubtful)


def _radius(fact: Fact) -> float:
    return min(max(fact.size_mm * _UNITS_PER_MM / 2, _SMALLEST), _LARGEST) if fact.size_mm else _UNMEASURED


def _state(fact: Fact) -> State:
    return "doubtful" if fact.doubtful else "involved"
