"""How fast tumorboard reads, beside medspaCy and EDS-NLP, and how soon `tumorboard stage` answers.

    python benchmarks/speed.py [COHORT.jsonl] [--reports 1000] [--repeats 3] [--environments DIR] [--no-peers]

Every contender runs in a process of its own on the same core. The first run installs each peer from PyPI into an
environment of its own. Times are CPU time, which a busy machine disturbs less than the clock. Needs Linux or macOS.
"""

import argparse
import json
import os
import platform
import subprocess
import sys
import time
import venv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parent.parent
CONTENDERS = Path(__file__).with_name("contenders.py")
PATIENT = ROOT / "examples" / "adrenal-question"
RSS_UNITS_A_MEGABYTE = 1e6 if sys.platform == "darwin" else 1e6 / 1024
HOSTILE = (
    "progressed on osimertinib then ",
    "no ",
    "4R, ",
    "L4 ",
    "mass 3 cm. ",
    "negative\n",
    "右肺上叶肿块",
    "1",
    "-",
)

# A child starts with its parent's peak memory, so each run is launched by a process too small to matter.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


@dataclass(frozen=True)
class Peer:
    name: str
    contender: str
    requirements: tuple[str, ...]
    target: float
    """How many times as fast as this peer `batch` should be."""
    every: int = 1
    """A slow peer reads only one report in so many."""


PEERS = (
    Peer("medspaCy 1.3.1", "medspacy", ("medspacy==1.3.1", "numpy<2"), target=25, every=25),
    Peer("EDS-NLP 0.23.0", "edsnlp", ("edsnlp==0.23.0",), target=0.5),
)


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    """Of the command and its workers together."""
    megabytes: float


def run_command(*arguments: str | Path) -> Run:
    command = [sys.executable, "-c", MEASURE, sys.executable, "-m", "tumorboard", *arguments]
    seconds, cpu_seconds, peak = map(float, subprocess.check_output(command).split())
    return Run(seconds, cpu_seconds, peak / RSS_UNITS_A_MEGABYTE)


def python_with(peer: Peer, environments: Path) -> Path:
    folder = environments / peer.contender
    python = folder / "bin" / "python"
    if not python.exists():
        venv.create(folder, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", *peer.requirements], check=True)
    return python


def write_cohort(path: Path, texts: Sequence[str]) -> Path:
    """Each text gets an ending of its own, since `batch` knows a copy when it sees one."""
    with path.open("w", encoding="utf-8") as file:
        for n, text in enumerate(texts):
            record = {"id": f"{n:07}", "documents": [{"name": "report.txt", "text": f"{text}\nReport {n}."}]}
            print(json.dumps(record), file=file)
    return path


def batch_rate(cohort: Path, reports: int) -> float:
    """Reports a second, less start-up, which is the time that a cohort of one report takes."""
    single, output = write_cohort(cohort.with_name("one.jsonl"), ["Lung cancer, T1N0M0"]), cohort.with_name("out.jsonl")
    start_up, whole = (run_command("batch", path, "-o", output, "--workers", "1") for path in (single, cohort))
    return (reports - 1) / (whole.cpu_seconds - start_up.cpu_seconds)


def contender_rate(python: Path, contender: str, cohort: Path, every: int = 1) -> float:
    return float(subprocess.check_output([python, CONTENDERS, contender, cohort, str(every)]).split()[-1])


def median_rates(texts: Sequence[str], pythons: dict[Peer, Path], repeats: int) -> list[float]:
    """Of `batch`, the stage alone and each peer. They take turns, so that a busy minute falls on all alike."""
    with TemporaryDirectory() as folder:
        cohort = write_cohort(Path(folder, "cohort.jsonl"), texts)
        rounds = [
            [
                batch_rate(cohort, len(texts)),
                contender_rate(Path(sys.executable), "tumorboard", cohort),
                *(contender_rate(python, peer.contender, cohort, peer.every) for peer, python in pythons.items()),
            ]
            for _ in range(repeats)
        ]
    return [median(rates) for rates in zip(*rounds, strict=True)]


def growth_on(phrase: str) -> float:
    """How many times as long a report of one repeated phrase takes when it is ten times as long."""
    import tumorboard

    def seconds(characters: int) -> float:
        document = tumorboard.Document("hostile.txt", "Lung cancer. " + phrase * (characters // len(phrase)))
        start = time.process_time()
        tumorboard.review(document)
        return time.process_time() - start

    short = min(seconds(20_000), seconds(20_000))  # the first may load the rules
    return seconds(200_000) / short


def measure(texts: Sequence[str], pythons: dict[Peer, Path], repeats: int) -> Iterator[tuple[str, str, bool | None]]:
    """Each measure, what it came to, and whether that meets its target if it has one."""
    batch, alone, *others = median_rates(texts, pythons, repeats)
    yield "`batch --workers 1` (at least 200 a second)", f"{batch:,.0f} reports a second", batch >= 200
    yield "`tumorboard.stage` in a loop", f"{alone:,.0f} reports a second", None
    for peer, rate in zip(pythons, others, strict=True):
        name = f"`batch` against {peer.name} (at least {peer.target} times)"
        yield name, f"{batch / rate:.2f}: it reads {rate:,.1f} a second", batch >= peer.target * rate
    runs = sorted((run_command("stage", PATIENT) for _ in range(2 * repeats + 1)), key=lambda run: run.cpu_seconds)
    run = runs[repeats]
    times = f"{run.cpu_seconds:.2f} s; {run.seconds:.2f} s by the clock"
    yield "`stage` on one patient, with start-up (under 1 s)", times, run.cpu_seconds < 1
    yield "Its peak memory (under 200 MB)", f"{run.megabytes:.0f} MB", run.megabytes < 200
    worst = max(map(growth_on, HOSTILE))
    yield (
        "One phrase repeated to 20,000 and 200,000 characters (at most 25 times)",
        f"{worst:.1f} at worst",
        worst <= 25,
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cohort", nargs="?", type=Path, default=ROOT / "examples" / "cohort.jsonl")
    parser.add_argument("--reports", type=int, default=1000, help="the cohort's texts are repeated to this many")
    parser.add_argument("--repeats", type=int, default=3, help="of each measure; the median counts")
    parser.add_argument("--environments", type=Path, default=ROOT / "build" / "peers", help="where the peers go")
    parser.add_argument("--no-peers", action="store_true", help="measure tumorboard alone, and install nothing")
    arguments = parser.parse_args()
    if arguments.reports < 100 or arguments.repeats < 1:
        parser.error("it takes at least 100 reports and one repeat")
    with arguments.cohort.open(encoding="utf-8") as lines:
        texts = ["\n\n".join(document["text"] for document in json.loads(line)["documents"]) for line in lines]
    texts = list(islice(cycle(texts), arguments.reports))
    pythons = {} if arguments.no_peers else {peer: python_with(peer, arguments.environments) for peer in PEERS}
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package is compiled once, not at each start
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    print(f"{arguments.cohort.name}, {len(texts):,} reports of {sum(map(len, texts)) // len(texts):,} characters")
    print(f"{platform.machine()}, Python {platform.python_version()}, load {os.getloadavg()[0]:.1f}")
    print("\n| Measure (target) | Result | Met |\n| --- | --- | --- |")
    all_met = True
    for name, result, met in measure(texts, pythons, arguments.repeats):
        print(f"| {name} | {result} | {'' if met is None else 'yes' if met else 'no'} |", flush=True)
        all_met &= met is not False
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
