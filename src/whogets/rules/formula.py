"""From the text of a formula to its tree. Python's parser finds its shape; nothing is ever run."""

import ast
import re
from collections.abc import Callable
from datetime import date, datetime
from decimal import Decimal

from whogets.common import limits
from whogets.common.text import clock_in, did_you_mean, fold, joined, quoted
from whogets.rules.operations import EQUALITIES, RuleError, operation
from whogets.rules.tree import Cell, Constant, Node, Operation, Place, is_operation

_LETTER = r"[^\s\x00-\x40\[-^`{-\xa9×÷\u2010-\u22ff«»]"  # of any script, with its accents
_TOKEN = re.compile(
    rf"""(?P<text>"[^"]*"|'[^']*')
    |(?P<number>\.?[0-9](?:[0-9.]|{_LETTER})*)
    |(?P<word>{_LETTER}(?:[0-9]|{_LETTER})*)
    |(?P<space>\s+)
    |(?P<sign>[=!<>]=|\*(?!\*)|/(?!/)|<(?![<>])|[-+>()\[\]{{}},:.])
    |(?P<stray>.)""",
    re.VERBOSE | re.DOTALL,
)
_NUMBER = re.compile(rf"(?=\.?[0-9])[0-9]{{0,{limits.DIGITS}}}(\.[0-9]{{0,{limits.DIGITS}}})?")
_KEYWORDS = {"and", "or", "not", "in", "if", "else"}
_HINTS = {
    "=": "To compare, write ==.",
    "<!≠": "For unequal, write !=.",
    "%": 'Write 10% as 0.1, and a header that has it as col("Marks (%)").',
    "*/^×÷": "The signs of arithmetic are +, -, * and /.",
    "#": "Put a comment after the formula's closing quote.",
    "&|": "Write the word and, or the word or.",
    "\"'": "Its text is never closed. Add the second quote.",
    "“”„‘’«»": 'Use straight quotes: "',
}
_ODD_NAME = 'Write a column whose header has signs or spaces as col("Marks (%)").'
_COMPARISONS = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}
_MANY = limits.FORMULA_CHARACTERS
# How each function is written, and the least and the most values that it takes.
_FUNCTIONS = {
    "best": ("best(2, physics, chemistry, biology)", 2, _MANY),
    "min": ("min(a, b)", 1, _MANY),
    "max": ("max(a, b)", 1, _MANY),
    "round": ("round(total, 2)", 1, 2),
    "blank": ("blank(maths)", 1, 1),
    "lookup": ('lookup(grade, {"A": 5, "B": 4}, 0)', 2, 3),
    "distance": ("distance(lat, lon, programme.lat, programme.lon)", 4, 4),
    "grid_distance": ("grid_distance(x, y, programme.x, programme.y)", 4, 4),
    "choice_number": ("choice_number()", 0, 0),
    "sibling_placed": ("sibling_placed()", 0, 0),
    "col": ('col("Marks (%)")', 1, 1),
    "date": ('date("2009-08-31")', 1, 1),
}
_TOO_DEEP = f"nests deeper than the limit of {limits.FORMULA_DEPTH}. Make its parts into values."


def parse(text: str, key: str, value_named: Callable[[str, Place], Node] = Cell) -> Node:
    """Raises `RuleError` at the first mistake. `value_named` gives the node for a plain name."""
    if len(text) > limits.FORMULA_CHARACTERS:
        limit = f"{limits.FORMULA_CHARACTERS:,} characters"
        raise RuleError(Place(key), f"is longer than the limit of {limit}. Split it into values.")
    shape = _shape_of(text, key)
    if not shape.strip():
        raise RuleError(Place(key), 'is empty. Write a formula, such as "maths + physics".')
    indent = len(shape) - len(shape.lstrip())
    try:
        expression = ast.parse(shape.lstrip(), mode="eval").body
    except SyntaxError as error:
        at = min(indent + (error.offset or len(text)), len(text))
        message = (
            f"can't read {quoted(text[at - 1 :])}. Check the brackets, commas and signs, and that "
            f"and, or, not, in, if and else are in small letters. {_ODD_NAME}"
        )
        raise RuleError(Place(key, at), _TOO_DEEP if "nested" in error.msg else message) from None
    except (RecursionError, MemoryError):  # which is how the parser refuses endless nesting
        raise RuleError(Place(key), _TOO_DEEP) from None
    return _Reader(text, indent, key, value_named).value(expression, depth=0)


def as_name(header: str) -> str:
    """How a formula names the column with this header."""
    is_plain = re.fullmatch("[A-Za-z][A-Za-z0-9_ ]*", header)
    if is_plain and header.lower() not in (*_KEYWORDS, "programme"):
        return header.replace(" ", "_")
    return f"col({as_text(header)})"


