"""A document taken through the layers of the grammar, as far as statements."""

import datetime
from dataclasses import dataclass, field
from itertools import takewhile

from tumorboard.evidence import Document, Method, Quote
from tumorboard.evidence.anatomy import Anatomy
from tumorboard.reading.dates import as_date
from tumorboard.reading.lexicon import Lexicon
from tumorboard.reading.mention import NO_TRAITS, NOUNS, Mention, Mode, Role
from tumorboard.reading.places import find_places, settle_weak_sites
from tumorboard.reading.profile.rows import divide
from tumorboard.reading.repair import Repaired, repair
from tumorboard.reading.scan import scan
from tumorboard.reading.scope import apply_modes
from tumorboard.reading.sentences import Phrase, Sentence, split_phrases, split_sentences
from tumorboard.reading.setting import Genre, Setting, SettingTracker, genre_of
from tumorboard.reading.sizes import Size, read_sizes
from tumorboard.reading.statements import Statement, gather

_DEFINITION_REACH = 420  # characters that a printed definition of a category can run to
_HEADER = 400  # characters within which a date is the document's own
_ASIDE = 16  # characters of a remark, such as "Part solid.", that do not change the subject
_LONGEST_QUOTE = 300
_SILENT_SECTIONS = frozenset({"family", "technique"})
_SAYS_SOMETHING = NOUNS | {Role.SITE, Role.QUALITY, Role.SIZE, Role.RATIO, Role.RELATION, Role.EFFECT}


@dataclass(slots=True, eq=False)
class Passage:
    """A sentence in its setting."""

    sentence: Sentence
    setting: Setting
    own: list[Phrase]
    """Its phrases, less those about a relative, another cancer or a printed definition."""
    statements: list[Statement] = field(default_factory=list)
    sizes: dict[Mention, Size] = field(default_factory=dict)


@dataclass(slots=True, eq=False)
class Parsed:
    document: Document
    repaired: Repaired
    genre: Genre
    date: datetime.date | None
    passages: list[Passage]
    profile_row: list[Mention]

    def quote(self, start: int, end: int) -> Quote:
        """Cut from the original, given offsets in the repaired text."""
        text = self.repaired.text
        while start < end - 1 and text[start] in " -*•":
            start += 1
        while end > start + 1 and text[end - 1] == " ":
            end -= 1
        return self.document.quote(*self.repaired.original(start, end))

    def quote_around(self, sentence: Sentence, start: int, end: int) -> Quote:
        """The whole sentence where it is short enough to read at a glance."""
        wide = min(start, sentence.start), max(end, sentence.end)
        return self.quote(*wide) if wide[1] - wide[0] <= _LONGEST_QUOTE else self.quote(start, end)


def parse(document: Document, lexicon: Lexicon) -> Parsed:
    repaired = repair(document.text, lexicon)
    text = repaired.text
    mentions, profile_row = divide(scan(repaired, lexicon), text, lexicon)
    genre = genre_of(document.kind, mentions)
    tracker = SettingTracker(genre)
    passages: list[Passage] = []
    previous: Statement | None = None
    defined_until = 0
    newest_first = False
    for sentence in split_sentences(text, mentions):
        if not sentence.mentions:
            previous = previous if sentence.end - sentence.start < _ASIDE else None
            continue
        newest_first = _column_order(sentence, newest_first)
        _read_in_genre(text, sentence, tracker.genre)
        sizes = read_sizes(text, sentence, newest_first)
        sentence.phrases = split_phrases(sentence.mentions)
        apply_modes(text, sentence)
        passage = Passage(sentence, tracker.enter(sentence), [], sizes=sizes)
        passages.append(passage)
        defined_until = _skip_definition(passage, text, defined_until)
        _leave_out_others(passage, passages[-2] if len(passages) > 1 else None)
        _leave_out_nodes_of_a_resection(passage, lexicon.anatomy)
        if not _may_go_on(passage, previous):
            previous = None
        if any(mention.role in _SAYS_SOMETHING for phrase in passage.own for mention in phrase.mentions):
            settle_weak_sites(sentence, lexicon.anatomy, passage.setting.method is Method.TISSUE)
            passage.statements = gather(passage.own, *find_places(passage.own, lexicon.anatomy), previous)
            if passage.statements:
                last = passage.statements[-1]
                previous = last.about or last
        elif sentence.end - sentence.start >= _ASIDE:
            previous = None
    return Parsed(document, repaired, genre, document.date or _own_date(mentions), passages, profile_row)


