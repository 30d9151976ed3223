"""Whether the rules make sense of what their columns turn out to hold."""

from collections.abc import Iterator
from decimal import Decimal

from whogets.common.errors import Findings, Problem
from whogets.common.text import did_you_mean, fold, is_clock, quoted
from whogets.market.market import Found, find_cell
from whogets.rules.criteria import Criteria
from whogets.rules.operations import (
    EQUALITIES,
    ORDERINGS,
    PICKINGS,
    is_absent,
    kinds_of,
    matched_as,
    results_of,
)
from whogets.rules.read import KIND
from whogets.rules.tree import (
    Cell,
    Constant,
    Named,
    Node,
    Operation,
    Place,
    parts_of,
    unnamed,
    walk,
)
from whogets.rules.words import spelt
from whogets.tables.decimals import PERCENT, as_number
from whogets.tables.table import Table

_DATE_AND_NUMBER = "compares a date with a number. Write a date bound as 2008-03-21."
_IN_A_FORMULA = 'puts a date with a number. Write a date as date("2008-03-21").'
_TIME_AND_OTHER = "compares a time with a number or a date. Write a time as 09:40:00."


def rule_problem(message: str, place: Place, file: str) -> Problem:
    return Problem(place.locate(message), KIND, file, key=place.key)


class Fitting:
    def __init__(
        self, criteria: Criteria, file: str, as_written: list[Table], clean: list[Table]
    ) -> None:
        self._criteria, self._file = criteria, file
        self._as_written, self._clean = as_written, clean
        self._nodes = list(walk(*(root for root, _ in criteria.all_roots())))
        self._operations = [node for node in self._nodes if isinstance(node, Operation)]
        self._constants = {fold(spelt(n)) for n in self._nodes if isinstance(n, Constant)}
        self._used = {part for node in self._nodes for part in parts_of(node)}
        self._used |= {root for root, _ in criteria.in_force()}
        self._sorts: dict[Node, set[str]] = {}
        """Whether each value may be a "date", a "time" or a "number". An empty column is any."""
        for node in self._nodes:
            self._sorts[node] = self._sorts_of(node)

    def mistakes(self) -> Iterator[Problem]:
        for node in self._operations:
            for message in self._mismatches(node):
                yield rule_problem(message, node.place, self._file)
        for root, kind in self._criteria.in_force():
            value, sorts = unnamed(root), self._sorts[root]
            if not isinstance(value, Constant) and kind == "number" and sorts - {"number"}:
                message = f"is a {min(sorts - {'number'})}, where a number is needed."
                yield rule_problem(message, value.place, self._file)
            elif isinstance(value, Operation) and value.name in ("if", "lookup") and len(sorts) > 1:
                yield rule_problem(_IN_A_FORMULA, value.place, self._file)
        eligibility = self._criteria.named.get("eligibility")
        if (
            eligibility
            and eligibility not in self._used
            and eligibility.place.key.startswith("values")
        ):
            message = (
                "is under [values], where it would keep nobody out. Move the line to the top of "
                "the file, above the first [heading]."
            )
            yield rule_problem(message, eligibility.place, self._file)

    def _mismatches(self, node: Operation) -> Iterator[str]:
        kinds = zip(node.parts, kinds_of(node, "text"), strict=False)
        measured = [(part, kind) for part, kind in kinds if kind in ("number", "quantity")]
        sorts = {sort for part, _ in measured for sort in self._sorts[part]}
        if any(kind == "number" and "date" in self._sorts[part] for part, kind in measured):
            yield "calculates with a date. Dates can only be compared."
        elif any(kind == "number" and "time" in self._sorts[part] for part, kind in measured):
            yield "calculates with a time. Times can only be compared."
        elif len(sorts) > 1 and "time" in sorts and node.name != "lookup":
            yield _TIME_AND_OTHER
        elif len(sorts) > 1 and node.name != "lookup":
            yield _DATE_AND_NUMBER if node.place.character is None else _IN_A_FORMULA
        if node.name == "within" or node.name in ORDERINGS:
            value, *bounds = map(self._scale_of, node.parts)
            if any({value, bound} == {"%", "fraction"} for bound in bounds):
                yield "compares percentages with fractions. 85% is 85, so write both that way."

    def notice_surprises(self, findings: Findings) -> None:
        for named in self._criteria.named.values():
            if named not in self._used:
                unused = (
                    f"The rules work out {quoted(named.name)}, but nothing ranks by it or tests it."
                )
                findings.notice(unused, unused)
        for node in self._operations:
            if node.name in EQUALITIES:
                self._notice_absent_values(node, findings)
            elif node.name == "times":
                self._doubt_percent_weights(node, findings)
            elif node.name in ORDERINGS:
                self._notice_blank_bounds(node, findings)

    def _notice_absent_values(self, node: Operation, findings: Findings) -> None:
        subject, *options = node.parts
        if (found := self._find(subject, self._clean)) is None:
            return
        column = found.column
        for option in (each for each in options if isinstance(each, Constant)):
            text, kind = spelt(option), matched_as(subject, option)
            if kind == "text" and fold(text) in column.folded:
                continue
            if kind == "quantity" or (
                kind == "either" and as_number(text) in map(as_number, column.texts)
            ):
                continue
            # A value that the rules test too, such as year 8 beside year 7, is no misspelling.
            others = [each for each in column.texts.head(2000) if fold(each) not in self._constants]
            hint = did_you_mean(text, others) if kind == "text" else ""
            message = f"nobody has the value {quoted(text)}. {hint}".strip()
            problem = rule_problem(message, node.place, self._file)
            if hint:
                findings.doubt("idle-rule", problem)
            else:
                public = f"The rules ask for a value of {quoted(column.name)} that nobody has."
                findings.notice(problem, public)

    def _notice_blank_bounds(self, node: Operation, findings: Findings) -> None:
        """In a table of tests a blank bound is no bound, so people will expect that here too."""
        tested = [
            self._find(each.parts[0], self._clean)
            for each in self._operations
            if each.name == "blank"
        ]
        for part in node.parts:
            found = self._find(part, self._clean)
            if (
                found
                and found.row_for == "programme"
                and found not in tested
                and found.column.blank().any()
            ):
                message = (
                    f"is blank, so a comparison in {node.place.key} fails for everyone here. If a "
                    "blank means no bound, allow for it with blank(...)."
                )
                row = int(found.column.blank().argmax())
                findings.notice(
                    found.table.problem(message, "blank", found.column, row),
                    f"Where a programme's {quoted(found.column.name)} is blank, nobody meets it.",
                )

    def _doubt_percent_weights(self, node: Operation, findings: Findings) -> None:
        for part in node.parts:
            if isinstance(part, Cell) and part.of_programme and self._scale_of(part) == "%":
                notice = f"In a formula, 60% in {quoted(part.name)} counts as 60, not as 0.6."
                notice += " If it is a weight, write 0.6."
                findings.doubt("percentage", rule_problem(notice, node.place, self._file))

    @staticmethod
    def _find(node: Node, tables: list[Table]) -> Found | None:
        node = unnamed(node)
        return find_cell(node, *tables) if isinstance(node, Cell) else None

    def _sorts_of(self, node: Node) -> set[str]:
        if isinstance(node, Named):
            return self._sorts[node.definition]
        if isinstance(node, Operation) and node.name in PICKINGS:
            results = results_of(node.name, node.parts)
            return {sort for result in results for sort in self._sorts[result]}
        if isinstance(node, Constant) and is_clock(node.value):
            return {"time"}
        if not isinstance(node, Cell):
            return set() if is_absent(node) else {"date" if node.sort == "date" else "number"}
        found = self._find(node, self._clean)
        if found is None or (found.column.texts == "").all():
            return set()
        if found.column.texts.str.contains(r"^\d+:").any():
            return {"time"}
        return {"date" if found.column.texts.str.contains(r"^\d{4}-").any() else "number"}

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