def as_text(text: str) -> str:
    """How a formula quotes a text."""
    text = " ".join(text.split())
    return f'"{text}"' if "'" in text else f"'{text}'"


def _shape_of(text: str, key: str) -> str:
    """The formula with a stand-in of the same length for each name, number and text.

    So Python's own keywords, escapes and floats play no part, and each place stays where it was.
    """
    shape = []
    for token in _TOKEN.finditer(text):
        written, place = token[0], Place(key, token.start() + 1)
        match token.lastgroup:
            case "stray":
                hint = next((hint for signs, hint in _HINTS.items() if written in signs), _ODD_NAME)
                raise RuleError(place, f"can't read {quoted(text[token.start() :])}. {hint}")
            case "number" if not _NUMBER.fullmatch(written):
                message = f"is not a number such as 12.5, of at most {limits.DIGITS} digits."
                raise RuleError(place, f"{quoted(written)} {message} {_ODD_NAME}")
            case "space":
                shape.append(" " * len(written))
            case "sign":
                shape.append(written)
            case _:
                after_a_dot = text[: token.start()].endswith(".")
                is_keyword = written in _KEYWORDS and not after_a_dot
                is_text = token.lastgroup == "text"
                stand_in = f"'{'_' * (len(written) - 2)}'" if is_text else "_" * len(written)
                shape.append(written if is_keyword else stand_in)
    return "".join(shape)


