"""Each gene paired with the variant that is spoken of, wherever in the sentence the two stand."""

import re
from dataclasses import dataclass

from tumorboard.reading.mention import NO_TRAITS, Mention, Role
from tumorboard.reading.profile.notes import Note

VERDICTS = {"tested": 1, "pending": 2, "affirmed": 3, "denied": 4, "uncertain": 5, "not_tested": 6, "hypothetical": 7}
VERDICTS["declined"] = VERDICTS["not_tested"]
"""The cues that bear on a gene, and their ranks."""

_PAIR_REACH = 44
_PROTEIN_CHANGE = re.compile(r"[ :(|]{0,3}(?:exon ?\d\d? )?(?:p\.\(?)?(?:[a-z]|[a-z]{3})\d{2,4}(?:[a-z*]{1,3}\b|_)")
_OF_THE = frozenset({"in", "of", "in the", "of the", "involving"})
_A_MUTATION = Mention(Role.VARIANT, "mutation", frozenset({"generic"}), 0, 0)
_KINDS_OF_CHANGE = ("mutation", "insertion", "deletion")


@dataclass(slots=True, eq=False)
class Pair(Mention):
    """Its concept is a gene, "panel" for all of them, or "unnamed" where a variant stands with no gene."""

    variant: Mention | None = None
    like: "Pair | None" = None
    """The pair whose verdict it shares, if it has none of its own."""

    @property
    def specific(self) -> bool:
        return self.variant is not None and "generic" not in self.variant.traits

    @property
    def general(self) -> bool:
        return self.concept in ("panel", "unnamed")


def paired(note: Note, last_gene: Mention | None) -> list[Mention]:
    """The row, with genes and variants replaced by pairs. `last_gene` is that of an earlier sentence."""
    row: list[Mention] = []
    pair: Pair | None = None
    for index, mention in enumerate(note.row):
        if (
            mention.concept == "panel"
            and pair
            and row[-1:] == [pair]
            and not pair.general
            and mention.start - pair.end <= 1
        ):
            pair.end = mention.end  # "EGFR mutation analysis" is no panel
            pair.variant = pair.variant or (_A_MUTATION if "finding" in mention.traits else None)
        elif mention.role is Role.GENE:
            pair = Pair(Role.GENE, mention.concept, mention.traits, mention.start, mention.end)
            last_gene = last_gene if pair.general else mention
            if change := _PROTEIN_CHANGE.match(note.text, mention.end, note.end):
                pair.variant = Mention(Role.VARIANT, "other", frozenset({"vague"}), mention.end, change.end())
            row.append(pair)
        elif mention.role is Role.VARIANT:
            pair = _add_variant(note, index, row, pair, last_gene)
        elif mention.concept == "allele_share" and pair:
            pair.traits |= {"found"}
        elif pair and _retests(note.row, index, pair):
            pair = Pair(Role.GENE, pair.concept, pair.traits - {"found"}, mention.start, mention.end)
            row.append(pair)
        else:
            row.append(mention)
    _share_variants(row)
    return row


def _retests(row: list[Mention], index: int, pair: Pair) -> bool:
    """ "ALK stain equivocal, FISH positive" gives a second verdict on the gene."""
    method, after = row[index], row[index + 1 : index + 3]
    if method.concept != "method" or "molecular" not in method.traits or "plasma" in method.traits:
        return False
    judged = any(m.concept in VERDICTS for m in row[:index] if m.start >= pair.end)
    answered = any(m.concept in VERDICTS and m.start - method.end <= 6 for m in after)
    return judged and answered and not any(m.role is Role.GENE and m.start - method.end <= 16 for m in after)