def _may_go_on(passage: Passage, previous: Statement | None) -> bool:
    """Whether a sentence can be about the last one's subject. What follows a sampled node is left to its label."""
    sentence = passage.sentence
    if previous is None or sentence.heading or (sentence.part and sentence.mentions[0].concept != "size"):
        return False
    return not (previous.is_nodal and passage.setting.method is Method.TISSUE)


def _read_in_genre(text: str, sentence: Sentence, genre: Genre) -> None:
    """A scan's "margins" are the lesion's own, and a pathologist's "deposits" are mostly of pigment."""
    for mention in sentence.mentions:
        if "or_title" in mention.traits and _is_before_a_name(mention, sentence, text):
            mention.role, mention.traits = Role.IGNORED, NO_TRAITS
        elif genre is Genre.IMAGING and mention.role is Role.THING and mention.concept in ("margin", "specimen"):
            mention.role = Role.IGNORED
        elif genre is Genre.PATHOLOGY and "loose" in mention.traits:
            mention.role, mention.traits = Role.IGNORED, NO_TRAITS


def _is_before_a_name(title: Mention, sentence: Sentence, text: str) -> bool:
    """ "Mr Oak" against "MR brain" and "brain MR shows"."""
    beside = (m for m in sentence.mentions if m.start == title.end + 1 or m.end + 1 == title.start)
    is_study = any(mention.role in (Role.SITE, Role.STUDY, Role.HEADING) for mention in beside)
    return not is_study and text[title.end : title.end + 2].strip().isascii() and text[title.end : title.end + 1] == " "


def _skip_definition(passage: Passage, text: str, defined_until: int) -> int:
    """ "pT2: tumour over 3 cm, or invading the pleura" prints what T2 means, and reports none of it."""
    sentence = passage.sentence
    concepts = {mention.concept for mention in sentence.mentions}
    has_label, has_definition_words = "colon" in concepts, "definition" in concepts
    if (
        sentence.start < defined_until
        and not (sentence.heading or sentence.part)
        and (has_definition_words or not has_label)
    ):
        return defined_until
    passage.own = sentence.phrases
    for index, phrase in enumerate(sentence.phrases if Role.STATED in sentence.roles else ()):
        for at, mention in enumerate(phrase.mentions):
            defines = mention.role is Role.STATED and "group" not in mention.traits
            if defines and passage.setting.genre is Genre.PATHOLOGY and _introduces(text, phrase, at):
                passage.own = [*sentence.phrases[:index], Phrase(phrase.lead, phrase.mentions[: at + 1])]
                return mention.end + (_DEFINITION_REACH if "t" in mention.traits else 0)
    if has_definition_words:
        passage.own = []
    return 0


def _introduces(text: str, phrase: Phrase, at: int) -> bool:
    category = phrase.mentions[at]
    alone = not any(mention.role is Role.STATED for mention in phrase.mentions[max(0, at - 1) : at])
    bare_group = "weak" in category.traits and "n" in category.traits  # "N1: 2/5" names a group of nodes
    return alone and not bare_group and text[category.end : category.end + 2].lstrip()[:1] in (":", "-")


