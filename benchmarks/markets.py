"""Made-up markets, seeded, and the files that each benchmark reads."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

CATEGORIES = {"GEN": 0.40, "OBC": 0.30, "SC": 0.14, "ST": 0.06, "EWS": 0.10}
RESERVED = {"OBC": "27%", "SC": "15%", "ST": "7.5%", "EWS": "10%"}
_WOMEN = '[[pool.minimum]]\nname = "women"\nseats = "30%"\nonly = { female = true }\n'
POOL_RULES = f'[[pool]]\nname = "OPEN"\nseats = "rest"\n{_WOMEN}' + "".join(
    f'[[pool]]\nname = "{name}"\nseats = "{share}"\nonly = {{ category = "{name}" }}\n'
    f'unfilled = "OPEN"\n{_WOMEN}'
    for name, share in RESERVED.items()
)


@dataclass(frozen=True)
class Market:
    seats: np.ndarray
    wanted: np.ndarray
    """Applicant by place on their list."""
    scores: np.ndarray
    """The same shape, in thousandths."""

    @property
    def applicants(self) -> pl.Series:
        return _ids("A", len(self.wanted))

    @property
    def programmes(self) -> pl.Series:
        return _ids("P", len(self.seats))

    def choices(self) -> pl.DataFrame:
        count, each = self.wanted.shape
        return pl.DataFrame(
            {
                "applicant": self.applicants.gather(np.arange(count).repeat(each)),
                "programme": self.programmes.gather(self.wanted.ravel()),
                "rank": np.tile(np.arange(1, each + 1, dtype=np.int16), count),
                "score": self.scores.ravel() / 1000,
            }
        )

    def write(self, folder: Path) -> Path:
        """The three tables, and the same market in the C solver's form."""
        folder.mkdir()
        self.applicants.alias("id").to_frame().write_csv(folder / "applicants.csv")
        programmes = pl.DataFrame({"programme": self.programmes, "seats": self.seats})
        programmes.write_csv(folder / "programmes.csv")
        self.choices().write_csv(folder / "choices.csv", float_precision=3)
        sizes = [len(self.wanted), len(self.seats), self.wanted.shape[1]]
        pairs = np.stack((self.wanted, self.scores.max() - self.scores), axis=2).ravel()
        np.concatenate((sizes, self.seats, pairs), dtype=np.int32).tofile(folder / "market.bin")
        return folder

    def write_shuffled(self, path: Path) -> None:
        self.choices().sample(fraction=1, shuffle=True, seed=1).write_csv(path, float_precision=3)

    def write_wide(self, path: Path) -> None:
        columns = {"id": self.applicants, "score": self.scores[:, 0] / 1000}
        for place, wanted in enumerate(self.wanted.T, 1):
            columns[f"choice {place}"] = self.programmes.gather(wanted)
        pl.DataFrame(columns).write_csv(path, float_precision=3)

    def write_european(self, path: Path) -> None:
        with path.open("wb") as file:
            file.write(b"Choices for 2027;;;\r\n;;;\r\n")
            style = {"separator": ";", "decimal_comma": True, "line_terminator": "\r\n"}
            self.choices().write_csv(file, float_precision=3, **style)

    def write_groups(self, path: Path) -> None:
        """Applicants with a category and a sex, for `POOL_RULES`."""
        random, count = np.random.default_rng(2), len(self.wanted)
        category = random.choice(list(CATEGORIES), count, p=list(CATEGORIES.values()))
        female = np.where(random.random(count) < 0.3, "yes", "no")
        pl.DataFrame({"id": self.applicants, "category": category, "female": female}).write_csv(
            path
        )

    def write_withdrawals(self, path: Path) -> None:
        leaving = self.applicants.sample(fraction=0.1, seed=3).alias("applicant")
        leaving.to_frame().with_columns(response=pl.lit("withdraw")).write_csv(path)


def _ids(prefix: str, count: int) -> pl.Series:
    return prefix + pl.int_range(1, count + 1, eager=True).cast(pl.String)


def skewed(applicants: int, programmes: int, each: int) -> Market:
    """The nth programme is 1/n^0.8 as popular as the first, and there are seats for 60%.

    A score is the applicant's own ability (0 to 70) plus a part for that choice (0 to 30).
    """
    random = np.random.default_rng(1)
    popularity = np.arange(1, programmes + 1) ** -0.8
    popularity /= popularity.sum()
    wanted = np.empty((each, applicants), np.int32)
    for place in range(each):
        again = np.arange(applicants)
        while len(again):
            wanted[place, again] = random.choice(programmes, len(again), p=popularity)
            again = again[(wanted[:place, again] == wanted[place, again]).any(axis=0)]
    scores = random.integers(70_000, size=(applicants, 1), dtype=np.int32)
    scores = scores + random.integers(30_000, size=(applicants, each), dtype=np.int32)
    return Market(_shared_out(applicants * 6 // 10, programmes), wanted.T.copy(), scores)


def chain(length: int) -> Market:
    """One applicant too many displaces the next, who displaces the next, to the end."""
    first = np.arange(length + 1) % length
    scores = np.tile([1000, 2000], (length + 1, 1))
    scores[-1] = [1500, 0]
    scores[-2, 1] = 0
    return Market(np.ones(length, int), np.stack((first, (first + 1) % length), axis=1), scores)


def one_seat_short(applicants: int, programmes: int) -> Market:
    """Full lists, so that whoever is left out has to be turned away everywhere."""
    random = np.random.default_rng(1)
    wanted = random.random((applicants, programmes)).argsort(axis=1)
    scores = random.integers(100_000, size=wanted.shape)
    return Market(_shared_out(applicants - 1, programmes), wanted, scores)


def _shared_out(seats: int, programmes: int) -> np.ndarray:
    return seats // programmes + (np.arange(programmes) < seats % programmes)


def classic_admissions(colleges: int = 25, students: int = 10_000) -> str:
    random = np.random.default_rng(1)
    lines = [f"{colleges} {students}", " ".join(["120"] * colleges)]
    for student in range(1, students + 1):
        choices = ",".join(f"C-{c + 1}" for c in random.choice(colleges // 2, 3, replace=False))
        lines.append(f"Student-{student},{random.integers(10_001) / 100:.2f},{choices}")
    return "\n".join(lines) + "\n"
