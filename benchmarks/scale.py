"""How `tumorboard batch` scales: memory with the cohort, speed with the workers, time with a report's length.

    python benchmarks/scale.py [COHORT.jsonl] [--reports 50000] [--format jsonl|csv|xlsx] [--repeats 3]

The cohort's texts are repeated under new ids. Runs are of the real command, start-up included. Needs Linux or macOS.
"""

import argparse
import json
import os
import platform
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

EXAMPLES = Path(__file__).parent.parent / "examples" / "cohort.jsonl"
RSS_UNITS_A_MEGABYTE = 1e6 if sys.platform == "darwin" else 1e6 / 1024

# A child starts with its parent's peak memory, so each run is launched by a process too small to matter.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    """The peak of the largest process: the command or one of its workers."""


def write_cohort(path: Path, texts: Sequence[str], count: int) -> Path:
    from tumorboard.export.spreadsheets import write_csv, write_xlsx

    rows = ((f"{n:07}", f"{text}\nReport {n}.") for n, text in enumerate(islice(cycle(texts), count)))
    with path.open("wb") as file:
        if path.suffix == ".jsonl":
            records = ({"id": id, "documents": [{"name": "report.txt", "text": text}]} for id, text in rows)
            file.writelines(json.dumps(record).encode() + b"\n" for record in records)
        else:
            (write_csv if path.suffix == ".csv" else write_xlsx)(file, {"id": 10, "text": 100}, rows)
    return path


def run_batch(cohort: Path, workers: int) -> Run:
    output = cohort.with_name(f"results{cohort.suffix}")
    batch = [sys.executable, "-m", "tumorboard", "batch", str(cohort), "-o", str(output), "--workers", str(workers)]
    seconds, peak = subprocess.check_output([sys.executable, "-c", MEASURE, *batch]).split()
    return Run(float(seconds), int(peak) / RSS_UNITS_A_MEGABYTE)


def seconds_for_one_report(texts: Sequence[str], characters: int, repeats: int) -> float:
    """Without start-up, which would hide how the time grows."""
    import tumorboard

    # The same 100 kB each time, so that only the length differs.
    block = "\n\n".join(islice(cycle(texts), 5_000))[:100_000]
    document = tumorboard.Document("long.txt", block * (characters // len(block)))
    times = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        tumorboard.stage(document, site="lung")
        times.append(time.perf_counter() - start)
    return min(times)


def measure(texts: Sequence[str], reports: int, suffix: str, repeats: int) -> Iterator[tuple[str, str, bool]]:
    """Each measure, what it came to, and whether that meets its target."""
    with TemporaryDirectory() as folder:
        few = write_cohort(Path(folder, f"few.{suffix}"), texts, reports // 10)
        many = write_cohort(Path(folder, f"many.{suffix}"), texts, reports)
        small, one, two = run_batch(few, 2), run_batch(many, 1), run_batch(many, 2)
    rate, speed_up, growth = reports / one.seconds, one.seconds / two.seconds, two.megabytes / small.megabytes
    yield "One worker (at least 200 a second)", f"{rate:,.0f} reports a second", rate >= 200
    yield (
        "Two workers (at least 1.7 times)",
        f"{speed_up:.2f}: {one.seconds:.1f} s, {two.seconds:.1f} s",
        speed_up >= 1.7,
    )
    peaks = f"{growth:.2f}: {small.megabytes:.0f} MB, {two.megabytes:.0f} MB"
    yield f"Peak memory, {reports // 10:,} and {reports:,} reports (at most 1.3 times)", peaks, growth <= 1.3
    short, long = (seconds_for_one_report(texts, characters, repeats) for characters in (100_000, 1_000_000))
    yield (
        "A report of 100 kB and of 1 MB (at most 12 times)",
        f"{long / short:.1f}: {short:.2f} s, {long:.2f} s",
        long <= 12 * short,
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cohort", nargs="?", type=Path, default=EXAMPLES)
    parser.add_argument("--reports", type=int, default=50_000)
    parser.add_argument("--format", choices=("jsonl", "csv", "xlsx"), default="jsonl", help="of input and output")
    parser.add_argument("--repeats", type=int, default=3, help="of each long report; the fastest counts")
    arguments = parser.parse_args()
    with arguments.cohort.open(encoding="utf-8") as lines:
        texts = ["\n\n".join(document["text"] for document in json.loads(line)["documents"]) for line in lines]
    machine = f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}"
    print(f"{arguments.cohort.name} as {arguments.format}, {sum(map(len, texts)) // len(texts):,} characters a report")
    print(f"{machine}, load {os.getloadavg()[0]:.1f}\n\n| Measure (target) | Result | Met |\n| --- | --- | --- |")
    all_met = True
    for name, result, met in measure(texts, arguments.reports, arguments.format, arguments.repeats):
        print(f"| {name} | {result} | {'yes' if met else 'no'} |", flush=True)
        all_met &= met
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
