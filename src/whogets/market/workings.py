"""What one applicant's values were worked out from, and which tests they fail, as data."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any, TypeVar

from whogets.market.values import Values
from whogets.rules.operations import is_absent
from whogets.rules.tree import Cell, Constant, Named, Node, Operation, is_operation, whole_number
from whogets.rules.words import Words, best_count, name_of, spelt

Json = dict[str, Any]
_LABELS = {
    "choice_number": "place on their list",
    "sibling_placed": "a brother or sister placed there",
    "programme": "the programme",
}
T = TypeVar("T")


class _ByNode(dict[Node, T]):
    """Each entry is worked out when it is first asked for."""

    def __init__(self, work_out: Callable[[Node], T]) -> None:
        self._work_out = work_out

    def __missing__(self, node: Node) -> T:
        self[node] = self._work_out(node)
        return self[node]


class Lookup:
    """The values of many pairs as plain lists, in which one pair's are quick to look up."""

    def __init__(self, values: Values) -> None:
        words = Words(values.market.personal_headers)
        self.numbers = _ByNode(lambda node: values.quantity(node).spread().texts())
        self.texts = _ByNode(values.texts)
        self.holds = _ByNode[list[bool]](lambda node: values.holds(node).tolist())
        self.labels = _ByNode(lambda node: _label(node, words))
        self.conditions = _ByNode(words.condition)


def _label(node: Node, words: Words) -> str:
    if isinstance(node, Cell) and node.of_programme:
        return f"the programme's {name_of(node)}"
    if isinstance(node, Cell | Named):
        return name_of(node)
    if isinstance(node, Operation) and node.name in _LABELS:
        return _LABELS[node.name]
    return words.value(node)


class Workings:
    """Of one pair: the applicant at one of their choices."""

    def __init__(self, lookup: Lookup, row: int) -> None:
        self._lookup, self._row = lookup, row

    def number(self, node: Node) -> str | None:
        return self._lookup.numbers[node][self._row] or None

    def holds(self, condition: Node | None) -> bool:
        return condition is None or self._lookup.holds[condition][self._row]

    def _text(self, node: Node) -> str | None:
        return self._lookup.texts[node][self._row] or None

    def _shown(self, node: Node) -> str | None:
        if node.sort == "yes or no":
            return "yes" if self.holds(node) else "no"
        return self._text(node)

    def steps(self, root: Node) -> list[Json]:
        """This value if the rules work it out, and each such value that counts towards it."""
        steps, waiting = [], [root] if isinstance(root, Named) else []
        for named in waiting:  # which grows as it is read
            inputs = self._inputs(named.definition)
            if inputs:
                steps.append(self._entry(named) | {"from": list(map(self._entry, inputs))})
            for each in inputs:
                within = self._best(each) if is_operation(each, "best") else [each]
                used = [found for part in within for found in self._inputs(part)]
                waiting += [e for e in used if isinstance(e, Named) and e not in waiting]
        return steps

    def _inputs(self, node: Node) -> list[Node]:
        """The columns and values that count here, once each. A "best" stays whole."""
        if isinstance(node, Constant):
            return []
        if not isinstance(node, Operation) or node.name in ("best", *_LABELS):
            return [node]
        parts = node.parts
        if node.name == "if":
            parts = (parts[0], parts[1] if self.holds(parts[0]) else parts[2])
        by_label = {self._label(each): each for part in parts for each in self._inputs(part)}
        return list(by_label.values())

    def _best(self, node: Node) -> list[Node]:
        """The marks that count, highest first."""
        assert isinstance(node, Operation)
        count, *marks = node.parts
        given = [mark for mark in marks if self.number(mark)]
        given.sort(key=lambda mark: Decimal(self.number(mark) or 0), reverse=True)
        return given[: whole_number(count)]

    def _label(self, node: Node) -> str:
        return self._lookup.labels[node]

    def _entry(self, node: Node) -> Json:
        if isinstance(node, Operation) and node.name == "best":
            marks = [{"name": self._label(m), "value": self._shown(m)} for m in self._best(node)]
            return {"name": best_count(node), "value": self._shown(node), "from": marks}
        return {"name": self._label(node), "value": self._shown(node)}

    def failures(self, condition: Node | None) -> list[Json]:
        """Each test of a condition that they fail."""
        if condition is None or self.holds(condition):
            return []
        if isinstance(condition, Operation) and condition.name == "and":
            return [failure for test in condition.parts for failure in self.failures(test)]
        return [self._simple_failure(condition) or self._formula_failure(condition)]

    def _simple_failure(self, test: Node) -> Json | None:
        """A test of one value, such as a table of tests can give."""
        subject, *others = test.parts if isinstance(test, Operation) and test.parts else [test]
        if not isinstance(subject, Cell | Named) or getattr(subject, "of_programme", False):
            return None
        value = self._text(subject)
        failure: Json = {"column": subject.name, "value": value}
        match test, others:
            case Operation("within"), bounds:
                for side, bound in zip(("min", "max"), bounds, strict=True):
                    if not is_absent(bound):
                        failure[side] = self.number(bound)
            case Operation("same as"), [Cell() as theirs]:
                failure["same_as"] = {"column": theirs.name, "value": self._shown(theirs)}
            case Operation("one of"), options if all(isinstance(o, Constant) for o in options):
                failure["one_of"] = [spelt(each) for each in options if isinstance(each, Constant)]
            case Operation("not") | Cell() | Named(), _:
                failure["yes"] = test is subject
            case _:
                return None
        if isinstance(subject, Named) and subject.sort == "yes or no":
            failure["because"] = self.failures(subject.definition)
        return failure

    def _formula_failure(self, test: Node) -> Json:
        inputs = self._inputs(test)
        entries = list(map(self._entry, inputs))
        first = entries[0] if entries else {"name": None, "value": None}
        return {
            "column": first["name"],
            "value": first["value"],
            "condition": self._lookup.conditions[test],
            "from": entries,
            "workings": [step for each in inputs for step in self.steps(each)],
        }
