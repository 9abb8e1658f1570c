"""Details of the person and the operation: who they are, what the board is asked, smoking, margins, operability."""

import re
from collections.abc import Iterator

from tumorboard.evidence import Kind
from tumorboard.reading.drafts import Draft
from tumorboard.reading.mention import Mention, Role
from tumorboard.reading.parse import Parsed
from tumorboard.reading.profile.notes import Note
from tumorboard.reading.profile.stance import Grammar, is_bare_item, same_clause, stances
from tumorboard.reading.setting import Genre

_OPENING = 300  # characters
_LONGEST_PASSAGE = 400
_FIELDS = {
    "name": re.compile(r"[^\W\d_](?:[^\W\d_]|[.'’·*-]|,? (?=[^\W\d_])){0,59}"),
    "record_number": re.compile(r"(?=[A-Za-z/-]{0,8}\d)[A-Za-z\d](?:[A-Za-z\d/-]| (?=\d{3})){2,23}"),
    "birth_date": re.compile(
        r"\d{1,4}[-/.年 ](?:\d\d?|[A-Za-z]{3,9})[-/.月 ]\d{1,4}日?"
        r"|\d\d?[a-z]{2} [A-Za-z]{3,9},? \d{4}|[A-Za-z]{3,9}\.? \d\d?,? \d{4}"
    ),
}
_AFTER_LABEL = re.compile(r"[ .]{0,2}([:：#])?[ \t\u3000*]{0,24}")
_BEFORE_LABEL = re.compile(r"(?:^|[\n\r\t\u3000|*,;，；。.(（\d\u4e00-\u9fff]| {2}) ?$")
_AGE_AND_SEX = re.compile(r"(?<![\w./-])([2-9]\d)(?: ?(?:y|yo|yrs?|years?))? ?/? ?([mf])(?![\w/.-]\w|\w)")
_AGE_AFTER_NAME = re.compile(r"\.?(?: [a-z][a-z.'-]{0,24}){1,3}(?:, | \(| is )([1-9]\d)(?=[,).]| and\b)")
_SEXES = {"m": "male", "f": "female"}
_GRAMMAR = Grammar(
    Role.DETAIL, {"affirmed": 1, "uncertain": 2, "denied": 3, "hypothetical": 4}, is_bare_item, same_clause
)
_MARGINS = Grammar(
    Role.DETAIL,
    {"affirmed": 1, "involved": 2, "clear": 3, "denied": 4, "uncertain": 5, "planned": 6, "hypothetical": 6},
    is_bare_item,
    same_clause,
)


def read_details(note: Note) -> Iterator[Draft]:
    governed: dict[Mention, Mention] | None = None
    margins = [index for index, term in enumerate(note.row) if term.concept == "margin" and term.role is Role.DETAIL]
    if margins:
        yield from _margins(note, margins)
    for index, term in enumerate(note.row):
        if term.role is not Role.DETAIL:
            continue
        if term.concept in _FIELDS:
            yield from _field(note, index)
        elif term.concept in ("question", "wishes"):
            yield from _passage(note, term)
        elif term.concept == "sex":
            yield from _person(note, term)
        elif term.concept in ("smoking", "operability"):
            governed = stances(note, note.row, _GRAMMAR) if governed is None else governed
            yield from _classified(note, term, governed.get(term))


def read_shorthand(parsed: Parsed) -> Iterator[Draft]:
    """ "62/M" and "69 F", which no word marks, where a document opens. On a scan, "12 F" is a drain."""
    found = _AGE_AND_SEX.search(parsed.repaired.text, 0, _OPENING)
    if found and ("/" in found[0] or parsed.genre is not Genre.IMAGING):
        _, end = parsed.repaired.original(*found.span())
        if parsed.document.text[end - 1].isupper():
            for kind, site, value in ((Kind.MEASURE, "age", found[1]), (Kind.DETAIL, "sex", _SEXES[found[2]])):
                yield Draft(kind, parsed.passages[0], *found.span(), site, value=value, exact=True)


def _setting(term: Mention, name: str) -> str | None:
    return next((trait.partition("=")[2] for trait in term.traits if trait.startswith(f"{name}=")), None)


def _field(note: Note, index: int) -> Iterator[Draft]:
    """The value after a label, from the original text, since its case and spacing matter."""
    label, original = note.row[index], note.parsed.document.text
    start, end = note.parsed.repaired.original(label.start, label.end)
    gap = _AFTER_LABEL.match(original, end)
    assert gap
    if label.concept == "name" and not (gap[1] and _BEFORE_LABEL.search(original[max(0, start - 3) : start])):
        return
    limit = next((m.start for m in note.row[index + 1 :] if m.start > label.end + 1 and _is_label(note, m)), note.end)
    stop = note.parsed.repaired.original(limit - 1, limit)[1] if limit < note.end else len(original)
    found = _FIELDS[label.concept].match(original, gap.end(), stop)
    if not found:
        return
    is_next_label = original[found.end() : found.end() + 1] in (":", "：")
    written = found[0].rpartition(" ")[0] if is_next_label else found[0]
    if not written or (label.concept == "name" and not _is_a_name(note, label, written)):
        return
    draft = note.draft(Kind.DETAIL, label, label.concept, written.rstrip(" .,"))
    draft.start, draft.end = (
        label.start,
        min(len(note.text), label.end + gap.end() - end + len(written), max(limit, note.end)),
    )
    yield draft


