"""Leave out totals: subtotals anywhere, and at the foot the figures and footnotes below them."""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from whogets.common.arrays import Ints
from whogets.common.errors import Findings
from whogets.common.text import fold, listed, quoted
from whogets.tables.table import Column, Table
from whogets.tables.workbook.cells import UNCALCULATED

TOTAL = (
    "((grand|overall|sum|sub)[ -]?)?totals?( (seats|places|intake))?|(sub)?totale|(sub)?totaal"
    "|gesamt|(gesamt|zwischen)?summe|sous-total|итого|всего|合計|合计|小計|小计"
    "|razem|ogółem|celkem|spolu|összesen|toplam|summa|totalt|i alt|yhteensä|разом|усього|всього"
    "|insgesamt|σύνολο|jumlah|tổng cộng|합계|總計|总计"
)
_SAYS_TOTAL = rf"(?i)\b({TOTAL})\b"
_ALL = (
    r"all|overall|sum|tot\.|all (programmes|programs|courses|schools|colleges|racks|aisles|zones)"
)
_PERHAPS_ALL = r"(sum|overall|all)\b(?! (saints|souls|hallows)).*"
_COUNT = "total (responses|answers|applicants|applications|students|pupils)"
_SUMMARY = "average|mean|median|count|max|min|maximum|minimum|highest|lowest|sum"
_NAME = r"[^\s\d:]+( [^\s\d:]+){1,3}"
_FIGURE_SIGNS = str.maketrans("", "", " ,.%-+'")
_FOOT_ROWS = 8
_MOST_GROUPS = 100  # under one total, other than the grand total
_LABEL_COLUMNS = 4  # A total's label is on the left, and a large table's texts are many.


def drop_footnotes(table: Table, findings: Findings) -> Table:
    """Sentences below a blank row, each alone in its row."""
    end = len(table)
    while end > max(len(table) - _FOOT_ROWS, 1) and _is_a_sentence_alone(table, end - 1):
        end -= 1
    if end == len(table) or table.row_numbers[end] == table.row_numbers[end - 1] + 1:
        return table
    below = ", with the rows below it" if end < len(table) - 1 else ""
    problem = table.problem(f"taken for a footnote, and left out{below}.", "footnote", row=end)
    findings.notice(problem, "A footnote was left out.")
    return table.take(slice(end))


def _is_a_sentence_alone(table: Table, row: int) -> bool:
    first, *others = (column[row] for column in table.columns)
    fewest_words = 4 if re.search(r"^([*†]|NB )|: |[.!]$", first) else 8  # A name may be long too.
    is_a_sentence = len(first.split()) >= fewest_words
    return is_a_sentence and bool(others) and not any(others)


def drop_totals(table: Table, findings: Findings, *, has_people: bool) -> Table:
    labels = _total_labels(table)
    sums = _sums(table, labels) | _closing_count(table, labels)
    adding_up = {row for row in sums if _says_total(labels[row][row])}
    # `All Stars` may be a team, so such a label counts for nothing unless its figures add up.
    labels = {row: c for row, c in labels.items() if row in sums or _says_total(c[row])}
    foot = _foot(table, adding_up)
    if not labels and foot is None:
        return table
    end = len(table) if foot is None else foot
    subtotals = [row for row in labels if row < end and row in adding_up]
    for row in [row for row in labels if row < end and row not in adding_up][:5]:
        doubt_total(table, labels[row], row, findings)
    if subtotals:
        named = listed(labels[row][row] for row in subtotals)
        message = f"taken for totals of other rows, and left out: {named}."
        problem = table.problem(message, "totals row", row=subtotals[0])
        findings.notice(problem, "Subtotals were left out.")
    if foot is not None:
        first_cell = _filled_cells(table, foot)[0]
        below = ", with the rows below it" if foot < len(table) - 1 else ""
        message = f"taken for a totals row ({quoted(first_cell)}), and left out{below}."
        has_figures = any(column[foot][-1:].isdecimal() for column in table.columns)
        if foot in labels and has_figures and foot not in adding_up:
            message += " But it is not the sum of the rows above. If it is data, rename it."
            findings.doubt("not-data", table.problem(message, "totals row", row=foot))
        elif has_people and (names := _names_below(table, foot)):
            message += f" If {listed(names, 'or')} is no footnote, move it above the total."
            findings.doubt("not-data", table.problem(message, "totals row", row=foot))
        else:
            problem = table.problem(message, "totals row", row=foot)
            findings.notice(problem, "A totals row was left out.")
    return table.take(np.delete(np.arange(end), subtotals) if subtotals else slice(end))


def _filled_cells(table: Table, row: int) -> list[str]:
    return [column[row] for column in table.columns if column[row]]


def _names_below(table: Table, foot: int) -> list[str]:
    """Somebody who was added under the total, and chose nothing, looks much like a footnote."""
    rows = (_filled_cells(table, row) for row in range(foot + 1, len(table)))
    alone = [cells[0] for cells in rows if len(cells) == 1]
    return [text for text in alone if re.fullmatch(_NAME, text) and _has_capitals(text)]


def _has_capitals(name: str) -> bool:
    """As `Ana de Souza` has, and `Closes on Friday` too: a needless doubt is the lesser harm."""
    first, *_, last = name.split()
    return first[0].isupper() and last[0].isupper()


def doubt_total(table: Table, column: Column, row: int, findings: Findings) -> None:
    message = f"{quoted(column[row])} was read as data, but may be a total. If it is, delete it."
    findings.doubt("not-data", table.problem(message, "totals row", column, row))


