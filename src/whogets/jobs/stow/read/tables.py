"""Read packages and racks into clean tables of text, finding every problem that can be found."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from whogets.common import limits
from whogets.common.arrays import Ints
from whogets.common.errors import Findings
from whogets.common.remedies import Remedy
from whogets.common.text import listed, quoted
from whogets.jobs.stow.read.doubts import notice_unused, question_stock
from whogets.jobs.stow.read.picked import Picked
from whogets.jobs.stow.read.roles import MEASURES, PACKAGES, RACKS, unit_of
from whogets.tables.decimals import clean_counts, clean_decimals
from whogets.tables.ids import check_ids, distinct_rows, refuse_error_cells
from whogets.tables.picking import Picker
from whogets.tables.read import Source
from whogets.tables.table import Column, Table

_IDS = ("id", "rack")
_ZONES = ("zone", "rack_zone")
_COUNTS = ("capacity", "used")
_LIMITS = [measure.limit for measure in MEASURES]


class Tables(NamedTuple):
    packages: pl.DataFrame
    racks: pl.DataFrame
    rows_by_id: Ints
    """The packages' rows, in the order of their ids."""


def read_tables(
    packages_source: Source,
    racks_source: Source,
    named: Mapping[str, str] | None,
    decimal: str | None,
    encoding: str | None,
    findings: Findings,
) -> Tables:
    """`named` has the user's header for some roles. Raises `InputError` with every problem."""
    named = named or {}
    picker = Picker(PACKAGES | RACKS, named, findings, encoding)
    packages = racks = rows_by_id = None
    with findings.carrying_on():
        needs, wants = ["id", "weight", "priority"], ["volume", "zone"]
        packages = Picked(*picker.read(packages_source, "packages", needs, wants, limits.PACKAGES))
    with findings.carrying_on():
        needs, wants = ["rack"], [role for role in RACKS if role != "rack"]
        racks = Picked(*picker.read(racks_source, "racks", needs, wants, limits.RACKS))

    commas = any(_has_decimal_commas(picked) for picked in (packages, racks) if picked)
    if packages:
        packages = _cleaned(packages, decimal, findings, decimal_commas=commas)
        rows_by_id = _check_ids(packages, "id", "package", findings)
        _refuse_blanks(packages, racks, findings)
    if racks:
        racks = _cleaned(racks, decimal, findings, decimal_commas=commas)
        _check_ids(racks, "rack", "rack", findings)
        _refuse_no_limits(racks, named, findings)
        question_stock(racks, named, findings)
    if packages and racks:
        _refuse_mixed_units(packages, racks, findings)
    findings.raise_problems()
    assert packages and racks and rows_by_id is not None

    notice_unused(packages, racks, findings)
    return Tables(
        packages.frame(PACKAGES).rename({"id": "package"}),
        racks.frame(RACKS).rename({"rack_zone": "zone"}),
        rows_by_id,
    )


def _has_decimal_commas(picked: Picked) -> bool:
    numbers = [column for role, column in picked.columns.items() if role not in _IDS + _ZONES]
    return any(column.texts.str.contains(r"^\d+,\d\d?$").any() for column in numbers)


def _cleaned(
    picked: Picked, decimal: str | None, findings: Findings, *, decimal_commas: bool
) -> Picked:
    """Among `decimal_commas`, a limit of 1.000 is never taken for 1 without asking."""
    table, columns = picked.table, dict(picked.columns)
    if len(table) == 0:
        findings.add(table.emptiness())
    for role, column in picked.columns.items():
        if role in _ZONES:
            refuse_error_cells(table, column, findings)
        elif role in _COUNTS:
            columns[role] = clean_counts(table, column, findings, decimal, blank_allowed=True)
        elif role not in _IDS:
            columns[role] = clean_decimals(table, column, findings, decimal, whole=decimal_commas)
            if role != "priority":
                _refuse_negatives(table, columns[role], findings)
    return Picked(table, columns)


def _refuse_negatives(table: Table, column: Column, findings: Findings) -> None:
    def say(text: str) -> str:
        return f"{quoted(text)} is negative. Write a number from 0 up."

    below_zero = column.texts.str.contains("^-.*[1-9]")  # -0 is not.
    table.report_texts(findings, "negative", column, below_zero.arg_true(), say)


def _check_ids(picked: Picked, role: str, noun: str, findings: Findings) -> Ints | None:
    """The rows in the order of their ids; or None if no column was picked for those."""
    if role not in picked.columns:
        return None
    table, column = picked.table, picked.columns[role]
    check_ids(table, column, findings)
    advice = f"Give each {noun} one row, and an id of its own."
    return distinct_rows(table, column, findings, advice, folded=role == "rack")


def _refuse_blanks(packages: Picked, racks: Picked | None, findings: Findings) -> None:
    """Taking a blank for 0 could overload a rack."""

    def refuse(role: str, advice: str) -> None:
        if role in packages.columns:
            column = packages.columns[role]
            rows = np.flatnonzero(column.blank())
            packages.table.report(findings, "blank", column, rows, lambda _: f"is blank. {advice}")

    refuse("weight", "Write the package's weight.")
    refuse("priority", "Write a number, such as 0.")
    if packages.has_values("volume") and racks and racks.has_values("max_volume"):
        refuse("volume", "Write the package's volume, since racks have a limit on it.")


def _refuse_no_limits(racks: Picked, named: Mapping[str, str], findings: Findings) -> None:
    if any(role in racks.columns for role in _LIMITS):
        return
    # A limit's usual header goes unpicked only if two columns have one. The picker refuses that.
    unnamed = [RACKS[role] for role in _LIMITS if role not in named]
    if any(role.matches(column.name) for role in unnamed for column in racks.unpicked()):
        return
    message = (
        f"no column for a rack's limit among {listed(racks.table.headers)}. "
        f"Head one {listed(_LIMITS, 'or')}."
    )
    remedies = [Remedy("columns.max_weight", when="Or, to name a limit on weight")]
    findings.add(racks.table.problem(message, "missing column", remedies=remedies))


def _refuse_mixed_units(packages: Picked, racks: Picked, findings: Findings) -> None:
    for measure in MEASURES[1:]:  # A count has no unit.
        first_header = first_unit = ""
        for picked, role in (packages, measure.name), (racks, measure.limit), (racks, measure.used):
            if role not in picked.columns:
                continue
            column = picked.columns[role]
            unit = unit_of(column.name, measure.name)
            if unit and not first_unit:
                first_header, first_unit = column.name, unit
            elif unit and unit != first_unit:
                message = f"is in {unit}, but {quoted(first_header)} is in {first_unit}."
                findings.add(picked.table.problem(f"{message} Use one unit.", "units", column))
