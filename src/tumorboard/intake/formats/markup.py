"""The visible text of HTML, and of the narrative of CDA and FHIR, which borrow its shape."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from tumorboard.intake.formats.pictures import could_hold_text, styled_size
from tumorboard.intake.layout import STRUCK_OUT, superscript, table_row, tidy

_PARAGRAPHS = {"p", "paragraph", "h1", "h2", "h3", "h4", "h5", "h6", "table", "ul", "ol", "list", "pre", "blockquote"}
_LINES = {"div", "li", "item", "dt", "dd", "caption", "section", "article", "header", "footer", "hr", "center", "form"}
_CELLS = {"td", "th"}
_UNSEEN = {"head", "title", "script", "style", "template", "noscript", "svg", "xml"}
_STRUCK = {"s", "strike", "del"}
_HIDING_STYLE = re.compile(r"display:none|visibility:hidden")
_PICTURES = {"img": "src", "embed": "src", "iframe": "src", "frame": "src", "object": "data"}
_ORNAMENT = re.compile("logo|icon|signature|spacer|banner|barcode|letterhead", re.IGNORECASE)
_SHORTEST_PICTURE_OF_TEXT = 2000  # characters of Base64
_DEEPEST_TABLE = 100
_SPACES = re.compile(r"[ \t\r\n\f]+")


@dataclass(frozen=True, slots=True)
class _Open:
    tag: str = ""
    hidden: bool = False
    verbatim: bool = False


@dataclass(slots=True)
class VisibleText:
    """Takes a parser's `start`, `data` and `end` events; `close` gives the text."""

    doubts: set[str] = field(default_factory=set)
    pictures: list[str] = field(default_factory=list)
    """The address of each picture or embedded file that could hold text."""
    _open: list[_Open] = field(default_factory=lambda: [_Open()])
    _buffers: list[list[str]] = field(default_factory=lambda: [[]])
    """The page's text, then that of each cell that is open."""
    _rows: list[list[str]] = field(default_factory=list)

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._buffers) > _DEEPEST_TABLE:  # each level copies the text of all those inside it
            raise RecursionError
        parent, style = self._open[-1], "".join(attributes.get("style", "").lower().split())
        hidden = parent.hidden or self._hides(tag, attributes, style)
        self._open.append(_Open(tag, hidden, parent.verbatim or tag in ("pre", "textarea") or ":pre" in style))
        if hidden:
            return
        self._separate(tag)
        if (address := attributes.get(_PICTURES.get(tag, ""), "").strip()) and _could_hold_text(address, attributes):
            self.pictures.append(address)
        if tag == "tr":
            self._rows.append([])
        elif tag in _CELLS:
            self._buffers.append([])
        else:
            self._write(self._mark(tag, attributes))

    def data(self, text: str) -> None:
        if self._open[-1].hidden:
            return
        if self._open[-1].tag == "sup":
            self._write(superscript(text, self._tail()))
        elif self._open[-1].verbatim:
            self._write(text.replace("\r\n", "\n"))
        else:
            text = _SPACES.sub(" ", text)
            self._write(text.lstrip(" ") if self._tail()[-1:] in " \n" else text)

    def end(self, _tag: str) -> None:
        closed = self._open.pop()
        if closed.hidden:
            return
        if closed.tag in _CELLS:
            cell = "".join(self._buffers.pop())
            if self._rows:
                self._rows[-1].append(cell)
            else:
                self._write(f"{cell}\n")
        elif closed.tag == "tr":
            self._write(table_row(self._rows.pop()))
        self._separate(closed.tag)

    def close(self) -> str:
        while len(self._open) > 1:
            self.end("")
        return tidy("".join(self._buffers[0]).replace("\xa0", " "))

    def _hides(self, tag: str, attributes: Mapping[str, str], style: str) -> bool:
        if tag in _STRUCK or "line-through" in style:
            self.doubts.add(STRUCK_OUT)
            return True
        return (
            tag in _UNSEEN
            or "hidden" in attributes
            or attributes.get("revised") == "delete"
            or (tag == "option" and "selected" not in attributes)
            or bool(_HIDING_STYLE.search(style))
        )

    def _mark(self, tag: str, attributes: Mapping[str, str]) -> str:
        if tag == "input":
            kind = attributes.get("type", "text").lower()
            if kind in ("checkbox", "radio"):
                return "☒ " if "checked" in attributes else "☐ "
            return attributes.get("value", "") if kind in ("text", "number") else ""
        return {"br": "\n", "li": "- ", "item": "- "}.get(tag, "")

    def _separate(self, tag: str) -> None:
        wanted = 2 if tag in _PARAGRAPHS else 1 if tag in _LINES or tag == "tr" else 0
        if wanted and (tail := self._tail()) and tail != "- ":
            self._write("\n" * (wanted - (len(tail) - len(tail.rstrip("\n")))))

    def _tail(self) -> str:
        return "".join(piece[-2:] for piece in self._buffers[-1][-2:])[-2:]

    def _write(self, text: str) -> None:
        if text:
            self._buffers[-1].append(text)


def _could_hold_text(address: str, attributes: Mapping[str, str]) -> bool:
    """By its size where the page gives one, else unless it is named as an ornament or is tiny."""
    size = styled_size(";".join(f"{side}:{attributes.get(side)}" for side in ("width", "height")))
    size |= styled_size(attributes.get("style", ""))
    if size:
        longest = max(size.values())
        return could_hold_text(size.get("width", longest), size.get("height", longest))
    inline = address.startswith("data:")
    names = (*(attributes.get(name, "") for name in ("alt", "class", "id")), "" if inline else address)
    return not any(map(_ORNAMENT.search, names)) and not (inline and len(address) < _SHORTEST_PICTURE_OF_TEXT)


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def narrative(element: Element) -> str:
    page = VisibleText()

    def visit(node: Element) -> None:
        page.start(local_name(node), node.attrib)
        page.data(node.text or "")
        for child in node:
            visit(child)
            page.data(child.tail or "")
        page.end(local_name(node))

    visit(element)
    return page.close()
