"""The integer model that one would write first for `assign`, handed to HiGHS as it is.

python plain_assign.py APPLICANTS PROGRAMMES SECONDS ANSWER: the most seats, and then the least sum
of squared ranks. It checks nothing and writes only its totals.
"""

import csv
import json
import sys
from collections import defaultdict
from pathlib import Path

import highspy
import numpy as np


def main(applicants: str, programmes: str, seconds: str, answer: str) -> None:
    _, *lists = csv.reader(Path(applicants).read_text().splitlines())
    offered = list(csv.DictReader(Path(programmes).read_text().splitlines()))
    of_activity = defaultdict(list)
    for number, programme in enumerate(offered):
        of_activity[programme["activity"]].append(number)

    squares, at_programme, at_most_one = [], defaultdict(list), defaultdict(list)
    for person, *choices in lists:
        for rank, activity in enumerate(choices, 1):
            for number in of_activity[activity]:
                at_programme[number].append(len(squares))
                at_most_one[person, "slot", offered[number].get("slot")].append(len(squares))
                at_most_one[person, "activity", activity].append(len(squares))
                squares.append(rank**2)

    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    highs.setOptionValue("mip_rel_gap", 0.0)
    highs.setOptionValue("time_limit", float(seconds))
    width = len(squares) + len(offered)
    columns = np.arange(width)
    highs.addVars(width, np.zeros(width), np.ones(width))
    highs.changeColsIntegrality(width, columns, np.ones(width, np.uint8))
    worth_of_a_seat = len(lists) * len(offered) // len(of_activity) * max(squares)
    highs.changeColsCost(len(squares), columns, np.array(squares, float) - worth_of_a_seat)

    def add_row(least: float, most: float, columns: list[int], factors: list[int]) -> None:
        highs.addRow(least, most, len(columns), np.array(columns), np.array(factors, float))

    for seats in at_most_one.values():
        if len(seats) > 1:
            add_row(0, 1, seats, [1] * len(seats))
    for number, seats in at_programme.items():
        least, most = int(offered[number]["minimum"]), int(offered[number]["seats"])
        runs, ones = len(squares) + number, [1] * len(seats)
        if least:
            add_row(-np.inf, 0, [*seats, runs], [*ones, -most])
            add_row(0, np.inf, [*seats, runs], [*ones, -least])
        else:
            add_row(0, most, seats, ones)

    highs.run()
    given = np.array(highs.getSolution().col_value[: len(squares)]) > 0.5
    totals = {
        "seats": int(given.sum()),
        "goal": int(given @ np.array(squares)),
        "proved": highs.getModelStatus() == highspy.HighsModelStatus.kOptimal,
    }
    Path(answer).write_text(json.dumps(totals))


if __name__ == "__main__":
    main(*sys.argv[1:])
