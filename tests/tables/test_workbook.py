"""Workbooks give each cell as text, or an InputError. tests/workbooks/make.py makes the files."""

import random
import re
import struct
import tracemalloc
import zipfile
from datetime import datetime

import pytest
import xlsxwriter
from workbooks.altered import (
    MAIN,
    SAVED,
    SHEET,
    damage,
    ods_cell,
    ods_with,
    parts_of,
    xlsx_rows,
    xlsx_with,
    zipped,
)

import whogets
from whogets.common import limits
from whogets.common.errors import InputError
from whogets.tables.workbook import Workbook, is_workbook

every_format = pytest.mark.parametrize("extension", ["xlsx", "xls", "ods"])

NUMBERS = {
    "whole": "7",
    "sum": "0.3",
    "third": "0.333333333333333",
    "tiny": "0.000000000015",
    "negative": "-1234.5",
    "zero": "0",
    "padded": "007",
    "fifteen digits": "123456789012345",
    "ruined": "1.23456789012346E+18",
    "percent": "85%",
    "fine percent": "57.125%",
    "percent formula": "85%",
    "quoted percent": "85",
    "money": "1250.5",
    "zero formula": "0",
}
OTHERS = {
    "date": "2008-03-21",
    "moment": "2008-03-21 09:05:00",
    "time": "09:05:00",
    "duration": "25:00:00",
    "true": "TRUE",
    "false": "FALSE",
    "text formula": "ab",
    "blank formula": "",
    "division": "#DIV/0!",
    "missing": "#N/A",
    "NA": "NA",
    "nan": "nan",
    "digits": "1,250",
    "spaces": "  Zoë   <&> 李 ",
    "lines": "one\ntwo",
    "noted": "kept",
}


def cells(path, sheet=None):
    book = Workbook(path, path.name)
    return [column.cells().to_list() for column in book.read(sheet or book.sheet_names[0])]


def refusal(path, sheet=None):
    with pytest.raises(InputError) as raised:
        cells(path, sheet)
    (problem,) = raised.value.problems
    assert problem.file == path.name
    return problem


@pytest.fixture
def path(tmp_path):
    return tmp_path / "book"


@every_format
def test_a_mixed_column_comes_out_right_cell_by_cell(extension):
    names, values = Workbook(SAVED / f"cells.{extension}", "cells").read("Cases")
    assert dict(zip(names.cells(), values.cells(), strict=True)) == NUMBERS | OTHERS
    assert values.stored_numbers == frozenset(NUMBERS.values())
    assert (values.name, values.texts[0]) == ("", "")


@every_format
def test_sheets_and_layout(extension):
    path = SAVED / f"cells.{extension}"
    book = Workbook(path, path.name)
    assert is_workbook(path.read_bytes()[:8])
    assert book.sheet_names == ["Cases", "Layout", "Hidden", "Empty", "Stray"]
    assert book.hidden == {"Hidden"}
    assert book.read("Empty") == []
    assert cells(path, "Layout") == [
        ["", "", "", "", "", "", ""],
        ["", "", "Title", "north", "north", "", ""],
        ["", "", "", "1", "1", "2", "2"],
        ["", "", "", "1", "1", "x", "x"],
    ]
    assert "unseen" not in book.read("Layout")[1].texts


@every_format
def test_dates_that_count_from_1904(extension):
    assert cells(SAVED / f"1904.{extension}") == [["2008-03-21"]]


@pytest.mark.parametrize(
    ("code", "text"), [("d-mmm", "1904-01-01 12:00:00"), ("[$-x-systime]h:mm", "12:00:00")]
)
def test_the_first_day_of_1904_is_told_from_a_time(path, code, text):
    with xlsxwriter.Workbook(path, {"date_1904": True}) as book:
        book.add_worksheet().write(0, 0, 0.5, book.add_format({"num_format": code}))
    assert cells(path) == [[text]]


def test_styles_that_have_alternatives_are_counted_once(path):
    styles = f"""<styleSheet xmlns="{MAIN}" xmlns:mc="urn:mc"><cellXfs>
        <mc:AlternateContent>
          <mc:Choice Requires="hs"><xf numFmtId="14"/></mc:Choice>
          <mc:Fallback><xf numFmtId="14"/></mc:Fallback>
        </mc:AlternateContent>
        <xf numFmtId="0"/><xf numFmtId="9"/>
    </cellXfs></styleSheet>"""
    row = '<row><c s="0"><v>1</v></c><c s="1"><v>85.5</v></c><c s="2"><v>0.5</v></c></row>'
    zipped(path, parts_of(xlsx_rows(path, row)) | {"xl/styles.xml": styles})
    assert cells(path) == [["1904-01-02"], ["85.5"], ["50%"]]


