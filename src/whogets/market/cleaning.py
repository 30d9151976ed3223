"""Find each column that the rules name, and clean it for the use that they make of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Literal, get_args

from whogets.common.errors import Findings, Problem
from whogets.common.text import did_you_mean, fold, fold_name, listed, quoted
from whogets.market.market import NO, YES
from whogets.rules.model import Bound, Condition, Rules, Test
from whogets.rules.read import KIND
from whogets.tables.dates import clean_quantities
from whogets.tables.decimals import PERCENT, clean_counts, clean_decimals, clean_weights
from whogets.tables.ids import refuse_error_cells
from whogets.tables.table import Column, Table

Kind = Literal["count", "weight", "number", "quantity", "yes or no", "text"]
"""The strictest first. A quantity is a number or a date."""


@dataclass(frozen=True)
class Use:
    """One mention of a column, score or flag in the rules."""

    key: str
    name: str
    kind: Kind
    of_programme: bool = False
    test: Test | None = None


def uses(rules: Rules) -> Iterator[Use]:
    for number, pool in enumerate(rules.pool, 1):
        minimums = {f".minimum[{n}]": each for n, each in enumerate(pool.minimum, 1)}
        for suffix, quota in {"": pool, **minimums}.items():
            key = f"pool[{number}]{suffix}"
            if quota.seats.column is not None:
                yield Use(f"{key}.seats", quota.seats.column, "count", of_programme=True)
            yield from _condition_uses(f"{key}.only", quota.only)
    for score, weights in rules.scores.items():
        for name, weight in weights.items():
            yield Use(f"scores.{score}.{name}", name, "number")
            if isinstance(weight.value, str):
                yield Use(f"scores.{score}.{name}", weight.value, "weight", of_programme=True)
    for flag, condition in rules.flags.items():
        yield from _condition_uses(f"flags.{flag}", condition)
    yield from _condition_uses("eligibility", rules.eligibility)
    yield from (Use("ranking.by", key.name, "quantity") for key in rules.ranking.keys)


def value_names(rules: Rules) -> set[str]:
    """What the rules use of an applicant or a choice: columns, scores and flags, folded."""
    return {fold_name(use.name) for use in uses(rules) if not use.of_programme}


def _condition_uses(prefix: str, condition: Condition) -> Iterator[Use]:
    for name, test in condition.items():
        key = f"{prefix}.{name}"
        bounds = [bound for bound in (test.min, test.max) if bound is not None]
        kind: Kind = "quantity" if bounds else "text" if test.yes is None else "yes or no"
        yield Use(key, name, kind, test=test)
        yield from (
            Use(key, b, "quantity", of_programme=True) for b in bounds if isinstance(b, str)
        )
        if test.same_as is not None:
            yield Use(key, test.same_as, "text", of_programme=True)


def unknown_names(
    rules: Rules, file: str, values: list[str], programmes: list[str]
) -> Iterator[Problem]:
    """Names that no column has, or that two things have. `values` are the other tables' headers."""
    derived = [*rules.scores, *rules.flags]
    for use in uses(rules):
        known = programmes if use.of_programme else [*values, *derived]
        count = sum(fold_name(name) == fold_name(use.name) for name in known)
        if count > 1:
            message = f"{quoted(use.name)} is the name of two columns, scores or flags. Rename one."
        elif count == 0:
            where = "the programmes" if use.of_programme else "the applicants or their choices"
            hint = did_you_mean(use.name, known) or f"There are {listed(known)}."
            if re.fullmatch(r"[\d.]+", use.name):
                hint = "Write a number without quotes."
            message = f"no column {quoted(use.name)} for {where}. {hint}"
        else:
            continue
        kind = "ambiguous column" if count else "missing column"
        yield Problem(message, kind, file, value=use.name, key=use.key)


