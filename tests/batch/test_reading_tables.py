import csv
import datetime
import zipfile

import openpyxl
import pytest

from tumorboard import BadRecord, UnreadableFile
from tumorboard.intake.cohorts import Columns, open_cohort

HEADER = ["MRN", "Report Date", "Accession #", "Report_Text"]
ROWS = [
    ["007", "2020-03-24", "S20-1", 'Right lung; "mass", 3.4 × 2.1 cm.\nNodes\tnegative.'],
    ["12", "2021-11-02", "S21-9", "Left lung, 5 µm."],
    ["007", "2020-04-01", "S20-2", "Bone scan."],
]
PATIENTS = {
    "007": [("S20-1", "2020-03-24", ROWS[0][3]), ("S20-2", "2020-04-01", "Bone scan.")],
    "12": [("S21-9", "2021-11-02", ROWS[1][3])],
}


def records(path, **columns):
    with open_cohort(path, Columns(**columns), sites=["lung"]) as cohort:
        found = list(cohort.records())
        assert len(found) == cohort.size
        return found


def patients(path, **columns):
    return {r.id: [(d.name, str(d.date), d.text) for d in r.content.documents] for r in records(path, **columns)}


def texts(path, **columns):
    (record,) = records(path, **columns)
    return [document.text for document in record.content.documents]


SAVINGS = {
    "plain": {},
    "semicolons": {"delimiter": ";"},
    "tabs": {"delimiter": "\t", "name": "cohort.tsv"},
    "bars": {"delimiter": "|", "name": "cohort.txt"},
    "all quoted": {"quoting": csv.QUOTE_ALL},
    "old Mac": {"lineterminator": "\r", "quoting": csv.QUOTE_ALL},
    "byte order mark": {"encoding": "utf-8-sig"},
    "Excel's Unicode text": {"encoding": "utf-16", "delimiter": "\t"},
    "UTF-16 with no mark": {"encoding": "utf-16-be"},
    "Windows-1252": {"encoding": "cp1252"},
    "workbook": {"name": "cohort.xlsx"},
}
LAYOUTS = {
    "plain": [HEADER, *ROWS],
    "title rows": [["Lung report"], [], ["Exported by", "registry"], HEADER, *ROWS],
    "empty rows": [HEADER, [], ROWS[0], ["", "", "", ""], *ROWS[1:], [" "]],
    "offset": [[], *(["", *row] for row in (HEADER, *ROWS))],
    "reversed": [row[::-1] for row in (HEADER, *ROWS)],
    "header again": [HEADER, ROWS[0], HEADER, *ROWS[1:]],
    "totals": [HEADER, *ROWS, ["Total", "", "3"]],
}


@pytest.mark.parametrize("saving", SAVINGS.values(), ids=SAVINGS)
@pytest.mark.parametrize("rows", LAYOUTS.values(), ids=LAYOUTS)
def test_how_a_table_is_saved_changes_nothing(table, rows, saving):
    assert patients(table(rows, **saving)) == PATIENTS


def test_the_format_is_told_by_content(table, tmp_path):
    assert patients(table([HEADER, *ROWS], "a.xlsx").rename(tmp_path / "a.csv")) == PATIENTS


@pytest.mark.parametrize("encoding", ["gb18030", "utf-8"])
def test_chinese_that_first_appears_deep_in_the_file(table, encoding):
    rows = [["id", "text"], *([n, "x" * 4000] for n in range(100)), ["last", "右肺上叶腺癌，大小约3.4×2.1cm。"]]
    assert patients(table(rows, encoding=encoding))["last"][0][2] == rows[-1][1]


def test_rows_are_numbered_as_a_spreadsheet_shows_them(table):
    first, second = records(table(LAYOUTS["title rows"]))
    assert (first.rows, second.rows, first.document_rows) == ((5, 7), (6,), {"S20-1": (5,), "S20-2": (7,)})


JOINS = {
    "one accession": (["accession"], [["A", "No"], ["B", "Other."], ["A", "Invasion."]], ["No\nInvasion.", "Other."]),
    "numbered out of order": (["line"], [[10, "C."], [9, "B."], [8, "A."]], ["A.\nB.\nC."]),
    "numbering starts again": (["line"], [[1, "A."], [2, "B."], [1, "C."], [2, "B."]], ["A.\nB.", "C.\nB."]),
    "a repeated short line": (["accession"], [["A", t] for t in ("4R:", "No.", "7:", "No.")], ["4R:\nNo.\n7:\nNo."]),
    "exported twice": (["accession"], [["A", t] for t in ("4R:", "No.", "4R:", "No.")], ["4R:\nNo."]),
    "cut in mid-word": (["accession"], [["A", "x" * 1997 + " 3."], ["A", "4 cm"]], ["x" * 1997 + " 3.4 cm"]),
    "broken off in mid-sentence": ([], [["There is no"], ["invasion."]], ["There is no\ninvasion."]),
    "whole reports": ([], [["CT: a mass"], ["Biopsy: carcinoma"]], ["CT: a mass", "Biopsy: carcinoma"]),
    "a later addendum": (["accession", "date"], [["A", "2020-01-01", "X."], ["A", "2020-02-01", "Y."]], ["X.", "Y."]),
    "dated once": (["accession", "date"], [["A", "2020-01-01", "X."], ["A", "", "Y."]], ["X.\nY."]),
}


