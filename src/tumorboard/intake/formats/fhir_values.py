"""Reaching into FHIR resources, whatever their shape, and writing their coded values as words."""

from collections.abc import Iterator

_STAGE_CODES = {
    "stage group": ("21908-9 399537006", "21902-2 399588009", "21914-7 399390009"),
    "T category": ("21905-5 399504009", "21899-0 384625004", "21911-3 78873005"),
    "N category": ("21906-3 399534004", "21900-6 371494008", "21912-1 277206009"),
    "M category": ("21907-1 399387003", "21901-4 371497001", "21913-9 277208005"),
}
# Names for the codes of mCODE that senders leave without a display.
_NAMES = {
    **{
        code: f"{basis} {name}"
        for name, by_basis in _STAGE_CODES.items()
        for basis, codes in zip(("Clinical", "Pathological", "TNM"), by_basis, strict=True)
        for code in codes.split()
    },
    "444256004": "AJCC 6th edition",
    "443830009": "AJCC 7th edition",
    "897275008": "AJCC 8th edition",
    "1269566009": "AJCC version 9",
    "254637007": "Non-small cell lung cancer",
    "89247-1": "ECOG performance status",
    "21889-1": "Tumor size",
    "33728-7": "Greatest dimension",
    "33729-5": "Additional dimension",
}
_DOUBTED = {"unconfirmed", "provisional", "differential"}


def every(node: object, path: str) -> list[object]:
    """All that lies at a dotted path. Lists are flattened, and what is missing or misshapen gives nothing."""
    found = [node]
    for key in path.split("."):
        values = [parent.get(key) for parent in found if isinstance(parent, dict)]
        found = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return [item for item in found if item is not None]


def strings(node: object, path: str) -> list[str]:
    return [str(value) for value in every(node, path) if not isinstance(value, dict | list) and value != ""]


def first(node: object, *paths: str) -> str:
    return next((value for path in paths for value in strings(node, path)), "")


def concept(node: object, path: str) -> str:
    return ", ".join(filter(None, map(_concept_name, every(node, path))))


def _concept_name(coded: object) -> str:
    known = (_NAMES[code] for code in strings(coded, "coding.code") if code in _NAMES)
    return first(coded, "text", "coding.display") or next(known, "") or first(coded, "coding.code")


def observation_lines(observation: object) -> Iterator[str]:
    label, value = concept(observation, "code"), _value(observation)
    details = ", ".join(filter(None, (concept(observation, "bodySite"), concept(observation, "method"))))
    if value or every(observation, "component"):
        separator = "\n" if "\n" in value else " "
        yield f"{label}:{separator}{value}".rstrip().removeprefix(f":{separator}") + (details and f" ({details})")
    for component in every(observation, "component"):
        if value := _value(component):
            yield f"{concept(component, 'code')}: {value}"
    yield from strings(observation, "note.text")


def condition_lines(condition: object) -> Iterator[str]:
    status = first(condition, "verificationStatus.coding.code")
    if status not in ("refuted", "entered-in-error"):
        past = first(condition, "clinicalStatus.coding.code") in ("resolved", "remission", "inactive")
        qualifier = "possible " if status in _DOUBTED else "history of " if past else ""
        facts = (concept(condition, path) for path in ("code", "bodySite", "stage.summary"))
        yield f"Diagnosis: {qualifier}{', '.join(filter(None, facts))}"
        yield from strings(condition, "note.text")


def _value(node: object) -> str:
    if every(node, "valueQuantity"):
        return _quantity(node, "valueQuantity")
    if every(node, "valueRange"):
        return f"{_quantity(node, 'valueRange.low')} to {_quantity(node, 'valueRange.high')}"
    if every(node, "valueRatio"):
        return f"{_quantity(node, 'valueRatio.numerator')}/{_quantity(node, 'valueRatio.denominator')}"
    if flag := first(node, "valueBoolean"):
        return "yes" if flag.lower() == "true" else "no"
    return (
        first(node, "valueString", "valueInteger", "valueDateTime")
        or concept(node, "valueCodeableConcept")
        or concept(node, "interpretation")
    )


def _quantity(node: object, path: str) -> str:
    number = first(node, f"{path}.comparator") + first(node, f"{path}.value")
    return f"{number} {first(node, f'{path}.unit', f'{path}.code')}".strip()
