"""The three classic formats against direct solutions of their statements."""

import random
import subprocess
import sys
from decimal import ROUND_HALF_UP, Decimal

import polars as pl
import pytest

import whogets


def solved(office, problem, lines):
    text = "".join(f"{line}\n" for line in lines)
    return office.run(f"classic {problem}", text.encode(), expect=0).out


def test_admissions_equals_a_direct_solution(office):
    for seed in range(60):
        rng = random.Random(seed)
        seats = [rng.randint(1, 3) for _ in range(rng.randint(3, 12))]
        students = [
            (number, rng.randint(1, 12) * 8.25, rng.sample(range(min(len(seats), 5)), 3))
            for number in rng.sample(range(1, 40), rng.randint(1, 25))
        ]
        lines = [f"{len(seats)} {len(students)}", " ".join(map(str, seats))]
        lines += [
            f"Student-{n},{p:.2f}," + ",".join(f"C-{c + 1}" for c in cs) for n, p, cs in students
        ]

        admitted, waiting = [[] for _ in seats], []
        for _, mark, choices in sorted(students, key=lambda student: (-student[1], student[0])):
            open_ = [admitted[c] for c in choices if len(admitted[c]) < seats[c]]
            (open_[0] if open_ else waiting).append(mark)
        for mark in waiting:
            empty = [count - len(marks) for count, marks in zip(seats, admitted, strict=True)]
            if max(empty):
                admitted[empty.index(max(empty))].append(mark)
        cutoffs = sorted(enumerate(admitted, 1), key=lambda each: -min(each[1], default=-1))
        expected = "".join(f"C-{c} {min(marks, default='n/a')}\n" for c, marks in cutoffs)
        assert solved(office, "admissions", lines) == expected, seed


def test_readers_equals_a_direct_solution(office):
    seen = set()
    for seed in range(150):
        rng = random.Random(seed)
        days, pages, code = rng.randint(0, 4), rng.randint(0, 12), rng.choice(["E1", "ENG 1 D"])
        students = [
            (rng.choice(["Al", "Mary Ann", "R2 D2"]), rng.randint(0, 6), rng.choice([code, "E2"]))
            for _ in range(rng.randint(0, 8))
        ]
        lines = [days, pages, code, len(students), *(f"{n} {p} {c}" for n, p, c in students)]

        needed = 99 if pages else 0
        if days:
            needed = (Decimal(pages) / days).quantize(1, ROUND_HALF_UP)
        able = [(name, pace) for name, pace, its in students if its == code and pace >= needed]
        best = [(name, pace) for name, pace in able if all(pace <= other for _, other in able)]
        expected, verdict = "", "None of the readers are perfectly efficient.\n"
        if len(best) == 1:
            expected = f"The most efficient reader is {best[0][0]}.\n"
            verdict = "This reader is perfectly efficient.\n" if best[0][1] == needed else verdict
        elif best:
            expected = f"The most efficient readers are {','.join(name for name, _ in best)}.\n"
            verdict = (
                "These readers are perfectly efficient.\n" if best[0][1] == needed else verdict
            )
        assert solved(office, "readers", lines) == expected + verdict, seed
        seen.add(verdict)
    assert len(seen) == 3


def test_warehouse_equals_a_direct_solution_and_stow(office):
    for seed in range(60):
        rng = random.Random(seed)
        racks = [rng.randint(0, 4) for _ in range(rng.randint(0, 12))]
        packages = [(rng.randint(0, 5), rng.randint(-2, 2)) for _ in range(rng.randint(0, 25))]
        lines = [len(racks), " ".join(map(str, racks)), len(packages)]
        lines += [f"{weight} {priority}" for weight, priority in packages]

        queue = iter(sorted(packages, key=lambda package: (-package[1], package[0])))
        expected = [[each for _, each in zip(range(room), queue, strict=False)] for room in racks]
        assert solved(office, "warehouse", lines) == f"{expected}\n", seed

        if racks and packages and seed < 6:
            goods = pl.DataFrame(packages, ["weight", "priority"], orient="row").with_row_index(
                "id"
            )
            result = whogets.stow(goods, pl.DataFrame({"capacity": racks}).with_row_index("rack"))
            rows = result.placements.sort("position")
            stowed = [
                rows.filter(rack=str(n))["weight", "priority"].rows() for n in range(len(racks))
            ]
            assert stowed == expected, seed


@pytest.mark.parametrize(
    ("problem", "text", "faults"),
    [
        ("readers", "5\n50\nE1\n3\nAl ten E1\nBo 5\n", ["line 4", "line 5", "line 6"]),
        ("readers", "5\n-1\nE1\n0\n", ["line 2", "from 0 up"]),
        ("readers", "5\n50\n", ["line 3", "the class code"]),
        ("warehouse", "2\n1\n0\n", ["line 2", "expected 2 numbers"]),
        ("warehouse", "1\n1\n3\n1.5 1\n\n-1 1\n7\n", ["line 4", "line 6", "line 7"]),
        ("warehouse", "", ["is empty"]),
    ],
)
def test_bad_lines_are_named(office, problem, text, faults):
    done = office.run(f"classic {problem}", text.encode(), expect=2)
    assert [fault for fault in faults if fault not in done.err] == [] and not done.out


def test_no_format_loads_polars():
    modules = ", ".join(f"whogets.classic.{m}" for m in ("admissions", "readers", "warehouse"))
    script = f"import sys, whogets.cli, {modules}; sys.exit('polars' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
