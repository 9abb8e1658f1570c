"""One reader timed on a cohort, for speed.py. It runs in that reader's own environment, and prints reports a second.

python benchmarks/contenders.py tumorboard|medspacy|edsnlp COHORT.jsonl EVERY
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

Reader = Callable[[str], object]

# medspaCy ships no terms. These few are far less to look for than tumorboard's lexicon.
TARGETS = (
    "adenocarcinoma", "carcinoma", "squamous cell carcinoma", "tumor", "mass", "nodule", "metastasis", "metastatic",
    "lymph node", "lymph nodes", "invasion", "visceral pleura", "chest wall", "pleural effusion", "margin",
)  # fmt: skip


def load_tumorboard() -> Reader:
    import tumorboard

    return lambda text: tumorboard.stage(tumorboard.Document("report.txt", text))


def load_medspacy() -> Reader:
    import medspacy
    from loguru import logger
    from medspacy.ner import TargetRule

    logger.remove()  # its sentence splitter logs every token
    nlp = medspacy.load(medspacy_enable=["medspacy_pyrush", "medspacy_target_matcher", "medspacy_context"])
    nlp.get_pipe("medspacy_target_matcher").add([TargetRule(term, "FINDING") for term in TARGETS])
    return lambda text: [(entity.text, entity._.is_negated) for entity in nlp(text).ents]


def load_edsnlp() -> Reader:
    import edsnlp

    nlp = edsnlp.blank("eds")
    nlp.add_pipe("eds.sentences")
    nlp.add_pipe("eds.tnm")
    return lambda text: [entity.text for entity in nlp(text).ents]


LOADERS = {"tumorboard": load_tumorboard, "medspacy": load_medspacy, "edsnlp": load_edsnlp}


def main(contender: str, cohort: str, every: str) -> None:
    with Path(cohort).open(encoding="utf-8") as lines:
        texts = [json.loads(line)["documents"][0]["text"] for line in lines]
    sample = texts[:: int(every)]
    read = LOADERS[contender]()
    read(texts[-1])  # whatever loads on first use is start-up
    start = time.process_time()
    found = sum(bool(read(text)) for text in sample)
    seconds = time.process_time() - start
    if not found:
        sys.exit(f"{contender} found nothing in {len(sample)} reports, so its speed would mean nothing.")
    # A sample's reports may be longer or shorter than the cohort's, so it counts by its share of the characters.
    print(len(texts) * sum(map(len, sample)) / sum(map(len, texts)) / seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
