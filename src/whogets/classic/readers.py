"""Efficient readers: the slowest in the class who still read the pace that the book needs."""

from whogets.classic.lines import Lines
from whogets.common.text import printable, quoted
from whogets.jobs.pace.solve import most_efficient

_NOBODY = "None of the readers are perfectly efficient.\n"


def solve(lines: Lines) -> str:
    (days,) = lines.counts(1, "the days left")
    (pages,) = lines.counts(1, "the pages in the book")
    code = lines.take("the class code").split()
    (count,) = lines.counts(1, "the number of students")
    names, paces = _classmates(lines, lines.rest(count, "student", lines.number), code)

    if pages and not days:
        return _NOBODY
    needed = (2 * pages + days) // (2 * days) if pages else 0  # pages / days, with halves up
    slowest = most_efficient(paces, [needed] * len(paces))
    if not slowest:
        return _NOBODY
    if len(slowest) == 1:
        these, readers_are = "This", "reader is"
    else:
        these, readers_are = "These", "readers are"
    answer = f"The most efficient {readers_are} {','.join(names[each] for each in slowest)}.\n"
    if paces[slowest[0]] != needed:
        return answer + _NOBODY
    return answer + f"{these} {readers_are} perfectly efficient.\n"


def _classmates(
    lines: Lines, rows: list[tuple[int, str]], code: list[str]
) -> tuple[list[str], list[int]]:
    """The names and the paces of those in the class."""
    names, paces = [], []
    for number, line in rows:
        words = line.split()
        at = _place_of_pace(words, code)
        if at < 1:
            form = "a name, pages a day and a class code, as in Adrian 10 ENG1D-2"
            lines.report(f"expected {form}; not {quoted(line)}.", number, line)
            continue
        pace = lines.whole(words[at], number, "the pages a day")
        if words[at + 1 :] == code:
            names.append(printable(" ".join(words[:at])))
            paces.append(pace)
    lines.findings.raise_problems()
    return names, paces


def _place_of_pace(words: list[str], code: list[str]) -> int:
    """Just before the class code. If ours holds spaces, another class's may hold any number."""
    if len(code) == 1 or words[-len(code) :] == code:
        return len(words) - len(code) - 1
    for at in range(1, len(words) - 1):
        if words[at].isdecimal():
            return at
    return 0
