"""What a statement with no place of its own is about: the specimen or organ that an earlier label named."""

from collections.abc import Iterator
from dataclasses import dataclass

from tumorboard.evidence import Certainty, Method
from tumorboard.reading.mention import Mode, Role
from tumorboard.reading.parse import Parsed, Passage
from tumorboard.reading.places import Place
from tumorboard.reading.statements import Statement
from tumorboard.reading.verdict import Signals, judge, read_signals

_VERDICTS = (Role.LESION, Role.SPREAD, Role.BENIGN, None)


@dataclass(slots=True, eq=False)
class Judged:
    """A statement with its verdict, and its places whether its own or a label's."""

    passage: Passage
    statement: Statement
    signals: Signals
    certainty: Certainty | None
    places: list[Place]
    nodal: bool
    label: Statement | None = None
    abdominal: bool = False

    def span(self) -> tuple[int, int]:
        mentions = [*self.statement.core, *self.statement.comments]
        start, end = min(m.start for m in mentions), max(m.end for m in mentions)
        if self.label and 0 < start - self.label.core[0].start < 250:
            start = self.label.core[0].start
        return start, end


def judge_all(parsed: Parsed) -> Iterator[Judged]:
    topic = _Topic()
    for passage in parsed.passages:
        topic.enter(passage)
        for statement in passage.statements:
            signals = read_signals(statement)
            judged = Judged(
                passage, statement, signals, judge(statement, signals), statement.places, statement.is_nodal
            )
            topic.place(judged)
            yield judged


class _Topic:
    def __init__(self) -> None:
        self.label: Statement | None = None
        self.answered = False
        self.parts: dict[str, Statement] = {}
        self.part: str | None = None
        self.abdominal = False

    def enter(self, passage: Passage) -> None:
        sentence = passage.sentence
        if sentence.heading and (
            passage.setting.method is Method.TISSUE or sentence.heading.concept in ("region", "abdomen")
        ):
            self.label = None
        if sentence.heading:
            self.abdominal = sentence.heading.concept == "abdomen"
        self.part = sentence.part
        if sentence.part and passage.setting.method is Method.TISSUE:
            listed_under_label = self.label and not self.answered and self.label not in self.parts.values()
            if not listed_under_label:
                self.label, self.answered = self.parts.get(sentence.part), False

    def place(self, judged: Judged) -> None:
        statement, tissue = judged.statement, judged.passage.setting.method is Method.TISSUE
        judged.abdominal = self.abdominal
        if statement.role is Role.RELATION:
            return
        if statement.places or (statement.role is Role.NODE and not self._is_nodal_label()):
            self._name(judged, tissue)
        elif statement.labelled and statement.role is not Role.NODE and not self._is_unanswered(tissue):
            self.label = None
        elif self.label and self._applies(judged, tissue):
            judged.places, judged.label = self.label.places, self.label
            judged.nodal = judged.nodal or self.label.is_nodal
            self.answered = self.answered or judged.certainty is not Certainty.DESCRIBED
            judged.statement.side = statement.side or self.label.side

    def _is_nodal_label(self) -> bool:
        return bool(self.label and self.label.is_nodal and not self.answered)

    def _is_unanswered(self, tissue: bool) -> bool:
        return tissue and self.label is not None and not self.answered and not self.label.is_nodal

    def _name(self, judged: Judged, tissue: bool) -> None:
        statement, passage = judged.statement, judged.passage
        silent = judged.certainty is Certainty.DESCRIBED and not any(place.ratio for place in statement.places)
        silent = silent and not judged.signals.ratio
        first = statement is passage.statements[0]
        titled = first and statement.head is None and passage.setting.study is not None
        if statement.labelled or titled or (tissue and silent) or not first and not self.label:
            self.label, self.answered = statement, not silent
        elif tissue or not self._is_within_label(statement):
            self.label, self.answered = statement, True
        if tissue and silent and first and self.part:
            self.parts.setdefault(self.part, statement)
        if statement.labelled and not tissue:
            self.abdominal = any("abdominal" in place.site.facets for place in statement.places)

    def _is_within_label(self, statement: Statement) -> bool:
        return bool(self.label and {place.name for place in statement.places} <= {p.name for p in self.label.places})

    def _applies(self, judged: Judged, tissue: bool) -> bool:
        label, statement = self.label, judged.statement
        assert label
        if statement.role is Role.NODE:
            return label.is_nodal and "other" not in judged.signals.traits
        if statement.role not in _VERDICTS or judged.signals.traits & {"distant", "primary", "invasive_part"}:
            return False
        if not label.is_nodal:
            if not any("organ" in place.site.facets for place in label.places):
                return any("part" in place.site.facets for place in label.places)
            return self._is_about_organ(judged, label, tissue)
        # A node's verdict follows its label closely. After one, only "metastatic" still speaks of the node.
        spread = judged.signals.spread is not None and judged.signals.spread is not Mode.DENIED
        return tissue and (not self.answered or (spread and label.labelled)) and "label" not in judged.signals.traits

    def _is_about_organ(self, judged: Judged, label: Statement, tissue: bool) -> bool:
        if tissue:
            return not self.answered and label.role is not Role.THING
        traits = judged.signals.traits
        if "organ" in traits or any("structure" in place.site.facets for place in label.places):
            return False
        return (
            label.labelled
            or label.head is None
            or bool(traits & {"plural", "other"})
            or judged.signals.spread is not None
        )