def _total_labels(table: Table) -> dict[int, Column]:
    """Each row of figures whose label may mean a total, from the top, with the label's column."""
    found: dict[int, Column] = {}
    for column in table.columns[:_LABEL_COLUMNS]:
        for row in _rows_that_say_total(column).tolist():
            if _label_column(table, row) is column:
                found[row] = column
    last = len(table) - 1
    for row in range(last, max(last - _FOOT_ROWS, 1), -1):
        label = _label_column(table, row)
        if label and re.fullmatch(_PERHAPS_ALL, _words(label[row])):
            found[row] = label
    return dict(sorted(found.items()))


def _rows_that_say_total(column: Column) -> Ints:
    says = column.matching(_SAYS_TOTAL).to_numpy()
    if not says.any():
        return np.zeros(0, np.int64)
    # A longer label that recurs, such as `Total Fitness` among choices, is a value.
    is_bare = column.texts.str.contains(f"(?i)^({TOTAL}) ?:?$").to_numpy()
    is_alone = np.bincount(column.codes, minlength=len(says)) == 1
    return np.flatnonzero(column.spread(says & (is_bare | is_alone)))


def _label_column(table: Table, row: int) -> Column | None:
    """Where a row of figures has its one text. After an id, that text is only a name."""
    # A sum that was never calculated is still no second label.
    filled = [c for c in table.columns if c[row] and c[row] != UNCALCULATED]
    words = [c for c in filled if not c[row].translate(_FIGURE_SIGNS).isdecimal()]
    if len(words) == 2 and row and words[0][row] == words[0][row - 1]:
        is_bare = re.fullmatch(TOTAL, _words(words[1][row]))
        return words[1] if is_bare else None  # `North, Total`, under the rows of the North
    if len(words) != 1 or (words[0] is not filled[0] and filled[0] is table.columns[0]):
        return None
    return words[0]


def _words(label: str) -> str:
    return fold(label).rstrip(" :")


def _foot(table: Table, adding_up: set[int]) -> int | None:
    """The row at which the closing totals, averages and footnotes begin."""
    first = None
    for row in range(len(table) - 1, max(len(table) - _FOOT_ROWS, 0), -1):
        cells = _filled_cells(table, row)
        column = _label_column(table, row)
        label = "" if column is None else _words(column[row])
        is_footnote = len(cells) == 1 and " " in cells[0]
        if re.fullmatch(f"{TOTAL}|average", label) or row in adding_up:
            first = row
        elif not re.fullmatch(_SUMMARY, label) and not is_footnote:
            break
    return first


def _closing_count(table: Table, labels: dict[int, Column]) -> set[int]:
    """The last row, if it says how many rows there are above it, and is right."""
    last = len(table) - 1
    is_said = last in labels and re.fullmatch(_COUNT, _words(labels[last][last]))
    return {last} if is_said and any(c[last] == str(last) for c in table.columns) else set()


def _sums(table: Table, labels: dict[int, Column]) -> set[int]:
    """Those of these rows that have a figure which is the sum of a group of other rows."""
    if not labels:
        return set()
    of_several, of_one = set(), set()
    for index, figures in _figures(table):
        rows = [row for row, label in labels.items() if table.columns.index(label) <= index]
        for row, size in _groups(figures, rows):
            if size > 1 or re.fullmatch(TOTAL, _words(labels[row][row])):
                of_several.add(row)
            else:
                of_one.add(row)
    # Two rows may well have one figure, so a group of one counts only beside a larger one.
    return of_several | of_one if of_several else of_several


def _groups(figures: Ints, rows: list[int]) -> Iterator[tuple[int, int]]:
    """Each of these rows whose figure is the sum of a group, with the number of rows in that.

    A group runs up to the row, from the top or from a total; or down from it, to the next one of
    these rows or to the foot.
    """
    before = np.concatenate(([0], figures.cumsum()))
    starts = [(0.0, 0)]  # the sum and the count of the data before each place where one may start
    totals = 0.0
    later_labels = figures[rows].sum()
    for number, row in enumerate(rows, 1):
        figure, later_labels = figures[row], later_labels - figures[row]
        here = (before[row] - totals, row - len(starts) + 1)
        above = [(here[0] - at[0], here[1] - at[1]) for at in starts[:1] + starts[-_MOST_GROUPS:]]
        stop = rows[number] if number < len(rows) else len(figures)
        to_next = (before[stop] - before[row + 1], stop - row - 1)
        to_foot = (before[-1] - before[row + 1] - later_labels, len(figures) - row - 1)
        groups = above + [group for group in (to_next, to_foot) if group[1] > 1]
        size = max((count for total, count in groups if abs(total - figure) < 1e-6), default=0)
        if figure and size:
            totals += figure
            starts.append(here)
            yield row, size


def _says_total(label: str) -> bool:
    return bool(re.search(_SAYS_TOTAL, label) or re.fullmatch(_ALL, _words(label)))


def _figures(table: Table) -> Iterator[tuple[int, Ints]]:
    """Each column's numbers by its place, once for each mark that may be the decimal one."""
    for index, column in enumerate(table.columns):
        texts = column.texts.str.replace_all("[ ']", "")
        with_point = texts.str.replace_all(",", "", literal=True)
        with_comma = texts.str.replace_all(".", "", literal=True).str.replace(",", ".")
        for reading in [with_point] if with_point.equals(with_comma) else [with_point, with_comma]:
            numbers = reading.cast(pl.Float64, strict=False).fill_null(0).to_numpy()
            yield index, column.spread(np.where(abs(numbers) < 1e30, numbers, 0))
