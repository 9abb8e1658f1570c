"""Biomarkers: each gene, with its variant, takes the verdict that governs it."""

import re
from collections.abc import Iterator
from itertools import takewhile

from tumorboard.evidence import Certainty, Kind
from tumorboard.reading.drafts import Draft
from tumorboard.reading.mention import NO_TRAITS, Mention, Role
from tumorboard.reading.profile.notes import Note
from tumorboard.reading.profile.pairs import VERDICTS, Pair, paired
from tumorboard.reading.profile.stance import Grammar, stances

_MENU = 4
_RIVAL_DRIVERS = 3
_NO_ONE_GENE = ("panel", "unnamed", "other")
_MINUS = re.compile(r"[ :]{0,2}(?:\(?- ?ve\b|(?:-|阴|: ?0)(?=[,，;/、。)]|\. |\.?$))")
_ANSWER = frozenset({"back", "answer"})
_CERTAINTIES = {"denied": Certainty.ABSENT, "affirmed": Certainty.DEFINITE, "uncertain": Certainty.POSSIBLE}
_SECTION_VERDICTS = {"negative_genes": "denied", "uncertain_genes": "uncertain", "genes_covered": "tested"}


def _lists_on(note: Note, row: list[Mention], comma: int, before: Mention) -> bool:
    after = row[comma + 1] if comma + 1 < len(row) else None
    if not (isinstance(after, Pair) and isinstance(before, Pair)) or after.start - row[comma].end > 1:
        return False
    if before.general or after.general:
        return before.general and after.general
    if row[comma].concept == "pause":
        return before.variant is None
    return not after.specific or before.specific or before.variant is None


def _lists_back(terms: list[Mention], row: list[Mention]) -> list[Mention]:
    """In "EGFR L858R, ALK and ROS1 negative" the first item is unlike the others, and speaks for itself."""
    pairs = [term for term in terms if isinstance(term, Pair)]
    start = 0
    for index in range(1, len(pairs)):
        before, after = pairs[index - 1], pairs[index]
        marks = {m.concept for m in row if before.end <= m.start < after.start}
        has_own = before.variant is not None and (before.specific or "leads" not in before.traits)
        unlike = has_own and (after.variant is None or before.specific > after.specific)
        if "found" in before.traits or ("pause" in marks and has_own) or before.general or after.general:
            start = index
        elif unlike and index == start + 1 and marks.isdisjoint(("list", "or")) and "all" not in row[-1].traits:
            start = index if "and" not in marks or before.specific else start
    return terms[start:]


_GRAMMAR = Grammar(Role.GENE, VERDICTS, _lists_on, _lists_back)


class GeneReader:
    """It remembers the last gene and the kind of test, since a table gives them once for many rows."""

    def __init__(self) -> None:
        self._gene: Pair | None = None
        self._awaits_result = False
        self._method: frozenset[str] = NO_TRAITS

    def read(self, note: Note) -> Iterator[Draft]:
        row = _with_signs(note, paired(note, self._gene))
        pairs = [mention for mention in row if isinstance(mention, Pair)]
        if len(pairs) == 1 and pairs[0].concept == "unnamed":
            self._name(pairs[0])
        elif [pair.concept for pair in pairs] == ["panel", "unnamed"] and not _is_of_one_kind(pairs[1]):
            pairs[1].concept = "panel"
        if only := _only_passengers(note, pairs):
            yield only
        for pair, verdict, cue in _judged(note, row, pairs):
            if not pair.general:
                self._gene, self._awaits_result = pair, verdict in (None, "tested")
            if verdict and (draft := _draft(note, pair, verdict, cue, self._method_of(note, pair, cue), pairs)):
                draft.date, when = note.when(_place_in(note, pair))
                draft.traits |= when
                yield draft
        self.notice_methods(note.row)

    def _name(self, pair: Pair) -> None:
        """ "No mutation detected" answers the test that the lines above name: of one gene, or of a panel."""
        if self._gene and self._awaits_result:
            pair.concept, pair.traits = self._gene.concept, self._gene.traits | {"answers"}
        elif "panel" in self._method and not self._gene and not _is_of_one_kind(pair):
            pair.concept = "panel"

    def notice_methods(self, row: list[Mention]) -> None:
        """One that is named before any gene holds for the sentences that follow."""
        heading = takewhile(lambda mention: mention.role is not Role.GENE or mention.concept in _NO_ONE_GENE, row)
        self._method = _merged([mention for mention in heading if _is_method(mention)]) or self._method

    def _method_of(self, note: Note, pair: Pair, cue: Mention | None) -> frozenset[str]:
        methods = [mention for mention in note.row if _is_method(mention)]
        beside = [method for method in methods if pair.start <= method.start <= pair.end + 12]
        if cue and cue.start > pair.start:  # a test named after the verdict has a verdict of its own
            beside = [method for method in beside if method.start <= cue.start] or beside
        before = [method for method in methods if method.start < pair.start and "antibody" not in method.traits]
        near = _merged([method for method in before if before[-1].start - method.end <= 24])
        traits = (_merged(beside) | (near & {"plasma"}) if beside else near) or self._method | {"hint"}
        # Other stains nearby make this one a stain only if it is written as they are: "EGFR(+)".
        in_symbols = cue is not None and not note.text[cue.start].isalpha()
        return traits - {"stain"} if "hint" in traits and not in_symbols else traits


