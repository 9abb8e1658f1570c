"""From one document's sentences to drafts of the findings that make a profile."""

from collections import Counter
from importlib.resources import files

from tumorboard.evidence import Authority, Certainty, Kind
from tumorboard.reading.drafts import Draft
from tumorboard.reading.mention import Role
from tumorboard.reading.parse import Parsed
from tumorboard.reading.profile.conditions import read_conditions
from tumorboard.reading.profile.details import read_details, read_shorthand
from tumorboard.reading.profile.genes import GeneReader
from tumorboard.reading.profile.measures import read_interval, read_measures
from tumorboard.reading.profile.notes import Note, notes_of
from tumorboard.reading.profile.treatments import read_treatments

_TOPICS = ("cues", "genes", "treatments", "conditions", "details")
PROFILE_WORD_FILES = tuple(files(__package__) / "words" / f"{topic}.toml" for topic in _TOPICS)

_SAID_ONCE = frozenset({"age", "name", "record_number", "birth_date"})


def extract_profile(parsed: Parsed) -> list[Draft]:
    drafts: list[Draft] = []
    genes = GeneReader()
    for note in notes_of(parsed):
        drafts += _read_note(note, genes)
    return _settled([*read_shorthand(parsed), *drafts])


def _read_note(note: Note, genes: GeneReader) -> list[Draft]:
    roles = note.roles
    conditions = dict(read_conditions(note)) if Role.CONDITION in roles else {}
    drafts = list(conditions.values())
    if Role.GENE in roles or Role.VARIANT in roles:
        drafts += genes.read(note)
    elif "method" in note.cues:
        genes.notice_methods(note.row)
    events = {t: d for t, d in conditions.items() if d.site == "progression" and d.certainty is Certainty.DEFINITE}
    if Role.TREATMENT in roles:
        drafts += read_treatments(note, events)
        # "Failed" and "resistant" are progression only when tied to a course that was given.
        untied = [draft for term, draft in events.items() if "names" in term.traits and "explained" not in draft.traits]
        drafts = [draft for draft in drafts if draft not in untied]
    if Role.TREATMENT in roles or "interval" in note.cues:
        drafts += read_interval(note, has_relapse=bool(events))
    if Role.SCORE in roles:
        drafts += read_measures(note)
    if Role.DETAIL in roles:
        drafts += read_details(note)
    return drafts


def _settled(drafts: list[Draft]) -> list[Draft]:
    """Less what the same document says better elsewhere."""
    by_site: dict[str | None, list[Draft]] = {}
    for draft in drafts:
        if draft.kind is Kind.DETAIL or draft.kind is Kind.MEASURE:
            by_site.setdefault(draft.site, []).append(draft)
    relapsed = any(draft.site == "progression" and draft.certainty is Certainty.DEFINITE for draft in drafts)
    # In a note that reports no relapse, the time since platinum is still running.
    dropped = set() if relapsed else {d for d in by_site.get("platinum_free_days", ()) if "named" not in d.traits}
    for site, said in by_site.items():
        if len(said) > 1:
            dropped |= set(said) - set(_best(site, said))
    return [draft for draft in drafts if draft not in dropped]


def _best(site: str | None, said: list[Draft]) -> list[Draft]:
    if site in _SAID_ONCE:
        return said[:1]
    if site == "sex":
        stated = [draft for draft in said if "implied" not in draft.traits]
        commonest = Counter(draft.value for draft in said).most_common(1)[0][0]
        return (stated or [draft for draft in said if draft.value == commonest])[:1]
    if site == "operability":  # fitness for an operation does not undo a refusal of it
        return [draft for draft in said if draft.value == "declined"][-1:] or said
    if site == "question":
        return [draft for draft in said if "label" in draft.traits] or said
    if site == "margin":  # one involved margin is enough, unless more was then taken or the section was only frozen
        firm = [draft for draft in said if draft.passage.setting.authority is not Authority.PROVISIONAL] or said
        final = [draft for draft in firm if "final" in draft.traits]
        return [max(final or firm, key=lambda draft: draft.value or "")]
    if site == "pd_l1":  # a report prints the bands of its scale beside its result
        exact = [draft for draft in said if draft.value and "band" not in draft.traits]
        bands = [draft for draft in said if draft.value]
        return (
            exact
            or (bands[:1] if len({draft.value for draft in bands}) > 2 or _is_a_report(said[0]) else bands)
            or said
        )
    return said


def _is_a_report(draft: Draft) -> bool:
    return draft.passage.setting.authority is not Authority.SECOND_HAND
