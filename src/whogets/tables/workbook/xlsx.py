"""The parts of an .xlsx or .xlsm file (ECMA-376): its sheets, formats and shared texts."""

import posixpath
from functools import cached_property, partial

from whogets.tables.table import Column
from whogets.tables.workbook import refusals
from whogets.tables.workbook.archive import Archive
from whogets.tables.workbook.grid import Sheet
from whogets.tables.workbook.values import Format, format_of
from whogets.tables.workbook.xlsx_cells import TRUE, Context, read_cells, read_shared_texts


def sheets(archive: Archive) -> list[Sheet]:
    main = _related(archive, "", "officeDocument")
    part = next(iter(main.values()), "xl/workbook.xml")
    if part.endswith(".bin") or not (main or part in archive):  # .xlsb, or just a zip
        raise refusals.not_a_workbook()
    return _Book(archive, part).sheets()


class _Book:
    def __init__(self, archive: Archive, part: str) -> None:
        self._archive = archive
        self._part = part
        self._elements = archive.elements(part, "sheet", "workbookPr", "calcPr")

    def sheets(self) -> list[Sheet]:
        parts = _related(self._archive, self._part, "worksheet")  # so never a chart's sheet
        return [
            Sheet(
                sheet["name"],
                sheet.get("state", "visible") != "visible",
                partial(self._read, parts[sheet["id"]]),
            )
            for tag, sheet in self._elements
            if tag == "sheet" and sheet["id"] in parts
        ]

    def _read(self, part: str) -> list[Column]:
        return read_cells(self._archive, part, self._context).columns()

    @cached_property
    def _context(self) -> Context:
        texts, styles = self._only("sharedStrings"), self._only("styles")
        return Context(
            texts=read_shared_texts(self._archive, texts) if texts else [],
            formats=_formats(self._archive, styles) if styles else {},
            from_1904=self._says("date1904"),
            awaits_calculation=self._says("fullCalcOnLoad"),
        )

    def _only(self, kind: str) -> str | None:
        """Some programs name a part that they had no need to write, or write one unnamed."""
        parts = [*_related(self._archive, self._part, kind).values(), f"xl/{kind}.xml"]
        return next((part for part in parts if part in self._archive), None)

    def _says(self, setting: str) -> bool:
        return any(attributes.get(setting) in TRUE for _, attributes in self._elements)


def _related(archive: Archive, part: str, kind: str) -> dict[str, str]:
    """The parts of one kind that a part refers to, by their ids."""
    folder, name = posixpath.split(part)
    index = posixpath.join(folder, "_rels", f"{name}.rels")
    if index not in archive:
        return {}
    return {
        link["Id"]: posixpath.normpath(posixpath.join(folder, link["Target"]))
        for _, link in archive.elements(index, "Relationship")
        if link["Type"].endswith(f"/{kind}")
    }


def _formats(archive: Archive, part: str) -> dict[str, Format]:
    """Each cell style's format, by the number that cells give for it."""
    codes: dict[int, str] = {}
    styles: list[int] = []
    section = ""
    # Named styles and conditional formats use the same tags, in sections of their own.
    sections = ("numFmts", "cellXfs", "cellStyleXfs", "dxfs", "extLst")
    for tag, attributes in archive.elements(part, "numFmt", "xf", *sections):
        if tag in sections:
            section = tag
        elif (section, tag) == ("numFmts", "numFmt"):
            codes[int(attributes["numFmtId"])] = attributes.get("formatCode", "")
        elif (section, tag) == ("cellXfs", "xf"):
            styles.append(int(attributes.get("numFmtId", 0)))
    formats = {number: format_of(number, codes.get(number)) for number in set(styles)}
    return {str(style): formats[number] for style, number in enumerate(styles)}