def _is_of_one_kind(pair: Pair) -> bool:
    """ "No fusion" leaves mutations open, but "no mutation" is said of every kind of change."""
    return pair.variant is None or pair.variant.concept != "mutation"


def _with_signs(note: Note, row: list[Mention]) -> list[Mention]:
    """The scan reads a hyphen as a space, so it cannot find the verdict in "EGFR -ve" or "ALK-"."""
    signed: list[Mention] = []
    for mention in row:
        signed.append(mention)
        if isinstance(mention, Pair) and (minus := _MINUS.match(note.text, mention.end, note.end)):
            signed.append(Mention(Role.CUE, "denied", _ANSWER, *minus.span()))
    return signed


def _denies_the_test(note: Note, pair: Pair, cue: Mention) -> bool:
    """ "No NGS" and "no EGFR testing" say that nobody looked."""
    if not cue.traits.isdisjoint(("answer", "lists")):
        return False
    if pair.concept == "panel":
        return pair.variant is None and "finding" not in pair.traits
    tests = (mention for mention in note.row if mention.concept == "tested" and "opens" in mention.traits)
    return cue.start < pair.start and any(0 <= test.start - pair.end <= 1 for test in tests)


def _only_passengers(note: Note, pairs: list[Pair]) -> Draft | None:
    """ "Sequencing shows only TP53" clears every other gene."""
    panel = next((pair for pair in pairs if pair.concept == "panel"), None)
    if not panel or "only" not in note.cues or not note.cues.isdisjoint(("pending", "not_tested", "hypothetical")):
        return None
    found = {pair.concept for pair in pairs if "driverless" in pair.traits or pair.concept not in _NO_ONE_GENE}
    if found != {"other"}:
        return None
    method = _merged([mention for mention in note.row if _is_method(mention)])
    return note.draft(Kind.BIOMARKER, panel, None, None, Certainty.ABSENT, method & {"plasma", "molecular"})


def _judged(note: Note, row: list[Mention], pairs: list[Pair]) -> Iterator[tuple[Pair, str | None, Mention | None]]:
    governed = stances(note, row, _GRAMMAR)
    is_menu = _is_menu([pair for pair in pairs if pair not in governed and "found" not in pair.traits])
    used = set(governed.values())
    of_all = [governed[pair] for pair in pairs if pair.general and pair in governed]
    cleared = next((cue for cue in of_all if cue.concept == "denied"), None)
    for index, pair in enumerate(pairs):
        cue = governed.get(pair)
        if cue is None and pair.like and (shared := governed.get(pair.like)) and shared.concept != "tested":
            cue = shared
        if cleared and pair.variant is None and (cue is None or cue.concept == "tested"):
            cue = cleared  # "No driver was found (EGFR, ALK and ROS1 tested)"
        elif cue is None and index and pairs[index - 1].concept == "unnamed" and pair.start - pairs[index - 1].end < 24:
            cue = governed.get(pairs[index - 1])  # "A mutation was detected in EGFR"
        verdict = _SECTION_VERDICTS.get(note.section or "") or (cue.concept if cue else None)
        if verdict == "declined" or (verdict == "denied" and cue and _denies_the_test(note, pair, cue)):
            verdict = "not_tested"
        sent = cue is not None and "opens" in cue.traits and cue.start < pair.start and verdict == "pending"
        if verdict is None or (verdict == "tested" and "found" in pair.traits) or (sent and pair.specific):
            verdict = "affirmed" if _speaks_for_itself(note, pair, is_menu, used) else verdict
        yield pair, verdict, cue


