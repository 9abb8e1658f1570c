import io
import json
import os
import pickle
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tumorboard.evidence import BadUsage, UnreadableFile
from tumorboard.intake import IntakeSettings, decode_text, read_patient

from .writers import word, zipped

ENGLISH = "Mass, 3.4 × 2.1 cm – “spiculated”.\r\nSections cut at 5 µm.\r\n"
CHINESE = "右肺上叶肿块，大小约3.4×2.1cm。\n纵隔未见肿大淋巴结。"
WIDE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030"]
ENCODED = [
    *((ENGLISH, encoding) for encoding in [*WIDE, "cp1252"]),
    *((CHINESE, encoding) for encoding in WIDE),
    ("5 µm", "cp1252"),
    ("Lésion de 3×2 cm, côté droit", "cp1252"),
    ("右肺上叶肿块。", "gb18030"),
]


@pytest.mark.parametrize(("text", "encoding"), ENCODED)
def test_text_arrives_unchanged(text_of, text, encoding):
    assert text_of(text.encode(encoding)) == text


@given(st.text(st.characters(exclude_categories=["Cs", "Cc"], exclude_characters="\ufeff")).filter(str.strip))
def test_any_utf8_is_unchanged(text):
    assert decode_text("a.txt", text.encode()) == text


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030"])
def test_a_cut_in_the_last_character_costs_only_that_character(encoding):
    assert decode_text("a.txt", (CHINESE * 2).encode(encoding)[:-1]).startswith((CHINESE * 2)[:-1])


def test_a_line_pasted_from_windows_into_utf8():
    assert decode_text("a.txt", ENGLISH.encode() + "3 × 2 cm".encode("cp1252")) == ENGLISH + "3 × 2 cm"


@pytest.mark.parametrize(
    "text",
    [
        "<1% of tumour cells stain for PD-L1.",
        "<DIAGNOSIS>\nAdenocarcinoma.",
        "<div>CT</div>\n\n# Findings\nMass.",
        "[CT chest] Mass.",
        "{see addendum} Mass.",
        "BMI 24. Mass.",
        "MSH2 and MSH6 are retained.",
    ],
)
def test_text_that_opens_like_another_format_is_still_text(text_of, text):
    assert text_of(text) == text


def test_the_name_plays_no_part(read):
    patient = read({"a.txt": word("Written in Word."), "b.pdf": "Plain text."})
    assert [document.text for document in patient.documents] == ["Written in Word.", "Plain text."]


def test_a_folder_names_what_it_could_not_read_and_passes_over_litter(read):
    files = {"scans/ct.txt": "Mass.", "blank.txt": " \n", ".DS_Store": b"\0\1", "~$letter.docx": b"\0\1"}
    patient = read(files)
    assert [document.name for document in patient.documents] == ["scans/ct.txt"]
    assert [(s.name, s.reason, s.detail) for s in patient.skipped] == [("blank.txt", "unreadable", "it is empty")]


def test_links_and_pipes_neither_hang_nor_vanish(tmp_path):
    (tmp_path / "ct.txt").write_text("Mass.")
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "gone").symlink_to(tmp_path / "nowhere")
    os.mkfifo(tmp_path / "pipe")
    patient = read_patient([tmp_path])
    assert (len(patient.documents), [skipped.name for skipped in patient.skipped]) == (1, ["gone", "pipe"])


def test_ids_and_repeated_names(tmp_path):
    for folder in ("p.1", "p.2"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "ct.txt").write_text(f"Mass in {folder}.")
    patient = read_patient([tmp_path / "p.1" / "ct.txt", str(tmp_path / "p.2")])
    assert (patient.id, [document.name for document in patient.documents]) == ("ct", ["ct.txt", "ct.txt (2)"])
    assert read_patient([tmp_path / "p.1"]).id == "p.1"


def test_standard_input_takes_any_format(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(word("Mass."))))
    patient = read_patient(["-"])
    assert (patient.id, patient.documents[0].text) == ("stdin", "Mass.")


def test_a_missing_path_is_an_error_even_beside_a_good_one(tmp_path):
    (tmp_path / "ct.txt").write_text("Mass.")
    with pytest.raises(UnreadableFile, match=r"pet\.txt: there is no such file"):
        read_patient([tmp_path / "ct.txt", tmp_path / "pet.txt"])


def test_when_nothing_is_read_each_cause_is_given(refusal):
    assert "holds no files" in refusal({})
    message = refusal({"a.txt": "", "b.bin": bytes(range(256))})
    assert "a.txt: it is empty" in message
    assert "b.bin: it is not text" in message


def test_zip_files_nest_and_keep_their_paths(read):
    inner = zipped({"letter.docx": word("Fit."), "empty.txt": ""})
    patient = read({"all.zip": zipped({"ct/report.txt": "Mass.", "more.zip": inner, "__MACOSX/._x": b"\0"})})
    assert [d.name for d in patient.documents] == ["all.zip/ct/report.txt", "all.zip/more.zip/letter.docx"]
    assert [skipped.name for skipped in patient.skipped] == ["all.zip/more.zip/empty.txt"]


def test_names_in_a_zip_from_chinese_windows(read):
    content = zipped({"XXXXXXXX.txt": "Mass."}).replace(b"XXXXXXXX", "病理报告".encode("gbk"))
    assert read({"a.zip": content}).documents[0].name == "a.zip/病理报告.txt"


RECORD = {"id": "p7", "site": "lung", "edition": 8, "documents": [{"name": "ct.txt", "text": "Mass."}]}


@pytest.mark.parametrize("indent", [None, 2])
def test_one_cohort_record_is_one_patient(read, indent):
    patient = read(json.dumps(RECORD, indent=indent))
    assert (patient.id, patient.site, patient.edition, patient.documents[0].name) == ("p7", "lung", 8, "ct.txt")


def test_a_cohort_is_never_merged_into_one_patient(refusal):
    assert "cohort of 2 patients. Use tumorboard batch" in refusal(f"{json.dumps(RECORD)}\n{json.dumps(RECORD)}\n")


def test_settings_travel_to_workers_and_are_checked():
    assert pickle.loads(pickle.dumps(IntakeSettings("never", cache=False))) == IntakeSettings("never", False)
    with pytest.raises(BadUsage, match="sometimes"):
        IntakeSettings("sometimes")


def test_plain_text_loads_no_format_library(tmp_path):
    (tmp_path / "ct.txt").write_text("Mass.")
    code = "import sys, tumorboard.intake as i; i.read_patient(sys.argv[1:]); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code, tmp_path], capture_output=True, text=True, check=True).stdout
    assert not {"pypdfium2", "lxml", "PIL", "striprtf", "defusedxml", "rapidocr"} & set(loaded.split())
