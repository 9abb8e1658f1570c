import hashlib
import json
import subprocess
import sys

import pytest

import tumorboard
from tumorboard import BadKnowledge, BadUsage, Document, UnreadableFile, UnwritableFile

BENIGN = "FINAL DIAGNOSIS:\nLung, left lower lobe, wedge resection: necrotizing granuloma. No malignancy."
COLON = "FINAL DIAGNOSIS:\nSigmoid colon, resection: invasive adenocarcinoma of the colon, 4 cm. Margins are free."


def test_results_keep_the_input_order_and_are_those_of_one_patient(batch, jsonl, report):
    texts = {f"p{n}": report(1 + n % 9) + "\nThe margins are inked." * (400 * (n % 7 == 0)) for n in range(70)}
    results, _ = batch(jsonl(texts), workers=3, edition=8, region="eu")
    assert [result["id"] for result in results] == list(texts)
    for result in results[:9]:
        alone = tumorboard.review(Document("a.txt", texts[result["id"]]), edition=8, region="eu")
        assert result == json.loads(json.dumps(alone.to_json())) | {"id": result["id"]}
        assert result["plan"]["options"]


def test_a_flag_wins_over_the_record(batch, jsonl, report):
    cohort = jsonl({"id": "p", "edition": 7, "documents": [{"name": "a", "text": report(5.5)}]})
    assert [batch(cohort, edition=edition)[0][0]["stage"]["t"]["value"] for edition in (None, 8)] == ["T2b", "T3"]


def test_bad_records_are_named_and_the_others_finish(command, jsonl, report, read_output, tmp_path):
    documents = [{"name": "a", "text": report(2)}]
    cohort = jsonl(
        {"a": report(2)},
        '{"id": "cut", "documents": [{"text": "Jane Roe',
        {"id": "edition", "edition": 5, "documents": documents},
        {"id": "site", "site": "elbow", "documents": documents},
        "[]",
        {"z": report(2) + " \ud83d\u2028"},
    )
    done = command("batch", cohort, "-o", tmp_path / "out.jsonl")
    first, *failed, last = read_output(tmp_path / "out.jsonl")
    assert done.returncode == 1
    assert first["stage"]["t"]["value"] == last["stage"]["t"]["value"] == "T1b"
    assert [sorted(line) for line in failed] == [["error", "id"]] * 4
    assert [line["id"] for line in failed] == ["cut", "edition", "site", "line 5"]
    for line, words in zip(failed, ("cohort.jsonl, line 2", "5", "elbow", "not a JSON object"), strict=True):
        assert words in line["error"]
        assert line["error"] in done.stderr
    assert "Roe" not in done.stdout + done.stderr


def test_the_summary_accounts_for_every_row(batch, table, report, tmp_path):
    biopsy = "Needle biopsy: adenocarcinoma of the lung."
    rows = [["a", report(2)], ["b", BENIGN], ["c", COLON], ["a", report(2)], ["d", ""], ["e", biopsy], ["f", report(2)]]
    cohort = table([["mrn", "report"], *rows])
    _, summary = batch(cohort, edition=8)
    assert summary.rows == {"staged": 3, "no_cancer_found": 1, "another_site": 1, "duplicate": 1, "failed": 1}
    assert summary.records == summary.rows | {"duplicate": 0}
    assert summary.stages == {"lung, edition 8": {"IA2": 2, "unknown": 1}}
    assert (summary.needs_review, summary.review_reasons["unknown"]) == (1, 1)
    assert [failure["id"] for failure in summary.failures] == ["d"]
    assert summary.input["sha256"] == hashlib.sha256(cohort.read_bytes()).hexdigest()
    assert summary.output["sha256"] == hashlib.sha256((tmp_path / "out.jsonl").read_bytes()).hexdigest()
    assert summary.options["edition"] == 8
    assert json.loads((tmp_path / "out.jsonl.summary.json").read_text()) == summary.to_json()


