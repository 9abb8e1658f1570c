"""The syntax of HL7 v2: framing, delimiters and escapes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tumorboard.intake.text import decode

_CHARSETS = {"UNICODE UTF-8": "utf-8", "GB 18030-2000": "gb18030", "BIG-5": "big5"}
_CHARSET_FIELD = 18
_HEADER = re.compile(r"MSH([^\w\s])[^\w\s]{4}")
_SEGMENT_END = re.compile(r"\r\n|[\r\n\x0b\x1c]")  # the last two frame a message in MLLP
_SEGMENT_NAME = re.compile(r"[A-Z][A-Z0-9]{2}")
_NEW_LINE = re.compile(r"\.(?:br|ce|sp ?\d*)")
_STYLE = re.compile(r"[HN]|\.(?:fi|nf|(?:in|ti) ?[+-]?\d*)")
_BYTES = re.compile(r"X(?:[0-9A-Fa-f]{2})+")


@dataclass(frozen=True, slots=True)
class Encoding:
    """The delimiters and charset that a message declares."""

    field: str
    component: str
    repeat: str
    escape: str
    subcomponent: str
    charset: str | None

    def unescape(self, value: str) -> str:
        mark = re.escape(self.escape)
        return re.sub(rf"{mark}([FSTREHN]|X[0-9A-Fa-f]+|\.[a-z]{{2}}[ +\d-]{{0,5}}){mark}", self._meaning, value)

    def _meaning(self, escape: re.Match[str]) -> str:
        code = escape[1]
        if _NEW_LINE.fullmatch(code):
            return "\n"
        if _STYLE.fullmatch(code):
            return ""
        if code.startswith(".sk"):
            return " "
        if _BYTES.fullmatch(code):
            return decode(bytes.fromhex(code[1:]), self.charset)
        delimiters = {"F": self.field, "S": self.component, "T": self.subcomponent, "R": self.repeat, "E": self.escape}
        return delimiters.get(code, escape[0])


@dataclass(frozen=True, slots=True)
class Segment:
    fields: list[str]
    """Numbered as in the standard: the name is field 0."""
    encoding: Encoding

    @property
    def name(self) -> str:
        return self.fields[0]

    def raw(self, field: int) -> str:
        value = self.fields[field] if field < len(self.fields) else ""
        return "" if value == '""' else value

    def text(self, field: int) -> str:
        """A field as prose: a line for each repeat, and a bare component mark left as it is."""
        return "\n".join(map(self.encoding.unescape, self.raw(field).split(self.encoding.repeat)))

    def repeats(self, field: int) -> list[list[str]]:
        return [
            [self.encoding.unescape(part) for part in repeat.split(self.encoding.component)]
            for repeat in self.raw(field).split(self.encoding.repeat)
        ]

    def get(self, field: int, component: int = 1) -> str:
        components = self.repeats(field)[0]
        return components[component - 1].strip() if component <= len(components) else ""


def declared_charset(content: bytes) -> str | None:
    head = content[:4096].decode("latin-1")
    if not (header := _HEADER.search(head)):
        return None
    fields = _SEGMENT_END.split(head[header.start() :])[0].split(header[1])
    name = fields[_CHARSET_FIELD - 1].split("~")[0].strip().upper() if len(fields) >= _CHARSET_FIELD else ""
    return f"iso8859-{name[5:]}" if name.startswith("8859/") else _CHARSETS.get(name, name or None)


def messages(text: str, charset: str | None) -> Iterator[list[Segment]]:
    encoding, lines = None, list[list[str]]()
    for line in _SEGMENT_END.split(text):
        line = line.lstrip("\ufeff")
        if _HEADER.match(start := line.lstrip()):
            if encoding:
                yield _segments(lines, encoding)
            encoding = Encoding(start[3], start[4], start[5], start[6], start[7], charset)
            lines = [[f"MSH{encoding.field}{start[3:]}"]]  # MSH-1 is the separator itself
        elif encoding and _SEGMENT_NAME.fullmatch(line.lstrip()[:4].removesuffix(encoding.field)):
            lines.append([line.lstrip()])
        elif encoding and line.strip():  # a line break that the sender left inside a field
            lines[-1].append(line)
    if encoding:
        yield _segments(lines, encoding)


def _segments(lines: list[list[str]], encoding: Encoding) -> list[Segment]:
    return [Segment("\n".join(line).split(encoding.field), encoding) for line in lines]
