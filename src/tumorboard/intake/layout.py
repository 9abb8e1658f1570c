"""Paragraphs and tables as plain lines, alike for every format."""

import re
from collections.abc import Sequence
from itertools import pairwise

STRUCK_OUT = "has struck-out text, which was left out"

_LIST_MARK = re.compile(r"\(?(?:\d{1,2}|[A-Za-z])[.)、]|[-•·*☐☑☒]")
_LONGEST_LABEL = 80
_MOST_LINES_IN_A_CELL = 5

# Word stores a character of the Symbol or Wingdings font as U+F000 plus its place in that font.
_SYMBOLS = {0x3C: "<", 0x3E: ">", 0x6D: "µ", 0xA3: "≤", 0xB0: "°", 0xB1: "±", 0xB3: "≥", 0xB4: "×", 0xB7: "•"}
_TICK_BOXES = {0x6F: "☐", 0xA8: "☐", 0xFC: "✓", 0xFD: "☒", 0xFE: "☑"}
SYMBOL_FONTS = {0xF000 + place: character for place, character in (_SYMBOLS | _TICK_BOXES).items()}


def ends_with_colon(text: str) -> bool:
    return text.endswith((":", "："))


def superscript(text: str, before: str) -> str:
    """Raised text, marked where it would otherwise pass for one more digit: a footnote must not turn M1c into M1c2."""
    return f"^{text}" if text[:1].isdigit() and before[-1:].isalnum() else text


def cell_separators(cells: Sequence[str]) -> list[str]:
    """What follows each cell of a row: "label: value" for two cells, bars for more."""
    separators = [" " if ends_with_colon(cell) and ": " not in after else " | " for cell, after in pairwise(cells)]
    if len(cells) == 2:
        label = cells[0]
        if _LIST_MARK.fullmatch(label):
            separators = [" "]
        elif 0 < len(label) <= _LONGEST_LABEL and ":" not in label and "：" not in label:
            separators = [": "]
    return [*separators, ""]


def table_row(cells: Sequence[str]) -> str:
    lines = [[line.strip() for line in cell.splitlines() if line.strip()] for cell in cells]
    if not any(lines):
        return ""
    if len(cells) == 1 or max(map(len, lines)) > _MOST_LINES_IN_A_CELL:  # a table that only lays out the page
        return "\n".join(cell.strip() for cell in cells if cell.strip())
    flat = ["; ".join(cell) for cell in lines]
    return "".join(cell + separator for cell, separator in zip(flat, cell_separators(flat), strict=True)).strip()


def tidy(text: str) -> str:
    """No spaces at the end of a line, and no more than one blank line together."""
    lines = "\n".join(line.rstrip() for line in text.translate(SYMBOL_FONTS).split("\n"))
    return re.sub(r"\n{3,}", "\n\n", lines).strip()
