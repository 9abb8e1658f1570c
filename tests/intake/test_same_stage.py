"""The format of a report does not change its stage. `python -m benchmarks.formats` adds full-page scans."""

import json

import pytest

from tumorboard import IntakeSettings

from .cases import stage_from_files, stage_from_text, stage_of, twenty_cases

FORMATS = ["pdf", "docx", "hl7", "fhir.json"]
REPORTS = {
    "en": "CT chest\nThere is a 3.4 cm mass in the right upper lobe. It lies close to the pleura, but there is no "
    "evidence at all of invasion of the chest wall. Enlarged right hilar lymph node, 16 mm. No distant metastasis.",
    "zh": "胸部CT\n右肺上叶见一肿块，大小约3.4×2.1cm，边缘分叶，可见毛刺，与邻近胸膜分界清楚，未见明确的胸壁侵犯。"
    "右肺门淋巴结肿大，短径约1.6cm，考虑转移。未见远处转移。",
}


@pytest.mark.parametrize("suffix", [*FORMATS, "scan.pdf"])
@pytest.mark.parametrize("text", REPORTS.values(), ids=REPORTS)
def test_a_report_whose_lines_wrap(chinese_font, tmp_path, text, suffix):
    case = {"site": "lung", "edition": 8, "documents": [{"name": "ct.txt", "text": text}]}
    assert stage_from_files(case, suffix, tmp_path) == ("T2a", "N1", "M0", "IIB")


@pytest.mark.parametrize("suffix", FORMATS)
def test_twenty_shared_cases(shared, chinese_font, tmp_path, suffix):
    cases = list(twenty_cases(shared / "cases"))
    from_files = {case["id"]: stage_from_files(case, suffix, tmp_path) for case in cases}
    assert from_files == {case["id"]: stage_from_text(case) for case in cases}


@pytest.mark.parametrize("ocr", ["never", "force"])
def test_a_real_scan_is_staged_as_its_text(shared, ocr):
    lines = (shared / "tcga_lung" / "clean.jsonl").read_text(encoding="utf-8").splitlines()
    [case] = [json.loads(line) for line in lines if "TCGA-22-4609" in line]
    from_scan = stage_of(case, shared / "tcga_lung" / "TCGA-22-4609.pdf", intake=IntakeSettings(ocr))
    assert from_scan == stage_from_text(case) == ("T1", "N0", "M0", "IA")
