"""Every layout of choices, to the one that the rest of the job uses: flat lists with starts."""

from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np
import polars as pl

from whogets.common.arrays import Bools, Ints, gather, in_blocks, owners, runs, starts_of
from whogets.common.errors import Findings, Problem
from whogets.common.text import counted, quoted
from whogets.market.catalogue import SKIPPED, UNKNOWN, Catalogue, Chosen
from whogets.market.choice_columns import grid_programme
from whogets.market.roles import choice_number, grid_parts, place_in
from whogets.tables.ids import nearest_id, positions
from whogets.tables.table import Column, Table


class Lists(NamedTuple):
    starts: Ints
    wanted: Ints
    values: Table
    """A row for each choice."""


def from_columns(
    table: Table, columns: list[Column], catalogue: Catalogue, findings: Findings
) -> Lists:
    """The choices in the applicants' own table."""
    numbered = all(choice_number(column.name) for column in columns)
    if not numbered and any(grid_programme(column, catalogue) >= 0 for column in columns):
        starts, wanted = _from_grid(table, columns, catalogue, findings)
    elif len(columns) == 1:
        starts, wanted = _from_one_cell(table, columns[0], catalogue, findings)
    else:
        cells = np.array([_programmes(table, column, catalogue, findings) for column in columns])
        starts, wanted = _without_gaps(cells.reshape(len(columns), len(table)).T)
    repeats = _repeats(starts, wanted, len(catalogue.ids))
    if len(repeats):
        row = int(np.searchsorted(starts, repeats[0], "right")) - 1
        _notice_repeats(table, row, catalogue.ids[wanted[repeats[0]]], len(repeats), findings)
        starts, wanted = starts - np.searchsorted(repeats, starts), np.delete(wanted, repeats)
    return Lists(starts, wanted, Table(table.file, table.sheet, (), range(len(wanted))))


def _programmes(table: Table, column: Column, catalogue: Catalogue, findings: Findings) -> Ints:
    chosen = Chosen(table, column, catalogue.find_each(table, column, findings))
    return catalogue.completed(chosen, findings)


def _without_gaps(cells: Ints) -> tuple[Ints, Ints]:
    if cells.min(initial=0) >= 0:
        return np.arange(len(cells) + 1) * cells.shape[1], cells.ravel()
    given = cells >= 0
    return starts_of(given.sum(axis=1)), cells[given]


def _from_one_cell(
    table: Table, column: Column, catalogue: Catalogue, findings: Findings
) -> tuple[Ints, Ints]:
    lists, unknown = [], {}
    for code, text in enumerate(column.texts):
        names = catalogue.split(text)
        found = list(map(catalogue.find, names))
        if UNKNOWN in found:
            unknown[code] = [name for name in names if catalogue.find(name) == UNKNOWN]
        lists.append([programme for programme in found if programme >= 0])
    catalogue.report(table, column, unknown, findings)
    lengths = np.array([len(each) for each in lists])
    flat: Ints = np.fromiter(chain.from_iterable(lists), catalogue.dtype)
    first = starts_of(lengths)[column.codes]
    lengths = column.spread(lengths)
    starts, chosen = starts_of(lengths), flat[runs(first, first + lengths)]
    wanted = catalogue.completed(Chosen(table, column, chosen, owners(starts)), findings)
    gaps = np.flatnonzero(wanted < 0)
    return starts - np.searchsorted(gaps, starts), np.delete(wanted, gaps)


def _from_grid(
    table: Table, columns: list[Column], catalogue: Catalogue, findings: Findings
) -> tuple[Ints, Ints]:
    programmes: Ints = np.array([grid_programme(c, catalogue) for c in columns], catalogue.dtype)
    for column, programme in zip(columns, programmes, strict=True):
        if programme < 0:
            name = (grid_parts(column.name) or ("", column.name))[1]
            problem = table.problem(catalogue.complaint(name), "unknown programme", column)
            if catalogue.skips:
                message = f"skipped as not among the programmes: {quoted(name)}."
                findings.notice(replace(problem, message=message), SKIPPED)
            else:
                findings.add(problem)
    ranks = np.stack([_ranks(table, column, findings) for column in columns], axis=1)
    wanted = np.where(ranks >= 0, programmes, -1)
    for index, column in enumerate(columns):
        wanted[:, index] = catalogue.completed(Chosen(table, column, wanted[:, index]), findings)
    order = np.argsort(ranks, axis=1, kind="stable")
    ranks = np.take_along_axis(ranks, order, axis=1)

    def clash(where: list[int]) -> Problem:
        row, place = where
        first, second = (columns[index] for index in order[row, place : place + 2])
        message = f"{quoted(first.name)} has the same rank. Give each choice its own."
        return table.problem(message, "repeated rank", second, row)

    findings.add_each(np.argwhere((ranks[:, 1:] == ranks[:, :-1]) & (ranks[:, 1:] >= 0)), clash)
    return _without_gaps(np.take_along_axis(wanted, order, axis=1))


def _ranks(table: Table, column: Column, findings: Findings) -> Ints:
    """Each cell's rank among the applicant's choices, or -1."""
    places = [place_in(text) if text else -1 for text in column.texts]
    bad = [code for code, place in enumerate(places) if not place]  # 0 may be first, or unwanted
    remedy = "is not a rank. Write 1 for the first choice and so on, or leave an unwanted one out."
    table.report_texts(findings, "not a rank", column, bad, lambda t: f"{quoted(t)} {remedy}")
    ranks = np.array([place or -1 for place in places])
    return column.spread(ranks.astype(np.int16 if ranks.max() < 1 << 15 else np.int32))


