"""College admissions: one merit list, three choices each, and then a leftover round."""

import re
from decimal import Decimal

import numpy as np

from whogets.classic.lines import Lines
from whogets.common.arrays import owners, starts_of
from whogets.common.text import quoted
from whogets.jobs.admit.solve.fast_acceptance import fast_acceptance
from whogets.jobs.admit.solve.proposals import Encoding, Proposals
from whogets.jobs.admit.solve.vacancies import fill_most_vacant

_STUDENT = re.compile(r"(?:\D*?)(\d{1,30})")
_PERCENTAGE = re.compile(r"\d{1,20}(\.\d{0,40})?|\.\d{1,40}")
_FORM = "Student-1,97.05,C-1,C-3,C-2"


def solve(lines: Lines) -> str:
    colleges, count = lines.counts(2, "the numbers of colleges and of students")
    stated_on = lines.number
    seats = np.array(lines.counts(colleges, "the seats of each college"), np.int64)
    students = _students(lines, lines.rest(count, "student", stated_on), colleges)
    students.sort(key=lambda student: student[0])
    students.sort(key=lambda student: student[1], reverse=True)  # now the best comes first

    starts = starts_of(np.array([len(choices) for *_, choices in students], np.int64))
    wanted = np.array([college for *_, choices in students for college in choices], np.int64)
    # The students are in merit order already, and a tie in rank goes to the earlier one.
    encoding, same_rank = Encoding(colleges, 1, count), np.zeros_like(wanted)
    proposals = Proposals(encoding.encode(wanted, same_rank, owners(starts)), starts, encoding)
    accepted = fast_acceptance(proposals, seats)

    placed = np.flatnonzero(accepted >= 0)
    last = np.full(colleges, -1)
    np.maximum.at(last, wanted[accepted[placed]], placed)
    empty = seats - np.bincount(wanted[accepted[placed]], minlength=colleges)
    for student, college, _ in fill_most_vacant(
        np.flatnonzero(accepted < 0).tolist(), empty[:, None]
    ):
        last[college] = max(last[college], student)

    cutoffs = [students[student][1] if student >= 0 else None for student in last.tolist()]
    order = sorted(
        range(colleges), key=lambda c: (cutoffs[c] is not None, cutoffs[c]), reverse=True
    )
    return "".join(f"C-{college + 1} {_shown(cutoffs[college])}\n" for college in order)


def _students(
    lines: Lines, rows: list[tuple[int, str]], colleges: int
) -> list[tuple[int, Decimal, list[int]]]:
    """Each one's number, percentage and distinct choices."""
    known = {f"C-{college + 1}": college for college in range(colleges)}
    students, line_of = [], dict[int, int]()

    def report(message: str, value: str) -> None:
        lines.findings.add(lines.problem(message, number, value))

    for number, line in rows:
        fields = [field.strip() for field in line.split(",")]
        if len(fields) != 5:
            report(f"expected 5 values between commas, as in {_FORM}; not {quoted(line)}.", line)
            continue
        name, percentage, *choices = fields
        if not (found := _STUDENT.fullmatch(name)):
            report(f"{quoted(name)} is not a student's id. Write one such as Student-1.", name)
        elif (first := line_of.setdefault(int(found[1]), number)) != number:
            report(f"{quoted(name)} is on line {first} too. Give each student one line.", name)
        if not (is_number := _PERCENTAGE.fullmatch(percentage)):
            report(
                f"{quoted(percentage)} is not a percentage. Write one such as 97.05.", percentage
            )
        wanted = [known.get(choice.upper(), -1) for choice in choices]
        for choice in choices if -1 in wanted else ():
            if choice.upper() not in known:
                report(f"no college {quoted(choice)}. They run from C-1 to C-{colleges}.", choice)
        if found and is_number:
            students.append((int(found[1]), Decimal(percentage), list(dict.fromkeys(wanted))))
    lines.findings.raise_problems()
    return students


def _shown(percentage: Decimal | None) -> str:
    """No trailing zeros, but at least one decimal."""
    if percentage is None:
        return "n/a"
    whole, _, fraction = f"{percentage:f}".partition(".")
    return f"{whole}.{fraction.rstrip('0') or '0'}"