class _Reader:
    def __init__(
        self, text: str, indent: int, key: str, value_named: Callable[[str, Place], Node]
    ) -> None:
        self._text, self._indent, self._key, self._value_named = text, indent, key, value_named
        self._parts = 0

    def _source(self, node: ast.expr) -> str:
        return self._text[self._indent :][node.col_offset : node.end_col_offset]

    def _place(self, node: ast.expr) -> Place:
        return Place(self._key, self._indent + node.col_offset + 1)

    def _mistake(self, node: ast.expr, message: str) -> RuleError:
        return RuleError(self._place(node), f"{quoted(self._source(node))} {message}")

    def value(self, node: ast.expr, depth: int) -> Node:
        value = self._value_or_programme(node, depth)
        if is_operation(value, "programme"):
            advice = "can only be matched, with == or in. For a column, write programme.district."
            raise self._mistake(node, advice)
        return value

    def _value_or_programme(self, node: ast.expr, depth: int) -> Node:
        place, depth = self._place(node), depth + 1
        self._parts += 1  # The middle of a < b < c is read twice, which nesting would double.
        if depth > limits.FORMULA_DEPTH or self._parts > 2 * limits.FORMULA_CHARACTERS:
            raise RuleError(place, _TOO_DEEP)

        def of(name: str, *parts: ast.expr) -> Node:
            return operation(name, [self.value(part, depth) for part in parts], place)

        match node:
            case ast.Name() if _NUMBER.fullmatch(self._source(node)):
                return Constant(Decimal(self._source(node)))
            case ast.Name() if self._is_programme(node):
                return operation("programme", [], place)
            case ast.Name():
                return self._value_named(self._source(node), place)
            case ast.Constant():
                return Constant(self._quoted_text(node))
            case ast.Attribute(owner) if self._is_programme(owner):
                return Cell(self._last_word(node), place, of_programme=True)
            case ast.UnaryOp(ast.Not(), operand):
                return of("not", operand)
            case ast.UnaryOp(ast.USub(), operand):
                return _negative(self.value(operand, depth), place)
            case ast.UnaryOp(ast.UAdd(), operand):
                return of("sum", operand)
            case ast.BinOp(op=ast.Add() | ast.Sub()):
                return self._sum(node, depth)
            case ast.BinOp(left, ast.Mult(), right):
                return of("times", left, right)
            case ast.BinOp(left, ast.Div(), right):
                return of("divided", left, right)
            case ast.BoolOp(word, values):
                return of("and" if isinstance(word, ast.And) else "or", *values)
            case ast.IfExp(test, then, otherwise):
                return of("if", test, then, otherwise)
            case ast.Compare(left, signs, others):
                steps = zip([left, *others], signs, others, strict=False)
                tests = [self._comparison(*step, depth) for step in steps]
                return tests[0] if len(tests) == 1 else operation("and", tests, place)
            case ast.Call(keywords=[]):
                return self._call(node, depth)
            case ast.Tuple():
                raise self._mistake(node, "has a stray comma. Write decimals with a point: 1.5")
        raise self._mistake(node, "can't be part of a formula here.")

    def _is_programme(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Name) and fold(self._source(node)) == "programme"

    def _last_word(self, node: ast.Attribute) -> str:
        return self._source(node)[-len(node.attr) :]

    def _quoted_text(self, node: ast.expr) -> str:
        source = self._source(node)
        if not re.fullmatch("\"[^\"]*\"|'[^']*'", source):
            raise self._mistake(node, "should be one text in quotes. Is a comma missing?")
        if not source[1:-1].strip():
            raise self._mistake(node, "is a blank, which equals nothing. Test with blank(...).")
        return source[1:-1].strip()

    def _sum(self, node: ast.expr, depth: int) -> Node:
        """A run of + and - is one operation, so that many subjects don't count as nesting."""
        place, terms = self._place(node), []
        while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
            term = self.value(node.right, depth)
            terms.append(term if isinstance(node.op, ast.Add) else _negative(term, place))
            node = node.left
        return operation("sum", [self.value(node, depth), *reversed(terms)], place)

    def _comparison(self, left: ast.expr, sign: ast.cmpop, right: ast.expr, depth: int) -> Node:
        name, others = _COMPARISONS.get(type(sign), ""), [right]
        if not name and isinstance(right, ast.List | ast.Tuple):
            name, others = "one of" if isinstance(sign, ast.In) else "none of", right.elts
            if not others:
                raise self._mistake(right, "is an empty list. Put values in it.")
        elif not name:
            name = "listed in" if isinstance(sign, ast.In) else "not listed in"
            parts = [self._value_or_programme(left, depth), self.value(right, depth)]
            return operation(name, parts, self._place(left))
        read = self._value_or_programme if name in EQUALITIES else self.value
        return operation(name, [read(each, depth) for each in (left, *others)], self._place(left))

    def _call(self, node: ast.Call, depth: int) -> Node:
        function, place = node.func, self._place(node)
        name, of_programme = fold(self._source(function)), False
        if isinstance(function, ast.Attribute) and self._is_programme(function.value):
            of_programme = fold(self._last_word(function)) == "col"
            name = "col" if of_programme else name
        if name not in _FUNCTIONS:
            hint = did_you_mean(name, _FUNCTIONS) or f"Use {joined(list(_FUNCTIONS), 'or')}."
            raise self._mistake(function, f"is not a function. {hint}")
        example, least, most = _FUNCTIONS[name]
        if not least <= len(node.args) <= most:
            raise self._mistake(node, f"has the wrong number of values. Write it as in: {example}")
        if name == "col":
            header = self._quoted_text(node.args[0])
            return Cell(header, place, True) if of_programme else self._value_named(header, place)
        if name == "date":
            return Constant(self._date(node.args[0]))
        if name == "lookup":
            return self._lookup(node, depth)
        parts = [self.value(argument, depth) for argument in node.args]
        if name == "best" and not _is_whole(parts[0], 1, _MANY):
            raise self._mistake(node, f"must begin with how many count, as in: {example}")
        if name == "round":
            parts = [*parts, Constant(Decimal(0))][:2]
            if not _is_whole(parts[1], -limits.DIGITS, limits.DIGITS):
                raise self._mistake(node, f"must end with a number of decimals, as in: {example}")
        return operation(name, parts, place)

    def _date(self, node: ast.expr) -> date:
        text = self._quoted_text(node)
        if clock := clock_in(text):
            return clock
        try:
            if re.fullmatch(r"[1-9]\d{3}-\d\d-\d\d([ T][\d:.]+)?", text):
                return datetime.fromisoformat(text) if text[10:] else date.fromisoformat(text)
        except ValueError:
            pass
        raise self._mistake(node, 'is not a date such as "2009-08-31" or "2027-03-01 17:00".')

    def _lookup(self, node: ast.Call, depth: int) -> Operation:
        subject, table, *default = node.args
        if not isinstance(table, ast.Dict) or not table.keys:
            raise self._mistake(table, 'should be a table of results, such as {"A": 5, "B": 4}.')
        parts = [self._value_or_programme(subject, depth)]
        parts.append(self.value(default[0], depth) if default else Constant(None))
        keys: set[object] = set()
        for written, result in zip(table.keys, table.values, strict=True):
            assert written is not None  # ** is refused as a stray sign
            key = self.value(written, depth)
            if not isinstance(key, Constant):
                raise self._mistake(written, "should be a number, or a text in quotes.")
            spelling = fold(key.value) if isinstance(key.value, str) else key.value
            if spelling in keys:
                raise self._mistake(written, "is in the table twice. Remove one.")
            keys.add(spelling)
            parts += [key, self.value(result, depth)]
        return operation("lookup", parts, self._place(node))


def _negative(node: Node, place: Place) -> Node:
    if isinstance(node, Constant) and isinstance(node.value, Decimal):
        return Constant(node.value.copy_negate())  # The - sign would round to 28 digits.
    return operation("negative", [node], place)


def _is_whole(node: Node, least: int, most: int) -> bool:
    value = node.value if isinstance(node, Constant) else None
    return isinstance(value, Decimal) and least <= value <= most and value == int(value)
