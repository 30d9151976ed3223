"""`matching` and `algmatch` on the same markets, at the sizes that they survive.

Each runs in a process of its own, as this module. It is handed ready-made preference lists, and
only building and solving its game is timed; our time is the whole command's.
"""

import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import markets
from benchmarks.admissions import admit, our_seats
from benchmarks.timing import Figure

SIZES = (100, 1_000, 10_000, 100_000)
PATIENCE_SECONDS = 120


def _market(applicants: int) -> markets.Market:
    return markets.skewed(applicants, max(applicants // 100, 20), 12)


def figures(root: Path) -> Iterator[Figure]:
    alive = list(SOLVERS)
    for size in SIZES:
        if not alive:
            break
        folder = _market(size).write(root / f"peers-{size}")
        ours = admit(folder)[0]
        yield Figure(f"{size:,} applicants: our whole command", ours, None, "s")
        for peer in list(alive):
            command = [
                sys.executable,
                "-m",
                "benchmarks.peers",
                peer,
                str(size),
                folder / "peer.npy",
            ]
            try:
                done = subprocess.run(
                    command, capture_output=True, text=True, timeout=PATIENCE_SECONDS
                )
                failure = done.returncode and (done.stderr.split("\n")[-2:][0][:40] or "killed")
            except subprocess.TimeoutExpired:
                failure = f"no answer in {PATIENCE_SECONDS} s"
            if failure:
                alive.remove(peer)
                yield Figure(f"{size:,} applicants: {peer}", float("nan"), None, failure)
                continue
            differing = np.count_nonzero(np.load(folder / "peer.npy") != our_seats(folder))
            yield Figure(f"{size:,} applicants: {peer}", float(done.stdout) / ours, None, "× ours")
            yield Figure(f"{size:,} applicants: seats that differ from {peer}'s", differing, 0, "")


def _matching(lists, priorities, seats) -> dict[int, int]:
    from matching.games import HospitalResident

    game = HospitalResident.create_from_dictionaries(lists, priorities, seats)
    solution = game.solve(optimal="resident")
    return {each.name: hospital.name for hospital, got in solution.items() for each in got}


def _algmatch(lists, priorities, seats) -> dict[int, int]:
    from algmatch import HospitalResidentsProblem

    hospitals = {p: {"capacity": seats[p], "preferences": priorities[p]} for p in priorities}
    problem = HospitalResidentsProblem(dictionary={"residents": lists, "hospitals": hospitals})
    solution = problem.get_stable_matching()["resident_sided"]
    return {int(who[1:]): int(where[1:]) for who, where in solution.items() if where}


SOLVERS = {"matching": _matching, "algmatch": _algmatch}


def _run_peer(peer: str, size: str, out: str) -> None:
    market = _market(int(size))
    who = np.arange(len(market.wanted)).repeat(market.wanted.shape[1])
    priorities: dict[int, list[int]] = {}
    for choice in np.lexsort((who, -market.scores.ravel())):
        priorities.setdefault(int(market.wanted.flat[choice]), []).append(int(who[choice]))
    seats = {programme: int(market.seats[programme]) for programme in priorities}
    lists = dict(enumerate(market.wanted.tolist()))
    sys.setrecursionlimit(20_000)  # `matching` copies its players recursively.
    began = time.perf_counter()
    placed = SOLVERS[peer](lists, priorities, seats)
    print(time.perf_counter() - began)
    np.save(out, [placed.get(applicant, -1) for applicant in lists])


if __name__ == "__main__":
    _run_peer(*sys.argv[1:])