@pytest.mark.parametrize(("header", "rows", "expected"), JOINS.values(), ids=JOINS)
def test_a_report_split_over_rows_is_joined(table, header, rows, expected):
    assert texts(table([["id", *header, "text"], *(["p", *row] for row in rows)])) == expected


def test_sections_get_headings_and_whole_reports_stay_apart(table):
    sections = table([["id", "clinical_history", "Final Diagnosis"], ["p", "Cancer?", "Granuloma."]])
    assert texts(sections) == ["CLINICAL HISTORY:\nCancer?\n\nFINAL DIAGNOSIS:\nGranuloma."]
    wide = table([["id", "CT report", "Date of path report", "Pathology report"], ["p", "Mass.", "2020", "Carcinoma."]])
    assert texts(wide) == ["Mass.", "Carcinoma."]


@pytest.mark.parametrize("again", [ROWS[1], [*ROWS[1][:2], "S21-10", ROWS[1][3]]], ids=["same row", "new accession"])
def test_a_repeated_report_counts_once(table, again):
    (record,) = records(table([HEADER, ROWS[1], again]))
    assert (len(record.content.documents), record.rows, record.duplicate_rows) == (1, (2, 3), 1)


@pytest.mark.parametrize(
    "typed",
    [
        *("2020-03-24T09:30:00Z", "2020/3/24", "20200324", "24/03/2020", "3/24/20", "3/24/2020 9:30 AM", "24.03.2020"),
        *("24-Mar-20", "24 March 2020", "Mar 24, 2020", "2020年3月24日", "43914", datetime.datetime(2020, 3, 24, 9)),
    ],
)
def test_dates_as_people_type_them(table, typed):
    assert patients(table([["id", "date", "text"], ["p", typed, "X."]], "a.xlsx"))["p"][0][1] == "2020-03-24"


@pytest.mark.parametrize(
    ("elsewhere", "order", "expected", "warned"),
    [
        ("24/03/2020", None, "2020-04-03", False),
        ("03/24/2020", None, "2020-03-04", False),
        ("01/01/2020", "dmy", "2020-04-03", False),
        ("01/01/2020", None, "2020-03-04", True),
    ],
)
def test_the_column_settles_day_and_month_or_the_patient_is_warned(table, elsewhere, order, expected, warned):
    rows = [["id", "date", "text"], ["p", "03/04/2020", "X."], ["p", "04/03/2020", "Y."], ["q", elsewhere, "Z."]]
    patient = records(table(rows), date_order=order)[0].content
    assert (str(patient.documents[0].date), bool(patient.warnings)) == (expected, warned)


DOUBTS = {
    "an unreadable date": ([["id", "date", "text"], ["p", "spring", "X."]], "date in row 2"),
    "a full cell": ([["id", "text"], ["p", "x" * 32_767]], "cut off"),
    "a missing line": ([["id", "line", "text"], ["p", 1, "A."], ["p", 3, "C."]], "Line 2"),
    "text with no id": ([["id", "text"], ["p", "A."], ["", "Bone metastases."]], "row 3 belongs to no patient"),
}


@pytest.mark.parametrize(("rows", "words"), DOUBTS.values(), ids=DOUBTS)
def test_doubts_reach_the_patient(table, rows, words):
    (warning,) = records(table(rows))[0].content.warnings
    assert words in warning


BAD_ROWS = {
    "no id": (",8,X.", "no id"),
    "a placeholder id": ("NULL,8,X.", "no id"),
    "a rounded id": ("1.23457E+11,8,X.", "rounded"),
    "no text": ("b,8,", "no text"),
    "an unquoted comma": ("b,8,No, or yes", "more cells"),
    "an unquoted line break": ("the rest of a report", "too few cells"),
    "an open quote": ('b,8,"X.', "quote"),
    "a bad edition": ("b,eighth or so,X.", "edition"),
    "a broken formula": ("b,8,#REF!", "spreadsheet error"),
}


