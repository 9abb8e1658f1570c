"""Reading order. A scan has none of its own; a PDF has the order of drawing, which is right except in forms."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from tumorboard.intake.layout import ends_with_colon
from tumorboard.intake.scans.page import CELL_GAP, Line, Piece

_FEWEST_LINES_IN_COLUMNS = 3


def by_position(pieces: Iterable[Piece]) -> list[Line]:
    """Top to bottom and left to right, but prose that is set in two columns is read a column at a time."""
    lines: list[Line] = []
    rows, start = _rows(pieces), 0
    while start < len(rows):
        end = start + 1
        if (gutter := _gutter(rows[start])) is not None:
            while start and lines[-1] is rows[start - 1] and _are_headings(rows[start - 1], gutter):
                start -= 1
                lines.pop()
            while end < len(rows) and not any(piece.left < gutter < piece.right for piece in rows[end]):
                end += 1
        lines += _columns(rows[start:end], gutter)
        start = end
    return _lift_labels(lines)


def _lift_labels(rows: list[Line]) -> list[Line]:
    """A label that is centred beside a wrapped cell goes before the cell's first line, not inside its sentence."""
    for index in range(len(rows) - 2, -1, -1):
        above, (label, *rest) = rows[index], rows[index + 1]
        following = rest or next(filter(None, rows[index + 2 : index + 3]), [])
        if len(above) == 1 and following and label.right < above[0].left and _runs_on(above[0], following[0]):
            rows[index : index + 2] = [[label, *above], rest]
    return [row for row in rows if row]


def _runs_on(above: Piece, below: Piece) -> bool:
    unfinished = above.is_long and not above.text.endswith((".", "。"))
    return unfinished and _is_under(above, below) and not below.text[0].isupper()


def _rows(pieces: Iterable[Piece]) -> list[Line]:
    rows: list[Line] = []
    for piece in sorted(pieces, key=lambda piece: piece.middle):
        if rows and piece.is_level_with(rows[-1][0]):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [sorted(row, key=lambda piece: piece.left) for row in rows]


def _gutter(row: Line) -> float | None:
    prose = ((a, b) for a, b in pairwise(row) if a.is_long and b.is_long and not ends_with_colon(a.text))
    return next((right.left - right.height / 2 for _, right in prose), None)


def _are_headings(row: Line, gutter: float) -> bool:
    return len(row) == 2 and row[0].right < gutter < row[1].left and (row[1].left - gutter) < row[1].height


def _columns(rows: list[Line], gutter: float | None) -> list[Line]:
    if gutter is None or sum(_gutter(row) is not None for row in rows) < _FEWEST_LINES_IN_COLUMNS:
        return rows
    pieces = [piece for row in rows for piece in row]
    return _rows(p for p in pieces if p.left < gutter) + _rows(p for p in pieces if p.left >= gutter)


def reunite_labels(lines: Sequence[Line]) -> list[Line]:
    """Put each value beside its label. A form draws all its labels first, which would part "Invasion:" from "No"."""
    labels = {_level(line[0]): index for index, line in reversed(list(enumerate(lines))) if _is_label(lines, index)}
    blocks = {index: [line] for index, line in enumerate(lines)}
    moved_to: dict[int, int] = {}
    for index, line in enumerate(lines):
        follows = index > 0 and _is_under(lines[index - 1][-1], line[0]) and lines[index - 1][-1].is_long
        levels = (_level(line[0]) + offset for offset in (0, -1, 1))
        label = next((labels[at] for at in levels if at in labels and _answers(line, lines[labels[at]])), None)
        if label is not None and label in blocks and (not follows or index - 1 in moved_to):
            value = line[0]
            own_cell = replace(value, left=max(value.left, lines[label][0].right + (CELL_GAP + 1) * value.height))
            blocks[label][0] = [*blocks[label][0], own_cell, *line[1:]]
        elif follows and (label := moved_to.get(index - 1)) is not None and label in blocks:
            blocks[label].append(line)
        else:
            continue
        moved_to[index] = label
        _, *carried = blocks.pop(index)
        blocks[label] += carried
    return [line for block in blocks.values() for line in block]


def _level(piece: Piece) -> int:
    return round(piece.middle / 4)


def _is_under(above: Piece, below: Piece) -> bool:
    return 0 < below.middle - above.middle < 2 * above.height and abs(below.left - above.left) < 2 * above.height


def _is_label(lines: Sequence[Line], index: int) -> bool:
    """Alone on its line, and neither the heading nor the last line of a paragraph."""
    piece, *others = lines[index]
    before, after = lines[max(index - 1, 0)][0], lines[min(index + 1, len(lines) - 1)][0]
    in_prose = (_is_under(before, piece) and _is_prose(before)) or (_is_under(piece, after) and _is_prose(after))
    return not (others or in_prose or _is_prose(piece))


def _is_prose(piece: Piece) -> bool:
    return piece.is_long and not ends_with_colon(piece.text)


def _answers(line: Line, label_line: Line) -> bool:
    value, label = line[0], label_line[0]
    fits = ends_with_colon(label.text) or not value.is_long
    return fits and value.left >= label.right and value.is_level_with(label) and not ends_with_colon(value.text)
