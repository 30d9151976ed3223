"""Odd and damaged workbooks, made by altering the saved ones or from a few lines of XML."""

import zipfile
from pathlib import Path

SAVED = Path(__file__).parent
SHEET = "xl/worksheets/sheet1.xml"
MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"


def parts_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(path, parts):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


def xlsx_with(path, sheet):
    return zipped(path, parts_of(SAVED / "1904.xlsx") | {SHEET: sheet})


def xlsx_rows(path, rows):
    return xlsx_with(path, f'<worksheet xmlns="{MAIN}"><sheetData>{rows}</sheetData></worksheet>')


def ods_with(path, tables):
    saved = parts_of(SAVED / "1904.ods")
    before, _, rest = saved["content.xml"].decode().partition("<office:spreadsheet>")
    after = rest.partition("</office:spreadsheet>")[2]
    content = f"{before}<office:spreadsheet>{tables}</office:spreadsheet>{after}"
    return zipped(path, saved | {"content.xml": content})


def ods_cell(path, attributes, inside="", rows=1):
    table = (
        '<table:table table:name="S">'
        f'<table:table-row table:number-rows-repeated="{rows}">'
        f"<table:table-cell {attributes}>{inside}</table:table-cell>"
        "</table:table-row></table:table>"
    )
    return ods_with(path, table)


def damage(content, chance):
    content = bytearray(content)
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(content) + 1)
        digit = chance.choice(b"0123456789").to_bytes()
        new = chance.choice([chance.randbytes(1), digit, digit, b"\xff" * 4, bytes(4)])
        content[at : at + len(new)] = new
    return bytes(content[: chance.randrange(len(content))] if chance.random() < 0.1 else content)
