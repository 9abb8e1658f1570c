"""Twenty of the shared fictional patients, staged from their text and from files in another format."""

import json
from pathlib import Path

import tumorboard

from . import writers

_TAKEN = {"lung_en.jsonl": 10, "lung_zh.jsonl": 10}


def _pdf(text):
    return writers.pdf(text, font=writers.CHINESE_FONT if max(text) > "\xff" else None)


def _scan(text):
    first, *others = writers.scan(_pdf(text))
    return writers.saved(first, "PDF", save_all=True, append_images=others, resolution=200)


WRITERS = {"pdf": _pdf, "docx": writers.word, "hl7": writers.hl7, "fhir.json": writers.fhir, "scan.pdf": _scan}


def twenty_cases(folder):
    """Evenly spaced through each file, so that nobody picks them."""
    for name, count in _TAKEN.items():
        lines = (folder / name).read_text(encoding="utf-8").splitlines()
        yield from (json.loads(lines[number * len(lines) // count]) for number in range(count))


def stage_of(case, *sources, **options):
    result = tumorboard.stage(*sources, site=case["site"], edition=case["edition"], **options)
    return result.t.value, result.n.value, result.m.value, result.group.value


def stage_from_text(case):
    return stage_of(case, [tumorboard.Document(each["name"], each["text"]) for each in case["documents"]])


def stage_from_files(case, suffix, scratch):
    paths = [scratch / f"{Path(document['name']).stem}.{suffix}" for document in case["documents"]]
    for path, document in zip(paths, case["documents"], strict=True):
        path.write_bytes(WRITERS[suffix](document["text"]))
    return stage_of(case, paths)