def _is_menu(unjudged: list[Pair]) -> bool:
    """Many genes, or variants that no one tumour has together, are what a test covers and not what it found."""
    rivals = {pair.variant.concept for pair in unjudged if pair.variant and "sole" in pair.variant.traits}
    vague = {pair.concept for pair in unjudged if not pair.specific}
    changes = {(pair.concept, pair.variant) for pair in unjudged if pair.variant and pair.concept not in _NO_ONE_GENE}
    if len({variant for _, variant in changes}) < len(changes):  # "EGFR and ALK mutations"
        return True
    return len(rivals) > 1 or len(vague) >= _MENU or len(vague.difference(_NO_ONE_GENE)) >= _RIVAL_DRIVERS


def _speaks_for_itself(note: Note, pair: Pair, is_menu: bool, used: set[Mention]) -> bool:
    """A variant that is simply named is present, as in "KRAS G12C adenocarcinoma"."""
    if pair.variant is None or "found" in pair.traits or "answers" in pair.traits:
        return "found" in pair.traits and "answers" not in pair.traits
    if note.text[pair.end : pair.end + 2].lstrip().startswith((":", "?")) and not pair.specific:
        return False
    earlier = takewhile(lambda m: m.start < pair.start, note.clause(_place_in(note, pair)))
    strays = [m for m in earlier if m.concept in ("denied", "aside", "with") and m not in used]
    if strays and strays[-1].concept == "denied" and "lists" in strays[-1].traits:
        return False  # a denial that fell short of it is still no affirmation
    return not is_menu and (pair.specific or "planned" not in note.cues)


def _place_in(note: Note, pair: Pair) -> int:
    return next(index for index, mention in enumerate(note.row) if mention.start >= pair.start)


def _is_method(mention: Mention) -> bool:
    return mention.concept == "method" or mention.concept == "panel"


def _merged(methods: list[Mention]) -> frozenset[str]:
    traits = frozenset().union(*(method.traits for method in methods))
    if any(method.concept == "panel" for method in methods):
        traits |= {"molecular", "panel"}
    if any("stain" in method.traits and "hint" not in method.traits for method in methods):
        traits -= {"hint"}
    if "tissue" in traits:
        traits -= {"plasma"}
    return traits - {"stain"} if "molecular" in traits else traits


def _draft(
    note: Note, pair: Pair, verdict: str, cue: Mention | None, method: frozenset[str], pairs: list[Pair]
) -> Draft | None:
    if pair.concept in ("unnamed", "other"):
        return None
    traits = method & {"plasma", "stain", "molecular"}
    gene = None if pair.concept == "panel" else pair.concept
    if gene is None and not _speaks_for_all(verdict, pairs):
        return None
    if verdict in ("pending", "not_tested"):
        if pair.variant and "partial" in pair.variant.traits:
            return None
        return note.draft(Kind.BIOMARKER, pair, gene, None, Certainty.DESCRIBED, traits | {verdict})
    if verdict not in _CERTAINTIES:
        return None
    certainty, value = _CERTAINTIES[verdict], pair.variant.concept if pair.variant else None
    if value == "mutation" and "fuses" in pair.traits:
        value = None  # "ALK mutation" is loose speech for the fusion
    besides = (m for m in note.row if m.concept == "besides" and 0 <= pair.start - m.end <= 1)
    if gene and verdict == "denied" and any(besides):
        value, traits = "other", traits | {"partial"}  # "no other ALK mutation"
    if pair.variant:
        traits |= pair.variant.traits & {"partial"}
    elif "stained" in pair.traits and ("stain" in traits or (cue and "score" in cue.traits)):
        return _stain(note, pair, certainty, cue)
    elif "stain" in traits and "screened" in pair.traits and certainty is Certainty.DEFINITE:
        certainty = Certainty.POSSIBLE
    return note.draft(Kind.BIOMARKER, pair, gene, value, certainty, traits)


def _speaks_for_all(verdict: str, pairs: list[Pair]) -> bool:
    """ "No actionable alteration" clears every gene, unless it goes on to name those that it means."""
    named = [pair for pair in pairs if pair.concept not in _NO_ONE_GENE]
    if verdict == "denied":
        return not 0 < sum(pair.variant is None for pair in named) < _MENU
    return verdict in ("pending", "not_tested")


def _stain(note: Note, pair: Pair, certainty: Certainty, cue: Mention | None) -> Draft | None:
    """A stain for EGFR, MET or HER2 shows protein, and says nothing of a mutation."""
    if certainty is Certainty.DEFINITE and cue and "strong" in cue.traits and "overexpressed" in pair.traits:
        return note.draft(Kind.BIOMARKER, pair, pair.concept, "overexpression", traits=frozenset({"stain"}))
    return None
