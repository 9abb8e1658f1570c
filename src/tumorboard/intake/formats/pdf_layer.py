"""The text layer of a PDF page, as pieces that have a place."""

import ctypes
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, product
from typing import NamedTuple

import pypdfium2 as pdfium

from tumorboard.intake.layout import SYMBOL_FONTS, superscript
from tumorboard.intake.scans.order import by_position, reunite_labels
from tumorboard.intake.scans.page import CELL_GAP, Line, Piece, Rectangle

_GRID = 10_000
_OVERDRAWN_SHARE = 0.1
_NEIGHBOURS = tuple(product((-1, 0, 1), repeat=2))
_LINE_END_HYPHEN = "\x02"  # PDFium's mark for a hyphen at the end of a line, whose line break it leaves out


@dataclass(slots=True)
class Run:
    """Characters that follow each other closely. `area` is left, bottom, right and top in the page's own units."""

    characters: list[str]
    area: Rectangle
    turns: int | None
    """Quarter turns clockwise from upright; None for slanted text, such as a watermark."""
    starts_line: bool

    @property
    def text(self) -> str:
        text = "".join(self.characters).strip().translate(SYMBOL_FONTS)
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


@dataclass(frozen=True, slots=True)
class Layer:
    runs: list[Run]
    in_strips: bool
    """Some printer drivers draw a page in overlapping strips, which cut words and repeat them."""


class _Glyph(NamedTuple):
    position: int
    character: str
    area: Rectangle
    space_before: str


def read_layer(text_page: pdfium.PdfTextPage) -> Layer:
    glyphs = list(_glyphs(text_page))
    repeated = set(_drawn_again(glyphs))
    in_strips = len(repeated) > _OVERDRAWN_SHARE * len(glyphs)
    runs: list[Run] = []
    broken = True
    for previous, glyph in pairwise(glyphs[:1] + glyphs):
        if in_strips and glyph.position in repeated:
            broken = True
            continue
        # PDFium also breaks the line around raised or lowered text.
        space = "" if glyph.space_before == "\n" and _touches(previous.area, glyph.area) else glyph.space_before
        new_line = broken or space == "\n"
        if new_line or _is_apart(runs[-1], glyph.area):
            angle = pdfium.raw.FPDFText_GetCharAngle(text_page, glyph.position)
            runs.append(Run([], glyph.area, _turns(angle), new_line))
        broken = glyph.character == _LINE_END_HYPHEN
        text = space + ("-" if broken else glyph.character)
        raised = runs[-1].characters and runs[-1].turns == 0 and _is_raised(glyph.area, previous.area)
        runs[-1].characters += superscript(text, previous.character) if raised else text
        runs[-1].area = _union(runs[-1].area, glyph.area)
    return Layer(runs, in_strips)


def _glyphs(text_page: pdfium.PdfTextPage) -> Iterator[_Glyph]:
    box, handle, space = pdfium.raw.FS_RECTF(), text_page.raw, ""
    for position in range(text_page.count_chars()):
        character = chr(min(pdfium.raw.FPDFText_GetUnicode(handle, position) or 0xFFFD, 0x10FFFF))
        if character.isspace():
            space = "\n" if character in "\r\n" else space or " "
            continue
        pdfium.raw.FPDFText_GetLooseCharBox(handle, position, ctypes.byref(box))
        area = (box.left, box.bottom, box.right, box.top)
        yield _Glyph(position, character, area if math.isfinite(sum(area)) else (0, 0, 0, 0), space)
        space = ""


def _drawn_again(glyphs: list[_Glyph]) -> Iterator[int]:
    """The positions of the characters that lie where the same one already does."""
    drawn: dict[tuple[str, int, int], _Glyph] = {}
    for glyph in glyphs:
        left, bottom, right, top = glyph.area
        x, y, reach = round(left / 2), round(bottom / 2), min(right - left, top - bottom) / 2
        near = filter(None, (drawn.get((glyph.character, x + dx, y + dy)) for dx, dy in _NEIGHBOURS))
        # The letters of a ligature such as "ff" share one box, and follow each other.
        if any(old.position < glyph.position - 1 and math.dist(old.area[:2], (left, bottom)) < reach for old in near):
            yield glyph.position
        else:
            drawn[glyph.character, x, y] = glyph


def lines(page: pdfium.PdfPage, layer: Layer, with_boxes: bool) -> list[Line]:
    """The page's lines in reading order. Text at another angle, such as a stamp in the margin, comes last."""
    lengths: Counter[int | None] = Counter()
    for run in layer.runs:
        lengths[run.turns] += len(run.characters)
    main = max(lengths, key=lengths.__getitem__, default=0)
    body: list[Line] = []
    aside: list[Line] = []
    for run in layer.runs:
        piece = Piece(run.text, *_upright(run.area, run.turns), _shown(page, run.area) if with_boxes else None)
        target = body if run.turns == main else aside
        if run.starts_line or not target:
            target.append([])
        target[-1].append(piece)
    if layer.in_strips or main != 0:  # PDFium shuffles the lines of text that runs sideways
        return [_mend_words(line) for line in by_position(piece for line in body for piece in line)] + aside
    return reunite_labels([sorted(line, key=lambda piece: piece.left) for line in body]) + aside


def _mend_words(line: Line) -> Line:
    mended = line[:1]
    for piece in line[1:]:
        last = mended[-1]
        if piece.left - last.right < piece.height / 10:
            box = last.box and piece.box and _union(last.box, piece.box)
            mended[-1] = replace(last, text=last.text + piece.text, right=piece.right, box=box)
        else:
            mended.append(piece)
    return mended


def _union(a: Rectangle, b: Rectangle) -> Rectangle:
    return min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3])


def _turns(angle: float) -> int | None:
    quarters = angle / (math.pi / 2)
    return round(quarters) % 4 if abs(quarters - round(quarters)) < 0.2 else None


def _upright(area: Rectangle, turns: int | None) -> Rectangle:
    left, top, right, bottom = area[0], -area[3], area[2], -area[1]
    for _ in range(turns or 0):
        left, top, right, bottom = top, -right, bottom, -left
    return left, top, right, bottom


def _is_apart(run: Run, area: Rectangle) -> bool:
    left, top, right, bottom = _upright(run.area, run.turns)
    next_left, _, next_right, _ = _upright(area, run.turns)
    return max(next_left - right, left - next_right) > CELL_GAP * (bottom - top) > 0


def _touches(before: Rectangle, area: Rectangle) -> bool:
    height = max(before[3] - before[1], area[3] - area[1])
    return abs(area[0] - before[2]) < height / 10 and abs(area[1] - before[1]) < 0.7 * height


def _is_raised(area: Rectangle, before: Rectangle) -> bool:
    height = before[3] - before[1]
    return area[3] - area[1] < 0.8 * height and area[1] - before[1] > 0.25 * height


def _shown(page: pdfium.PdfPage, area: Rectangle) -> Rectangle:
    converter = pdfium.PdfPosConv(page, (0, 0, _GRID, _GRID, 0))
    corners = converter.to_bitmap(*area[:2]), converter.to_bitmap(*area[2:])
    (left, right), (top, bottom) = (
        sorted(min(max(v / _GRID, 0), 1) for v in axis) for axis in zip(*corners, strict=True)
    )
    return left, top, right, bottom
