"""The links from a claim on the page to its words in the source documents."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from tumorboard.evidence import Document, Evidence, Quote


class Stop(NamedTuple):
    """Where a link lands: the start of one quote, the `place`th of the `total` in its citation."""

    citation: int
    place: int
    total: int


class Stretch(NamedTuple):
    """A run of text that lies wholly inside, or wholly outside, each quote."""

    text: str
    citations: list[int]
    stops: list[Stop]
    page: int | None
    """The number of the page that begins here, after the first."""


class Citations:
    """Numbers each distinct set of quotes as the page is written, and then marks them in the documents."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[Quote, ...], int] = {}
        self._by_document: defaultdict[str, list[tuple[Quote, Stop]]] = defaultdict(list)

    def cite(self, evidence: Iterable[Evidence]) -> int | None:
        quotes = tuple(dict.fromkeys(item for item in evidence if isinstance(item, Quote)))
        if not quotes:
            return None
        if quotes not in self._numbers:
            number = self._numbers[quotes] = len(self._numbers) + 1
            for place, quote in enumerate(quotes, start=1):
                self._by_document[quote.document].append((quote, Stop(number, place, len(quotes))))
        return self._numbers[quotes]

    @property
    def numbers(self) -> Iterable[int]:
        return self._numbers.values()

    def stretches(self, document: Document) -> Iterator[Stretch]:
        """The whole text, cut wherever a quote begins or ends, since quotes overlap and elements cannot."""
        opening, closing = defaultdict[int, list[Stop]](list), defaultdict[int, list[int]](list)
        for quote, stop in self._by_document[document.name]:
            opening[quote.start].append(stop)
            closing[quote.end].append(stop.citation)
        pages = {start: number for number, start in enumerate(document.page_starts[1:], start=2)}
        inside = Counter[int]()
        for start, end in pairwise(sorted({0, len(document.text), *opening, *closing, *pages})):
            inside += Counter(stop.citation for stop in opening[start])
            inside -= Counter(closing[start])
            yield Stretch(document.text[start:end], sorted(inside), opening[start], pages.get(start))