class Cleaner:
    """Cleans the three tables for one set of rules. Every name in them is known to exist."""

    def __init__(self, rules: Rules, file: str, findings: Findings, *tables: Table) -> None:
        self._rules, self._file, self._findings = rules, file, findings
        self.tables = list(tables)
        """Applicants, choices and programmes."""
        self._as_written = tables

    def clean(self, all_uses: list[Use]) -> None:
        done = set()
        # Numbers first, so that a column that is also matched as text is matched as it is stored.
        for use in sorted(all_uses, key=lambda use: get_args(Kind).index(use.kind)):
            numeric = use.kind not in ("yes or no", "text")
            what = (fold_name(use.name), use.of_programme, numeric or use.kind)
            if what not in done and (found := self._find(use.name, use.of_programme)):
                done.add(what)
                index, column = found
                table = self.tables[index]
                self.tables[index] = table.with_column(column, self._cleaned(table, column, use))
        used = value_names(self._rules)
        for name in (*self._rules.scores, *self._rules.flags):
            if fold_name(name) not in used:
                unused = f"The rules work out {quoted(name)}, but nothing ranks by it or tests it."
                self._findings.notice(unused, unused)
        for use in all_uses:
            if use.test:
                self._check_test(use, use.test)

    def _find(self, name: str, of_programme: bool) -> tuple[int, Column] | None:
        for index in (2,) if of_programme else (0, 1):
            if (column := self.tables[index].column(name)) is not None:
                return index, column
        return None

    def _cleaned(self, table: Table, column: Column, use: Use) -> Column:
        settings, findings = self._rules.input, self._findings
        if use.kind == "count":
            return clean_counts(table, column, findings, settings.decimal)
        if use.kind == "weight":
            return clean_weights(table, column, findings, settings.decimal)
        if use.kind == "number":
            return clean_decimals(table, column, findings, settings.decimal)
        if use.kind == "quantity":
            return clean_quantities(table, column, findings, settings.decimal, settings.dates)
        if use.kind == "text":
            refuse_error_cells(table, column, findings)
        else:
            bad = [code for code, text in enumerate(column.folded) if text not in YES | NO]
            remedy = (
                "is neither yes nor no. Write yes, y, true or 1; or no, n, false, 0 or nothing."
            )
            table.report_texts(
                findings, "yes or no", column, bad, lambda t: f"{quoted(t)} {remedy}"
            )
        return column

    def _check_test(self, use: Use, test: Test) -> None:
        if bounds := [bound for bound in (test.min, test.max) if bound is not None]:
            self._check_bounds(use, bounds)
        if (found := self._find(use.name, of_programme=False)) is None:
            self._check_derived(use, test)
            return
        for value in test.one_of or ():
            if fold(value) not in found[1].folded:
                hint = did_you_mean(value, found[1].texts.head(2000))
                message = f"nobody has the value {quoted(value)}. {hint}".strip()
                public = f"The rules ask for a value of {quoted(use.name)} that nobody has."
                self._findings.notice(Problem(message, KIND, self._file, key=use.key), public)

    def _check_bounds(self, use: Use, bounds: list[Bound]) -> None:
        sorts = {self._sort_of(use.name, of_programme=False)}
        sorts |= {
            self._sort_of(b, of_programme=True) if isinstance(b, str) else type(b) for b in bounds
        }
        if sorts >= {Decimal, datetime}:
            self._mistake(use, "compares a date with a number. Write a date bound as 2008-03-21.")
        scale = self._scale_of(use.name, of_programme=False)
        if any({scale, self._scale_of(b, of_programme=True)} == {"%", "fraction"} for b in bounds):
            self._mistake(
                use, "compares percentages with fractions. 85% is 85, so write both that way."
            )

    def _check_derived(self, use: Use, test: Test) -> None:
        is_flag = self._rules.flag(use.name) is not None
        numbers = all(re.fullmatch(r"-?[0-9]{1,40}(\.[0-9]{1,40})?", v) for v in test.one_of or ())
        if test.same_as or not numbers or (test.yes is not None and not is_flag):
            remedy = "true or false" if is_flag else "min or max"
            self._mistake(
                use, f"{quoted(use.name)} is worked out as a number. Test it with {remedy}."
            )

    def _sort_of(self, name: str, of_programme: bool) -> type | None:
        """Whether a cleaned column holds dates or numbers. An empty one goes with either."""
        if (found := self._find(name, of_programme)) is None:
            return Decimal
        texts = found[1].texts
        if texts.str.contains(r"^\d{4}-").any():
            return datetime
        return Decimal if (texts != "").any() else None

    def _scale_of(self, value: Bound, of_programme: bool) -> str | None:
        """Whether a bound or a column is written in percentages, or only in fractions of 1."""
        if not isinstance(value, str):
            return "fraction" if isinstance(value, Decimal) and 0 < value < 1 else None
        if (found := self._find(value, of_programme)) is None:
            return None
        written, texts = self._as_written[found[0]].column(value), found[1].texts
        if written is not None and written.texts.str.contains(PERCENT).any():
            return None if texts.str.contains(r"^(0?[01](\..*)?)?$").all() else "%"
        fractions = texts.str.contains(r"^(0(\..*)?|1(\.0*)?)?$").all()
        return "fraction" if fractions and texts.str.contains(r"^0\.0*[1-9]").any() else None

    def _mistake(self, use: Use, message: str) -> None:
        self._findings.add(Problem(message, KIND, self._file, key=use.key))
