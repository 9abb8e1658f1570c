"""Pieces of text that have a place on a page, joined into a document."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median_low

from tumorboard.evidence import Box, Document
from tumorboard.intake.layout import cell_separators

Rectangle = tuple[float, float, float, float]

LONGEST_SIDE = 2400
"""The most pixels that OCR is shown. An A4 page at 200 dpi fits."""
CELL_GAP = 2
"""A gap of more than this many times the height of the text separates cells, not words."""
_PARAGRAPH_GAP = 1.5


@dataclass(frozen=True, slots=True)
class Piece:
    """A run of text on one line. Its edges are measured with the text upright, downwards from the top left."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    box: Rectangle | None = None
    """On a scan, its place in fractions of the page as that is shown."""

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def is_long(self) -> bool:
        """Long enough to be a line of prose rather than a label or a value. Chinese counts double."""
        return len(self.text.encode("gb18030", "replace")) >= 36

    def is_level_with(self, other: "Piece") -> bool:
        return abs(self.middle - other.middle) < min(self.height, other.height) / 2


Line = list[Piece]


@dataclass(slots=True)
class Page:
    lines: list[Line] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)


def join_pages(name: str, pages: Iterable[Page]) -> Document:
    texts: list[str] = []
    starts, boxes, length = [], [], 0
    for page in pages:
        starts.append(length)
        for line, ending in zip(page.lines, _line_endings(page.lines), strict=False):
            for piece, separator in zip(line, _separators(line, ending), strict=True):
                if piece.box:
                    boxes.append(Box(length, length + len(piece.text), *piece.box))
                texts += (piece.text, separator)
                length += len(piece.text) + len(separator)
    return Document(name, "".join(texts), page_starts=tuple(starts), boxes=tuple(boxes))


def page_doubts(pages: Sequence[Page]) -> tuple[str, ...]:
    numbers: dict[str, list[str]] = {}
    for number, page in enumerate(pages, 1):
        for doubt in page.doubts:
            numbers.setdefault(doubt, []).append(str(number))
    return tuple(f"{doubt} (page{'s' * (len(on) > 1)} {', '.join(on)})" for doubt, on in numbers.items())


def _line_endings(lines: Sequence[Line]) -> list[str]:
    """A blank line wherever the page leaves more room than it usually does between lines."""
    levels = [max(line, key=lambda piece: len(piece.text)).middle for line in lines]
    steps = [below - above for above, below in pairwise(levels)]
    usual = median_low([step for step in steps if step > 0] or [0])
    return [*("\n\n" if step > _PARAGRAPH_GAP * usual else "\n" for step in steps), "\n"]


def _separators(line: Line, ending: str) -> list[str]:
    apart = [after.left - before.right > CELL_GAP * before.height for before, after in pairwise(line)]
    cells = [[line[0].text]]
    for piece, starts_a_cell in zip(line[1:], apart, strict=True):
        if starts_a_cell:
            cells.append([])
        cells[-1].append(piece.text)
    between_cells = iter(cell_separators([" ".join(cell) for cell in cells]))
    return [*(next(between_cells) if starts_a_cell else " " for starts_a_cell in apart), ending]
