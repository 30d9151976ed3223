"""Columns that may not mean what they were taken for, or that were taken for nothing."""

import re
from collections.abc import Collection

from whogets.common.errors import Findings
from whogets.common.remedies import Remedy
from whogets.common.text import listed, quoted
from whogets.jobs.stow.read.picked import Picked
from whogets.jobs.stow.read.roles import AMOUNT, MEASURES, NAMES_NO_MEASURE, RACKS, Measure
from whogets.tables.headers import words_of
from whogets.tables.table import Column


def question_stock(racks: Picked, named: Collection[str], findings: Findings) -> None:
    """Stock that counts against no limit may belong to a limit that seems to have no stock."""
    unstocked = [
        measure
        for measure in MEASURES
        if racks.has_values(measure.limit) and measure.used not in racks.columns
    ]
    for measure in MEASURES:
        stock = racks.columns.get(measure.used)
        if stock is None or racks.has_values(measure.limit) or _is_all_zero(stock):
            continue
        # A result's racks.csv has every column, with blanks for no limit.
        if measure.limit in racks.columns and not unstocked:
            continue
        message = f"is taken as {RACKS[measure.used].what}, which no rack has a limit on."
        kind, remedies = "unused column", []
        if unstocked:
            limit = racks.columns[unstocked[0].limit]
            message += f" So none of it counts against {quoted(limit.name)}."
            remedies = _either_reading(racks, measure, unstocked[0], named)
            # Headers that are exactly our own names for the roles say what they mean.
            our_own_headers = stock.name == measure.used and limit.name == unstocked[0].limit
            if remedies and not our_own_headers:
                kind = "ambiguous column"
        problem = racks.table.problem(message, kind, stock, remedies=remedies)
        if kind == "ambiguous column":
            findings.add(problem)
        else:
            findings.notice(problem)


def _is_all_zero(column: Column) -> bool:
    return not column.texts.str.contains("[1-9]").any()


def _either_reading(
    racks: Picked, of_stock: Measure, of_limit: Measure, named: Collection[str]
) -> list[Remedy]:
    """If the stock's or the limit's header names no measure, it may be in the other's."""
    remedies = []
    for role, other_role in (of_stock.used, of_limit.used), (of_limit.limit, of_stock.limit):
        header = racks.columns[role].name
        if role not in named and re.fullmatch(NAMES_NO_MEASURE, words_of(header)):
            if_other = f"If {quoted(header)} is {RACKS[other_role].what}"
            remedies.append(Remedy(f"columns.{other_role}", header, if_other))
            remedies.append(Remedy(f"columns.{role}", header, "If not"))
    return remedies


def notice_unused(packages: Picked, racks: Picked, findings: Findings) -> None:
    """A limit or a zone under a header that we don't know must not be passed over in silence."""
    _notice_unused_amounts(packages, findings, " Each row is one package.")
    _notice_unused_zones(packages, "zone", racks, findings)
    _notice_unused_amounts(racks, findings)
    _notice_unused_zones(racks, "rack_zone", packages, findings)
    if racks.has_values("max_volume") and not packages.has_values("volume"):
        _notice_not_given(packages, "volume", "take no volume", findings)
    if racks.has_values("rack_zone") and "zone" not in packages.columns:
        _notice_not_given(packages, "zone", "may go to any zone", findings)


def _unused_columns(picked: Picked) -> list[Column]:
    # `placed` is in a result's racks.csv, which serves as the next delivery's racks.
    return [column for column in picked.unpicked() if column.name != "placed"]


def _notice_unused_amounts(picked: Picked, findings: Findings, reminder: str = "") -> None:
    headers = [column.name for column in _unused_columns(picked) if _holds_amounts(column)]
    if headers:
        message = f"the numbers in {listed(headers)} are not used.{reminder}"
        findings.notice(
            picked.table.problem(message, "unused column"),
            remedies=[Remedy("columns", when="To give a column its role")],
        )


def _notice_unused_zones(picked: Picked, role: str, other: Picked, findings: Findings) -> None:
    for column in _unused_columns(picked):
        if _holds_amounts(column):
            continue
        if header := _header_sharing_words(column, other):
            message = f"is not used, but shares values with the other table's {quoted(header)}."
            findings.notice(
                picked.table.problem(message, "unused column", column),
                remedies=[Remedy(f"columns.{role}", column.name, "If they are zones")],
            )


def _notice_not_given(packages: Picked, role: str, effect: str, findings: Findings) -> None:
    findings.notice(
        packages.table.problem(f"gives no {role}, so its packages {effect}.", "unused column"),
        remedies=[Remedy(f"columns.{role}", when="If a column does give it")],
    )


def _holds_amounts(column: Column) -> bool:
    """Half is enough: a column of limits may say `none` or `n/a` too."""
    filled = column.texts.filter(column.texts != "")
    amounts = filled.str.contains(AMOUNT).sum()
    return len(filled) > 0 and amounts >= len(filled) / 2


def _header_sharing_words(column: Column, other: Picked) -> str | None:
    """The header of a column of the other table that holds one of this column's words."""
    has_letters = column.texts.str.contains(r"\p{L}")
    words = column.texts.filter(has_letters).str.to_lowercase().implode()
    for candidate in other.table.without(other.columns.get("id")).columns:
        if candidate.texts.str.to_lowercase().is_in(words).any():
            return candidate.name
    return None
