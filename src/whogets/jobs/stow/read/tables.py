"""Read packages and racks into clean tables of text, finding every problem that can be found."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from whogets.common import limits
from whogets.common.errors import Findings
from whogets.common.text import listed, quoted
from whogets.jobs.stow.prepare import LIMITS
from whogets.jobs.stow.read.doubts import Picked, notice_unused, question_stock
from whogets.jobs.stow.read.roles import PACKAGES, RACKS, unit_of
from whogets.tables.decimals import clean_counts, clean_decimals
from whogets.tables.ids import check_ids, distinct_rows, refuse_error_cells
from whogets.tables.picking import Picker
from whogets.tables.read import Source
from whogets.tables.table import Column, Table

_DECIMAL = '--decimal "{}"'
_NOT_NUMBERS = ("id", "rack", "zone", "rack_zone")


class Intake(NamedTuple):
    packages: pl.DataFrame
    racks: pl.DataFrame
    by_id: pl.Series
    """The packages' rows, in the order of their ids."""
    picker: Picker


def take_in(
    packages: Source,
    racks: Source,
    named: Mapping[str, str] | None,
    decimal: str | None,
    findings: Findings,
    encoding: str | None,
) -> Intake:
    """Raises `InputError` with every problem in either table."""
    picker, goods, shelves = Picker(PACKAGES | RACKS, named, findings, encoding), None, None
    with findings.carrying_on():
        needs, wants = ["id", "weight", "priority"], ["volume", "zone"]
        goods = Picked(*picker.read(packages, "packages", needs, wants, limits.PACKAGES))
    with findings.carrying_on():
        shelves = Picked(*picker.read(racks, "racks", ["rack"], list(RACKS)[1:], limits.RACKS))

    read = [each for each in (goods, shelves) if each]
    commas = any(_has_decimal_commas(each) for each in read)
    for each in read:
        _clean(each, decimal, findings, commas=commas)
    by_id = _rows_by_id(goods, "id", "package", findings)
    _rows_by_id(shelves, "rack", "rack", findings)
    if goods:
        _refuse_blanks(goods, shelves, findings)
    if shelves:
        _refuse_no_limits(shelves, findings)
        question_stock(shelves, named or (), findings)
    if goods and shelves:
        _refuse_mixed_units(goods, shelves, findings)
    findings.raise_problems()
    assert goods and shelves

    notice_unused(goods, shelves, findings)
    return Intake(
        goods.frame({key: "package" if key == "id" else key for key in PACKAGES}),
        shelves.frame({key: key.removeprefix("rack_") for key in RACKS}),
        by_id,
        picker,
    )


def _has_decimal_commas(picked: Picked) -> bool:
    numbers = (column for key, column in picked.columns.items() if key not in _NOT_NUMBERS)
    return any(column.texts.str.contains(r"^\d+,\d\d?$").any() for column in numbers)


def _clean(picked: Picked, decimal: str | None, findings: Findings, *, commas: bool) -> None:
    """Where decimals have `commas`, a limit of 1.000 is never taken for 1 without asking."""
    table = picked.table
    if not len(table):
        findings.add(table.emptiness())
    for key, column in picked.columns.items():
        if key in ("zone", "rack_zone"):
            refuse_error_cells(table, column, findings)
        elif key in ("capacity", "used"):
            picked.columns[key] = clean_counts(
                table, column, findings, decimal, blank_allowed=True, setting=_DECIMAL
            )
        elif key not in _NOT_NUMBERS:
            clean = clean_decimals(table, column, findings, decimal, whole=commas, setting=_DECIMAL)
            picked.columns[key] = clean
            negative = clean.texts.str.contains("^-.*[1-9]").arg_true() if key != "priority" else ()
            table.report_texts(findings, "negative", column, negative, _is_negative)


def _is_negative(text: str) -> str:
    return f"{quoted(text)} is negative. Write a number from 0 up."


def _rows_by_id(picked: Picked | None, key: str, noun: str, findings: Findings) -> pl.Series:
    if picked is None or key not in picked.columns:
        return pl.Series()
    table, column = picked.table, picked.columns[key]
    check_ids(table, column, findings)
    remedy = f"Give each {noun} one row, and an id of its own."
    rows = distinct_rows(table, column, findings, remedy, folded=key == "rack", setting=None)
    return pl.Series(rows)


def _refuse_blanks(goods: Picked, shelves: Picked | None, findings: Findings) -> None:
    """Taking a blank for 0 could overload a rack."""
    remedies = {"weight": "Write the package's weight.", "priority": "Write a number, such as 0."}
    if goods.has("volume") and shelves and shelves.has("max_volume"):
        remedies["volume"] = "Write the package's volume, since racks have a limit on it."
    for key, remedy in remedies.items():
        if (column := goods.columns.get(key)) is not None:
            _report_blanks(goods.table, column, remedy, findings)


def _report_blanks(table: Table, column: Column, remedy: str, findings: Findings) -> None:
    rows = np.flatnonzero(column.blank())
    table.report(findings, "blank", column, rows, lambda _: f"is blank. {remedy}")


def _refuse_no_limits(shelves: Picked, findings: Findings) -> None:
    table = shelves.table
    reported = any(p.file == table.file and p.kind == "ambiguous column" for p in findings.problems)
    if not reported and not any(key in shelves.columns for key in LIMITS):
        message = (
            f"no column for a rack's limit among {listed(table.headers)}. Head one "
            f'{listed(LIMITS, "or")}, or name it, as in: --column max_weight="..."'
        )
        findings.add(table.problem(message, "missing column"))


def _refuse_mixed_units(goods: Picked, shelves: Picked, findings: Findings) -> None:
    for measure in ("weight", "volume"):
        first: tuple[str, str] | None = None
        for picked, key in (goods, ""), (shelves, "max_"), (shelves, "used_"):
            column = picked.columns.get(key + measure)
            if column is None or (unit := unit_of(column.name, measure)) is None:
                continue
            first = first or (column.name, unit)
            if unit != first[1]:
                message = f"is in {unit}, but {quoted(first[0])} is in {first[1]}. Use one unit."
                findings.add(picked.table.problem(message, "units", column))
