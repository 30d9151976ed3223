"""A tree of values, in words for someone who will never read a rules file."""

from collections.abc import Collection, Sequence
from datetime import date, datetime
from decimal import Decimal

from whogets.common.text import counted, fold_name, is_clock, joined, moment_text, quoted
from whogets.rules.operations import is_absent
from whogets.rules.tree import (
    Cell,
    Constant,
    Named,
    Node,
    Operation,
    cells_in,
    is_operation,
    whole_number,
)

_RELATIONS = {
    "==": "is",
    "!=": "is not",
    "<": "is below",
    "<=": "is at most",
    ">": "is above",
    ">=": "is at least",
    "same as": "is the same as",
    "listed in": "is listed in",
    "not listed in": "is not listed in",
}
_OF_DATES = {
    "<": "is before",
    "<=": "is no later than",
    ">": "is after",
    ">=": "is no earlier than",
}
_COUNTS = "one two three four five six seven eight nine ten".split()


class Words:
    def __init__(self, withheld: Collection[str] = ()) -> None:
        """`withheld` are the folded headers that say who someone is: no value of them is given."""
        self._withheld = withheld

    def value(self, node: Node) -> str:
        """As a noun: `the programme's "district"`."""
        match node:
            case Cell(of_programme=True):
                return f"the programme's {quoted(name_of(node))}"
            case Cell() | Named():
                return quoted(name_of(node))
            case Constant():
                return quoted(node.value) if isinstance(node.value, str) else spelt(node)
        if node.sort == "yes or no" and node.name not in ("if", "lookup"):
            return f"1 if {self.condition(node)}; otherwise 0"
        return self._calculation(node)

    def _calculation(self, node: Operation) -> str:
        match node.name, node.parts:
            case "sum", (first, *others):
                return " ".join([self._term(first), *map(self._signed, others)])
            case "negative", (part,):
                return f"−{self._factor(part)}"
            case "times", (one, other):
                return f"{self._term(one)} × {self._factor(other)}"
            case "divided", (one, other):
                return f"{self._term(one)} ÷ {self._factor(other)}"
            case "weighted sum", parts:
                terms = zip(parts[::2], parts[1::2], strict=True)
                products = [f"{self.value(mark)} × {self.value(weight)}" for mark, weight in terms]
                return f"the sum of {_all_of(products)}"
            case "round", (part, places):
                count = whole_number(places)
                to = counted(count, "decimal") if count > 0 else f"the nearest {10**-count:,}"
                return f"{self._factor(part)}, rounded to {to if count else 'a whole number'}"
            case "best", (_, *marks):
                return f"the sum of the {best_count(node)} of {self._factors(marks)}"
            case "min" | "max", parts:
                which = "least" if node.name == "min" else "greatest"
                return f"the {which} of {self._factors(parts)}"
            case "distance" | "grid_distance", parts:
                unit = " in kilometres" if node.name == "distance" else ""
                start, end = self._factors(parts[:2]), self._factors(parts[2:])
                return f"the straight-line distance{unit} from {start} to {end}"
            case "if", (test, then, otherwise):
                usual = f"{self._term(then)} if {self.condition(test)}"
                return f"{usual}; otherwise {self.value(otherwise)}"
            case "lookup", (subject, default, *table):
                return self._lookup(subject, default, table)
            case "programme", _:
                return "the programme"
            case "first_round", _:
                return "the round in which they applied"
            case "choice_number", _:
                return "the programme's place on their list"
        raise NotImplementedError(node.name)

    def _lookup(self, subject: Node, default: Node, table: list[Node]) -> str:
        if self._is_withheld(subject):
            return f"what the rules list for {self._factor(subject)}"
        rows = zip(table[::2], table[1::2], strict=True)
        entries = [f"{self._factor(result)} for {self.value(key)}" for key, result in rows]
        if not is_absent(default):
            entries.append(f"{self._factor(default)} for anything else")
        return f"by {self._factor(subject)}: {_all_of(entries)}"

    def _factor(self, node: Node) -> str:
        """In brackets, unless it is a single thing."""
        has_parts = isinstance(node, Operation) and node.parts and node.name != "negative"
        bracketed = has_parts or is_operation(node, "sibling_placed")
        return f"({self.value(node)})" if bracketed else self.value(node)

    def _factors(self, nodes: Sequence[Node]) -> str:
        return _all_of(list(map(self._factor, nodes)))

    def _term(self, node: Node) -> str:
        """A product needs no brackets in a sum, or at the start of another."""
        is_product = is_operation(node, "times") or is_operation(node, "divided")
        return self.value(node) if is_product else self._factor(node)

    def _signed(self, node: Node) -> str:
        if isinstance(node, Operation) and node.name == "negative":
            return f"− {self._term(node.parts[0])}"
        term = self._term(node)
        return f"− {term[1:]}" if term.startswith("-") else f"+ {term}"

    def condition(self, node: Node) -> str:
        """As a clause: `"maths" is at least 40`."""
        if not isinstance(node, Operation) or node.name in ("if", "lookup"):
            return f"{self._factor(node)} is yes"
        match node.name, node.parts:
            case "and", (only,):
                return self.condition(only)
            case "and" | "or", parts:
                return f", {node.name} ".join(map(self._clause, parts))
            case "sibling_placed", _:
                return "a brother or sister has a seat at the same school or institute"
            case "not", (Operation("blank", (part,)),):
                return f"{self._term(part)} is not blank"
            case "not", (Operation() as part,):
                return f"it is not so that {self._clause(part)}"
        subject, *others = node.parts
        if self._is_withheld(*node.parts) and any(isinstance(p, Constant) for p in node.parts):
            columns = _all_of([self.value(cell) for cell in cells_in(node)])
            return f"{columns} is as the rules list"
        return f"{self._term(subject)} {self._predicate(node, others)}"

    def _predicate(self, node: Operation, others: list[Node]) -> str:
        match node.name:
            case "not":
                return "is no"
            case "blank":
                return "is blank"
            case "within":
                bounds = zip(("at least", "at most"), others, strict=True)
                given = [f"{side} {self._bound(b)}" for side, b in bounds if not is_absent(b)]
                return f"is {joined(given)}"
            case "one of":
                return f"is {_all_of(list(map(self._term, others)), 'or')}"
            case "none of":
                return f"is other than {_all_of(list(map(self._term, others)))}"
        of_dates = any(part.sort == "date" for part in node.parts)
        relations = _RELATIONS | _OF_DATES if of_dates else _RELATIONS
        return f"{relations[node.name]} {self._term(others[0])}"

    def _clause(self, node: Node) -> str:
        is_compound = is_operation(node, "and") or is_operation(node, "or")
        return f"({self.condition(node)})" if is_compound else self.condition(node)

    def those(self, condition: Node) -> str:
        """`those whose "maths" is at least 40`."""
        clause = self.condition(condition)
        return f"those whose {clause}" if clause.startswith('"') else f"those for whom {clause}"

    def _bound(self, node: Node) -> str:
        return f"{self.value(node)} (if it has one)" if isinstance(node, Cell) else self.value(node)

    def _is_withheld(self, *nodes: Node) -> bool:
        cells = [cell for cell in cells_in(*nodes) if not cell.of_programme]
        return any(fold_name(cell.name) in self._withheld for cell in cells)


def _all_of(items: list[str], last: str = "and") -> str:
    """A rule is never cut short."""
    return joined(items, last, most=len(items))


def name_of(node: Cell | Named) -> str:
    """A formula must write `_` for a header's spaces, and a parent needn't see that."""
    return node.name if node.place.character is None else node.name.replace("_", " ")


def best_count(node: Operation) -> str:
    """`best two`."""
    count = whole_number(node.parts[0])
    return f"best {_COUNTS[count - 1] if count <= len(_COUNTS) else count}"


def spelt(constant: Constant) -> str:
    value = constant.value
    if isinstance(value, datetime) and is_clock(value):
        return moment_text(value)
    if isinstance(value, date):
        return str(value)
    return f"{value:f}" if isinstance(value, Decimal) else value or ""