def _is_label(note: Note, mention: Mention) -> bool:
    is_title = mention.concept == "sex" and "title" in mention.traits
    return mention.role in (Role.DETAIL, Role.SCORE, Role.SECTION) and not is_title


def _is_a_name(note: Note, label: Mention, written: str) -> bool:
    """ "Re:" and "Patient:" also open sentences."""
    words = written.split()
    if not written.isascii() and not written[0].isupper():
        return 2 <= len(written) <= (3 if "loose" in label.traits else 8) and written[0] not in "男女"
    return (
        len(words) <= 6
        and all(word[0].isupper() or len(word) <= 3 for word in words)
        and (
            "loose" not in label.traits
            or (len(words) > 1 and words[0][0].isupper() and not _holds_terms(note, label, written))
        )
    )


def _holds_terms(note: Note, label: Mention, written: str) -> bool:
    end = label.end + len(written) + 1
    medical = (Role.LESION, Role.SITE, Role.STUDY, Role.HINT, Role.SPREAD)
    return any(m.role in medical and label.end <= m.start < end for m in note.passage.sentence.mentions)


def _passage(note: Note, term: Mention) -> Iterator[Draft]:
    """In the record's own words: what follows a label, or the sentence that holds a telling phrase."""
    start, end = note.start, note.end
    if "label" in term.traits:
        if note.text[term.end : term.end + 2].strip()[:1] not in (":", "]"):
            return
        if "loose" in term.traits and term.start - note.start > 3:  # "Clinical question" is the radiologist's
            return
        start = term.end + 1
    elif "clause" in term.traits:
        start = max((m.end for m in note.row if m.concept == "pause" and m.end <= term.start), default=start)
    if end - start > _LONGEST_PASSAGE:
        start, end = term.start, min(end, term.start + _LONGEST_PASSAGE)
    says_more = "label" in term.traits or end - start > term.end - term.start + 2  # "Please advise" asks nothing
    if says_more and note.text[start:end].strip(" :"):
        words = " ".join(note.parsed.quote(start, end).quote.strip(" :：").split())
        draft = note.draft(Kind.DETAIL, term, term.concept, words, traits=term.traits & {"label"})
        draft.start, draft.end = min(start, term.start), end
        yield draft


def _person(note: Note, term: Mention) -> Iterator[Draft]:
    if sex := _setting(term, "is"):
        yield note.draft(Kind.DETAIL, term, "sex", sex, traits=term.traits & {"implied"})
    if "title" in term.traits and (age := _AGE_AFTER_NAME.match(note.text, term.end)):
        yield note.draft(Kind.MEASURE, term, "age", age[1])


def _classified(note: Note, term: Mention, cue: Mention | None) -> Iterator[Draft]:
    """A term's traits give its class ("is=operable"), and the class that a cue makes of it ("denied=inoperable")."""
    if cue and cue.concept != "affirmed":
        value = _setting(term, cue.concept) if "near" not in term.traits or abs(cue.start - term.start) < 24 else None
    else:
        value = next(
            filter(None, (_setting(term, said) for said in ("quit", "never", "now") if said in note.cues)), None
        )
        value = value or _setting(term, "is")
    if value:
        yield note.draft(Kind.DETAIL, term, term.concept, value)


def _margins(note: Note, places: list[int]) -> Iterator[Draft]:
    if note.passage.setting.genre is Genre.IMAGING and note.parsed.genre is Genre.IMAGING:  # "spiculated margins"
        places = [index for index in places if _setting(note.row[index], "is")]
    has_verdict = not note.cues.isdisjoint(_MARGINS.rank)
    row = [m for m in note.row if (m.role is not Role.DETAIL or m.concept == "margin") and "reports" not in m.traits]
    governed = stances(note, row, _MARGINS) if has_verdict and places else {}
    for index in places:
        if has_verdict or _setting(note.row[index], "is"):
            yield from _margin(note, index, governed.get(note.row[index]))


def _margin(note: Note, index: int, cue: Mention | None) -> Iterator[Draft]:
    term, row = note.row[index], note.row
    after = (m for m in note.clause(index) if m.start >= term.end and m.concept in _MARGINS.rank)
    cue = cue or next((m for m in after if m.start - term.end <= 12), None)  # "margins negative for carcinoma"
    if cue and any(m.concept == "link" and cue.end <= m.start < term.start for m in row) and cue.concept == "involved":
        return  # "involves the bronchus 2 cm from the margin"
    verdict = cue.concept if cue else None
    if stated := _setting(term, "is"):
        value = stated if verdict in (None, "affirmed", "involved", "clear") else _setting(term, verdict or "")
    elif cue and verdict == "affirmed":
        value = "R1" if not cue.traits.isdisjoint(("answer", "verdict")) and abs(cue.start - term.start) < 40 else None
    else:
        value = {"involved": "R1", "clear": "R0", "denied": "R0"}.get(verdict or "")
    if value:
        yield note.draft(Kind.DETAIL, term, "margin", value, traits=term.traits & {"final"})
