"""RTF by striprtf, after a pass that removes what it would wrongly keep: deleted, hidden and struck-out text."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from striprtf.striprtf import rtf_to_text

from tumorboard.intake import limits
from tumorboard.intake.formats.pictures import UNKNOWN_FORM, could_hold_text, with_pictures
from tumorboard.intake.layout import STRUCK_OUT, superscript, table_row, tidy
from tumorboard.intake.source import Part, Source
from tumorboard.intake.text import decode

_TOKEN = re.compile(r"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|\\'[0-9a-fA-F]{2}|\\.|[{}]|[^\\{}]+", re.DOTALL)
_BINARY = re.compile(rb"\\bin(\d{1,10}) ?")
_SWITCHES = {
    "deleted": "deleted",
    "v": "hidden",
    "strike": "struck",
    "striked": "struck",
    "super": "raised",
    "up": "raised",
}
_DROPPED_GROUPS = {"pict", "nonshppict", "fldinst", "objdata", "fonttbl"}
# striprtf drops these groups whole. Without the word they are plain text, and the patient's name is often in them.
_UNWRAPPED = {"header", "headerl", "headerr", "headerf", "footer", "footerl", "footerr", "footerf", "footnote"}
_CELL_END, _LINE_IN_CELL = "\x1f", "\x1e"
_TWIPS_AN_INCH, _PIXELS_AN_INCH = 1440, 96


@dataclass(slots=True)
class _Picture:
    depth: int
    """Its data lies in its own group. The groups inside that hold properties."""
    words: dict[str, int] = field(default_factory=dict)
    digits: list[str] = field(default_factory=list)

    def inches(self, side: str, axis: str) -> float:
        goal, pixels = self.words.get(f"pic{side}goal", 0), self.words.get(f"pic{side}", 0)
        return (goal / _TWIPS_AN_INCH or pixels / _PIXELS_AN_INCH) * self.words.get(f"picscale{axis}", 100) / 100

    def content(self) -> bytes | str:
        with suppress(ValueError):
            if self.words.keys() & {"pngblip", "jpegblip"}:
                return bytes.fromhex("".join("".join(self.digits).split())) or UNKNOWN_FORM
        return UNKNOWN_FORM


@dataclass(slots=True)
class _State:
    deleted: bool = False
    hidden: bool = False
    struck: bool = False
    raised: bool = False
    in_table: bool = False
    in_margin: bool = False
    picture: _Picture | None = None
    dropped: str = ""
    """The kind of the group that is being passed over."""


def read(source: Source) -> Iterator[Part]:
    cleaner, original = _Cleaner(), decode(_without_binary_data(source.content))
    limits.check(source.name, original.count("\\") + original.count("{"), limits.MARKUP_TAGS, "tags")
    rtf = cleaner.clean(original)
    if rtf is None:
        raise source.damaged("RTF")
    limits.check(source.name, len(rtf), limits.PATIENT_CHARACTERS, "characters for one patient")
    try:
        text = rtf_to_text(rtf, errors="replace")  # type: ignore[no-untyped-call]
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        raise source.damaged("RTF") from error
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # \u writes surrogates one by one
    pictures = (p.content() for p in cleaner.pictures if could_hold_text(p.inches("w", "x"), p.inches("h", "y")))
    yield from with_pictures(source, tidy("\n".join(map(_row, text.split("\n")))), cleaner.doubts, pictures)


def _row(line: str) -> str:
    cells = line.replace(_LINE_IN_CELL, "\n").removesuffix(_CELL_END).split(_CELL_END)
    return table_row(cells) if _CELL_END in line else cells[0]


def _without_binary_data(content: bytes) -> bytes:
    kept, position = [], 0
    while found := _BINARY.search(content, position):
        kept.append(content[position : found.start()])
        position = found.end() + int(found[1])
    return b"".join([*kept, content[position:]])


class _Cleaner:
    def __init__(self) -> None:
        self.doubts: set[str] = set()
        self.pictures: list[_Picture] = []
        self._groups = [_State()]
        self._font = self._last_text = ""
        self._charsets: dict[str, str] = {}

    def clean(self, rtf: str) -> str | None:
        """The same document without what is not to be read; None if its outermost group never closes."""
        kept: list[str] = []
        for token in _TOKEN.finditer(rtf.lstrip()):
            if token[0] == "{":
                self._groups.append(replace(self._groups[-1]))
                kept.append("{")
            elif token[0] == "}":
                closed = self._groups.pop()
                kept.append("}")
                if closed.dropped == "fonttbl" and not self._groups[-1].dropped:
                    kept.append(self._font_table())
                if len(self._groups) == 1:
                    return "".join(kept)
            else:
                kept.append(self._word(token[1], token[2] or "") if token[1] else self._text(token[0]))
        return None

    def _font_table(self) -> str:
        """A font a line, each with its charset: on anything else striprtf's pattern is slow and pairs them wrongly."""
        fonts = "".join(f"\\f{font}\\fcharset{charset} font;\n" for font, charset in self._charsets.items())
        self._charsets.clear()
        return f"{{\\fonttbl {fonts}}}"

    def _word(self, word: str, number: str) -> str:
        state = self._groups[-1]
        if state.dropped or word in _DROPPED_GROUPS:
            self._note_picture(state, word, number)
            state.dropped = state.dropped or word
            self._note_font(word, number)
            return ""
        if word in _SWITCHES:
            setattr(state, _SWITCHES[word], number != "0")
        elif word == "plain":
            state.deleted = state.hidden = state.struck = state.raised = False
        elif word == "nosupersub":
            state.raised = False
        elif word in ("intbl", "pard"):
            state.in_table = word == "intbl"
        elif word in ("cell", "nestcell"):
            return _CELL_END
        elif word in ("par", "line") and state.in_table:
            return _LINE_IN_CELL
        elif word == "u":
            return self._text(f"\\u{number} ")
        state.in_margin |= word in _UNWRAPPED
        return "" if word in _UNWRAPPED else f"\\{word}{number} "

    def _note_picture(self, state: _State, word: str, number: str) -> None:
        if state.picture:
            state.picture.words[word] = int(number or 0)
        elif word == "pict" and not (state.dropped or state.deleted or state.hidden or state.in_margin):
            state.picture = _Picture(len(self._groups))
            self.pictures.append(state.picture)

    def _note_font(self, word: str, number: str) -> None:
        if word == "f":
            self._font = number
        elif word == "fcharset" and number not in ("1", "2"):  # "default" and "symbol" name no code page
            self._charsets[self._font] = number

    def _text(self, text: str) -> str:
        state = self._groups[-1]
        if text == "\\*":
            return text
        if state.picture and state.picture.depth == len(self._groups):
            state.picture.digits.append(text)
        if not (state.dropped or state.deleted or state.hidden or state.struck):
            before, self._last_text = self._last_text, text.strip("\r\n") or self._last_text
            return superscript(text.lstrip("\r\n"), before) if state.raised else text
        if state.struck and not (state.dropped or state.deleted) and text.strip():
            self.doubts.add(STRUCK_OUT)
        return ""
