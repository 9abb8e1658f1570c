"""A document as the profile's grammar sees it: sentences that hold one of its terms, each with its section."""

import datetime
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from tumorboard.evidence import Certainty, Kind, Method
from tumorboard.reading.dates import as_date
from tumorboard.reading.drafts import Draft
from tumorboard.reading.mention import NO_TRAITS, PROFILE_ROLES, Mention, Role
from tumorboard.reading.parse import Parsed, Passage
from tumorboard.reading.profile.boxes import has_boxes, unticked
from tumorboard.reading.sentences import Sentence
from tumorboard.reading.setting import Genre, Setting

_HEADS = PROFILE_ROLES - {Role.CUE, Role.SECTION}
_ABOUT_THE_CANCER = frozenset({Role.TREATMENT, Role.GENE, Role.VARIANT})
_CLAUSE_ENDS = frozenset({"comma", "pause", "turn"})
_LONGEST_SENTENCE = 160  # mentions; a longer run is cut, so that time stays linear
_LONGEST_QUOTE = 240
_RELATIVE_CLAUSES = 3
_RUN_ON = frozenset({"plan", "treatments", "boilerplate"})
_TESTS = frozenset({Role.GENE, Role.VARIANT, Role.SCORE})
_NUMBERED = frozenset({Role.GENE, Role.VARIANT, Role.CUE, Role.DETAIL})
_LONGEST_LABEL = 60
_RESULT = re.compile(r"[ .]{0,80}(?:(?:test )?(?:results?|interpretation|status|score|检测结果|结果) ?:? ?)?")
_LONE_NUMBER = re.compile(r"[<>≤≥]?=? ?\d{1,3}(?![\d/-]|[.)、]\D)")
_BY_CASE = frozenset({"capitals", "small", "cased"})
_RATE = re.compile(r"\W{0,4}\d{1,3}(?:\.\d+)? ?ml")
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")
_LABEL = re.compile(r" ?\[?[^\W\d][^:.,，。]{0,30}[:\]]")