def applicant_numbers(table: Table, column: Column, ids: pl.Series, findings: Findings) -> Ints:
    """Each row's applicant, or -1. Blank and unknown ones are reported."""
    found = positions(column.texts, ids)
    hints: dict[str, str] = {}

    def say(text: str) -> str:
        if not text:
            return "the applicant is blank. Fill it in, or delete the row."
        if text not in hints and len(hints) < 20:
            hints[text] = nearest_id(text, ids)
        remedy = "Correct the id, or add them to the applicants."
        return f"no applicant {quoted(text)}. {hints.get(text) or remedy}"

    numbers = column.spread(found)
    if numbers.min(initial=0) < 0:
        rows = np.flatnonzero(numbers < 0)
        table.report(findings, "unknown applicant", column, rows, lambda row: say(column[row]))
    return numbers


def from_long_table(
    table: Table,
    columns: tuple[Column, Column, Column],
    values: Table,
    people: Table,
    ids: pl.Series,
    catalogue: Catalogue,
    findings: Findings,
) -> Lists:
    """One row for each choice, in any order.

    `columns` are its applicant, programme and rank. `values` has those that rules may use.
    """
    who, what, rank = columns
    applicant = applicant_numbers(table, who, ids, findings)
    chosen = Chosen(table, what, catalogue.find_each(table, what, findings))
    wanted = catalogue.completed(chosen._replace(people=people, applicant=applicant), findings)
    ranks = _ranks(table, rank, findings)
    rows = None
    if min(applicant.min(initial=0), wanted.min(initial=0), ranks.min(initial=0)) < 0:
        unranked = np.flatnonzero(rank.blank() & (wanted >= 0))
        remedy = "is blank. Give the choice its rank, with 1 for the first."
        table.report(findings, "blank", rank, unranked, lambda _: remedy)
        rows = np.flatnonzero((applicant >= 0) & (wanted >= 0) & (ranks >= 0))
    if rows is not None or not _in_order(applicant, ranks).all():
        rows = _sorted_rows(applicant, ranks, rows)
        applicant, wanted, ranks = (gather(each, rows) for each in (applicant, wanted, ranks))
        values = values.take(rows)
        clashes = np.flatnonzero(~_in_order(applicant, ranks))
        # A row that was pasted twice is only a repeated choice.
        same = [wanted, *(column.codes for column in values.columns)]
        clashes = clashes[np.any([each[clashes] != each[clashes + 1] for each in same], axis=0)]

        def clash(pair: list[int]) -> Problem:
            earlier, row = pair
            message = (
                f"{quoted(who[row])} has rank {quoted(rank[row])} in row "
                f"{table.row_numbers[earlier]} too. Give each choice its own."
            )
            return table.problem(message, "repeated rank", rank, row)

        findings.add_each(np.stack((rows[clashes], rows[clashes + 1]), axis=1), clash)
    starts = np.searchsorted(applicant, np.arange(len(ids) + 1, dtype=applicant.dtype))
    if len(repeats := _repeats(starts, wanted, len(catalogue.ids))):
        first = int(repeats[0])
        _notice_repeats(values, first, catalogue.ids[wanted[first]], len(repeats), findings)
        starts = starts - np.searchsorted(repeats, starts)
        firsts = np.delete(np.arange(len(wanted)), repeats)
        wanted, values = wanted[firsts], values.take(firsts)
    return Lists(starts, wanted, values)


def _in_order(applicant: Ints, ranks: Ints) -> Bools:
    """For each row but the last, whether the next comes strictly after it."""
    same = applicant[1:] == applicant[:-1]
    in_order: Bools = (applicant[1:] > applicant[:-1]) | (same & (ranks[1:] > ranks[:-1]))
    return in_order


def _sorted_rows(applicant: Ints, ranks: Ints, rows: Ints | None) -> Ints:
    """These rows (or all) by applicant and rank: one sort of packed numbers, where they fit."""
    if rows is None:
        rows = np.arange(len(ranks), dtype=np.int32)
    else:
        applicant, ranks = applicant[rows], ranks[rows]
    widths = [int(each.max(initial=0)).bit_length() for each in (applicant, ranks, rows)]
    if sum(widths) > 63:
        return rows[np.lexsort((ranks, applicant))]
    packed = np.left_shift(applicant, widths[1], dtype=np.int64)
    packed += ranks
    packed <<= widths[2]
    packed += rows
    packed.sort()
    packed &= (1 << widths[2]) - 1
    return packed.astype(np.int32)


def _repeats(starts: Ints, wanted: Ints, programmes: int) -> Ints:
    """The choices that their applicant has made already."""

    def repeats_in(lists: slice, items: slice) -> Ints:
        count = (lists.stop - lists.start) * programmes
        offsets = np.arange(0, count, programmes, dtype=np.int32 if count < 1 << 31 else np.int64)
        pairs = offsets.repeat(np.diff(starts[lists.start : lists.stop + 1])) + wanted[items]
        if np.diff(np.sort(pairs)).all():
            return np.zeros(0, np.int64)
        firsts = np.unique(pairs, return_index=True)[1]
        return np.delete(np.arange(items.start, items.stop), firsts)

    return np.concatenate(in_blocks(repeats_in, starts))


def _notice_repeats(table: Table, row: int, programme: str, count: int, findings: Findings) -> None:
    message = f"{quoted(programme)} is chosen again, and counts at its first place"
    message += f" ({counted(count, 'repeated choice')} in all)." if count > 1 else "."
    public = f"A programme chosen twice counts at its first place ({count:,} in all)."
    findings.notice(table.problem(message, "repeated choice", row=row), public)
