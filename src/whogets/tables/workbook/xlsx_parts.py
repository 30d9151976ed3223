"""What openpyxl is to read of an .xlsx's list of sheets, its styles and its texts.

Its own classes describe everything, so they refuse a whole file for one odd font or attribute.
It passes over whatever a class doesn't name. The names are those of the format, ECMA-376.
"""

# ruff: noqa: N803, N815
# mypy: allow-subclassing-any

from collections.abc import Iterable
from typing import Any

from openpyxl.cell import text
from openpyxl.descriptors import Sequence, Typed
from openpyxl.descriptors.sequence import NestedSequence
from openpyxl.descriptors.serialisable import Serialisable
from openpyxl.styles.numbers import BUILTIN_FORMATS, NumberFormat
from openpyxl.xml.constants import REL_NS

TRUE = ("1", "true")
_STRICT_REL_NS = "http://purl.oclc.org/ooxml/officeDocument/relationships"
# East Asian and Thai versions give these formats by number alone, and openpyxl doesn't know them.
_LOCAL_FORMATS = {
    **dict.fromkeys([*range(27, 32), 34, 35, 36, *range(50, 59), *range(71, 75), 77, 81], "y-m-d"),
    **dict.fromkeys([32, 33, 75, 76, 78, 80], "h:mm"),
    **dict.fromkeys([67, 68], "0%"),
    79: "[h]:mm",
}


class _Tab(Serialisable):
    def __init__(self, name: str, id: str = "", state: str = "visible", **_: object) -> None:
        self.name, self.link, self.hidden = name, id, state != "visible"


_Tab.__namespaced__ = [("id", f"{{{space}}}id") for space in (REL_NS, _STRICT_REL_NS)]


class _Settings(Serialisable):
    def __init__(self, date1904: str = "", fullCalcOnLoad: str = "", **_: object) -> None:
        self.date1904, self.fullCalcOnLoad = date1904 in TRUE, fullCalcOnLoad in TRUE


class Book(Serialisable):
    sheets = NestedSequence(expected_type=_Tab)
    workbookPr = Typed(expected_type=_Settings)
    calcPr = Typed(expected_type=_Settings)

    def __init__(self, sheets: Any, workbookPr: Any = None, calcPr: Any = None, **_: object):
        self.sheets = sheets
        self.from_1904 = bool(workbookPr and workbookPr.date1904)
        # Programs that can't calculate set this. A spreadsheet clears it on saving.
        self.awaits_calculation = bool(calcPr and calcPr.fullCalcOnLoad)


class _Style(Serialisable):
    def __init__(self, numFmtId: str = "0", Fallback: Any = None, **_: object) -> None:
        self.format: int = Fallback[0].format if Fallback else int(numFmtId)


_Style.Fallback = NestedSequence(expected_type=_Style)  # Hancom wraps a style in alternatives.


class Styles(Serialisable):
    numFmts = NestedSequence(expected_type=NumberFormat)
    cellXfs = NestedSequence(expected_type=_Style)

    def __init__(self, numFmts: Iterable[Any] = (), cellXfs: Iterable[Any] = (), **_: object):
        own = {each.numFmtId: each.formatCode for each in numFmts}
        codes = BUILTIN_FORMATS | _LOCAL_FORMATS | own
        self.codes = dict(enumerate(codes.get(style.format, "") for style in cellXfs))


class _Run(text.RichText):
    rPr = None  # its font


class Text(text.Text):
    r = Sequence(expected_type=_Run)
    rPh = phoneticPr = None  # a guide to pronunciation


class SharedTexts(Serialisable):
    """openpyxl's own reader would also delete `x005F_` wherever a text has it."""

    si = Sequence(expected_type=Text)

    def __init__(self, si: Iterable[Text] = (), **_: object) -> None:
        self.texts = dict(enumerate(each.content for each in si))  # In a list, -1 would be found.