def _leave_out_others(passage: Passage, before: Passage | None) -> None:
    """From the mention of a relative or another cancer, the sentence is about them until it returns to ours."""
    opening = passage.sentence.mentions[0]
    goes_on = opening.concept == "this" and opening.start <= passage.sentence.start + 1
    if passage.setting.section in _SILENT_SECTIONS or (goes_on and before and _ends_on_another(before)):
        passage.own = []
    if Role.SUBJECT not in passage.sentence.roles:
        return
    kept: list[Phrase] = []
    about: str | None = None
    for phrase in passage.own:
        other = next((m for m in phrase.mentions if _is_another_subject(m)), None)
        if other and other.concept == "patient":
            about = None
        elif other and (other.concept != "family" or _has_illness(passage.sentence, other)):
            about = about if about == "family" else other.concept
        elif about and (phrase.lead == "turn" or about != "family") and _returns(phrase):
            about = None
        if about is None:
            kept.append(phrase)
    passage.own = kept


def _leave_out_nodes_of_a_resection(passage: Passage, anatomy: Anatomy) -> None:
    """Under "lobectomy and lymph nodes:", the carcinoma is the lobe's. The nodes get a sentence of their own."""
    if Role.NODE not in passage.sentence.roles:
        return
    own = passage.own
    node = next((index for index, phrase in enumerate(own) if phrase.first(Role.NODE)), len(own))
    colon = next((index for index, phrase in enumerate(own) if phrase.lead == "colon" and index > node), None)
    if colon is None and not (
        passage.sentence.mentions[-1].concept == "colon" or passage.setting.method is Method.TISSUE
    ):
        return
    label, rest = own[:colon], own[colon:] if colon else []
    nodal = [phrase for phrase in label if phrase.first(Role.NODE)]
    if not nodal or any(m.role in (Role.SPREAD, Role.RATIO, Role.MODAL) for phrase in own for m in phrase.mentions):
        return
    resected = any(m.concept == "resection" for phrase in label if phrase not in nodal for m in phrase.mentions)
    if resected or (_is_added(label, node) and any(_names_a_part(phrase, anatomy) for phrase in label[:node])):
        passage.own = [phrase for phrase in label[:node] if _names_a_part(phrase, anatomy)] + rest


def _is_added(label: list[Phrase], node: int) -> bool:
    return any(phrase.lead in ("and", "with") for phrase in label[1 : node + 1])


def _names_a_part(phrase: Phrase, anatomy: Anatomy) -> bool:
    return any(m.role is Role.SITE and "part" in anatomy.site[m.concept].facets for m in phrase.mentions)


def _is_another_subject(mention: Mention) -> bool:
    return mention.role is Role.SUBJECT and (mention.mode is not Mode.DENIED or mention.concept == "family")


def _ends_on_another(passage: Passage) -> bool:
    phrases = passage.sentence.phrases
    return phrases[-1] not in passage.own and any(map(_is_another_subject, passage.sentence.mentions))


def _has_illness(sentence: Sentence, relative: Mention) -> bool:
    """ "Her sister had lung cancer", not "seen with her sister to discuss her lung cancer"."""
    before = [mention for mention in sentence.mentions if 0 <= relative.start - mention.end <= 6]
    return "firm" in relative.traits or not any(mention.concept == "with" for mention in before)


def _returns(phrase: Phrase) -> bool:
    return any("organ" in m.traits or m.concept == "now" for m in phrase.mentions)


def _column_order(sentence: Sentence, newest_first: bool) -> bool:
    if Role.TIME not in sentence.roles:
        return newest_first
    times = [mention.concept for mention in sentence.mentions if mention.role is Role.TIME]
    if times in (["prior", "now"], ["now", "prior"]) and not any(m.role is Role.SIZE for m in sentence.mentions):
        return times[0] == "now"
    return newest_first


def _own_date(mentions: list[Mention]) -> datetime.date | None:
    """The first full date of the header, unless it is a birth date or that of an earlier study."""
    for index, mention in enumerate(mentions):
        if mention.start > _HEADER or mention.role in (Role.SIZE, Role.SPREAD):
            break
        if mention.role is Role.DATE:
            near = takewhile(lambda m: m.role is not Role.DATE, reversed(mentions[max(0, index - 5) : index]))
            cues = [cue for cue in near if mention.start - cue.end < 30]
            if not any(m.concept in ("birth", "prior", "technique", "history") for m in cues):
                return as_date(mention)
    return None
