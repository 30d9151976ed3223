"""A small admission with awkward names, and what a browser would make of a printed page."""

from functools import cache
from html.parser import HTMLParser
from pathlib import Path

import polars as pl

import whogets

AWKWARD = {
    "007": "<script>alert(1)</script> & Co",
    "2": "{name} {0.__class__} {{ 7 * 7 }}",
    "3": '=HYPERLINK("x","y")',
    "4": "Ann\nLee",
    "5": "محمد علي",
    "6": "Eve \u202egnp\u2069.exe",
    "7": "<r>rich</r>",
}
AS_PRINTED = AWKWARD | {"4": "Ann Lee", "6": "Eve gnp.exe"}
SCHOOL = "</h1><i>שלום</i>"
OUR_TAGS = {"html", "meta", "link", "title", "style", "body", "section", "bdi", "b", "div", "p"}
OUR_TAGS |= {"h1", "table", "thead", "tbody", "tr", "th", "td", "span"}


@cache
def awkward_result():
    """Three are admitted to X, and the others wait."""
    names = list(AWKWARD.values())
    applicants = pl.DataFrame({"id": list(AWKWARD), "name": names, "<u>": names})
    applicants = applicants.with_columns(score=-pl.int_range(len(names)), choices=pl.lit("X"))
    programmes = pl.DataFrame({"programme": ["X"], "name": [SCHOOL], "seats": [3]})
    return whogets.admit(applicants, programmes, rules={"output": {"carry": ["<u>"]}})


class Printed(HTMLParser):
    """The text of each page, the rows of its tables, and the texts that are isolated."""

    def __init__(self, path):
        super().__init__()
        self.pages, self.rows, self.isolated, self._last_tag = [], [], [], None
        self.feed(Path(path).read_text("utf-8"))

    def handle_starttag(self, tag, _):
        assert tag in OUR_TAGS
        self._last_tag = tag
        if tag == "section":
            self.pages.append("")
            self.rows.append([])
        elif tag == "tr":
            self.rows[-1].append([])
        elif tag in ("td", "th"):
            self.rows[-1][-1].append("")

    def handle_endtag(self, _):
        self._last_tag = None

    def handle_data(self, data):
        if self.pages:
            self.pages[-1] += data
            if self.rows[-1] and self.rows[-1][-1]:
                self.rows[-1][-1][-1] += data.strip("\n")
        if self._last_tag == "bdi":
            self.isolated.append(data)
