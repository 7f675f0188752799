"""A sheet gives the result of the same table in CSV, or a message that names the cause."""

import csv
import io
import random
import struct
import zipfile
from datetime import date, datetime
from pathlib import Path

import pytest
from openpyxl import Workbook
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from program import flags, result_of, run

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
TERMS = {"spot": 100, "rate": "3%", "valuation_date": "2027-01-15", "paths": 64, "format": "json"}
HEADERS = ["id", "type", "strike", "expiry", "vol"]
CALL = ["A", "call", 100, date(2027, 6, 18), 0.2]
SHEET = "xl/worksheets/sheet1.xml"


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def zipped(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return file.getvalue()


def parts_of(book):
    file = io.BytesIO()
    book.save(file)
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def with_cells(*rows):
    """A workbook whose sheet has this XML, as other programs than openpyxl write it."""
    body = "".join(f"<x:row>{row}</x:row>" for row in rows)
    xml = f'<x:worksheet xmlns:x="urn:x"><x:sheetData>{body}</x:sheetData></x:worksheet>'
    return zipped(parts_of(workbook(book=[HEADERS])) | {SHEET: xml})


def inline(*texts):
    return "".join(f'<x:c t="inlineStr"><x:is><x:t>{text}</x:t></x:is></x:c>' for text in texts)


@pytest.fixture
def batch(tmp_path):
    def run_on(book, **changes):
        path = tmp_path / "b.xlsx"
        path.write_bytes(book) if isinstance(book, bytes) else book.save(path)
        return run(["batch", path.name, *flags(**TERMS | changes)], cwd=tmp_path)

    return run_on


def inputs_of(done, *keys, code=0):
    return [[one["input"][key] for key in keys] for one in result_of(done, code)["positions"]]


def refusal(done):
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    return done.stderr


def test_what_libreoffice_saved_gives_the_examples_risk():
    """LibreOffice 7.4 saved examples/{book,market,history}.csv as its sheets, with two formulas."""
    saved = ROOT / "tests/data/workbooks/libreoffice.xlsx"
    asked = flags(valuation_date="2027-01-15", rate="4%", method="historical", format="json")

    def risk(book, market, history):
        result = result_of(run(["risk", book, "--market", market, "--history", history, *asked]))
        return [result[key] for key in ("positions", "tails", "worst", "full_digest", "warnings")]

    assert risk(saved, saved, saved) == risk(
        *(EXAMPLES / f"{name}.csv" for name in ("book", "market", "history"))
    )


@pytest.mark.parametrize("from_1904", [False, True])
def test_any_number_and_date_is_read_exactly_whatever_its_format(batch, from_1904):
    dice = random.Random(from_1904)
    days = ["dd/mm/yyyy", "mm-dd-yy", "[$-409]d\\-mmm\\-yy;@", "yyyy-mm-dd h:mm", "mmm\\ yy"]
    numbers = ["General", "0", "#,##0.00", '0.0 "days"', "[Red]0.00E+00", "[$USD] 0.00_);(0.00)"]
    book = workbook(book=[HEADERS])
    book.epoch = CALENDAR_MAC_1904 if from_1904 else book.epoch
    expected = []
    for line in range(2, 200):
        strike = round(dice.uniform(1, 999), dice.choice([0, 3, 12]))
        vol = float(
            f"{dice.uniform(0.1, 1.1) * dice.choice([1, 0.1, 1e-5]):.{dice.randint(1, 15)}g}"
        )
        day = datetime(
            dice.randint(2028, 2040), dice.randint(1, 12), dice.randint(1, 12), line % 24
        )
        book["book"].append([f"T{line}", "put", strike, day, vol])
        for column, formats in zip("CDE", [numbers, days, ["0%", "0.00%", "#.#%"]], strict=True):
            book["book"][f"{column}{line}"].number_format = dice.choice(formats)
        expected.append([strike, f"{day:%Y-%m-%d}", vol])
    done = batch(book, vol_unit="percent", decimal="comma", date_order="mdy", paths=2)
    assert inputs_of(done, "strike", "expiry", "vol") == expected


def test_a_sheet_laid_out_for_people_gives_its_rows_by_their_numbers(batch):
    rows = [["The desk's options"], [], [*HEADERS, "ticker", "quantity"]]
    rows += [
        [*CALL[:4], 20, 700, 5],
        [],
        ["B", *CALL[1:], None, -2],
        ["Total", *[None] * 5, "=5-2"],
    ]
    book = workbook(Sheet1=[[None, *row] for row in rows])
    sheet = book["Sheet1"]
    sheet["F4"].number_format, sheet["F6"].number_format = '0"%"', "0%"
    sheet["G4"].number_format = "0000"
    sheet.merge_cells("G4:G6")
    sheet.row_dimensions[6].hidden = True
    done = batch(book)
    assert inputs_of(done, "id", "underlying", "vol") == [["A", "0700", 0.2], ["B", "0700", 0.2]]
    assert [one["line"] for one in result_of(done)["positions"]] == [4, 6]
    assert "not rows: line 1 (above the header); line 7 (totals)" in done.stderr


def test_saved_values_rich_text_and_booleans_are_read(batch):
    name = "<x:r><x:t>R&amp;</x:t></x:r><x:r><x:t>D_x005F_x</x:t></x:r><x:rPh><x:t>no</x:t></x:rPh>"
    cells = f'<x:c t="inlineStr"><x:is>{name}</x:is></x:c>'
    cells += '<x:c t="str"><x:f>LOWER("PUT")</x:f><x:v>put</x:v></x:c>'
    cells += "<x:c><x:f>B9*2</x:f><x:v>1.0510000000000001E2</x:v></x:c>"
    cells += '<x:c t="d"><x:v>2027-06-18T00:00:00Z</x:v></x:c>' + inline("20%")
    cells += '<x:c r="H2" t="b"><x:v>1</x:v></x:c>'
    done = batch(with_cells(inline(*HEADERS, "", "", "ok"), cells), keep_columns="ok")
    assert inputs_of(done, *HEADERS) == [["R&D_x", "put", 105.10000000000001, "2027-06-18", 0.2]]
    assert result_of(done)["positions"][0]["columns"] == {"ok": "TRUE"}


def test_an_error_or_an_uncalculated_formula_is_a_bad_row_only_where_it_is_read(batch):
    rows = [[*HEADERS, "comment"], [*CALL, "#REF!"], [*CALL[:4], "#N/A"], [*CALL[:4], "#DIV/0!"]]
    rows += [["B", "put", "=C2+5", *CALL[3:]], ["C", "put", "=C2+6", *CALL[3:]]]
    parts = parts_of(workbook(book=rows))
    before, _, after = parts[SHEET].rpartition("</f>")  # XlsxWriter saves a 0 for every formula
    parts[SHEET] = before + "</f><v>0</v>" + after[after.index("</c>") :]
    result = result_of(batch(zipped(parts), keep_going=True, vol="30%"), code=3)
    assert [one["line"] for one in result["positions"]] == [2]
    faults = [
        (3, "#N/A in cell E3"),
        (4, "#DIV/0! in cell E4"),
        (5, "C5' is a formula that was never"),
    ]
    faults += [(6, "C6' is a formula that was never")]
    for error, (line, words) in zip(result["errors"], faults, strict=True):
        assert error["line"] == line
        assert words in error["message"]


def test_the_sheet_is_the_one_named_or_the_only_likely_one(batch):
    def table(name):
        return [HEADERS, [name, *CALL[1:]]]

    book = workbook(Notes=[["Read me first"]], Old=table("old"), March=table("march"), Empty=[])
    assert "the sheets 'Old', 'March' could each be the table: choose one with --sheet" in refusal(
        batch(book)
    )
    assert "no sheet 'May': its sheets are 'Notes', 'Old'," in refusal(batch(book, sheet="May"))
    book["Old"].sheet_state = "hidden"
    assert inputs_of(batch(book), "id") == [["march"]]
    assert inputs_of(batch(book, sheet="old"), "id") == [["old"]]
    book = workbook(Other=table("other"), Book=[*table("book"), ["bad", "cal", *CALL[2:]]])
    assert "b.xlsx[Book], line 3" in refusal(batch(book))
    assert "not a workbook" in refusal(batch(",".join(HEADERS).encode(), sheet="March"))


def stating_2_gib():
    data = bytearray(zipped(parts_of(workbook(book=[HEADERS, CALL]))))
    entry = data.rindex(b"PK\x01\x02", 0, data.rindex(SHEET.encode()))
    struct.pack_into("<I", data, entry + 24, 2**31)
    return bytes(data)


def with_a_changed_digit():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, text in parts_of(workbook(book=[HEADERS, CALL])).items():
            archive.writestr(name, text)
    return file.getvalue().replace(b"<v>100</v>", b"<v>900</v>")


COMPOUND = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(504)
BINARY = '<a><Relationship Type="a/officeDocument" Target="xl/workbook.bin"/></a>'
FAR_CELL = '<x:c r="XFD1"><x:v>1</x:v></x:c>'
UNREADABLE = {
    "old Excel workbook (.xls)": lambda: COMPOUND + "Workbook".encode("utf-16-le"),
    "is encrypted": lambda: COMPOUND + "EncryptedPackage".encode("utf-16-le"),
    "(.ods)": lambda: zipped({"content.xml": "<a/>"}),
    "(.xlsb)": lambda: zipped({"_rels/.rels": BINARY}),
    "zip archive with no workbook": lambda: zipped({"book.csv": "type\ncall\n"}),
    "cut short": lambda: with_cells(inline(*HEADERS))[:-30],
    "cannot be unpacked": with_a_changed_digit,
    "bad XML: mismatched tag": lambda: with_cells("<x:c>"),
    "bad XML: a document type": lambda: zipped(
        {"_rels/.rels": '<!DOCTYPE a [<!ENTITY b "c">]><a/>'}
    ),
    "text is missing": lambda: with_cells('<x:c t="s"><x:v>99</x:v></x:c>'),
    "it is empty": with_cells,
    "2,147,483,648 bytes, over the limit of 1 GiB": stating_2_gib,
    "an element of over 1 MiB": lambda: with_cells(inline("a" * 2**21)),
    "100,000,000 cells": lambda: with_cells(FAR_CELL, *[inline("a")] * 6200),
}


@pytest.mark.parametrize("cause", UNREADABLE)
def test_a_file_that_cannot_be_read_is_named_for_what_it_is(batch, cause):
    message = refusal(batch(UNREADABLE[cause]()))
    assert "b.xlsx" in message
    assert cause in message


def test_a_matrix_on_a_sheet_gives_the_risk_of_its_csv(tmp_path):
    def typed(cell):
        return float(cell) if cell.lstrip("-").replace(".", "").isdigit() else cell

    rows = csv.reader((EXAMPLES / "factors.csv").read_text().splitlines())
    workbook(Sheet1=[[typed(cell) for cell in row] for row in rows]).save(tmp_path / "f.xlsx")
    asked = ["risk", "book.csv", *flags(**TERMS | {"spot": None, "market": "market.csv"})]
    files = [tmp_path / "f.xlsx", "factors.csv"]
    sheet, text = (result_of(run([*asked, "--factors", file], cwd=EXAMPLES)) for file in files)
    assert sheet["full_digest"] == text["full_digest"]
