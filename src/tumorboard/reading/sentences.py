"""Mentions grouped into sentences, and sentences into phrases that each speak of one thing."""

import re
from dataclasses import dataclass, field

from tumorboard.reading.mention import NO_TRAITS, NOUNS, Mention, Role

_PART = re.compile(
    r" ?(?:[-*•·●]{1,80} ?)?(?:(?:part|specimen) )?\(?([a-z一二三四五六七八九]|\d\d?)"
    r"(?:-(?:[a-z]|\d\d?))?(?:\.\)?(?!\d)|\)|:|、(?!\d))"
)
_NAMED_PART = re.compile(r"\b(?:part|specimen) ([a-z]|\d\d?) (?:shows?|contains?|reveals?|is|now)\b")
_TRAILING_PART = re.compile(r"(?:\d[lr]?|node|lobe) ([a-h])\.$")
_ENDS_SENTENCE = frozenset({"stop", "line"})
_OPENS_LABEL = frozenset({Role.SITE, Role.NODE, Role.THING, Role.RELATION, Role.MEASURE, Role.STUDY, Role.HEADING})
_ANSWERS = frozenset({Role.MODAL, Role.QUALITY, Role.SIZE, Role.RATIO, Role.QUANTITY, Role.BENIGN, Role.STATED})
_ATTRIBUTES = frozenset({Role.SITE, Role.SIDE, Role.QUALITY, Role.QUANTITY, Role.TIME, Role.IGNORED, Role.HINT})
_SHORT_CLAUSE = 1  # a label such as "右肺，穿刺" says too little to be a sentence
_LONGEST_SENTENCE = 200  # mentions; a longer run has lost its punctuation, and is cut so that time stays linear


@dataclass(slots=True, eq=False)
class Phrase:
    lead: str
    """The separator before it: start, comma, and, or, list, pause, with, turn, colon, or "" if there is none."""
    mentions: list[Mention]

    def first(self, role: Role) -> Mention | None:
        for mention in self.mentions:
            if mention.role is role:
                return mention
        return None


@dataclass(slots=True, eq=False)
class Sentence:
    start: int
    end: int
    mentions: list[Mention]
    part: str | None = None
    """The letter or number that lists it."""
    heading: Mention | None = None
    phrases: list[Phrase] = field(default_factory=list)
    preceding: list[Mention] = field(default_factory=list)
    """The last words of the sentence before, which may be this one's label."""
    roles: frozenset[Role] = frozenset()
    """Those of its mentions as they were scanned. Most rules need one that most sentences lack."""


def split_sentences(text: str, mentions: list[Mention]) -> list[Sentence]:
    sentences: list[Sentence] = []
    start, part = _after_part(text, 0)
    run: list[Mention] = []
    colon = -1
    _stop_before_studies(mentions)
    mentions = _without_unticked(text, mentions)
    for mention in [*mentions, Mention(Role.SEPARATOR, "stop", NO_TRAITS, len(text), len(text))]:
        if mention.start < start and mention.role is not Role.STATED:
            continue
        if len(run) > 2 * _LONGEST_SENTENCE:  # and no separator has come to cut it at
            sentences.append(_sentence(text, start, mention.start, run, part))
            start, run, colon, part = mention.start, [], -1, None
        if mention.role is Role.SEPARATOR:
            if mention.concept in _ENDS_SENTENCE or len(run) > _LONGEST_SENTENCE:
                if mention.start > start:
                    sentences.append(_sentence(text, start, mention.start, run, part))
                    part = None
                start, listed = _after_part(text, mention.end)
                listed = listed or _part_before(text, mention)
                run, colon, part = [], -1, listed or part
                continue
            if mention.concept == "colon" and not run and mention.start - start < 3:
                continue  # a bullet
            if mention.concept == "colon":
                if cut := _start_of_label(run, colon):
                    sentences.append(_sentence(text, start, run[cut].start, run[:cut], part))
                    start, run, part = run[cut].start, run[cut:], None
                colon = len(run)
                if run and run[-1].role is Role.HEADING and _is_heading(run):
                    sentences.append(Sentence(start, mention.end, run, part, run[-1]))
                    (start, part), run, colon = _after_part(text, mention.end), [], -1
                    continue
        run.append(mention)
    sentences = _with_answers(sentences)
    for sentence in sentences:
        sentence.roles = frozenset([mention.role for mention in sentence.mentions])
    return sentences


