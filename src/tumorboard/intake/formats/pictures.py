"""Pictures inside a typed document: which of them could hold a report's words, and reading those."""

import re
from collections.abc import Iterable, Iterator

from tumorboard.evidence import UnreadableFile
from tumorboard.intake.source import Part, Source

NOT_READ = "has a picture, which was not read"
ONLY_A_LINK = "it is only a link, and links are never followed"
UNKNOWN_FORM = "it is stored in a form that cannot be read"

_SMALLEST_PAGE = 6  # square inches
_SMALLEST_STRIP = (4, 0.3)  # inches: a line or two cut from a screen
_LENGTH = re.compile(r"(?:^|;)(width|height):(\d{1,6}(?:\.\d{1,20})?)(in|cm|mm|pt|px|%|)(?=;|$)")
_TO_AN_INCH = {"in": 1, "cm": 2.54, "mm": 25.4, "pt": 72, "px": 96, "": 96, "%": 15}


def could_hold_text(width: float, height: float) -> bool:
    """By its size on the page, in inches. Logos and signatures are smaller."""
    return width * height >= _SMALLEST_PAGE or (width >= _SMALLEST_STRIP[0] and height >= _SMALLEST_STRIP[1])


def styled_size(style: str) -> dict[str, float]:
    """The width and the height that a CSS style gives, in inches. A percentage is taken to be of a page's width."""
    lengths = _LENGTH.findall("".join(style.lower().split()))
    return {side: float(number) / _TO_AN_INCH[unit] for side, number, unit in lengths}


def with_pictures(source: Source, text: str, doubts: Iterable[str], pictures: Iterable[bytes | str]) -> Iterator[Part]:
    """A document's text, then each of its pictures: its bytes, or in their place why they cannot be had."""
    pictures = list(pictures)
    if text or not pictures:
        yield source.report(text, doubts)
    source.allowance.take_files(source.name, len(pictures))
    for number, picture in enumerate(pictures, 1):
        name = f"{source.name}, picture {number}"
        if isinstance(picture, str):
            yield UnreadableFile(name, picture)
        else:
            yield from source.read_inner(name, picture)
