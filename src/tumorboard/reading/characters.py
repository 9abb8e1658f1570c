"""Character-for-character spellings. Neither function changes a text's length, so offsets survive them."""

import tomllib
from importlib.resources import files

_PAIRS = tomllib.loads((files("tumorboard.reading") / "words" / "characters.toml").read_text(encoding="utf-8"))
_CHINESE_COMMA = 0xFF0C  # kept: it ends a clause, which the Latin comma need not

_FOLD = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F) if wide != _CHINESE_COMMA} | {
    ord(pair[0]): ord(pair[1]) for pairs in _PAIRS.values() for pair in pairs
}
_MISREAD = str.maketrans("-i1", " ll")


def fold(text: str) -> str:
    """Lower case, with one spelling for full-width, typographic and traditional characters."""
    return (text if text.isascii() else text.translate(_FOLD)).lower()


def searchable(folded: str) -> str:
    """What terms are looked up in: hyphens are spaces, and the letters that OCR confuses are one letter."""
    return folded.translate(_MISREAD)


def is_chinese(character: str) -> bool:
    return character >= "\u2e80"
