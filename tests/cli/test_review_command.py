import json
import shutil

import pytest

import tumorboard


def test_the_view_shows_the_summary_the_options_and_the_other_route(run, examples):
    folder = examples / "adrenal-question"
    plan = tumorboard.review(folder).plan
    out = " ".join(run("review", folder).out.split())
    assert "Imogen Thackeray" in out
    assert "64-year-old woman" in out
    assert plan.options
    assert plan.branches
    for said in (*(option.name for option in plan.options), *(branch.condition for branch in plan.branches)):
        assert said.en in out


def test_the_view_speaks_chinese(run, examples):
    out = run("review", examples / "chinese-alk", "--language", "zh").out
    assert "备选方案" in out
    assert "Options" not in out


def test_several_files_are_written_and_standard_output_stays_json(run, examples, tmp_path):
    page, result, bundle = (tmp_path / "new" / name for name in ("a.html", "a.json", "a.fhir.json"))
    done = run("review", examples / "after-surgery", "--json", "-o", page, "-o", result, "-o", bundle)
    assert done.json["plan"]["scenario"] == "postoperative"
    assert json.loads(result.read_bytes()) == done.json
    assert json.loads(bundle.read_bytes())["resourceType"] == "Bundle"
    assert "Tobias Renwick" in page.read_text(encoding="utf-8")
    assert str(page) in done.err


def test_the_region_limits_the_options(run, examples):
    def regions(*flags):
        return [o["regions"] for o in run("review", examples / "chinese-alk", "--json", *flags).json["plan"]["options"]]

    assert any("eu" not in approved for approved in regions())
    assert all("eu" in approved for approved in regions("--region", "eu"))


@pytest.mark.parametrize("by_folder", [False, True])
def test_a_record_is_never_written_over(run, tmp_path, by_folder):
    record = tmp_path / "ct.html"
    record.write_text("<html><body><p>A 2.6 cm right upper lobe carcinoma.</p></body></html>")
    status, _, err = run("review", tmp_path if by_folder else record, "-o", record)
    assert status == 2
    assert "one of the patient's records" in err
    assert "2.6 cm right upper lobe carcinoma.</p>" in record.read_text()


def test_results_left_in_the_patients_folder_are_not_read_back_as_reports(run, examples, tmp_path):
    folder = shutil.copytree(examples / "after-surgery", tmp_path / "patient")
    outputs = [part for name in ("a.html", "a.json", "a.fhir.json") for part in ("-o", folder / name)]
    first, second = (run("review", folder, "--json", *outputs).json for _ in range(2))
    assert [second["stage"][axis] for axis in "tnm"] == [first["stage"][axis] for axis in "tnm"]
    assert sorted(skipped["name"] for skipped in second["skipped"]) == ["a.fhir.json", "a.html", "a.json"]
