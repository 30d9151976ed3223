"""The pages about people, with 100,000 applicants, beside the admission itself.

Each page is timed through Flask's test client, as the first request to a new app, so that its time
includes loading the result from its folder and compiling the page's templates. The admission's
time is that of the whole command, on the same tables.
"""

import io
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks import markets
from benchmarks.admissions import admit
from benchmarks.timing import Figure, in_turns
from whogets.web.app import create_app
from whogets.workspace.workspace import Workspace

_PAGES = {
    "a search": ("people?q=nunez+zoe", "Núñez"),
    "a person's page": ("person?id=A54321", "The reasons"),
    "the most wanted programme's page": ("programme?id=P1", "Waitlist"),
}


def _write_names(market: markets.Market, path: Path) -> None:
    random, count = np.random.default_rng(4), len(market.wanted)
    given = pl.Series(random.choice(["Zoë", "Ada", "Bo", "Søren", "Mary Jo", "明"], count))
    family = pl.Series(random.choice(["Núñez", "King", "de la Cruz", "O'Neil", "Li"], count))
    letters = random.choice(list("abcdefghij"), (count, 5)).view("<U5").ravel()
    names = given + " " + pl.Series(letters).str.to_titlecase() + " " + family
    pl.DataFrame({"id": market.applicants, "name": names}).write_csv(path)


def _admit_in_the_pages(folder: Path, workspace: Workspace) -> None:
    client = create_app(workspace).test_client()
    client.post("/new/admit")
    files = {
        table: (io.BytesIO((folder / f"{table}.csv").read_bytes()), f"{table}.csv")
        for table in ("applicants", "programmes", "choices")
    }
    client.post("/1/", data=files | {"run": "", "xlsx": "no"})
    while "<progress" in client.get("/1/").text:
        time.sleep(0.2)


def _first_and_next(workspace: Workspace, address: str, expected: str) -> list[float]:
    client, seconds = create_app(workspace).test_client(), []
    for _ in range(2):
        began = time.perf_counter()
        page = client.get(f"/1/1/{address}").text
        seconds.append(time.perf_counter() - began)
        assert expected in page, page
    return seconds


def figures(root: Path) -> Iterator[Figure]:
    market = markets.skewed(100_000, 1_000, 12)
    folder, workspace = market.write(root / "regional"), Workspace(root / "workspace")
    _write_names(market, folder / "applicants.csv")
    _admit_in_the_pages(folder, workspace)
    pages = [partial(_first_and_next, workspace, *page) for page in _PAGES.values()]
    (whole, *_), *timed = in_turns(3, partial(admit, folder), *pages)
    yield Figure("Pages: the admission of 100,000, by the command", whole, None, "s")
    for name, (first, again) in zip(_PAGES, timed, strict=True):
        yield Figure(f"Pages: {name}, first request", first * 1000, None, "ms")
        yield Figure(f"Pages: {name}, next request", again * 1000, None, "ms")
        yield Figure(f"Pages: {name}, first request ÷ the admission", first / whole, 0.33, "")
