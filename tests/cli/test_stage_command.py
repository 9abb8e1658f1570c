import json
import os
import subprocess
import sys

import pytest

import tumorboard

COMMAND = (sys.executable, "-m", "tumorboard")

EXAMPLES = {
    "adrenal-question": ("cT2b cN2b cM0", "IIIB"),
    "after-surgery": ("pT2a pN1 cM0", "IIB"),
    "progression": ("cT2a cN1 pM1a", "IVA"),
    "chinese-alk": ("cT3 cN3 cM1c2", "IVB"),
}


@pytest.mark.parametrize("patient", EXAMPLES)
def test_the_view_leads_with_the_stage(run, examples, patient):
    tnm, group = EXAMPLES[patient]
    status, out, err = run("stage", examples / patient)
    assert (status, err) == (0, "")
    assert any(f": {group} " in line and tnm in line for line in out.splitlines()[:5])


def test_the_view_shows_quotes_open_questions_and_the_notice(run, examples):
    out = " ".join(run("stage", examples / "adrenal-question").out.split())
    for expected in (
        "4.4 cm",
        "2026-11-24-pet-ct.txt",
        "Could still be IVA",
        "Needs review",
        "Settled by",
        "regulator",
    ):
        assert expected in out


def test_the_extent_now_follows_the_stage_at_diagnosis(run, examples):
    out = run("stage", examples / "progression").out
    assert out.index("At diagnosis: IVA") < out.index("Extent now: IVB")


def test_json_is_the_result_of_the_function(run, examples):
    folder = examples / "chinese-alk"
    assert run("stage", folder, "--json").json == tumorboard.stage(folder).to_json()


@pytest.mark.parametrize(
    ("flags", "t"),
    [(["--edition", "7"], "T1b"), (["--edition", "8", "--reader", "rules", "--ocr", "never", "--no-cache"], "T1c")],
)
def test_flags_reach_the_engine(run, report, flags, t):
    assert run("stage", report, "--json", *flags).json["stage"]["t"]["value"] == t


@pytest.mark.parametrize(("flags", "t"), [([], "T3"), (["--derive-only"], "T1c")])
def test_standard_input_is_a_report(run, flags, t):
    text = "Lung, right upper lobe, lobectomy: adenocarcinoma, 2.6 cm. Pathologic stage: pT3 N0."
    assert run("stage", "-", "--json", *flags, stdin=text).json["stage"]["t"]["value"] == t


def test_a_record_with_no_cancer_says_why_and_succeeds(run):
    status, out, _ = run("stage", "-", stdin="Left knee radiograph. No fracture.")
    assert status == 0
    assert "Not staged" in out


def test_a_file_that_could_not_be_read_is_named(run, report):
    (report.parent / "scan.pdf").write_bytes(b"%PDF-1.7\ncut short")
    assert "scan.pdf was left out (unreadable)" in run("stage", report.parent).out


REFUSALS = {
    "a missing path": (["stage", "absent.txt"], "absent.txt"),
    "an empty file": (["stage", "empty.txt"], "empty.txt"),
    "a binary file": (["stage", "binary.dat"], "binary.dat"),
    "no path": (["stage"], "at least one"),
    "an unknown edition": (["stage", "ct.txt", "--edition", "12"], "12"),
    "an edition that is no number": (["stage", "ct.txt", "--edition", "eighth"], "eighth"),
    "an unknown site": (["stage", "ct.txt", "--site", "spleen"], "spleen"),
    "an unknown reader": (["stage", "ct.txt", "--reader", "oracle"], "oracle"),
    "an unknown flag": (["stage", "ct.txt", "--editon", "8"], "--editon"),
    "an unknown command": (["stge", "ct.txt"], "stge"),
    "an unknown region": (["review", "ct.txt", "--region", "mars"], "mars"),
    "a missing guideline": (["review", "ct.txt", "--guideline", "ours.toml"], "ours.toml"),
    "an unknown format": (["review", "ct.txt", "-o", "page.docx"], "page.docx"),
    "an output beneath a file": (["review", "ct.txt", "-o", "ct.txt/page.html"], "page.html"),
    "a missing cohort": (["bench", "staging", "absent.jsonl"], "absent.jsonl"),
}


@pytest.mark.parametrize(("arguments", "named"), REFUSALS.values(), ids=REFUSALS)
def test_bad_input_is_named_on_standard_error_with_status_2(run, report, monkeypatch, arguments, named):
    monkeypatch.chdir(report.parent)
    report.with_name("empty.txt").touch()
    report.with_name("binary.dat").write_bytes(bytes(range(256)) * 8)
    status, out, err = run(*arguments)
    assert (status, out) == (2, "")
    assert named in err


@pytest.mark.parametrize("command", [["stage"], ["review"], ["stage", "--json"]], ids=" ".join)
def test_a_report_cannot_command_the_terminal(run, tmp_path, command):
    path = tmp_path / "[bold]ct.txt"
    text = "CT chest. Right upper lobe carcinoma [/red] :smile: \x1b[2J\x9b\x07\u202e measuring 2.6 cm."
    path.write_text(text, encoding="utf-8")
    status, out, _ = run(*command, path)
    assert status == 0
    assert "[bold]ct.txt" in out
    assert "[/red] :smile:" in out
    assert not set(out) & set("\x1b\x9b\x07\u202e")


def test_a_file_name_cannot_command_the_terminal(run):
    assert "\x1b" not in run("stage", "\x1b]0;title\x07.txt").err


def test_chinese_survives_a_terminal_that_cannot_show_it(examples):
    def stage(*flags):
        environment = os.environ | {"PYTHONIOENCODING": "ascii"}
        return subprocess.check_output([*COMMAND, "stage", examples / "chinese-alk", *flags], env=environment)

    assert b"IVB" in stage()
    assert "肿块" in json.loads(stage("--json"))["stage"]["t"]["evidence"][0]["quote"]


def test_a_reader_that_stops_early_causes_no_traceback(report):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*COMMAND, "stage", report], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")
