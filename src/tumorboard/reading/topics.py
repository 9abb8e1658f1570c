"""What a statement with no place of its own is about: the specimen or organ that an earlier label named."""

from collections.abc import Iterator
from dataclasses import dataclass

from tumorboard.evidence import Certainty, Method
from tumorboard.reading.mention import Mention, Mode, Role
from tumorboard.reading.parse import Parsed, Passage
from tumorboard.reading.places import Place
from tumorboard.reading.setting import Genre
from tumorboard.reading.statements import Statement
from tumorboard.reading.verdict import Signals, judge, read_signals

_ANSWERS = (Certainty.DEFINITE, Certainty.PROBABLE, Certainty.BENIGN, Certainty.ABSENT)
_VERDICT_WITHIN = 2  # sentences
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
    """The label in force. In pathology it names a specimen; in imaging, a study's or a section's organ."""

    def __init__(self) -> None:
        self.label: Statement | None = None
        self.answered = False
        self.age = 0  # sentences since the label
        self.specimens: list[Statement] = []
        self.fluid: Statement | None = None
        self.parts: dict[str, Statement] = {}
        self.part: str | None = None
        self.abdominal = self.cut_up = self.resected = self.unplaced = False

    @property
    def only_specimen(self) -> Statement | None:
        """A report on one specimen is about it throughout, whatever headings come between."""
        return (
            self.specimens[0] if len(self.specimens) == 1 and self.specimens[0].places and not self.resected else None
        )

    def enter(self, passage: Passage) -> None:
        sentence, tissue = passage.sentence, passage.setting.method is Method.TISSUE
        self.part = sentence.part
        self.age += 1
        self.cut_up |= any("margin" in mention.traits for mention in sentence.mentions)
        if passage.setting.genre is Genre.NOTE and (passage.setting.study or not self._is_open_label()):
            self.label = None
        if sentence.heading:
            self.abdominal = sentence.heading.concept == "abdomen"
            if tissue and sentence.heading.concept in ("gross", "body") and self._awaits_node(tissue):
                self.age += _VERDICT_WITHIN
            elif tissue or sentence.heading.concept in ("region", "abdomen"):
                self.label = self.only_specimen if tissue else None
        if sentence.part and tissue:
            listed_under_label = (
                self.label and self.label.labelled and not self.answered and self.label not in self.parts.values()
            )
            if not listed_under_label:
                self.label, self.answered = self.parts.get(sentence.part, self.only_specimen), False
                self.age = 0

    def place(self, judged: Judged) -> None:
        statement, tissue = judged.statement, judged.passage.setting.method is Method.TISSUE
        judged.abdominal = self.abdominal
        if tissue and judged.nodal and statement.role is Role.LESION and judged.passage.setting.describes_specimen:
            judged.places, judged.nodal = [], False  # a "peribronchial mass" on the cutting board is the tumour
            return
        self.resected |= any(mention.concept == "resection" for mention in statement.core)
        unplaced, self.unplaced = (
            self.unplaced,
            judged.nodal and not statement.places and judged.certainty is Certainty.DEFINITE,
        )
        if unplaced and tissue and judged.nodal and statement.head is None and judged.certainty is Certainty.DESCRIBED:
            judged.certainty = Certainty.DEFINITE  # "Nodes involved: 2", and then their stations
        if not tissue and statement.head is None and _is_part(statement):
            statement.head = _size_field(statement)
        if statement.role is Role.FLUID:
            self.fluid = statement if statement.places else self.fluid
            judged.places = self.fluid.places if self.fluid else []  # "the fluid" is the last one named
        elif self.fluid and self._is_cytology_of_fluid(judged):
            judged.places, judged.label = self.fluid.places, self.fluid
            return
        if statement.role is Role.RELATION:
            if tissue and not statement.places and self.label and self.label.is_nodal and not self.answered:
                self._lend(judged)
        elif statement.places or (statement.role is Role.NODE and not self._awaits_node(tissue)):
            self._name(judged, tissue)
        elif statement.labelled and statement.role is not Role.NODE and not (tissue and self._is_same_specimen(judged)):
            if tissue and self.label and _is_part(self.label):
                if "primary" in judged.signals.traits and not statement.side:
                    self._lend(judged)
            elif not (tissue and self.label and not self.answered and not self.label.is_nodal):
                self.label = None
        elif self.label and self._applies(judged, self.label, tissue):
            self._lend(judged)

    def _is_open_label(self) -> bool:
        return bool(self.label and self.label.labelled and not self.answered and self.age <= _VERDICT_WITHIN)

    def _is_same_specimen(self, judged: Judged) -> bool:
        """ "Level 7; biopsy:" is one label, and "Diagnosis:" no other specimen if there is but one."""
        return self.only_specimen is not None or (judged.passage.setting.study is not None and self.age == 1)

    def _is_cytology_of_fluid(self, judged: Judged) -> bool:
        """A note drains an effusion, and a few sentences on gives "the cytology"."""
        passage, statement = judged.passage, judged.statement
        if passage.setting.genre is not Genre.NOTE or statement.role not in (Role.LESION, Role.SPREAD):
            return False
        cytology = any("cytology" in mention.traits for mention in passage.sentence.mentions)
        return cytology and not any(other.places for other in passage.statements)

    def _lend(self, judged: Judged) -> None:
        assert self.label
        judged.places, judged.label = self.label.places, self.label
        judged.nodal = judged.nodal or self.label.is_nodal
        judged.statement.side = judged.statement.side or self.label.side
        self.answered = self.answered or judged.certainty in _ANSWERS

    def _awaits_node(self, tissue: bool) -> bool:
        return bool(self.label and self.label.is_nodal and (not self.answered or (tissue and self.only_specimen)))

    def _name(self, judged: Judged, tissue: bool) -> None:
        statement, passage = judged.statement, judged.passage
        counted = judged.signals.ratio or any(place.ratio for place in statement.places)
        silent = judged.certainty is Certainty.DESCRIBED and not counted
        first = statement is passage.statements[0]
        if tissue and passage.setting.genre is Genre.PATHOLOGY and len(self.specimens) < 2:
            if not (self.specimens and _names(statement) <= _names(self.specimens[0])):
                self.specimens.append(statement)
        if tissue and (silent or statement.labelled) and first and self.part:
            self.parts.setdefault(self.part, statement)
        if statement.labelled and not tissue:
            self.abdominal = any("abdominal" in place.site.facets for place in statement.places)
        names_specimen = statement.labelled or passage.setting.study or self.part or statement.role is Role.FLUID
        if tissue and not (names_specimen or statement.is_nodal or _is_part(statement)):
            return  # "the pleura is smooth" opens no specimen
        within = self.label is not None and bool(statement.places) and _names(statement) <= _names(self.label)
        if tissue or statement.labelled or not within:
            self.label, self.answered, self.age = statement, not silent, 0

    def _applies(self, judged: Judged, label: Statement, tissue: bool) -> bool:
        statement, signals = judged.statement, judged.signals
        alone = tissue and self.only_specimen is not None
        if statement.role is Role.NODE:
            return label.is_nodal and "other" not in signals.traits
        if statement.role not in _VERDICTS or "distant" in signals.traits:
            return False
        if tissue and _is_part(label):
            return True
        if (
            label.is_nodal
            and self.age
            and any(mention.role is Role.SIZE for mention in statement.comments)
            and signals.spread is None
        ):
            return False  # a measured tumour, some way after "nodes" in a list of specimens
        if signals.traits & {"primary", "invasive_part"} and not (alone and "cancer" in signals.traits):
            return False
        spread = signals.spread is not None and signals.spread is not Mode.DENIED
        if label.is_nodal:
            # A node's verdict follows its label closely. After one, only "metastatic" still speaks of the node.
            close = self.age <= _VERDICT_WITHIN and not judged.passage.setting.describes_specimen
            if statement.head is None and not any(
                "answer" in m.traits or m.concept == "benign" for m in statement.core
            ):
                return tissue and alone
            alone = alone and not self.cut_up
            return tissue and (
                alone or (not self.answered and (close or spread)) or (spread and close and label.labelled)
            )
        if _is_part(label):
            return statement.role is not Role.SPREAD or bool(signals.traits & {"separate", "intrapulmonary"})
        if tissue:
            return (alone or not self.answered) and label.role is not Role.THING
        if "organ" in signals.traits or any("structure" in place.site.facets for place in label.places):
            return False
        if statement.head and "malignant" in statement.head.traits and not spread:
            return False  # a cancer with no place is the one that the report is about
        is_title = label.head is None and any(mention.role is Role.STUDY for mention in label.core)
        goes_on = self.age <= _VERDICT_WITHIN and label.head is not None
        return label.labelled or is_title or (goes_on and (spread or bool(signals.traits & {"plural", "other"})))


def _size_field(statement: Statement) -> Mention | None:
    """In a template, "Site: RUL. Size: 3 cm" describes a lesion with no word for one."""
    words = statement.comments
    if words and words[0].concept == "size" and any(mention.role is Role.SIZE for mention in words):
        words[0].role = Role.LESION
        return words[0]
    return None


def _is_part(statement: Statement) -> bool:
    return not statement.is_nodal and any(place.family == "part" for place in statement.places)


def _names(statement: Statement) -> set[tuple[str, str | None]]:
    return {(place.name, place.side if place.family == "nodes" else None) for place in statement.places}