@pytest.mark.parametrize(("line", "cause"), BAD_ROWS.values(), ids=BAD_ROWS)
def test_a_bad_row_costs_only_its_record(tmp_path, line, cause):
    path = tmp_path / "cohort.csv"
    path.write_text(f'id,edition,text\na,8,One.\n{line}\nc,8th,Two.\nd,8.0,"Three,\nfour."\n')
    _, bad, *rest = records(path)
    assert isinstance(bad.content, BadRecord)
    assert "cohort.csv, row 3" in str(bad.content)
    assert cause in str(bad.content)
    assert [(r.id, r.content.edition, r.content.documents[0].text) for r in rest] == [
        ("c", 8, "Two."),
        ("d", 8, "Three,\nfour."),
    ]


def test_only_a_covered_site_is_taken_from_a_table(table):
    rows = [["id", "site", "text"], ["a", " Lung", "X."], ["b", "North campus", "X."]]
    assert [record.content.site for record in records(table(rows))] == ["lung", None]


def test_columns_can_be_named(table):
    path = table([["id", "Who", "When", "text", "Words"], ["1", "p", "2020-03-24", "no", "yes"]])
    assert patients(path, id="who", text="Words", date="When") == {"p": [("row 2", "2020-03-24", "yes")]}


def test_a_workbook_as_excel_keeps_it(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["id", "diagnosis"])
    book.active.append(["000042", "C34.1"])
    for title, text in (("2020", "A._x000D_\nB."), ("2021", "C."), ("old", "D.")):
        sheet = book.create_sheet(title)
        sheet.append(["id", "text"])
        sheet.append([42, text])
        sheet["A2"].number_format = "000000"
    book["old"].sheet_state = "hidden"
    book.save(path := tmp_path / "cohort.xlsx")
    assert patients(path) == {"000042": [("row 2 of 2020", "None", "A.\r\nB."), ("row 2 of 2021", "None", "C.")]}
    assert texts(path, sheet="old") == ["D."]


def rewritten(path, changes):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (members | changes(members)).items():
            archive.writestr(name, content)
    return path


def test_shared_strings_with_mixed_fonts_and_a_wrong_stated_size(table):
    main = b'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    kind = b"application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    strings = b"<si><t>id</t></si><si><t>text</t></si><si><t>007</t></si>"
    strings += b"<si><r><t>No </t></r><r><t>invasion.</t></r><rPh><t>reading aid</t></rPh></si>"
    row = b'<row><c t="s"><v>%d</v></c><c t="s"><v>%d</v></c></row>'
    listed = b'<Override PartName="/xl/strings.xml" ContentType="%b"/><Default' % kind
    sheet = b'<worksheet %b><dimension ref="A1"/><sheetData>%b</sheetData></worksheet>'
    path = rewritten(
        table([["id"]], "a.xlsx"),
        lambda members: {
            "[Content_Types].xml": members["[Content_Types].xml"].replace(b"<Default", listed, 1),
            "xl/strings.xml": b"<sst %b>%b</sst>" % (main, strings),
            "xl/worksheets/sheet1.xml": sheet % (main, row % (0, 1) + row % (2, 3)),
        },
    )
    assert patients(path) == {"007": [("row 2", "None", "No invasion.")]}


REFUSALS = {
    "empty": (b"", "it is empty"),
    "binary": (bytes(range(256)) * 9, "not text"),
    "header only": (b"id,text\n", "no records"),
    "no text column": (b"id,words\n1,Mass\n", "--text-column"),
    "no id column": (b"who,text\n1,Mass\n", "--id-column"),
    "encrypted workbook": (b"\xd0\xcf\x11\xe0" + bytes(600), "password"),
    "truncated workbook": (b"PK\x03\x04" + bytes(600), "cut short"),
    "quotes that never close": (b"id,text\n" + b'1,"a" "\n' * 200, "quote"),
}


@pytest.mark.parametrize(("content", "cause"), REFUSALS.values(), ids=REFUSALS)
def test_a_file_that_is_no_cohort_is_named_with_the_cause(tmp_path, content, cause):
    (path := tmp_path / "export.csv").write_bytes(content)
    with pytest.raises(UnreadableFile, match=f"export.csv: .*{cause}"):
        records(path)


def test_a_workbook_that_unpacks_out_of_all_proportion_is_refused(table):
    path = rewritten(table([HEADER, *ROWS], "a.xlsx"), lambda _: {"xl/styles.xml": b" " * 40_000_000})
    with pytest.raises(UnreadableFile, match="unpacks"):
        records(path)


def test_a_named_column_must_exist(table):
    with pytest.raises(UnreadableFile, match='no column named "Befund"'):
        records(table([HEADER, *ROWS]), text="Befund")
