"""A sentence cut into phrases that each speak of one thing."""

from dataclasses import dataclass

from tumorboard.reading.mention import NOUNS, Mention, Role

_ATTRIBUTES = frozenset({Role.SITE, Role.SIDE, Role.QUALITY, Role.QUANTITY, Role.TIME, Role.IGNORED, Role.HINT})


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