@pytest.mark.parametrize(
    ("stored", "text"),
    [
        ("PT25H30M", "25:30:00"),
        ("P1DT1H", "25:00:00"),
        ("PT0H1M2.3499999999S", "00:01:02.35"),
        ("-PT1H", "-01:00:00"),
        ("09:05:00.25", "09:05:00.25"),
        ("2008-03-21", "2008-03-21"),
        ("2008-03-21T09:00:00.0999999", "2008-03-21 09:00:00.1"),
    ],
)
def test_times_that_are_stored_as_text(path, stored, text):
    assert cells(xlsx_rows(path, f'<row><c t="d"><v>{stored}</v></c></row>')) == [[text]]
    kind = "date" if stored.startswith("2008") else "time"
    attributes = f'office:value-type="{kind}" office:{kind}-value="{stored}"'
    assert cells(ods_cell(path, attributes)) == [[text]]


def test_an_ods_with_other_prefixes(path):
    parts = parts_of(SAVED / "cells.ods")
    content = parts["content.xml"]
    for prefix in (b"office", b"table", b"text", b"style", b"calcext"):
        content = re.sub(rb"(?<=[</ ])%s:" % prefix, b"my-%s:" % prefix, content)
        content = content.replace(b"xmlns:%s=" % prefix, b"xmlns:my-%s=" % prefix)
    zipped(path, parts | {"content.xml": content})
    assert cells(path) == cells(SAVED / "cells.ods")
    assert Workbook(path, "book").hidden == {"Hidden"}


@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        (MAIN, "http://purl.oclc.org/ooxml/spreadsheetml/main"),
        (
            "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
            "http://purl.oclc.org/ooxml/officeDocument/relationships",
        ),
        ('<dimension ref="A1:B31"', '<dimension ref="A1"'),
        ('<dimension ref="A1:B31"', '<dimension ref="A1:XFD1048576"'),
        ('<family val="2"/>', '<family val="34"/>'),
        ("<sheetFormatPr ", '<sheetFormatPr defaultColWidthPt="48" '),
        ("</sheetData>", '</sheetData><autoFilter ref="?"><filterColumn/></autoFilter>'),
        ("worksheets/sheet1.xml", "Worksheets\\Sheet1.xml"),
        ("<xf ", '<xf xfid="0" '),
        ("<workbookPr ", '<workbookPr odd="1" '),
        ("<pageMargins ", '<pageMargins odd="sheetData" '),
        ('<fill><patternFill patternType="none"/></fill>', "<fill/>"),
    ],
)
def test_an_xlsx_that_says_the_same_in_another_way(path, usual, odd):
    parts = parts_of(SAVED / "cells.xlsx")
    changed = {name: part.replace(usual.encode(), odd.encode()) for name, part in parts.items()}
    assert changed != parts
    assert cells(zipped(path, changed)) == cells(SAVED / "cells.xlsx")


def test_odd_xlsx_cells(path):
    run = '<r><rPr><family val="34"/></rPr><t>a_xD83D__xDE00_</t></r>'
    row = f'<c><v>NaN</v></c><c t="b"><v>true</v></c><c t="inlineStr"><is>{run}</is></c>'
    assert cells(xlsx_rows(path, f"<row>{row}</row>")) == [["#NUM!"], ["TRUE"], ["a😀"]]


