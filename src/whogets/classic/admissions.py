"""College admissions: one merit list, three choices each, and then a leftover round."""

import re
from decimal import Decimal
from typing import NamedTuple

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


class _Student(NamedTuple):
    number: int
    percentage: Decimal
    choices: list[int]
    """Distinct colleges, numbered from 0."""


def solve(lines: Lines) -> str:
    colleges, count = lines.counts(2, "the numbers of colleges and of students")
    stated_on = lines.number
    seats = np.array(lines.counts(colleges, "the seats of each college"), np.int64)
    students = _students(lines, lines.rest(count, "student", stated_on), colleges)
    students.sort(key=lambda student: student.number)
    students.sort(key=lambda student: student.percentage, reverse=True)  # now the best comes first

    starts = starts_of(np.array([len(student.choices) for student in students], np.int64))
    wanted = np.array([college for student in students for college in student.choices], np.int64)
    # The students are in merit order already, and a tie in rank goes to the earlier one.
    encoding, same_rank = Encoding(colleges, 1, count), np.zeros_like(wanted)
    proposals = Proposals(encoding.encode(wanted, same_rank, owners(starts)), starts, encoding)
    accepted = fast_acceptance(proposals, seats)

    placed, unplaced = np.flatnonzero(accepted >= 0), np.flatnonzero(accepted < 0)
    college_of = wanted[accepted[placed]]
    last_admitted = np.full(colleges, -1)
    np.maximum.at(last_admitted, college_of, placed)
    vacant = seats - np.bincount(college_of, minlength=colleges)
    for student, college, _ in fill_most_vacant(unplaced.tolist(), vacant[:, np.newaxis]):
        last_admitted[college] = max(last_admitted[college], student)

    cutoffs = {
        college: students[student].percentage
        for college, student in enumerate(last_admitted.tolist())
        if student >= 0
    }
    highest_first = sorted(cutoffs, key=lambda college: cutoffs[college], reverse=True)
    output = [f"C-{college + 1} {_shown(cutoffs[college])}\n" for college in highest_first]
    output += [f"C-{college + 1} n/a\n" for college in range(colleges) if college not in cutoffs]
    return "".join(output)


def _students(lines: Lines, rows: list[tuple[int, str]], colleges: int) -> list[_Student]:
    college_named = {f"C-{college + 1}": college for college in range(colleges)}
    students = []
    first_line_of: dict[int, int] = {}
    for line_number, line in rows:
        fields = [field.strip() for field in line.split(",")]
        if len(fields) != 5:
            message = f"expected 5 values between commas, as in {_FORM}; not {quoted(line)}."
            lines.report(message, line_number, line)
            continue
        name, percentage, *choices = fields

        numbered = _STUDENT.fullmatch(name)
        if numbered:
            first_line = first_line_of.setdefault(int(numbered[1]), line_number)
            if first_line != line_number:
                message = f"{quoted(name)} is on line {first_line} too. Give each student one line."
                lines.report(message, line_number, name)
        else:
            message = f"{quoted(name)} is not a student's id. Write one such as Student-1."
            lines.report(message, line_number, name)

        is_percentage = _PERCENTAGE.fullmatch(percentage)
        if not is_percentage:
            message = f"{quoted(percentage)} is not a percentage. Write one such as 97.05."
            lines.report(message, line_number, percentage)

        wanted = []
        for choice in choices:
            college = college_named.get(choice.upper())
            if college is None:
                message = f"no college {quoted(choice)}. They run from C-1 to C-{colleges}."
                lines.report(message, line_number, choice)
            elif college not in wanted:
                wanted.append(college)
        if numbered and is_percentage:
            students.append(_Student(int(numbered[1]), Decimal(percentage), wanted))
    lines.findings.raise_problems()
    return students


def _shown(percentage: Decimal) -> str:
    """No trailing zeros, but at least one decimal."""
    whole, _, fraction = f"{percentage:f}".partition(".")
    return f"{whole}.{fraction.rstrip('0') or '0'}"
