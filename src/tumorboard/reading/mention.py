"""A stretch of repaired text with a meaning. Mentions are mutable inside the reader and never leave it."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum, auto


class Role(StrEnum):
    """The part that a term plays in the grammar. A word file has one table for each."""

    # Nouns: what a statement can be about.
    LESION = "lesion"
    NODE = "node"
    SPREAD = "spread"
    FLUID = "fluid"
    BENIGN = "benign"
    THING = "thing"  # something else that has a size or a verdict: a margin, a specimen
    # What is said of them.
    SITE = "site"
    SIDE = "side"
    EFFECT = "effect"
    RELATION = "relation"
    QUALITY = "quality"
    QUANTITY = "quantity"
    MEASURE = "measure"
    # Cues with a scope.
    MODAL = "modal"
    TIME = "time"
    SUBJECT = "subject"  # another person, or another cancer
    # Structure.
    SEPARATOR = "separator"
    LINK = "link"
    HEADING = "heading"
    STUDY = "study"
    HINT = "hint"  # tells the kind of document
    IGNORED = "ignored"  # hides a shorter term: "mass effect"
    # The profile's own grammar, in reading/profile/.
    TREATMENT = "treatment"
    GENE = "gene"
    VARIANT = "variant"
    SCORE = "score"
    CONDITION = "condition"
    DETAIL = "detail"
    CUE = "cue"
    SECTION = "section"
    # Read from digits, not from a word file.
    SIZE = "size"
    RATIO = "ratio"
    DATE = "date"
    STATED = "stated"


NOUNS = frozenset({Role.LESION, Role.NODE, Role.SPREAD, Role.FLUID, Role.BENIGN, Role.THING})
PROFILE_ROLES = frozenset(
    {Role.TREATMENT, Role.GENE, Role.VARIANT, Role.SCORE, Role.CONDITION, Role.DETAIL, Role.CUE, Role.SECTION}
)
NO_TRAITS: frozenset[str] = frozenset()


class Mode(IntEnum):
    """How the writer stands to a mention, the firmest first."""

    AFFIRMED = auto()
    PROBABLE = auto()
    POSSIBLE = auto()
    DENIED = auto()
    UNASSERTED = auto()  # a question, a plan, or a form's label with no answer


@dataclass(slots=True, eq=False)
class Mention:
    role: Role
    concept: str
    traits: frozenset[str]
    start: int
    end: int
    values: tuple[float, ...] = ()
    """Millimetres for a size, the number for a quantity, positive and examined for a ratio."""
    mode: Mode = Mode.AFFIRMED

    @property
    def asserted(self) -> bool:
        return self.mode is Mode.AFFIRMED or self.mode is Mode.PROBABLE
