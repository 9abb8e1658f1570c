"""HTML as a browser would show it. Nothing that it links to is fetched."""

import base64
import re
from collections.abc import Iterator

from lxml import etree

from tumorboard.intake import limits
from tumorboard.intake.formats.markup import VisibleText
from tumorboard.intake.formats.own_output import refuse_own_output
from tumorboard.intake.formats.pictures import ONLY_A_LINK, UNKNOWN_FORM, with_pictures
from tumorboard.intake.source import Part, Source
from tumorboard.intake.text import decode

_CHARSET = re.compile(rb"""(?:charset|encoding) ?= ?["']?([\w-]{1,30})""", re.IGNORECASE)
_GENERATOR = re.compile(r"""<meta name=["']generator["'] content=["']([^"']{1,100})""", re.IGNORECASE)


def read(source: Source) -> Iterator[Part]:
    declared = _CHARSET.search(source.content[:2048])
    html = decode(source.content, source.charset or (declared[1].decode() if declared else None))
    if generator := _GENERATOR.search(html[:4096]):
        refuse_own_output(source, generator[1])
    text, page = visible_text(source, html)
    doubts = sorted(page.doubts)
    lowered = html.lower()
    if "<body" in lowered and "</body" not in lowered and "</html" not in lowered:
        doubts.append("has no closing tag, so it may be cut short")
    yield from with_pictures(source, text, doubts, map(_picture, dict.fromkeys(page.pictures)))


def _picture(address: str) -> bytes | str:
    kind, _, data = address.partition(",")
    if not kind.startswith("data:"):
        return ONLY_A_LINK
    if not kind.endswith(";base64"):
        return UNKNOWN_FORM
    try:
        return base64.b64decode(data + "==")
    except ValueError:
        return "its Base64 data is damaged or cut short"


def visible_text(source: Source, html: str) -> tuple[str, VisibleText]:
    limits.check(source.name, html.count("<"), limits.MARKUP_TAGS, "tags")
    page = VisibleText()
    parser = etree.HTMLParser(target=page, encoding="utf-8", no_network=True, huge_tree=True)
    text: str = etree.fromstring(html.encode(errors="replace"), parser)
    return text, page