def _stop_before_studies(mentions: list[Mention]) -> None:
    """A Chinese note can tell a whole admission in one sentence. A clause that names a study starts a new one."""
    pause: Mention | None = None
    told = 0
    for mention in mentions:
        if mention.concept == "pause":
            pause = mention if told > _SHORT_CLAUSE else None
        elif mention.concept in _ENDS_SENTENCE:
            pause, told = None, 0
        elif pause and (mention.role is Role.STUDY or mention.concept == "family") and mention.start - pause.end < 16:
            pause.concept, pause, told = "stop", None, 0
        elif mention.role in NOUNS or mention.role in (Role.SUBJECT, Role.MODAL):
            told += 1


def _with_answers(sentences: list[Sentence]) -> list[Sentence]:
    """A lone "Not identified" answers the line above it, as if a colon stood between them."""
    joined: list[Sentence] = []
    for sentence in sentences:
        last = joined[-1] if joined else None
        if last and last.mentions and not last.heading and not sentence.part and _is_lone_answer(sentence):
            unanswered = not any(mention.role in _ANSWERS for mention in last.mentions[-2:])
            if unanswered and not any(mention.role is Role.SIZE for mention in last.mentions):
                colon = Mention(Role.SEPARATOR, "colon", NO_TRAITS, last.end, last.end)
                last.mentions, last.end = [*last.mentions, colon, *sentence.mentions], sentence.end
                continue
        sentence.preceding = last.mentions[-2:] if last else []
        joined.append(sentence)
    return joined


def _is_lone_answer(sentence: Sentence) -> bool:
    mentions = sentence.mentions
    if not mentions or mentions[0].start > sentence.start + 2:
        return False
    if sentence.end - mentions[0].end > (8 if "answer" in mentions[0].traits else 1):
        return False
    return "answer" in mentions[0].traits or mentions[0].concept in ("denied", "unasserted")


def _part_before(text: str, stop: Mention) -> str | None:
    """In "A. Node 4L B. Node 7", the letter that ends one sentence lists the next."""
    found = _TRAILING_PART.search(text, max(0, stop.start - 8), stop.end)
    return found[1] if found else None


def _without_unticked(text: str, mentions: list[Mention]) -> list[Mention]:
    """A form prints every option. Those after an empty box were not chosen."""
    if not any(mention.concept == "ticked" for mention in mentions):
        return mentions
    kept: list[Mention] = []
    skipping = False
    for mention in mentions:
        is_empty_box = mention.concept == "unticked" or text[mention.start : mention.end] == "( )"
        if is_empty_box or mention.concept in ("ticked", *_ENDS_SENTENCE):
            skipping = is_empty_box
            if mention.concept == "ticked" and kept and kept[-1].concept != "colon":
                kept.append(Mention(Role.SEPARATOR, "stop", NO_TRAITS, mention.start, mention.start))
        if not skipping:
            kept.append(mention)
    return kept


def _is_heading(run: list[Mention]) -> bool:
    """ "CT abdomen:" is a study's title, and no heading."""
    return len(run) <= 3 and not any(m.role is Role.STUDY and m.end <= run[-1].start for m in run)


def _after_part(text: str, position: int) -> tuple[int, str | None]:
    found = _PART.match(text, position)
    if not found or (found[1] == "7" and found[0].endswith((":", "、"))):
        return position, None
    return found.end(), found[1]


def _sentence(text: str, start: int, end: int, run: list[Mention], part: str | None) -> Sentence:
    heading = None
    for mention in run[:2]:
        if mention.role is Role.HEADING and mention.start - start <= 8:
            alone = end - mention.end <= 3 or text[mention.end] in "]"
            heading = mention if alone or "firm" in mention.traits else None
    named = None if part else _NAMED_PART.search(text, start, min(end, start + 80))
    return Sentence(start, end, run, named[1] if named else part, heading)


def _start_of_label(run: list[Mention], colon: int) -> int | None:
    """Where the fields of a form have run together, the next label starts after the last one's answer."""
    if len(run) > 3 and run[-1].role is Role.HEADING and run[-2].role not in (Role.SEPARATOR, Role.LINK, Role.STUDY):
        return len(run) - 1
    answered = False
    if colon > 0 and run[colon - 1].role is Role.STATED:
        return None  # what follows a category is its definition
    for index in range(colon + 1, len(run) if colon >= 0 else 0):
        mention = run[index]
        if answered and mention.start >= run[index - 1].end and _opens_label(mention):
            return index - 1 if run[index - 1].role is Role.SIDE else index
        if "tally" in mention.traits:  # "number of positive nodes" is all label
            return index if answered else None
        answered = answered or mention.role in _ANSWERS or "histology" in mention.traits
    return None


def _opens_label(mention: Mention) -> bool:
    return mention.role in _OPENS_LABEL or "label" in mention.traits


