"""Biomarkers: each gene is paired with its variant, and each pair takes the verdict that governs it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from tumorboard.evidence import Certainty, Kind
from tumorboard.reading.drafts import Draft
from tumorboard.reading.mention import NO_TRAITS, Mention, Role
from tumorboard.reading.profile.notes import Note
from tumorboard.reading.profile.stance import Grammar, stances

_PAIR_REACH = 44
_MENU = 4  # genes in a row with no verdict: what a panel covers, not what it found
_PROTEIN_CHANGE = re.compile(r"[ :(|]{0,3}(?:exon ?\d\d? )?(?:p\.\(?)?(?:[a-z]|[a-z]{3})\d{2,4}(?:[a-z*]{1,3}\b|_)")
_KINDS_OF_CHANGE = ("mutation", "insertion", "deletion")
_NO_ONE_GENE = ("panel", "other")
_MINUS = re.compile(r" ?-(?:ve\b|(?=[,，;/、。]|\. |$))")
_VERDICTS = {"denied": Certainty.ABSENT, "affirmed": Certainty.DEFINITE, "uncertain": Certainty.POSSIBLE}
_SECTION_VERDICTS = {"negative_genes": "denied", "uncertain_genes": "uncertain", "genes_covered": "tested"}


@dataclass(slots=True, eq=False)
class _Pair(Mention):
    """A gene, or "panel" for all of them, with the variant that is spoken of."""

    variant: Mention | None = None
    like: "_Pair | None" = None
    """The pair whose verdict it shares, if it has none of its own."""

    @property
    def specific(self) -> bool:
        return self.variant is not None and "generic" not in self.variant.traits


def _lists_on(note: Note, row: list[Mention], comma: int, before: Mention) -> bool:
    after = row[comma + 1] if comma + 1 < len(row) else None
    if not (isinstance(after, _Pair) and isinstance(before, _Pair)) or after.start - row[comma].end > 1:
        return False
    if row[comma].concept == "pause" or after.concept == "panel":
        return before.variant is None and before.concept != "panel" != after.concept
    return not after.specific or before.specific or (before.variant is None and before.concept != "panel")


def _lists_back(terms: list[Mention], row: list[Mention]) -> list[Mention]:
    """In "EGFR L858R, ALK and ROS1 negative" the first item is unlike the others, and speaks for itself."""
    pairs = [term for term in terms if isinstance(term, _Pair)]
    start = 0
    for index in range(1, len(pairs)):
        before, after = pairs[index - 1], pairs[index]
        marks = {m.concept for m in row if before.end <= m.start < after.start}
        unlike = before.variant is not None and (after.variant is None or before.specific > after.specific)
        closed = "found" in before.traits or ("pause" in marks and before.variant is not None)
        if closed or "panel" in (before.concept, after.concept):
            start = index
        elif unlike and index == start + 1 and marks.isdisjoint(("list", "or")) and "all" not in row[-1].traits:
            start = index if "and" not in marks or before.specific else start
    return terms[start:]


_GRAMMAR = Grammar(
    Role.GENE,
    {"tested": 1, "pending": 2, "affirmed": 3, "denied": 4, "uncertain": 5, "not_tested": 6, "hypothetical": 7},
    _lists_on,
    _lists_back,
)


class GeneReader:
    """It remembers the last gene and the kind of test, since a table gives them once for many rows."""

    def __init__(self) -> None:
        self._gene: Mention | None = None
        self._method: frozenset[str] = NO_TRAITS

    def read(self, note: Note) -> Iterator[Draft]:
        row = self._paired(note)
        pairs = [mention for mention in row if isinstance(mention, _Pair)]
        governed = stances(note, row, _GRAMMAR)
        is_menu = len({pair.concept for pair in pairs if pair not in governed and not pair.specific}) >= _MENU
        cleared = next((c for p, c in governed.items() if p.concept == "panel" and c.concept == "denied"), None)
        for pair in pairs:
            cue = governed.get(pair) or (pair.like and governed.get(pair.like))
            if pair.like and cue and cue.concept == "tested" and pair not in governed:
                cue = None  # "EGFR testing showed L858R"
            if cleared and not pair.specific and (cue.concept == "tested" if cue else pair.variant is None):
                cue = cleared  # "No driver was found (EGFR, ALK and ROS1 tested)"
            verdict = _SECTION_VERDICTS.get(note.section or "") or (cue and cue.concept)
            verdict = verdict or ("denied" if _MINUS.match(note.text, pair.end, note.end) else None)
            if verdict is None or (verdict == "tested" and "found" in pair.traits):
                verdict = "affirmed" if _speaks_for_itself(note, pair, is_menu) else None
            method = self._method_of(note, pair, cue)
            if verdict and pair.concept != "other" and (draft := _draft(note, pair, verdict, cue, method, pairs)):
                draft.date, when = note.when(_place_in(note, pair))
                draft.traits |= when
                yield draft
        self.notice_methods(note.row)

    def notice_methods(self, row: list[Mention]) -> None:
        """One that is named before any gene holds for the sentences that follow."""
        heading = takewhile(lambda mention: mention.role is not Role.GENE or mention.concept in _NO_ONE_GENE, row)
        self._method = _merged([mention for mention in heading if _is_method(mention)]) or self._method

    def _method_of(self, note: Note, pair: _Pair, cue: Mention | None) -> frozenset[str]:
        methods = [mention for mention in note.row if _is_method(mention)]
        beside = [method for method in methods if pair.start <= method.start <= pair.end + 12]
        before = [method for method in methods if method.start < pair.start and "antibody" not in method.traits]
        near = _merged([method for method in before if before[-1].start - method.end <= 24])
        traits = (_merged(beside) | (near & {"plasma"}) if beside else near) or self._method | {"hint"}
        # Other stains nearby make this one a stain only if it is written as they are: "EGFR(+)".
        in_symbols = cue is not None and not note.text[cue.start].isalpha()
        return traits - {"stain"} if "hint" in traits and not in_symbols else traits

    def _paired(self, note: Note) -> list[Mention]:
        """The row, with genes and variants replaced by pairs."""
        row: list[Mention] = []
        pair: _Pair | None = None
        for index, mention in enumerate(note.row):
            if mention.role is Role.GENE:
                pair = _Pair(Role.GENE, mention.concept, mention.traits, mention.start, mention.end)
                self._gene = mention if mention.concept != "panel" else self._gene
                if change := _PROTEIN_CHANGE.match(note.text, mention.end, note.end):
                    pair.variant = Mention(Role.VARIANT, "other", frozenset({"vague"}), mention.end, change.end())
                row.append(pair)
            elif mention.role is Role.VARIANT:
                pair = self._add_variant(note, index, row, pair)
            elif mention.concept == "allele_share" and pair:
                pair.traits |= {"found"}
            else:
                row.append(mention)
        _share_variants(row)
        return row

    def _add_variant(self, note: Note, index: int, row: list[Mention], pair: _Pair | None) -> _Pair | None:
        variant = note.row[index]
        owners = {trait[3:] for trait in variant.traits if trait.startswith("of=")}
        later = next(
            (m for m in note.row[index + 1 : index + 5] if m.role is Role.GENE and m.start >= variant.end), None
        )
        gap = note.text[variant.end : later.start].strip() if later and later.concept != "panel" else None
        if later and (gap in _OF_THE or (gap == "" and pair is None)):
            return _open(row, later, variant)
        if pair and pair.concept != "panel" and (not owners or pair.concept in owners):
            between = [m for m in row if m.start >= pair.end]
            listed = "generic" in variant.traits and any(m.concept in ("comma", "pause") for m in between)
            if note.width(pair.end, variant.start) <= _PAIR_REACH and not listed:
                return _extend(row, pair, variant, between)
        if self._gene and self._gene.concept in owners:
            return _open(row, self._gene, variant)
        if owners and ("exon" not in variant.traits or not self._gene):
            return _open(row, Mention(Role.GENE, min(owners), NO_TRAITS, 0, 0), variant)
        if pair and pair.concept == "panel" and variant.start - pair.end <= 4 and row[-1] is pair:
            pair.end = variant.end
        return pair


def _open(row: list[Mention], gene: Mention, variant: Mention, like: _Pair | None = None) -> _Pair:
    pair = _Pair(
        Role.GENE, gene.concept, gene.traits - {"found"}, variant.start, variant.end, variant=variant, like=like
    )
    row.append(pair)
    return pair


def _extend(row: list[Mention], pair: _Pair, variant: Mention, between: list[Mention]) -> _Pair:
    """Give a variant to the gene before it. What lies between them decides whether they are one claim or two."""
    cue = next((m for m in between if m.role is Role.CUE and m.concept in _GRAMMAR.rank), None)
    if not _refines(pair, variant):
        return _open(row, pair, variant, like=None if cue else pair.like)
    if cue is None:
        pair.variant, pair.end = _combined(pair.variant, variant), max(pair.end, variant.end)
        row[:] = [m for m in row if m not in between or m.role is Role.CUE]
        return pair
    if cue.traits.isdisjoint(("back", "either")):  # "EGFR: no mutation"
        if pair.variant is None:
            row.remove(pair)
        return pair if pair.specific else _open(row, pair, variant)
    if "generic" in variant.traits or pair.specific:  # "ALK positive (fusion)"
        pair.variant = _combined(pair.variant, variant)
        return pair
    return _open(row, pair, variant, like=pair)  # "EGFR negative (exon 19, L858R)"


_OF_THE = frozenset({"in", "of", "in the", "of the", "involving"})


def _place_in(note: Note, pair: _Pair) -> int:
    return next(index for index, mention in enumerate(note.row) if mention.start >= pair.start)


def _is_method(mention: Mention) -> bool:
    return mention.concept == "method" or mention.concept == "panel"


def _merged(methods: list[Mention]) -> frozenset[str]:
    traits = frozenset().union(*(method.traits for method in methods))
    if any(method.concept == "panel" for method in methods):
        traits |= {"molecular"}
    if any("stain" in method.traits and "hint" not in method.traits for method in methods):
        traits -= {"hint"}
    if "tissue" in traits:
        traits -= {"plasma"}
    return traits - {"stain"} if "molecular" in traits else traits


def _refines(pair: _Pair, variant: Mention) -> bool:
    """Whether it says more of the same change ("exon 20" then "T790M"), and is not a second one."""
    held = pair.variant
    if held is None or held.concept == variant.concept or not variant.traits.isdisjoint(("generic", "vague")):
        return not (held and "exon" in variant.traits and held.concept != variant.concept and "exon" in held.traits)
    return held.concept in _KINDS_OF_CHANGE or ("vague" in held.traits and variant.start - held.end <= 12)


def _combined(held: Mention | None, variant: Mention) -> Mention:
    """The more exact of the two. An exon and a kind of change can name a third: "exon 20" with "insertion"."""
    if held is None:
        return variant
    for exon, change in ((held, variant), (variant, held)):
        if named := next((t.partition("=")[2] for t in exon.traits if t.startswith(f"{change.concept}=")), None):
            return Mention(Role.VARIANT, named, exon.traits - {"vague"}, held.start, variant.end)
    return max(
        (held, variant), key=lambda m: (m.concept != "mutation", "generic" not in m.traits, "vague" not in m.traits)
    )


def _share_variants(row: list[Mention]) -> None:
    """ "ALK and ROS1 rearrangements" speaks of both, and "mutations in KRAS" has already given KRAS its pair."""
    for index in range(len(row) - 1, 0, -1):
        pair, before = row[index], row[index - 1]
        if isinstance(pair, _Pair) and isinstance(before, _Pair) and pair.variant is None:
            if before.concept == pair.concept and before.variant and pair.start - before.end <= 10:
                before.end = row.pop(index).end
        elif isinstance(pair, _Pair) and pair.variant and not pair.specific and before.concept in ("and", "list"):
            first = row[index - 2]
            if index > 1 and isinstance(first, _Pair) and first.variant is None and first.concept != "panel":
                first.variant = pair.variant


def _speaks_for_itself(note: Note, pair: _Pair, is_menu: bool) -> bool:
    """A variant that is simply named is present, as in "KRAS G12C adenocarcinoma"."""
    if pair.variant is None or "found" in pair.traits:
        return "found" in pair.traits
    if note.text[pair.end : note.end].lstrip().startswith((":", "?")) and not pair.specific:
        return False
    return not is_menu and (pair.specific or "planned" not in note.cues)


def _draft(
    note: Note, pair: _Pair, verdict: str, cue: Mention | None, method: frozenset[str], pairs: list[_Pair]
) -> Draft | None:
    traits = method & {"plasma", "stain", "molecular"}
    gene = None if pair.concept == "panel" else pair.concept
    if gene is None and not _speaks_for_all(verdict, pairs):
        return None
    if verdict in ("pending", "not_tested"):
        if pair.variant and "partial" in pair.variant.traits:
            return None
        return note.draft(Kind.BIOMARKER, pair, gene, None, Certainty.DESCRIBED, traits | {verdict})
    if verdict not in _VERDICTS:
        return None
    certainty, value = _VERDICTS[verdict], pair.variant.concept if pair.variant else None
    if value == "mutation" and "fuses" in pair.traits:
        value = None  # "ALK mutation" is loose speech for the fusion
    if pair.variant:
        traits |= pair.variant.traits & {"partial"}
    elif "stained" in pair.traits and ("stain" in traits or (cue and "score" in cue.traits)):
        return _stain(note, pair, certainty, cue)
    elif "stain" in traits and "screened" in pair.traits and certainty is Certainty.DEFINITE:
        certainty = Certainty.POSSIBLE
    return note.draft(Kind.BIOMARKER, pair, gene, value, certainty, traits)


def _speaks_for_all(verdict: str, pairs: list[_Pair]) -> bool:
    """ "No actionable alteration" clears every gene, unless it goes on to name those that it means."""
    named = [pair for pair in pairs if pair.concept not in _NO_ONE_GENE]
    if verdict == "denied":
        return not 0 < sum(pair.variant is None for pair in named) < _MENU
    return verdict in ("pending", "not_tested")


def _stain(note: Note, pair: _Pair, certainty: Certainty, cue: Mention | None) -> Draft | None:
    """A stain for EGFR, MET or HER2 shows protein, and says nothing of a mutation."""
    if certainty is Certainty.DEFINITE and cue and "strong" in cue.traits and "overexpressed" in pair.traits:
        return note.draft(Kind.BIOMARKER, pair, pair.concept, "overexpression", traits=frozenset({"stain"}))
    return None
