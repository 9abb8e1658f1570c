"""The text layer of a PDF page, as pieces that have a place."""

import ctypes
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import pypdfium2 as pdfium

from tumorboard.intake.layout import SYMBOL_FONTS
from tumorboard.intake.scans.order import reunite_labels
from tumorboard.intake.scans.page import CELL_GAP, Line, Piece, Rectangle

_GRID = 10_000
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


def runs(text_page: pdfium.PdfTextPage) -> Iterator[Run]:
    run, new_line = None, True
    box, handle = pdfium.raw.FS_RECTF(), text_page.raw
    for index in range(text_page.count_chars()):
        character = chr(min(pdfium.raw.FPDFText_GetUnicode(handle, index) or 0xFFFD, 0x10FFFF))
        if character.isspace():
            new_line |= character in "\r\n"
            if run:
                run.characters.append(" ")
            continue
        pdfium.raw.FPDFText_GetLooseCharBox(handle, index, ctypes.byref(box))
        area = (box.left, box.bottom, box.right, box.top)
        if run is None or new_line or _is_apart(run, area):
            if run:
                yield run
            run = Run([], area, _turns(pdfium.raw.FPDFText_GetCharAngle(handle, index)), new_line)
        new_line = character == _LINE_END_HYPHEN
        run.characters.append("-" if new_line else character)
        left, bottom, right, top = run.area
        run.area = (min(left, area[0]), min(bottom, area[1]), max(right, area[2]), max(top, area[3]))
    if run:
        yield run


def lines(page: pdfium.PdfPage, found: list[Run], with_boxes: bool) -> list[Line]:
    """The page's lines in the order drawn. Text at another angle, such as a stamp in the margin, comes last."""
    lengths: Counter[int | None] = Counter()
    for run in found:
        lengths[run.turns] += len(run.characters)
    main = max(lengths, key=lengths.__getitem__, default=0)
    body: list[Line] = []
    aside: list[Line] = []
    for run in found:
        piece = Piece(run.text, *_upright(run.area, run.turns), _shown(page, run.area) if with_boxes else None)
        target = body if run.turns == main else aside
        if run.starts_line or not target:
            target.append([])
        target[-1].append(piece)
    return reunite_labels([sorted(line, key=lambda piece: piece.left) for line in body]) + aside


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


def _shown(page: pdfium.PdfPage, area: Rectangle) -> Rectangle:
    converter = pdfium.PdfPosConv(page, (0, 0, _GRID, _GRID, 0))
    corners = converter.to_bitmap(*area[:2]), converter.to_bitmap(*area[2:])
    (left, right), (top, bottom) = (
        sorted(min(max(v / _GRID, 0), 1) for v in axis) for axis in zip(*corners, strict=True)
    )
    return left, top, right, bottom
