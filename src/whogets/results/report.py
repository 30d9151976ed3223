"""An outline as HTML: `report.html`, which needs no network or scripts, and a notebook's view."""

import base64
import hashlib
import html
from pathlib import Path

import jinja2
import polars as pl
from markupsafe import Markup

from whogets.results.csv import as_text
from whogets.results.outline import Listing, Outline
from whogets.results.plain import SCREEN_ROWS
from whogets.results.run import Run

_TEMPLATES = Path(__file__).with_name("templates")
_TABLE_BYTES = 1_900_000  # for all tables together, so that any report can be sent by email
_SHORTEST_ROW_BYTES = 20
_ALIGNED_DECIMALS = 3  # 94.0 lines up under 90.1, but many zeros would only be noise.
_JINJA = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_TEMPLATES),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    optimized=False,  # Each template is compiled once and used once.
)
_JINJA.filters |= {"commas": "{:,}".format, "kind": lambda part: type(part).__name__}


def report_html(outline: Outline, run: Run) -> str:
    style, script = _text("base.css") + _text("report.css"), _text("report.js")
    # Browsers run only what has these hashes, in case the escaping should ever fail.
    policy = f"default-src 'none'; img-src data:; style-src {policy_hash(style)}; "
    policy += f"script-src {policy_hash(script)}; base-uri 'none'; form-action 'none'"
    assets = {"style": Markup(style), "script": Markup(script), "policy": policy}
    return _render("report.html", outline, run, _Rows(None), **assets)


def report_body(outline: Outline, run: Run) -> str:
    return _render("report_body.html", outline, run, _Rows(None))


def notebook_html(outline: Outline, run: Run) -> str:
    return _render("notebook.html", outline, run, _Rows(SCREEN_ROWS))


def _render(template: str, outline: Outline, run: Run, rows: "_Rows", **more: str) -> str:
    page = _JINJA.get_template(template)
    return page.render(outline=outline, run=run, verdict=run.verdict, rows=rows, **more)


def _text(name: str) -> str:
    return (_TEMPLATES / name).read_text("utf-8")


def policy_hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


class _Rows:
    """Writes the rows of one page's tables, for as long as the page has room."""

    def __init__(self, most_rows: int | None) -> None:
        self._most_rows, self._room = most_rows, _TABLE_BYTES

    def __call__(self, listing: Listing) -> list[Markup]:
        most = self._most_rows or listing.most_rows or self._room // _SHORTEST_ROW_BYTES
        frame, rows = listing.frame.head(most), []
        # End tags are optional in a table, and would be two fifths of a national report.
        tags = ["<td>" if dtype.is_numeric() else "<td class=text>" for dtype in frame.dtypes]
        for index in range(len(tags)):
            if frame.dtypes[index].is_numeric():
                break
            tags[index] = "<th>"
        for index in map(frame.get_column_index, listing.key_columns):
            tags[index] = "<td class=key>"
            if not frame.dtypes[index].is_numeric():
                tags[index] = '<td class="text key">'
        for cells in zip(*map(_shown, frame), strict=True):
            row = "<tr>" + "".join(tag + cell for tag, cell in zip(tags, cells, strict=True))
            if (size := len(row.encode())) > self._room:
                break
            self._room -= size
            rows.append(Markup(row))
        return rows


def _shown(cells: pl.Series) -> list[str]:
    if cells.dtype.is_integer():
        return ["" if count is None else f"{count:,}" for count in cells.to_list()]
    if isinstance(cells.dtype, pl.Decimal) and cells.dtype.scale <= _ALIGNED_DECIMALS:
        return cells.cast(pl.String).fill_null("").to_list()
    return [html.escape(text) for text in as_text(cells.to_frame()).to_series().to_list()]
