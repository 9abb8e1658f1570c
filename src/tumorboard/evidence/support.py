"""The three kinds of evidence, and the one function that verifies them."""

import datetime
import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

from tumorboard.evidence.document import Document, Quote
from tumorboard.evidence.errors import UnverifiedEvidence


@dataclass(frozen=True, slots=True)
class Measurement:
    """A number taken from an image, with the points that it was taken between."""

    image: str
    name: str
    value: float
    unit: str
    points: tuple[tuple[float, ...], ...]

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": "measurement",
            "image": self.image,
            "name": self.name,
            "value": self.value,
            "unit": self.unit,
            "points": [list(point) for point in self.points],
        }


@dataclass(frozen=True, slots=True)
class Correction:
    """A clinician's word: who said it, when and why."""

    author: str
    when: datetime.datetime
    reason: str

    def to_json(self) -> dict[str, Any]:
        return {"kind": "correction", "author": self.author, "when": self.when.isoformat(), "reason": self.reason}


Evidence: TypeAlias = Quote | Measurement | Correction


def verify(evidence: Iterable[Evidence], documents: Iterable[Document], images: Collection[str] = ()) -> None:
    """Raise `UnverifiedEvidence` unless the sources bear out every item, whoever produced it."""
    texts = {document.name: document.text for document in documents}
    for item in evidence:
        match item:
            case Quote():
                text = texts.get(item.document, "")
                if not 0 <= item.start < item.end <= len(text) or text[item.start : item.end] != item.quote:
                    raise UnverifiedEvidence(f"The quote at {item.start}:{item.end} is not in {item.document}.")
            case Measurement():
                if item.image not in images or not item.points or not math.isfinite(item.value):
                    raise UnverifiedEvidence(f"The measurement {item.name} has no place in {item.image}.")
            case Correction():
                if not item.author.strip() or not item.reason.strip():
                    raise UnverifiedEvidence("A correction needs an author and a reason.")
