"""A city's school choice, with distances, tiers, tickets and families, beside the plain market."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks import markets
from benchmarks.admissions import admit
from benchmarks.timing import Figure, in_turns

APPLICANTS, SCHOOLS, GRADES, CHOICES = 100_000, 100, 10, 12
# The lists name only these schools, which leaves 10,000 to compete for 10,800 seats at the others.
POPULAR, SEATS_IF_POPULAR, SEATS_OTHERWISE = 60, 150, 27
RULES = """
eligibility = "grade == programme.grade"

[values]
km = "distance(lat, lon, programme.lat, programme.lon)"
weight = "3 if free_meals else 1"

[families]
id = "family"
twins = "exceed"
order = "grade desc"

[[tier]]
name = "Looked after"
only = { looked_after = true }

[[tier]]
name = "Sibling"
only = "programme.institute in sibling_at or sibling_placed()"

[[tier]]
name = "Catchment"
only = "postcode in programme.catchment"

[[tier]]
name = "Within two kilometres"
only = "km <= 2"

[ranking]
by = ["km asc"]
ties = "lottery"
seed = "benchmark"
tickets = "weight"
"""
NEAREST = '[leftover]\nplace = "nearest"\ndistance = "km"\n'


def _places(random: np.random.Generator, count: int) -> pl.DataFrame:
    """Across a square of about 22 km, with 400 postcodes."""
    north, east = random.random((2, count))
    postcode = pl.Series((north * 20).astype(int) * 20 + (east * 20).astype(int))
    columns = {"lat": 51.4 + north / 5, "lon": -0.3 + east / 3}
    return pl.DataFrame(columns).with_columns(postcode="PC" + postcode.cast(pl.String))


def _write(folder: Path) -> Path:
    """About half of the applicants have a sibling who applies too, with the same list."""
    folder.mkdir()
    random, families = np.random.default_rng(5), APPLICANTS * 3 // 2
    family, grade = (
        random.integers(families, size=APPLICANTS),
        random.integers(GRADES, size=APPLICANTS),
    )
    schools = markets.skewed(families, POPULAR, CHOICES).wanted[family]
    school = np.arange(SCHOOLS).repeat(GRADES)
    seats = np.where(school < POPULAR, SEATS_IF_POPULAR, SEATS_OTHERWISE)
    market = markets.Market(seats, schools * GRADES + grade[:, None], np.zeros_like(schools))
    names = "School " + pl.int_range(SCHOOLS, eager=True).cast(pl.String)

    def some(share: float) -> np.ndarray:
        return np.where(random.random(APPLICANTS) < share, "yes", "no")

    _places(random, families)[family].with_columns(
        id=market.applicants,
        family="F" + pl.Series(family).cast(pl.String),
        grade=grade + 1,
        looked_after=some(0.01),
        free_meals=some(0.3),
        sibling_at=names.gather(schools[:, 0]).set(pl.Series(some(0.1) == "no"), None),
    ).write_csv(folder / "applicants.csv", float_precision=5)
    _places(random, SCHOOLS)[school].with_columns(
        programme=market.programmes,
        institute=names.gather(school),
        grade=np.tile(np.arange(1, GRADES + 1), SCHOOLS),
        seats=market.seats,
        catchment=pl.col("postcode") + "; " + pl.col("postcode").reverse(),
    ).write_csv(folder / "programmes.csv", float_precision=5)
    market.choices().drop("score").write_csv(folder / "choices.csv")
    (folder / "rules.toml").write_text(RULES)
    (folder / "nearest.toml").write_text(RULES + NEAREST)
    return folder


def figures(root: Path) -> Iterator[Figure]:
    plain_folder = markets.skewed(APPLICANTS, SCHOOLS * GRADES, CHOICES).write(root / "plain")
    folder = _write(root / "schools")

    def under(rules: str) -> tuple[float, float, float]:
        return admit(
            folder, "applicants", "choices", "--rules", folder / f"{rules}.toml", out=rules
        )

    plain, schools, nearest = in_turns(
        7, lambda: admit(plain_folder), lambda: under("rules"), lambda: under("nearest")
    )
    statuses = pl.read_csv(folder / "rules" / "allocation.csv")["status"]
    yield Figure("schools: the whole command", schools[0] / plain[0], 3, "× plain")
    yield Figure("schools: peak memory", schools[1], 700, "MB")
    yield Figure(
        "schools: unplaced before the nearest round", (statuses == "unplaced").sum(), None, ""
    )
    yield Figure("schools: with the nearest round", nearest[0] / schools[0], 2, "× without it")
    yield Figure("schools: the same, peak memory", nearest[1], 700, "MB")
