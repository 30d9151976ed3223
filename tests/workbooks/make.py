"""Make the workbooks in this folder, from made-up data, by having LibreOffice save them.

Run it with a Python that has LibreOffice's `uno` module, such as Debian's with python3-uno:

    python3 tests/workbooks/make.py

The files here were saved by LibreOffice 7.4. The password of `password.*` is "secret".
"""

import subprocess
import tempfile
import time
from pathlib import Path

import uno
from com.sun.star.beans import NamedValue, PropertyValue
from com.sun.star.connection import NoConnectException
from com.sun.star.lang import Locale
from com.sun.star.table import CellAddress
from com.sun.star.util import Date

HERE = Path(__file__).resolve().parent
FILTERS = {"xlsx": "Calc MS Excel 2007 XML", "xls": "MS Excel 97", "ods": "calc8"}
ENGLISH = Locale("en", "US", "")

# Each case: its name, a value or formula, and a format. The tests know what each should give.
CASES = [
    ("whole", 7, "0.00"),
    ("sum", "=0.1+0.2", None),
    ("third", 1 / 3, "0.0"),
    ("tiny", 1.5e-11, None),
    ("negative", -1234.5, "#,##0"),
    ("zero", 0, "0.00"),
    ("padded", 7, "000"),
    ("fifteen digits", 123456789012345, None),
    ("ruined", 1234567890123456789.0, "0"),
    ("percent", 0.85, "0%"),
    ("fine percent", 0.57125, "0.0%"),
    ("percent formula", "=17/20", "0%"),
    ("quoted percent", 85, '0"%"'),
    ("money", 1250.5, "[$$-409]#,##0.00"),
    ("date", 39528, "DD/MM/YYYY"),
    ("moment", 39528 + 545 / 1440, "YYYY-MM-DD HH:MM"),
    ("time", 545 / 1440, "HH:MM"),
    ("duration", 25 / 24, "[HH]:MM"),
    ("true", 1, "BOOLEAN"),
    ("false", "=1>2", "BOOLEAN"),
    ("text formula", '="a"&"b"', None),
    ("blank formula", '=""', None),
    ("zero formula", "=1-1", None),
    ("division", "=1/0", None),
    ("missing", "=NA()", None),
    ("NA", "NA", None),
    ("nan", "nan", None),
    ("digits", "1,250", None),
    ("spaces", "  Zoë   <&> 李 ", None),
    ("lines", "one\ntwo", None),
    ("noted", "kept", None),
]


def properties(**values):
    return tuple(PropertyValue(Name=name, Value=value) for name, value in values.items())


def put(book, cell, value, code=None):
    if not isinstance(value, str):
        cell.Value = float(value)
    elif value.startswith("="):
        cell.Formula = value
    else:
        cell.String = value
    if code:
        key = book.NumberFormats.queryKey(code, ENGLISH, False)
        cell.NumberFormat = key if key >= 0 else book.NumberFormats.addNew(code, ENGLISH)


def fill_cells(book):
    for index, name in enumerate(["Layout", "Hidden", "Empty", "Stray"], 1):
        book.Sheets.insertNewByName(name, index)
    cases, layout, hidden, _, stray = book.Sheets
    cases.Name = "Cases"
    for row, (name, value, code) in enumerate(CASES):
        put(book, cases.getCellByPosition(0, row), name)
        put(book, cases.getCellByPosition(1, row), value, code)
    cases.Annotations.insertNew(CellAddress(0, 1, len(CASES) - 1), "a comment")
    rows = (("Title", "", ""), ("north", 1, 1), ("unseen", 1, 1), ("", 2, "x"), ("", 2, "x"))
    layout.getCellRangeByName("B3:D7").DataArray = rows
    layout.getCellRangeByName("B3:D3").merge(True)
    layout.getCellRangeByName("B4:B5").merge(True)
    layout.getCellRangeByName("F20").CellBackColor = 0xFFFF00
    put(book, hidden.getCellByPosition(0, 0), "x")
    hidden.IsVisible = False
    put(book, stray.getCellRangeByName("XFD1048576"), "x")


def fill_1904(book):
    book.NullDate = Date(1, 1, 1904)
    put(book, book.Sheets[0].getCellByPosition(0, 0), 39528 - 1462, "DD/MM/YYYY")


def connect(pipe):
    context = uno.getComponentContext()
    resolver = context.ServiceManager.createInstance("com.sun.star.bridge.UnoUrlResolver")
    for _ in range(120):
        try:
            office = resolver.resolve(f"uno:{pipe}StarOffice.ComponentContext")
            return office.ServiceManager.createInstance("com.sun.star.frame.Desktop")
        except NoConnectException:
            time.sleep(0.5)
    raise SystemExit("LibreOffice did not start")


def main():
    with tempfile.TemporaryDirectory() as profile:
        pipe = f"pipe,name={Path(profile).name};urp;"
        own_profile = f"-env:UserInstallation={Path(profile).as_uri()}"
        with subprocess.Popen(["soffice", "--headless", own_profile, f"--accept={pipe}"]):
            desktop = connect(pipe)
            try:
                save(desktop, "cells", fill_cells)
                save(desktop, "1904", fill_1904)
                save(desktop, "password", fill_1904, password="secret")
            finally:
                desktop.terminate()


def save(desktop, name, fill, password=None):
    book = desktop.loadComponentFromURL("private:factory/scalc", "_blank", 0, ())
    fill(book)
    for extension, kind in FILTERS.items():
        path = HERE / f"{name}.{extension}"
        options = {"Password": password} if password else {}
        if password and extension == "xlsx":
            keys = (NamedValue("OOXPassword", password), NamedValue("CryptoType", "Standard"))
            options = {"EncryptionData": uno.Any("[]com.sun.star.beans.NamedValue", keys)}
        book.storeToURL(path.as_uri(), properties(FilterName=kind, **options))
    book.close(True)


if __name__ == "__main__":
    main()