@dataclass(slots=True, eq=False)
class Note:
    """One sentence."""

    parsed: Parsed
    passage: Passage
    start: int
    end: int
    row: list[Mention]
    section: str | None
    roles: set[Role]
    cues: set[str]
    unticked: list[tuple[int, int]]

    @property
    def text(self) -> str:
        return self.parsed.repaired.text

    def width(self, start: int, end: int) -> int:
        """A distance that means the same in both languages: a Chinese character says as much as three letters."""
        return end - start if end - start > 200 else len(self.text[start:end].encode(errors="replace"))

    def clause(self, first: int, last: int | None = None) -> list[Mention]:
        """The mentions between the commas on either side of these places in the row."""
        last = first if last is None else last
        while first and not ends_clause(self.row[first - 1]):
            first -= 1
        while last + 1 < len(self.row) and not ends_clause(self.row[last + 1]):
            last += 1
        return self.row[first : last + 1]

    def draft(
        self,
        kind: Kind,
        about: Mention,
        site: str | None,
        value: str | None = None,
        certainty: Certainty = Certainty.DEFINITE,
        traits: frozenset[str] = NO_TRAITS,
    ) -> Draft:
        """It quotes the whole sentence, or as much around the term as can be read at a glance."""
        start, end = self.start, self.end
        if end - start > _LONGEST_QUOTE:
            stops = [m.end for m in self.row if ends_clause(m) and 0 <= about.start - m.end <= _LONGEST_QUOTE // 3]
            start = min(stops, default=about.start)
            stops = [m.start for m in self.row if ends_clause(m) and 0 <= m.start - about.end <= _LONGEST_QUOTE // 2]
            end = max(stops, default=min(end, about.end + _LONGEST_QUOTE // 4))
        draft = Draft(kind, self.passage, start, end, site, value=value, certainty=certainty, traits=traits)
        draft.exact = True
        return draft

    def when(self, index: int) -> tuple[datetime.date | None, frozenset[str]]:
        """The day that the sentence gives for a result, and whether it is said to be "past" or "now"."""
        head, today = self.row[index], self.parsed.date
        clause = self.clause(index)
        times = [m for m in clause if m.role is Role.CUE and m.concept in ("past", "now")]
        nearest = min(times, key=lambda m: (m.start > head.start, abs(m.start - head.start)), default=None)
        traits = frozenset({nearest.concept}) if nearest else NO_TRAITS
        dates = [m for m in self.row if m.role is Role.DATE and (m in clause or m is self.row[0])]
        if not dates or not today or "now" in traits:
            return None, traits
        date = min(dates, key=lambda m: abs(m.start - head.start))
        if (day := as_date(date)) and datetime.timedelta(0) <= today - day <= datetime.timedelta(days=7300):
            return day, traits
        year = re.search(r"\d{4}", self.text[date.start : date.end])
        return None, frozenset({"past"}) if year and 0 < today.year - int(year[0]) <= 20 else traits


def ends_clause(mention: Mention) -> bool:
    return mention.role is Role.SEPARATOR and mention.concept in _CLAUSE_ENDS


def notes_of(parsed: Parsed) -> Iterator[Note]:
    if not parsed.passages:  # it says nothing of stage, but a draft still needs a setting
        whole = Sentence(0, len(parsed.repaired.text), [])
        parsed.passages.append(Passage(whole, Setting(Genre.NOTE, Method.CLINICAL), []))
    starts = [passage.sentence.start for passage in parsed.passages]
    sections = _Sections(parsed)
    text = parsed.repaired.text
    is_form = has_boxes(text)
    for start, end, row in _sentences(parsed):
        section = sections.enter(start, end, row)
        if section == "boilerplate" or not any(mention.role in _HEADS for mention in row):
            continue
        blank = unticked(text, start, end) if is_form else []
        if blank:
            row = [m for m in row if m.role is Role.SEPARATOR or not any(a <= m.start < b for a, b in blank)]
        cues = {mention.concept for mention in row if mention.role is Role.CUE}
        if "general" in cues:
            general = next(at for at, mention in enumerate(row) if mention.concept == "general")
            row = row[: next((at for at in range(general, 0, -1) if ends_clause(row[at])), 0)]
        row = _about_the_patient(row, section)
        passage = parsed.passages[max(0, bisect_right(starts, (start + end) // 2) - 1)]
        yield Note(parsed, passage, start, end, row, section, {mention.role for mention in row}, cues, blank)


def _sentences(parsed: Parsed) -> Iterator[tuple[int, int, list[Mention]]]:
    text, mentions = parsed.repaired.text, parsed.profile_row
    start = 0
    row: list[Mention] = []
    for index, mention in enumerate(mentions):
        overlong = len(row) > _LONGEST_SENTENCE
        if overlong or _ends_sentence(mention):
            if row and not overlong and _is_answered_next(text, row, mention, mentions[index + 1 : index + 9]):
                row.append(Mention(Role.SEPARATOR, "colon", NO_TRAITS, mention.start, mention.end))
                continue
            if row:
                yield start, max(mention.start, row[-1].end), row
            start, row = max(start, mention.end), []
        elif mention.concept == "comma" and text[mention.start] == "|":
            row.append(Mention(Role.SEPARATOR, "cell", NO_TRAITS, mention.start, mention.end))
        elif mention.role in _NUMBERED and _splits_a_number(text, mention):
            continue
        elif mention.traits.isdisjoint(_BY_CASE) or _has_its_case(parsed, mention):
            row.append(mention)
    if row:
        yield start, len(text), row


def _splits_a_number(text: str, mention: Mention) -> bool:
    """The scan keeps to whole words, but finds "ex 20" in "EX-207761"."""
    return any(at > 0 and text[at - 1 : at + 1].isdigit() and at < len(text) for at in (mention.start, mention.end))


def _ends_sentence(mention: Mention) -> bool:
    return mention.role is Role.SEPARATOR and mention.concept in ("stop", "line")


def _is_answered_next(text: str, row: list[Mention], stop: Mention, following: list[Mention]) -> bool:
    """A form or a table may give a test on one line and its result alone on the next, or after a row of dots."""
    if stop.concept != "line" and text[stop.start - 1] != ".":
        return False
    last = next((m for m in reversed(row) if m.role in _TESTS or "answer" in m.traits or "either" in m.traits), None)
    if last is None or last.role not in _TESTS or stop.start - last.end > _LONGEST_LABEL:
        return False
    lead = _RESULT.match(text, stop.end)
    answer = list(takewhile(lambda mention: not _ends_sentence(mention), following))
    if not lead or any(mention.role in _TESTS for mention in answer):
        return False
    if any(m.start == lead.end() and not m.traits.isdisjoint(("answer", "either")) for m in answer):
        return True
    unanswered = max(m.end for m in row if m is last or m.concept in ("noise", "method"))
    is_score = any(m.role is Role.SCORE and m.start == last.start for m in row)
    return (
        is_score
        and bool(_LONE_NUMBER.match(text, lead.end()))
        and not any(map(str.isdigit, text[unanswered : stop.start]))
    )


def _has_its_case(parsed: Parsed, mention: Mention) -> bool:
    """MET is a gene and "met" is not. EGFR is a gene and eGFR a kidney test, as is either with a rate after it."""
    start, end = parsed.repaired.original(mention.start, mention.end)
    written = parsed.document.text[start:end]
    if "capitals" in mention.traits:
        return written.isupper()
    if "small" in mention.traits:
        return written.islower()
    is_rate = (written[0].islower() and written[1:].isupper()) or _RATE.match(parsed.repaired.text, mention.end)
    return bool(is_rate) == (mention.role is Role.SCORE)


class _Sections:
    """A heading holds to a blank line or the next heading. One with its answer on its own line holds for that line."""

    def __init__(self, parsed: Parsed) -> None:
        self._parsed = parsed
        self._section: str | None = None
        self._inline = False
        self._since = 0

    def enter(self, start: int, end: int, row: list[Mention]) -> str | None:
        text = self._parsed.repaired.text
        heading = next((m for m in row[:4] if m.role is Role.SECTION and self._heads(m, start, end)), None)
        if heading:
            self._section, self._since = heading.concept, end
            self._inline = end - heading.end > 3 and "\n" not in self._original(heading.end - 1, heading.end + 3)
            return self._section
        if self._section:
            between = self._original(self._since - 1, start + 2)
            labelled = _LABEL.match(text, start) and self._section not in ("family", "treatments", "boilerplate")
            titled = any(m.role is Role.HEADING and self._heads(m, start, end) for m in row[:2])
            brief = self._inline and ("\n" in between or not (self._section in _RUN_ON or ";" in between[:4]))
            if labelled or titled or brief or _BLANK_LINE.search(between):
                self._section = None
            self._since = end
        return self._section

    def _heads(self, mention: Mention, start: int, end: int) -> bool:
        after = self._parsed.repaired.text[mention.end : min(end, mention.end + 3)].strip(" *#=-")
        return mention.start - start <= 6 and (after[:1] in (":", "]") or (not after and end - mention.end < 8))

    def _original(self, start: int, end: int) -> str:
        repaired = self._parsed.repaired
        first, last = repaired.original(max(0, start), min(end, len(repaired.text)))
        return self._parsed.document.text[first:last]


def _about_the_patient(row: list[Mention], section: str | None) -> list[Mention]:
    """Less what is said of a relative, and the treatment, genes and course of another cancer."""
    if section == "family":
        return []
    if not any(mention.role is Role.SUBJECT or mention.concept == "relative" for mention in row):
        return row
    kept: list[Mention] = []
    about: str | None = None
    clause_start = lapses = 0
    for index, mention in enumerate(row):
        if about == "relative" and (mention.start > lapses or _is_the_patients(mention)):
            about = None
        if mention.concept == "relative":
            if not _is_companion(row, index) and _is_ill(row, index):
                about, lapses = "relative", _end_of_aside(row, index)
        elif about is None and _is_another_cancer(mention):
            about = "other_cancer"
            if not any(_is_ours(earlier) for earlier in kept[clause_start:]):
                kept[clause_start:] = [m for m in kept[clause_start:] if not _belongs_to_a_cancer(m)]
        elif mention.concept in ("patient", "turn") or (about == "other_cancer" and _is_ours(mention)):
            about = None
        if about is None or mention.role not in _HEADS or (about != "relative" and not _belongs_to_a_cancer(mention)):
            kept.append(mention)
        if ends_clause(mention):
            clause_start = len(kept)
    return kept


def _is_companion(row: list[Mention], index: int) -> bool:
    """ "Seen with her son" and "his wife says" tell nothing of the relative."""
    near = [m for m in row[max(0, index - 3) : index + 3] if -14 <= m.start - row[index].start <= 24]
    return any(m.concept == "company" or (m.concept == "with" and m.start < row[index].start) for m in near)


def _is_ill(row: list[Mention], index: int) -> bool:
    """Whether the relative's own clause, or one that opens with "who", speaks of illness."""
    after = row[index + 1 :]
    if len(after) > 1 and ends_clause(after[0]) and after[0].start - row[index].end <= 1:
        after = after[1:]
    clause = takewhile(lambda mention: not ends_clause(mention), after)
    return any(m.role in _HEADS or m.concept == "ailing" or _is_ours(m) or _is_another_cancer(m) for m in clause)


def _end_of_aside(row: list[Mention], index: int) -> int:
    """A whole history can run on in one sentence, and a relative gets no more than a few clauses of it."""
    ends = [mention for mention in row[index:] if ends_clause(mention)]
    return ends[_RELATIVE_CLAUSES - 1].start if len(ends) >= _RELATIVE_CLAUSES else row[-1].end


def _is_the_patients(mention: Mention) -> bool:
    """Nobody scores a relative, or admits one."""
    return mention.concept in ("ecog", "karnofsky", "visit")


def _is_another_cancer(mention: Mention) -> bool:
    return mention.role is Role.SUBJECT and mention.concept not in ("family", "patient")


def _is_ours(mention: Mention) -> bool:
    return "ours" in mention.traits or "organ" in mention.traits or mention.concept == "now"


def _belongs_to_a_cancer(mention: Mention) -> bool:
    return mention.role in _ABOUT_THE_CANCER or mention.concept in ("progression", "response", "margin")
