"""In pathology, a verdict with no place of its own is about the specimen that a label named."""

from tumorboard.evidence import Certainty
from tumorboard.evidence.finding import NEGATIVE
from tumorboard.reading.judged import Judged
from tumorboard.reading.mention import Mode, Role
from tumorboard.reading.passage import Passage
from tumorboard.reading.setting import Genre
from tumorboard.reading.statements import Statement

_ANSWERS = (Certainty.DEFINITE, Certainty.PROBABLE, Certainty.BENIGN, Certainty.ABSENT)
VERDICTS = (Role.LESION, Role.SPREAD, Role.BENIGN, None)
_VERDICT_WITHIN = 2  # sentences after its label


class Specimens:
    def __init__(self) -> None:
        self.label: Statement | None = None
        self.answered = False
        self.age = 0
        self.part: str | None = None
        self.parts: dict[str, Statement] = {}
        self.named: list[Statement] = []
        self.is_resection = False
        self.stations_follow = False

    @property
    def only(self) -> Statement | None:
        """A report on one specimen is about it throughout, whatever headings come between."""
        alone = len(self.named) == 1 and self.named[0].places and not self.is_resection
        return self.named[0] if alone else None

    def enter(self, passage: Passage) -> None:
        sentence = passage.sentence
        self.part, self.age = sentence.part, self.age + 1
        self.is_resection |= any(m.concept == "resection" or "margin" in m.traits for m in sentence.mentions)
        if passage.setting.genre is Genre.NOTE and (passage.setting.study or not self._is_waiting()):
            self.label = None
        if sentence.heading:
            if sentence.heading.concept in ("gross", "body") and self._awaits_node():
                self.age += _VERDICT_WITHIN
            else:
                self.label = self.only
        if sentence.part and not (self._is_waiting() and self.label not in self.parts.values()):
            self.label, self.answered, self.age = self.parts.get(sentence.part, self.only), False, 0

    def place(self, judged: Judged) -> None:
        statement = judged.statement
        if judged.nodal and statement.role is Role.LESION and judged.passage.setting.describes_specimen:
            judged.places, judged.nodal = [], False  # a "peribronchial mass" on the cutting board is the tumour
        elif statement.role is Role.RELATION:
            if not statement.places and not statement.about and self._awaits_node():
                self._lend(judged)
        elif statement.places or (statement.role is Role.NODE and not self._awaits_node()):
            self._name(judged)
        elif statement.labelled and statement.role is not Role.NODE and not self._is_same_label(judged):
            self._open_field(judged)
        elif self.label and self._applies(judged, self.label):
            self._lend(judged)

    def _is_waiting(self) -> bool:
        return bool(self.label and self.label.labelled and not self.answered and self.age <= _VERDICT_WITHIN)

    def _awaits_node(self) -> bool:
        return bool(self.label and self.label.is_nodal and (not self.answered or self.only))

    def _is_same_label(self, judged: Judged) -> bool:
        """ "Level 7; biopsy:" is one label, and "Diagnosis:" names no other specimen if there is but one."""
        names_nothing = judged.statement.head is None and self.part is not None
        return self.only is not None or names_nothing or (judged.passage.setting.study is not None and self.age == 1)

    def _open_field(self, judged: Judged) -> None:
        """A form's field, such as "Tumour size:", stays under its lobe and ends a node's label."""
        label = self.label
        if label and label.is_part:
            if "primary" in judged.signals.traits and not judged.statement.side:
                self._lend(judged)
        elif label and (self.answered or label.is_nodal):
            self.label = None

    def _lend(self, judged: Judged) -> None:
        assert self.label
        judged.take_label(self.label)
        self.answered = self.answered or judged.certainty in _ANSWERS

    def _name(self, judged: Judged) -> None:
        statement, passage = judged.statement, judged.passage
        if self.stations_follow and judged.nodal and statement.head is None and judged.is_silent:
            judged.certainty = Certainty.DEFINITE  # "Nodes involved: 2", and then their stations
        self.stations_follow = judged.nodal and not statement.places and judged.certainty is Certainty.DEFINITE
        is_new = not self.named or not statement.names <= self.named[0].names
        if passage.setting.genre is Genre.PATHOLOGY and len(self.named) < 2 and is_new:
            self.named.append(statement)
        if self.part and statement is passage.statements[0] and (judged.is_silent or statement.labelled):
            self.parts.setdefault(self.part, statement)
        is_label = statement.labelled or passage.setting.study or self.part or statement.role is Role.FLUID
        if (is_label or statement.is_nodal or statement.is_part) and (
            judged.certainty or statement.labelled
        ):  # "the pleura is smooth" opens no specimen
            self.label, self.answered, self.age = statement, not judged.is_silent, 0

    def _applies(self, judged: Judged, label: Statement) -> bool:
        role, traits = judged.statement.role, judged.signals.traits
        if role is Role.NODE:
            return label.is_nodal and "other" not in traits
        if role not in VERDICTS or "distant" in traits:
            return False
        if label.is_part:
            return True
        if traits & {"primary", "invasive_part"} and not (self.only and "cancer" in traits):
            return False
        if label.is_nodal:
            return self._is_node_verdict(judged, label)
        return bool(self.only or not self.answered) and label.role is not Role.THING

    def _is_node_verdict(self, judged: Judged, label: Statement) -> bool:
        """A node's verdict follows its label closely. After one, only "metastatic" still speaks of the node."""
        statement, signals = judged.statement, judged.signals
        if self.only:
            return True
        close = self.age <= _VERDICT_WITHIN and not judged.passage.setting.describes_specimen
        if signals.spread not in (None, Mode.DENIED):
            return not self.answered or (close and label.labelled)
        if self.answered or not close:
            return False
        if judged.certainty in NEGATIVE or "answer" in signals.traits:
            return True
        # A bare "tumour", or one with a size, is the primary again.
        named = "cancer" in signals.traits or any(mention.concept == "affirmed" for mention in statement.core)
        measured = any(mention.role is Role.SIZE for mention in statement.words)
        if "invasive" in signals.traits:
            return False  # a word for the primary
        return named and not measured and bool(label.places) and (label.labelled or self.age <= 1)