def split_phrases(mentions: list[Mention]) -> list[Phrase]:
    phrases = [Phrase("start", [])]
    current = phrases[0].mentions
    noun = placed = closed = False
    for index, mention in enumerate(mentions):
        role = mention.role
        if role is Role.SEPARATOR:
            if current:
                current, noun, placed, closed = [], False, False, False
                phrases.append(Phrase(mention.concept, current))
            elif len(phrases) > 1 and mention.concept != "comma" and phrases[-1].lead not in ("colon", "turn", "pause"):
                phrases[-1].lead = mention.concept  # ", and"; or words that mean nothing to us lay between
            continue
        follows = bool(current) and mention.start >= current[-1].end
        second_verb = role is Role.RELATION and placed and _ends_in_object(current)
        if follows and (second_verb or _opens_phrase(mentions, index, noun, placed, closed)):
            moved = _leading_cues(current, mention)
            current, noun, placed, closed = moved, False, False, False
            phrases.append(Phrase("", current))
        current.append(mention)
        if role is Role.SITE:
            placed = True
        elif role in NOUNS:
            noun = True
        elif placed and (role is Role.RATIO or "answer" in mention.traits):
            closed = True
    return phrases


def _ends_in_object(current: list[Mention]) -> bool:
    """ "Involves the bronchus | distal to the carina"; not "abuts the pleura without invasion"."""
    roles = [mention.role for mention in current[-6:]]
    return (
        Role.RELATION in roles
        and Role.SITE in roles[roles.index(Role.RELATION) :]
        and current[-1].concept != "distance"
    )


def _opens_phrase(mentions: list[Mention], index: int, noun: bool, placed: bool, closed: bool) -> bool:
    """Whether a new phrase starts here although no separator says so."""
    mention = mentions[index]
    role = mention.role
    if role is Role.MODAL and "verb" in mention.traits:
        return _is_inverted(mentions, index)
    if role is Role.MODAL:
        following = mentions[index + 1] if index + 1 < len(mentions) else None
        trails = "either" in mention.traits and not (following and following.start <= mention.end + 1)
        return (
            noun
            and mention.concept in ("denied", "probable", "possible")
            and "back" not in mention.traits
            and not trails
        )
    if role is Role.RELATION:
        return noun and (mention.concept != "invades" or _has_object(mentions, index))
    if role is Role.SPREAD:
        return noun and "opens" in mention.traits
    if role is Role.SITE or role is Role.SIDE:
        previous = mentions[index - 1].role
        linked = previous is Role.LINK or (previous in NOUNS and mention.start - mentions[index - 1].end > 3)
        if linked or previous is Role.SIDE or previous is Role.SITE:
            return False
        return (closed and "numbered" in mention.traits) or (
            noun and (placed or closed) and _heads_next(mentions, index)
        )
    return (
        role is Role.FLUID and noun and placed and mentions[index - 1].role not in (Role.SITE, Role.LINK, Role.SPREAD)
    )


def _is_inverted(mentions: list[Mention], index: int) -> bool:
    """ "Beneath the pleura is a mass": the subject comes after its relation to a place."""
    for mention in reversed(mentions[max(0, index - 6) : index]):
        if mention.role is Role.SEPARATOR:
            break
        if mention.role is Role.RELATION:
            following = (m for m in mentions[index + 1 : index + 8] if m.role in NOUNS or m.role is Role.SEPARATOR)
            subject = next(following, mention)
            return mention.concept == "touches" and subject.role in (Role.LESION, Role.NODE)
    return False


def _has_object(mentions: list[Mention], index: int) -> bool:
    for mention in mentions[index + 1 : index + 8]:
        if mention.role is Role.SEPARATOR:
            return False
        if mention.role in (Role.SITE, Role.NODE, Role.THING):
            return True
    return False


def _heads_next(mentions: list[Mention], index: int) -> bool:
    """Whether the place at `index` belongs to a noun that follows it: "肺癌|脑转移"."""
    for mention in mentions[index + 1 : index + 8]:
        if mention.role not in _ATTRIBUTES and mention.concept != "list":
            return mention.role in NOUNS or mention.role is Role.RELATION or "verb" in mention.traits
    return False


def _leading_cues(current: list[Mention], opener: Mention) -> list[Mention]:
    """Take from the end of a phrase the cues that stand right before the next one's first word."""
    cut = len(current)
    movable = (Role.MODAL,) if opener.role in (Role.RELATION, Role.MODAL) else (Role.QUANTITY, Role.QUALITY)
    while cut > 1 and current[cut - 1].role in movable and not current[cut - 1].traits & {"back", "answer"}:
        if opener.start - current[cut - 1].end > 16 or not opener.concept.isascii():
            break
        cut -= 1
    moved = current[cut:]
    del current[cut:]
    return moved
