"""Made-up tables whose every name would do harm if it were taken for anything but text."""

import polars as pl

NAMES = [
    "<script>alert(1)</script>",
    '"><img src=x onerror=alert(2)>',
    "=1+1",
    "O'Neil & {{ 7*7 }}",
    "שלום مرحبا",
    "<r><t>rich</t></r>",
]
MARK = "<b>mark</b>"


def admission():
    return {
        "applicants": pl.DataFrame({"id": NAMES, "name": NAMES, MARK: range(6), "choice 1": NAMES}),
        "programmes": pl.DataFrame({"programme": NAMES, "seats": 1}),
        "rules": {
            "ranking": {"by": [f"{MARK} desc"], "ties": "lottery", "seed": NAMES[0]},
            "pool": [{"name": NAMES[1], "seats": "rest"}],
        },
    }


def put_away():
    packages = {"id": NAMES, "weight": [1, 1, 1, 1, 1, 99], "priority": 1, "zone": NAMES}
    racks = {"rack": NAMES, "max_weight": 5, "zone": NAMES}
    return {"packages": pl.DataFrame(packages), "racks": pl.DataFrame(racks)}


def reading():
    form = pl.DataFrame({"name": NAMES, "pages per day": range(6), "class": NAMES[0]})
    return {"responses": form, "pages": 30, "days": 10, "class_code": NAMES[0]}


JOBS = {"admit": admission, "stow": put_away, "pace": reading}
