"""Numbers as people write them, to plain decimals: `1 234,50 %` is `1234.5`."""

import re
import unicodedata
from dataclasses import replace
from decimal import Decimal

import numpy as np
import polars as pl

from whogets.common import limits
from whogets.common.errors import Findings
from whogets.common.remedies import Remedy
from whogets.common.text import quoted
from whogets.tables.ids import ERROR_CELL
from whogets.tables.table import Column, Table

_DIGITS = f"[0-9]{{1,{limits.DIGITS}}}"
_SIMPLE = f"^(-?{_DIGITS}([.,]{_DIGITS})?)?$"
_EITHER_WAY = r"^-?[1-9][0-9]{0,2}[.,][0-9]{3}$"
# A mark and its maximum. `1/2` and `3/4` are more likely fractions, and are refused.
OUT_OF = r"^(-?[0-9]+(?:[.,][0-9]+)?) ?/((?: [0-9]+|[5-9]|[0-9]{2,})(?:[.,][0-9]+)?)$"
PERCENT = "[%٪％]$"
_SIGNS = str.maketrans({"−": "-", "–": "-", "’": "'", "٫": ".", "٬": "'", "٪": "%"})
_NUMBER = re.compile(r"([+-]?) ?([0-9.,' ]*[0-9][.,]?)(?:[Ee]([+-]?[0-9]{1,3}))? ?%?")
# Groups of three, or India's groups of two before a last three.
_GROUPED = re.compile(r"[1-9][0-9]{0,2}(?:([.,' ])[0-9]{3}(?:\1[0-9]{3})*|(?:,[0-9]{2})+,[0-9]{3})")
_HUGE_POWER = r"-?\d([.,]\d+)?[Ee][+-]?([4-9]\d|\d{3,})"
_FIGURES = re.compile(r"[\W\d]+")
_OTHER = {".": ",", ",": "."}
_MARK_NAMES = {".": "point", ",": "comma"}


def ascii_digits(text: str) -> str:
    """With the digits of every script, and full-width signs, in their ASCII form."""
    if text.isascii():
        return text
    return "".join(map(_ascii_character, text)).translate(_SIGNS)


def _ascii_character(character: str) -> str:
    if character.isdecimal():
        return str(int(character))
    if character.isspace():
        return " "
    if "\uff01" <= character <= "\uff5e":  # NFKC on any other would turn 5² into 52.
        return unicodedata.normalize("NFKC", character)
    return character


def as_number(text: str) -> str | None:
    """The one spelling of the number that a cell holds, such as `7` for `07.0`, if it holds one.

    A text that reads two ways, or that has a letter as `7E1` does, is taken for no number.
    """
    read = simplified(text) if _FIGURES.fullmatch(text) else None
    if read is None or "," in read[0]:
        return None
    plain = f"{Decimal(read[0]):f}"
    plain = plain.rstrip("0").removesuffix(".") if "." in plain else plain
    return "0" if plain == "-0" else plain


def reads_two_ways(column: Column) -> bool:
    """Whether a column is all numbers, and some such as `1,250` need their mark settled."""
    if not column.texts.str.contains(_EITHER_WAY).any():
        return False
    return all(simplified(text) for text in column.texts if text)


def simplified(text: str) -> tuple[str, str] | None:
    """A number with one mark at most, and the decimal mark that its spelling proves, if any."""
    found = _NUMBER.fullmatch(ascii_digits(text))
    if not found:
        return None
    sign, body, exponent = found.groups("")
    sign = sign.strip("+")
    if re.fullmatch(_EITHER_WAY, body) and not exponent:
        return sign + body, ""
    whole, mark, fraction = _split_at_decimal_mark(body)
    if not (whole.isdigit() or _GROUPED.fullmatch(whole)) or (fraction and mark in whole):
        return None
    digits = re.sub("[^0-9]", "", whole)
    number = Decimal(f"{sign}{digits}.{fraction}0e{exponent or 0}")
    plain = f"{number:f}"
    if "." in plain:
        plain = plain.rstrip("0").rstrip(".")
    if re.fullmatch(_EITHER_WAY, plain):
        plain += "0"  # It is settled now, and must not look as if it read both ways.
    return (plain, mark) if re.fullmatch(_SIMPLE, plain) else None


def _split_at_decimal_mark(body: str) -> tuple[str, str, str]:
    """The whole part, the mark and the fraction. `1,250,000` has no mark, but implies a point."""
    if _GROUPED.fullmatch(body) and not re.fullmatch(_EITHER_WAY, body):
        thousands_mark = body[-4]
        return body, _OTHER.get(thousands_mark, ""), ""
    if parts := re.fullmatch(r"(.*)([.,])([0-9]*)", body):
        return parts[1] or "0", parts[2], parts[3]
    return body, "", ""