def _add_variant(note: Note, index: int, row: list[Mention], pair: Pair | None, gene: Mention | None) -> Pair | None:
    variant = note.row[index]
    owners = {trait[3:] for trait in variant.traits if trait.startswith("of=")}
    later = next((m for m in note.row[index + 1 : index + 5] if m.role is Role.GENE and m.start >= variant.end), None)
    gap = note.text[variant.end : later.start].strip() if later and later.concept != "panel" else None
    if later and (gap in _OF_THE or (gap == "" and pair is None)):
        opened = _open(row, later, variant)
        opened.traits |= {"leads"}
        return opened
    if pair and not pair.general and (not owners or pair.concept in owners):
        between = [m for m in row if m.start >= pair.end]
        listed = "generic" in variant.traits and any(m.concept in ("comma", "pause") for m in between)
        if note.width(pair.end, variant.start) <= _PAIR_REACH and not listed:
            return _extend(row, pair, variant, between)
    if gene and gene.concept in owners:
        return _open(row, gene, variant)
    if owners and ("exon" not in variant.traits or not gene):
        return _open(row, Mention(Role.GENE, min(owners), NO_TRAITS, 0, 0), variant)
    if pair and pair.general and variant.start - pair.end <= 4 and row[-1] is pair:
        pair.end, pair.traits = variant.end, pair.traits | {"finding"}
    elif variant.concept in ("mutation", "fusion"):
        return _open(row, Mention(Role.GENE, "unnamed", NO_TRAITS, 0, 0), variant)
    return pair


def _open(row: list[Mention], gene: Mention, variant: Mention, like: Pair | None = None) -> Pair:
    pair = Pair(
        Role.GENE, gene.concept, gene.traits - {"found"}, variant.start, variant.end, variant=variant, like=like
    )
    row.append(pair)
    return pair


def _extend(row: list[Mention], pair: Pair, variant: Mention, between: list[Mention]) -> Pair:
    """Give a variant to the gene before it. What lies between them decides whether they are one claim or two."""
    cue = next((m for m in between if m.role is Role.CUE and m.concept in VERDICTS), None)
    if not _refines(pair, variant):
        return _open(row, pair, variant, like=None if cue else pair.like)
    if cue is None:
        pair.variant, pair.end = _combined(pair.variant, variant), max(pair.end, variant.end)
        row[:] = [m for m in row if m not in between or m.role is Role.CUE]
        return pair
    if cue.traits.isdisjoint(("back", "either")):  # "EGFR: no mutation"
        if cue.concept == "denied" and pair.variant is None and _ends_a_list(row, pair, variant):
            row[row.index(cue)] = Mention(Role.CUE, "denied", frozenset({"back", "answer"}), cue.start, variant.end)
            return pair
        if pair.variant is None:
            row.remove(pair)
        return pair if pair.specific else _open(row, pair, variant)
    if "generic" in variant.traits or pair.specific:  # "ALK positive (fusion)"
        pair.variant = _combined(pair.variant, variant)
        return pair
    return _open(row, pair, variant, like=pair)  # "EGFR negative (exon 19, L858R)"


def _ends_a_list(row: list[Mention], pair: Pair, variant: Mention) -> bool:
    """ "EGFR, ALK and ROS1: no mutation" answers for all three."""
    at = row.index(pair)
    if at < 2 or "generic" not in variant.traits or "partial" in variant.traits:
        return False
    before = row[at - 2]
    return isinstance(before, Pair) and before.variant is None and row[at - 1].role is Role.SEPARATOR


def _refines(pair: Pair, variant: Mention) -> bool:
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
    return max((held, variant), key=_exactness)


def _exactness(variant: Mention) -> tuple[bool, ...]:
    name, traits = variant.concept, variant.traits
    return name != "mutation", "generic" not in traits, "vague" not in traits, name != "other"


def _share_variants(row: list[Mention]) -> None:
    """ "ALK and ROS1 rearrangements" speaks of both, and "mutations in KRAS" has already given KRAS its pair."""
    for index in range(len(row) - 1, 0, -1):
        pair, before = row[index], row[index - 1]
        if isinstance(pair, Pair) and isinstance(before, Pair) and pair.variant is None:
            if before.concept == pair.concept and before.variant and pair.start - before.end <= 10:
                before.end = row.pop(index).end
        elif isinstance(pair, Pair) and pair.variant and not pair.specific and before.concept in ("and", "list"):
            first = row[index - 2]
            if index > 1 and isinstance(first, Pair) and first.variant is None and first.concept != "panel":
                first.variant = pair.variant
