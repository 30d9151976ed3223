"""Find each column that the rules mention, and clean it for what they read it as."""

import re
from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal
from typing import get_args

from whogets.common.errors import Findings, Problem
from whogets.common.text import did_you_mean, fold, fold_name, listed, quoted
from whogets.market.market import NO, YES, Found, find_cell
from whogets.rules.criteria import Criteria
from whogets.rules.model import Input
from whogets.rules.read import KIND
from whogets.rules.tree import Cell, Constant, Kind, Named, Node, Operation, parts_of, walk
from whogets.tables.dates import clean_quantities
from whogets.tables.decimals import PERCENT, clean_counts, clean_decimals, clean_weights
from whogets.tables.ids import refuse_error_cells
from whogets.tables.table import Column, Table

_NOT_YES_OR_NO = "is neither yes nor no. Write yes, y, true or 1; or no, n, false, 0 or nothing."


def unknown_names(
    criteria: Criteria, file: str, values: list[str], programmes: list[str]
) -> Iterator[Problem]:
    """Names that no column has, or that two things have. `values` are the other tables' headers."""
    named = [each.name for each in criteria.named.values()]
    for node in walk(*(root for root, _ in criteria.all_roots())):
        if not isinstance(node, Cell | Named):
            continue
        of_programme = isinstance(node, Cell) and node.of_programme
        known = programmes if of_programme else [*values, *named]
        count = sum(fold_name(name) == fold_name(node.name) for name in known)
        if count > 1:
            message = (
                f"{quoted(node.name)} is the name of two columns, scores or flags. Rename one."
            )
            yield Problem(message, "ambiguous column", file, value=node.name, key=node.key)
        elif count == 0:
            where = "the programmes" if of_programme else "the applicants or their choices"
            hint = did_you_mean(node.name, known) or f"There are {listed(known)}."
            if re.fullmatch(r"[\d.]+", node.name):
                hint = "Write a number without quotes."
            message = f"no column {quoted(node.name)} for {where}. {hint}"
            yield Problem(message, "missing column", file, value=node.name, key=node.key)


def cleaned(
    tables: list[Table], readings: list[tuple[Cell, Kind]], settings: Input, findings: Findings
) -> list[Table]:
    """The applicants, choices and programmes, with the columns that are read made ready for it."""
    done = set()
    # Numbers first, so that a column that is also matched as text is matched as it is stored.
    for cell, kind in sorted(readings, key=lambda reading: get_args(Kind).index(reading[1])):
        step = kind if kind in ("yes or no", "text") else "number"
        task = (fold_name(cell.name), cell.of_programme, step)
        found = find_cell(cell, *tables)
        if task in done or found is None:
            continue
        done.add(task)
        column = _cleaned_column(found.table, found.column, kind, settings, findings)
        tables = [t.with_column(found.column, column) if t is found.table else t for t in tables]
    return tables


def _cleaned_column(
    table: Table, column: Column, kind: Kind, settings: Input, findings: Findings
) -> Column:
    if kind == "count":
        return clean_counts(table, column, findings, settings.decimal)
    if kind == "weight":
        return clean_weights(table, column, findings, settings.decimal)
    if kind == "number":
        return clean_decimals(table, column, findings, settings.decimal)
    if kind == "quantity":
        return clean_quantities(table, column, findings, settings.decimal, settings.dates)
    if kind == "text":
        refuse_error_cells(table, column, findings)
        return column
    bad = [code for code, text in enumerate(column.folded) if text not in YES | NO]
    table.report_texts(
        findings, "yes or no", column, bad, lambda t: f"{quoted(t)} {_NOT_YES_OR_NO}"
    )
    return column


class Fitting:
    """Whether the rules make sense of what their columns turn out to hold."""

    def __init__(
        self, criteria: Criteria, file: str, as_written: list[Table], clean: list[Table]
    ) -> None:
        self._criteria, self._file = criteria, file
        self._as_written, self._clean = as_written, clean
        self._nodes = list(walk(*(root for root, _ in criteria.all_roots())))

    def mistakes(self) -> Iterator[Problem]:
        for node in self._nodes:
            if isinstance(node, Operation) and node.name == "within":
                for message in self._mismatches(node.parts[0], node.parts[1:]):
                    yield Problem(message, KIND, self._file, key=node.key)

    def notice_idle_rules(self, findings: Findings) -> None:
        used = {part for node in self._nodes for part in parts_of(node)}
        used |= {root for root, _ in self._criteria.in_force()}
        for named in self._criteria.named.values():
            if named not in used:
                unused = (
                    f"The rules work out {quoted(named.name)}, but nothing ranks by it or tests it."
                )
                findings.notice(unused, unused)
        for node in self._nodes:
            if isinstance(node, Operation) and node.name == "one of":
                self._notice_absent_values(node, findings)

    def _notice_absent_values(self, node: Operation, findings: Findings) -> None:
        subject, *options = node.parts
        if (found := self._find(subject, self._clean)) is None:
            return
        for option in options:
            text = option.value if isinstance(option, Constant) else None
            if isinstance(text, str) and fold(text) not in found.column.folded:
                hint = did_you_mean(text, found.column.texts.head(2000))
                message = f"nobody has the value {quoted(text)}. {hint}".strip()
                findings.notice(
                    Problem(message, KIND, self._file, key=node.key),
                    f"The rules ask for a value of {quoted(found.column.name)} that nobody has.",
                )

    def _mismatches(self, value: Node, bounds: tuple[Node, ...]) -> Iterator[str]:
        if {self._type_of(each) for each in (value, *bounds)} >= {Decimal, datetime}:
            yield "compares a date with a number. Write a date bound as 2008-03-21."
        scale = self._scale_of(value)
        if any({scale, self._scale_of(bound)} == {"%", "fraction"} for bound in bounds):
            yield "compares percentages with fractions. 85% is 85, so write both that way."

    @staticmethod
    def _find(node: Node, tables: list[Table]) -> Found | None:
        return find_cell(node, *tables) if isinstance(node, Cell) else None

    def _type_of(self, node: Node) -> type | None:
        """Whether a value is a date or a number. An empty column goes with either."""
        if isinstance(node, Constant):
            return type(node.value)
        if not isinstance(node, Cell):
            return Decimal
        if (found := self._find(node, self._clean)) is None:
            return None
        if found.column.texts.str.contains(r"^\d{4}-").any():
            return datetime
        return Decimal if (found.column.texts != "").any() else None

    def _scale_of(self, node: Node) -> str | None:
        """Whether a bound or a column is written in percentages, or only in fractions of 1."""
        if isinstance(node, Constant):
            return "fraction" if isinstance(node.value, Decimal) and 0 < node.value < 1 else None
        written, clean = self._find(node, self._as_written), self._find(node, self._clean)
        if written is None or clean is None:
            return None
        texts = clean.column.texts
        if written.column.texts.str.contains(PERCENT).any():
            return None if texts.str.contains(r"^(0?[01](\..*)?)?$").all() else "%"
        fractions = texts.str.contains(r"^(0(\..*)?|1(\.0*)?)?$").all()
        return "fraction" if fractions and texts.str.contains(r"^0\.0*[1-9]").any() else None