def clean_decimals(
    table: Table,
    column: Column,
    findings: Findings,
    decimal: str | None = None,
    *,
    whole: bool = False,
) -> Column:
    """The column with every text a plain decimal or blank. Bad cells are reported, and become 0.

    `decimal` settles texts such as `1,250`. In a column of `whole` numbers nobody writes three
    decimals, so there `1.000` needs settling too.
    """
    clean, _ = _clean_decimals(table, column, findings, decimal, whole=whole)
    return clean


def clean_marks(table: Table, column: Column, findings: Findings, decimal: str | None) -> Column:
    """As `clean_decimals`, but a quiz's `8.00 / 10` is 8, if every mark is out of the same."""
    if not column.texts.str.contains("/", literal=True).any():
        return clean_decimals(table, column, findings, decimal)
    maximums = column.texts.str.extract(OUT_OF, 2).str.strip_chars()
    out_of = maximums.str.replace(",", ".").cast(pl.Float64)
    given = out_of.gather(column.codes).drop_nulls()
    if len(given):
        usual = float(given.mode().sort()[0])
        table.report_texts(
            findings,
            "not a number",
            column,
            (out_of != usual).arg_true(),
            lambda text: (
                f"{quoted(text)} is not out of {usual:g}, as other marks here are. "
                "Put them all on one scale."
            ),
        )
    marks = replace(column, texts=column.texts.str.replace(OUT_OF, "$1"))
    return clean_decimals(table, marks, findings, decimal)


def _clean_decimals(
    table: Table, column: Column, findings: Findings, decimal: str | None, *, whole: bool
) -> tuple[Column, list[int]]:
    """The clean column, and the codes of the texts that were refused."""
    texts, proved, refused = _simplify(table, column, findings)
    typed = _typed_by_hand(column)
    three_digits = texts.str.contains(_EITHER_WAY)
    unambiguous = texts.filter(typed & ~three_digits & (texts == column.texts))
    proved |= {mark for mark in ".," if unambiguous.str.contains(mark, literal=True).any()}
    settled = decimal
    if not decimal and len(proved) == 1:
        [settled] = proved
    for mark in ".,":
        unsure = typed & three_digits & texts.str.contains(mark, literal=True)
        if settled == mark or not unsure.any():
            continue
        if settled:
            texts = texts.str.replace(mark, "", literal=True).zip_with(unsure, texts)
            if not decimal and not _groups_digits(column, mark):
                _doubt_mark(table, column, unsure, mark, findings, read_as_thousands=True)
        elif mark == "," or whole:
            readings = [_as_decimal_mark(mark), _as_thousands(mark)]
            if whole:
                readings.reverse()
            refused += unsure.arg_true().to_list()
            table.report_texts(
                findings,
                "decimal mark",
                column,
                unsure.arg_true(),
                lambda text: f"{quoted(text)} reads two ways.",
                remedies=readings,
            )
        elif len(proved) == 2 or _looks_like_thousands(texts, unsure):
            _doubt_mark(table, column, unsure, mark, findings, read_as_thousands=False)
    texts = texts.str.replace(",", ".", literal=True)
    return replace(column, texts=texts, stored_numbers=True), refused


def _typed_by_hand(column: Column) -> pl.Series:
    """For each text, whether its marks are the user's own, and not those of a stored number."""
    if isinstance(column.stored_numbers, frozenset):
        return ~column.texts.is_in(list(column.stored_numbers))
    return pl.repeat(not column.stored_numbers, len(column.texts), eager=True)


def _simplify(
    table: Table, column: Column, findings: Findings
) -> tuple[pl.Series, set[str], list[int]]:
    """The texts with one mark at most, the decimal marks that they prove, and the refused codes.

    Only the few texts that aren't simple already are looked at one by one.
    """
    codes = (~column.texts.str.contains(_SIMPLE)).arg_true().to_list()
    if not codes:
        return column.texts, set(), []
    odd = column.texts.gather(codes)
    numbers, proved, refused = [], set(), []
    for code, text in zip(codes, odd, strict=True):
        number, mark = "0", ""
        if reading := simplified(text):
            number, mark = reading
        else:
            refused.append(code)
        numbers.append(number)
        if mark:
            proved.add(mark)
    table.report_texts(findings, "not a number", column, refused, _not_a_number)
    if odd.str.contains(PERCENT).any():
        # A spreadsheet stores 85% as 0.85, so a bare 0.9 beside it may well mean 90%.
        bare = column.texts.str.contains(r"^0[.,][0-9]*[1-9][0-9]*$").arg_true()
        table.report_texts(findings, "percentage", column, bare, _among_percentages)
        refused += bare.to_list()
        if column.stored_numbers:
            message = 'percentages are read as they are shown, so "85%" is 85, not 0.85.'
            findings.notice(table.problem(message, "percentage", column), message.capitalize())
    return column.texts.clone().scatter(codes, numbers), proved, refused