def test_every_json_line_has_a_result_even_if_its_id_repeats(batch, jsonl, report):
    (first, copy, other), summary = batch(jsonl({"p": report(2)}, {"p": report(2)}, {"p": report(6)}))
    assert first == copy
    assert "Line 1 has the same id" in other["warnings"][0]
    assert (summary.records["staged"], summary.records["duplicate"]) == (2, 1)


def test_a_folder_of_patient_folders(batch, report, tmp_path):
    files = {
        "007/scans/a.txt": report(2),
        "007/b.bin": "\1\2\3" * 99,
        "010/a.txt": "",
        "011/a.txt": report(6),
        "x.md": "?",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    results, summary = batch(tmp_path, edition=8)
    assert [(r["id"], "error" in r or r["stage"]["t"]["value"]) for r in results] == [
        ("007", "T1b"),
        ("010", True),
        ("011", "T3"),
    ]
    assert summary.unreadable_files == 1
    assert batch(tmp_path, edition=8)[1].input == summary.input  # its own output is no part of the input
    (tmp_path / "011/a.txt").write_text(report(7))
    assert batch(tmp_path)[1].input["sha256"] != summary.input["sha256"]


def test_a_folder_of_files_is_one_patient_a_file(batch, report, tmp_path):
    (folder := tmp_path / "scans").mkdir()
    for name in ("01.txt", "02.txt", "Thumbs.db"):
        (folder / name).write_text(report(2))
    assert [result["id"] for result in batch(folder)[0]] == ["01", "02"]


def test_standard_input_and_a_summary_in_json(command, report, jsonl, tmp_path):
    done = command("batch", "-", "-o", tmp_path / "out.csv", "--json", input=jsonl({"p": report(2)}).read_text())
    assert (done.returncode, done.stderr, json.loads(done.stdout)["records"]["staged"]) == (0, "", 1)


def test_a_script_needs_no_main_guard(jsonl, report, tmp_path):
    script = tmp_path / "script.py"
    script.write_text("import tumorboard\nprint(tumorboard.batch('cohort.jsonl', 'out.jsonl').records['staged'])")
    jsonl({"p": report(2)})
    assert (
        subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, check=True).stdout.strip() == b"1"
    )


REFUSALS = {
    "a missing input": ({"cohort": "absent.csv"}, UnreadableFile, "absent.csv"),
    "an unknown format": ({"output": "out.pdf"}, BadUsage, "out.pdf"),
    "over the input": ({"output": "cohort.jsonl"}, UnwritableFile, "it is the input"),
    "inside a file": ({"output": "cohort.jsonl/out.csv"}, UnwritableFile, "out.csv"),
    "an unknown edition": ({"edition": 5}, BadUsage, "5"),
    "an unknown site": ({"site": "elbow"}, BadUsage, "elbow"),
    "an unknown region": ({"region": "mars"}, BadUsage, "mars"),
    "a missing rule file": ({"guideline": "ours.toml"}, BadKnowledge, "ours.toml"),
    "no workers": ({"workers": 0}, BadUsage, "--workers"),
    "columns of no table": ({"columns": tumorboard.Columns(id="mrn")}, BadUsage, "not a table"),
}


@pytest.mark.parametrize(("arguments", "error", "words"), REFUSALS.values(), ids=REFUSALS)
def test_a_refused_run_writes_nothing(jsonl, report, tmp_path, monkeypatch, arguments, error, words):
    cohort = jsonl({"p": report(2)})
    before = cohort.read_bytes()
    monkeypatch.chdir(tmp_path)
    with pytest.raises(error, match=words):
        tumorboard.batch(**{"cohort": cohort, "output": "out.jsonl"} | arguments)
    assert (list(tmp_path.iterdir()), cohort.read_bytes()) == ([cohort], before)


def test_a_file_outside_every_patients_folder_is_named(batch, report, tmp_path):
    (tmp_path / "cohort/p1").mkdir(parents=True)
    for name in ("p1/pathology.txt", "stray.txt"):
        (tmp_path / "cohort" / name).write_text(report(2))
    _, summary = batch(tmp_path / "cohort")
    assert "1 (stray.txt)" in summary.input["notes"][0]