def test_the_sheets_of_an_ods_are_limited_together(path, monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_CELLS", 150)
    cell = "<table:table-cell><text:p>x</text:p></table:table-cell>"
    rows = f'<table:table-row table:number-rows-repeated="100">{cell}</table:table-row>'
    book = Workbook(ods_with(path, f"<table:table>{rows}</table:table>" * 2), "book")
    assert len(book.read("Sheet1")[0]) == 100
    with pytest.raises(InputError, match="cells to 200"):
        book.read("Sheet2")


@every_format
def test_a_password_is_named(extension):
    assert refusal(SAVED / f"password.{extension}").kind == "password"


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (0.07, 9, "7%"),
        (-0.285, "0.0%;[Red]-0.0%", "-28.5%"),
        (85, r"0\%", "85"),
        (85, "0_%", "85"),
        (7, '0 "days"', "7"),
        (7, "[Red]General", "7"),
        (7, "0.00E+00", "7"),
        (7, '_-* #,##0 [$€-407]_-;-* #,##0;"-"', "7"),
        (7.5, "000", "7.5"),
        (1234, "000-000", "001234"),
        (1e15, 0, "1.00000000000000E+15"),
        (-0.0, 0, "0"),
        (39528, 14, "2008-03-21"),
        (39528, 31, "2008-03-21"),
        (39528, "[$-F800]mmmm", "2008-03-21"),
        (39528.999999999, 22, "2008-03-22"),
        (39528.375 + 0.4 / 86400, 22, "2008-03-21 09:00:00.4"),
        (39528.375 + 10 / 86400, 22, "2008-03-21 09:00:10"),
        (59, 14, "1900-02-28"),
        (1e9, 14, "1000000000"),
        (0.07, 67, "7%"),
        (1.5, 79, "36:00:00"),
        ("ax005F_b _x005F_", 0, "ax005F_b _x005F_"),
        (62.35 / 86400, "mm:ss.00", "00:01:02.35"),
        ("a\rb _x000D_", 0, "a\rb _x000D_"),
        ("NULL", 9, "NULL"),
    ],
)
def test_formats(path, value, code, text):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet().write(0, 0, value, book.add_format({"num_format": code}))
    assert cells(path) == [[text]]


@pytest.mark.parametrize("inline", [False, True])
def test_what_xlsxwriter_saves(path, inline):
    with xlsxwriter.Workbook(path, {"constant_memory": inline, "date_1904": True}) as book:
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": "=Data!A1:A2"})
        book.add_chartsheet().set_chart(chart)
        sheet = book.add_worksheet("Data")
        sheet.write_formula("A1", "=1+1")
        sheet.write_formula("B1", "=1-1", value=0)
        sheet.write_rich_string("C1", "two ", book.add_format({"bold": True}), "runs")
        sheet.write_formula("A2", "=1+1", value="")
        sheet.write_formula("B2", "=1+1", value=2)
        sheet.write_datetime("C2", datetime(2008, 3, 21), book.add_format({"num_format": 14}))
    assert Workbook(path, "book").sheet_names == ["Data"]
    assert cells(path) == [["#UNCALCULATED!"] * 2, ["0", "2"], ["two runs", "2008-03-21"]]


def test_what_other_programs_save(path):
    sheet = f"""<x:worksheet xmlns:x="{MAIN}"><x:sheetData>
        <x:row><x:c><x:v>1</x:v></x:c><x:c t="e"><x:v>#SPILL!</x:v></x:c></x:row>
        <x:row r="4"><x:c/><x:c t="d"><x:v>2008-03-21T00:00:00Z</x:v></x:c></x:row>
        <x:row r="2">
          <x:c r="B2"><x:f>1+1</x:f></x:c>
          <x:c r="A2" t="inlineStr">
            <x:is> <x:t>東京</x:t> <x:rPh sb="0" eb="2"><x:t>トウキョウ</x:t></x:rPh> </x:is>
          </x:c>
        </x:row>
    </x:sheetData></x:worksheet>"""
    assert cells(xlsx_with(path, sheet)) == [
        ["1", "東京", "", ""],
        ["#SPILL!", "#UNCALCULATED!", "", "2008-03-21"],
    ]


def test_cells_are_read_in_whatever_order_they_are_stored(path):
    places = [(letter, row) for letter in "ABC" for row in range(1, 6)]
    random.Random(1).shuffle(places)
    rows = "".join(
        f'<row r="{row}"><c r="{letter}{row}" t="str"><v>{letter}{row}</v></c></row>'
        for letter, row in places
    )
    assert cells(xlsx_rows(path, rows)) == [[f"{a}{row}" for row in range(1, 6)] for a in "ABC"]


