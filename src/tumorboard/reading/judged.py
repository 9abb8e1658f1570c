"""A statement with its verdict, and with its places whether they are its own or a label's."""

from dataclasses import dataclass

from tumorboard.evidence import Certainty, Method
from tumorboard.reading.passage import Passage
from tumorboard.reading.places import Place
from tumorboard.reading.statements import Statement
from tumorboard.reading.verdict import Signals

_LABEL_IN_QUOTE = 250  # characters between a label and its verdict that one quote can span


@dataclass(slots=True, eq=False)
class Judged:
    passage: Passage
    statement: Statement
    signals: Signals
    certainty: Certainty | None
    places: list[Place]
    nodal: bool
    label: Statement | None = None
    abdominal: bool = False

    @property
    def sampled(self) -> bool:
        return self.passage.setting.method is Method.TISSUE

    @property
    def is_silent(self) -> bool:
        """It names something and gives no verdict on it."""
        counted = self.signals.ratio or any(place.ratio for place in self.statement.places)
        return self.certainty is Certainty.DESCRIBED and not counted

    def take_label(self, label: Statement) -> None:
        self.places, self.label = label.places, label
        self.nodal = self.nodal or label.is_nodal
        self.statement.side = self.statement.side or label.side

    def span(self) -> tuple[int, int]:
        words = self.statement.words
        start, end = min(m.start for m in words), max(m.end for m in words)
        if self.label and 0 < start - self.label.core[0].start < _LABEL_IN_QUOTE:
            start = self.label.core[0].start
        return start, end