def _looks_like_thousands(texts: pl.Series, unsure: pl.Series) -> bool:
    rest = texts.filter(~unsure & (texts != ""))
    return len(rest) > 0 and bool(rest.str.contains("^[0-9]{3}$").all())


def _groups_digits(column: Column, mark: str) -> bool:
    """Whether some text, such as `1,234.5` or `1,250,000`, shows this mark between thousands."""
    return column.texts.str.contains(f"[0-9][{mark}][0-9]{{2,3}}[.,][0-9]").any()


def _doubt_mark(
    table: Table,
    column: Column,
    unsure: pl.Series,
    mark: str,
    findings: Findings,
    *,
    read_as_thousands: bool,
) -> None:
    row = int(column.spread(unsure.to_numpy()).argmax())
    text = column[row]
    readings = [f"with a decimal {_MARK_NAMES[mark]}", f"as {text.replace(mark, '')}"]
    remedies = [_as_thousands(mark), _as_decimal_mark(mark)]
    if read_as_thousands:
        readings.reverse()
        remedies.reverse()
    message = (
        f"{quoted(text)} was read {readings[0]}, but beside the column's other numbers it could "
        f"be read {readings[1]}."
    )
    problem = table.problem(message, "decimal mark", column, row, remedies=remedies)
    findings.doubt("decimal-mark", problem)


def _as_decimal_mark(mark: str) -> Remedy:
    return Remedy("input.decimal", mark, f"If the {_MARK_NAMES[mark]} is a decimal mark")


def _as_thousands(mark: str) -> Remedy:
    return Remedy("input.decimal", _OTHER[mark], f"If the {_MARK_NAMES[mark]} marks thousands")


def _among_percentages(text: str) -> str:
    return f"{quoted(text)} stands among percentages, so it reads two ways. Write it with a % too."


def _not_a_number(text: str) -> str:
    if text.startswith(("#", "Err:")):
        return f"{quoted(text)} {ERROR_CELL}"
    if re.search(rf"\d{{{limits.DIGITS + 1}}}", text) or re.fullmatch(_HUGE_POWER, text):
        return (
            f"{quoted(text)} is over the limit of {limits.DIGITS} digits on each side of the "
            "decimal mark. Round it."
        )
    return f"{quoted(text)} is not a number. Write one such as 72.5, with no unit or note."


def clean_counts(
    table: Table,
    column: Column,
    findings: Findings,
    decimal: str | None = None,
    *,
    blank_allowed: bool = False,
) -> Column:
    """The column with every text a whole number from 0 up, such as a count of seats.

    Bad cells are reported, and left blank.
    """
    clean, refused = _clean_decimals(table, column, findings, decimal, whole=True)
    texts = clean.texts.str.replace(r"\.0+$", "")
    most_digits = len(str(limits.SEATS - 1))
    good = texts.str.contains(f"^[0-9]{{0,{most_digits}}}$")
    good &= ~column.texts.str.contains(PERCENT)
    bad = set((~good).arg_true()) - set(refused)
    advice = "Write a whole number from 0 up"
    huge = set(texts.str.contains(f"^[0-9]{{{most_digits + 1},}}$").arg_true())
    too_many = f"is over the limit: a count must be below {limits.SEATS:,}. Give a smaller one."
    table.report_texts(findings, "over a limit", column, huge, lambda t: f"{quoted(t)} {too_many}")
    bad -= huge
    table.report_texts(
        findings, "not a count", column, bad, lambda t: f"{quoted(t)} is not a count. {advice}."
    )
    if not blank_allowed:
        rows = np.flatnonzero(column.blank())
        table.report(findings, "blank", column, rows, lambda _: f"is blank. {advice}; 0 for none.")
    return replace(clean, texts=texts.set(~good, "").scatter(list(refused), ""))


def clean_weights(table: Table, column: Column, findings: Findings, decimal: str | None) -> Column:
    """As `clean_decimals`, but 60% is 0.6: a mark out of 100 stays one when it is weighted."""
    shares = column.texts.str.contains(PERCENT)
    if not shares.any():
        return clean_decimals(table, column, findings, decimal)
    signless = replace(column, texts=column.texts.str.replace(PERCENT, ""))
    clean = clean_decimals(table, signless, findings, decimal)
    large = (~shares & clean.texts.str.contains(r"^0*([2-9]|[1-9][0-9])")).arg_true()
    table.report_texts(findings, "percentage", column, large, _among_percentages)
    hundredths = [f"{Decimal(f'{text or 0}e-2'):f}" for text in clean.texts.filter(shares)]
    return replace(clean, texts=clean.texts.clone().scatter(shares.arg_true(), hundredths))