@pytest.mark.parametrize(
    "text",
    [
        '<mergeCell ref="A1:A2"/>',
        "</sheetData><autoFilter/><rPr>a</rPr></f></c>",
        '<!ENTITY <c t="d"> numFmtId="31" fullCalcOnLoad="1"',
        'xmlns="http://purl.oclc.org/ooxml/spreadsheetml/main"',
    ],
)
def test_text_that_looks_like_markup_stays_text(path, text):
    stored = f"<t><![CDATA[{text}]]></t>"
    rows = f'<row><c t="inlineStr"><is>{stored}</is></c></row><row><c t="s"><v>0</v></c></row>'
    shared = {"xl/sharedStrings.xml": f'<sst xmlns="{MAIN}"><si>{stored}</si></sst>'}
    zipped(path, parts_of(xlsx_rows(path, rows)) | shared)
    assert cells(path) == [[text, text]]


def test_a_shared_formula_with_no_result_is_not_a_blank(path):
    row = '<c><f t="shared" si="0"/></c><c t="str"><f>""</f><v/></c><c><f>1-1</f><v>0</v></c>'
    assert cells(xlsx_rows(path, f"<row>{row}</row>")) == [["#UNCALCULATED!"], [""], ["0"]]


def test_many_cdata_sections_are_not_taken_for_nesting(path):
    row = '<row><c t="inlineStr"><is><t><![CDATA[a&b]]></t></is></c></row>'
    assert cells(xlsx_rows(path, row * 11_000)) == [["a&b"] * 11_000]


@pytest.mark.parametrize(
    ("attributes", "inside", "text"),
    [
        ('table:formula="of:=1+1"', "", "#UNCALCULATED!"),
        ('calcext:value-type="error"', "<text:p>Err:502</text:p>", "#VALUE!"),
        ("", "<text:p>a<text:span>b<text:tab/>c</text:span>d</text:p>", "ab\tcd"),
        ("", '<text:p><text:a xlink:href="mailto:a@b.c">a@b.c</text:a></text:p>', "a@b.c"),
        ("", "<text:p>a<text:line-break/>b<draw:frame>caption</draw:frame>c</text:p>", "a\nbc"),
        ("", "<draw:frame><text:p>caption</text:p></draw:frame><text:p>a</text:p>", "a"),
    ],
)
def test_odd_ods_cells(path, attributes, inside, text):
    assert cells(ods_cell(path, attributes, inside)) == [[text]]


@pytest.mark.parametrize(
    "make",
    [
        lambda _: (SAVED / "cells.xlsx", "Stray"),
        lambda _: (SAVED / "cells.ods", "Stray"),
        lambda path: (xlsx_rows(path, '<row><c r="ZZ1000000"><v>1</v></c></row>'),),
        lambda path: (ods_cell(path, "", '<text:p><text:s text:c="9999999999"/></text:p>'),),
        lambda path: (xlsx_rows(path, '<row r="100000"><c r="ZZ100000"><v>1</v></c></row>'),),
        lambda path: (ods_cell(path, "", "<text:p>x</text:p>", rows=10**12),),
        lambda path: (xlsx_rows(path, '<row r="9999999999"><c><v>1</v></c></row>'),),
        lambda path: (
            ods_cell(path, 'table:number-columns-repeated="999"', "<text:p>x</text:p>", 10**6),
        ),
    ],
)
def test_a_limit_is_enforced_in_little_memory(path, make):
    arguments = make(path)
    refusal(*arguments)  # so that importing the library is not counted
    tracemalloc.start()
    try:
        assert refusal(*arguments).kind == "too large"
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()


@every_format
def test_the_unpacked_size_is_limited(extension, monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_UNPACKED_BYTES", 5_000)
    assert "unpacks to" in refusal(SAVED / f"cells.{extension}").message


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
@pytest.mark.parametrize(("source", "part"), [("1904.xlsx", SHEET), ("1904.ods", "content.xml")])
def test_a_false_size_gains_nothing(path, source, part, method):
    cells(SAVED / source)  # so that importing the library is not counted
    parts = parts_of(SAVED / source)
    padded = parts.pop(part) + b" " * 10_000_000
    with zipfile.ZipFile(zipped(path, parts), "a", method) as archive:
        archive.writestr(part, padded)
    content = bytearray(path.read_bytes())
    struct.pack_into("<I", content, content.rindex(part.encode()) - 22, 100)
    path.write_bytes(content)
    tracemalloc.start()
    try:
        assert refusal(path).kind == "damaged workbook"
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "make",
    [
        lambda path: xlsx_with(path, f'<!DOCTYPE a [<!ENTITY b "c">]><sheetData xmlns="{MAIN}"/>'),
        lambda path: xlsx_with(path, "<a>" * 100_000 + "</a>" * 100_000),
        lambda path: xlsx_rows(path, '<row r="0"><c><v>1</v></c></row>'),
        lambda path: xlsx_rows(path, '<row><c t="s"><v>9</v></c></row>'),
        lambda path: xlsx_rows(path, '<row><c t="s"><v>-1</v></c></row>'),
        lambda path: xlsx_with(path, '<worksheet xmlns="urn:x"><sheetData/></worksheet>'),
        lambda path: xlsx_rows(path, '<row><c t="?"><v>1</v></c></row>'),
        lambda path: ods_cell(path, "", "<text:p>" * 100_000 + "</text:p>" * 100_000),
        lambda path: ods_cell(path, "", "<text:p>x</text:p>", rows=0),
    ],
)
def test_xml_that_no_spreadsheet_writes(path, make):
    assert refusal(make(path)).kind == "damaged workbook"


def test_a_sheet_that_is_missing_is_not_passed_over(path):
    parts = parts_of(SAVED / "cells.xlsx")
    del parts[SHEET]
    assert refusal(zipped(path, parts)).kind == "damaged workbook"


def test_shared_texts_that_are_misnamed_or_only_listed(path):
    parts = parts_of(SAVED / "cells.xlsx")
    parts["xl/SharedStrings.xml"] = parts.pop("xl/sharedStrings.xml")
    assert cells(zipped(path, parts)) == cells(SAVED / "cells.xlsx")
    del parts["xl/SharedStrings.xml"]
    parts[SHEET] = parts_of(xlsx_rows(path, "<row><c><v>1</v></c></row>"))[SHEET]
    assert cells(zipped(path, parts)) == [["1"]]


def test_a_merge_of_whole_columns(path):
    rows = "<row><c><v>1</v></c></row><row><c/><c/><c><v>2</v></c></row>"
    merges = '<mergeCells><mergeCell ref="A1:B1048576"/></mergeCells>'
    sheet = f'<worksheet xmlns="{MAIN}"><sheetData>{rows}</sheetData>{merges}</worksheet>'
    assert cells(xlsx_with(path, sheet)) == [["1", "1"], ["", ""], ["", "2"]]


def test_a_cell_of_endless_spaces_is_refused(path):
    ods_cell(path, "", '<text:p>a<text:s text:c="9999999999"/>b</text:p>')
    with pytest.raises(InputError, match="32,767"):
        whogets.headers(path, "applicants")


def test_a_loop_of_short_sectors_in_an_xls(path):
    content = bytearray((SAVED / "1904.xls").read_bytes())
    (table,) = struct.unpack_from("<i", content, 60)
    struct.pack_into("<i", content, 512 * (table + 1), 0)
    path.write_bytes(content)
    assert refusal(path).kind == "damaged workbook"


def test_files_that_are_no_workbooks(path):
    assert not is_workbook(b"PK,name\n")
    assert refusal(path).kind == "unreadable file"
    for parts in (
        {"applicants.csv": "id"},
        {
            "content.xml": parts_of(SAVED / "1904.ods")["content.xml"].replace(
                b":spreadsheet", b":text"
            )
        },
        {"_rels/.rels": parts_of(SAVED / "1904.xlsx")["_rels/.rels"].replace(b"k.xml", b"k.bin")},
    ):
        assert refusal(zipped(path, parts)).kind == "not a workbook"


@every_format
def test_random_damage_gives_cells_or_an_input_error(extension, path, capfd):
    chance = random.Random(extension)
    source = SAVED / f"cells.{extension}"
    refused = 0
    for attempt in range(150):
        if extension == "xls" or attempt % 2:
            path.write_bytes(damage(source.read_bytes(), chance))
        else:  # Inside a part, where no checksum gives it away.
            parts = parts_of(source)
            name = "content.xml" if extension == "ods" else chance.choice([SHEET, *parts])
            zipped(path, parts | {name: damage(parts[name], chance)})
        try:
            cells(path)
        except InputError as error:
            refused += 1
            assert error.problems[0].file == path.name
    assert 0 < refused < 150
    assert capfd.readouterr() == ("", "")
