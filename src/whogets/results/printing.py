"""HTML to print, a page at a time. It has no scripts, and users' text is only ever text."""

import html
import re
from collections.abc import Iterable
from pathlib import Path
from typing import IO

_STYLE = Path(__file__).with_name("templates") / "print.css"
_RIGHT_TO_LEFT = "\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff"
_RIGHT_TO_LEFT += "\U0001e800-\U0001efff"
_RIGHT_TO_LEFT_WORDS = re.compile(
    f"[{_RIGHT_TO_LEFT}](?:[-{_RIGHT_TO_LEFT}0-9 '\"\u200c\u200d]*[{_RIGHT_TO_LEFT}0-9])?"
)


def escaped(text: str) -> str:
    return html.escape(text, quote=False)


def isolated(text: str) -> str:
    """A user's text, whose direction is its own and never spills onto its neighbours."""
    return f"<bdi>{escaped(text)}</bdi>"


def sentence(text: str) -> str:
    """Our words with users' among them. A right-to-left name would pull in the numbers after it."""
    if text.isascii():
        return escaped(text)
    return _RIGHT_TO_LEFT_WORDS.sub(r"<bdi>\g<0></bdi>", escaped(text))


def write_pages(title: str, pages: Iterable[str], stream: IO[bytes]) -> None:
    """Each page is a `<section>`, and begins a new sheet of paper."""
    from whogets.results.report import policy_hash

    style = _STYLE.read_text("utf-8")
    # Browsers then run nothing and fetch nothing, in case the escaping should ever fail.
    policy = f"default-src 'none'; img-src data:; style-src {policy_hash(style)}; base-uri 'none'"
    head = (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<link rel="icon" href="data:,">\n<title>{escaped(title)}</title>\n'
        f"<style>{style}</style>\n<body>\n"
    )
    stream.write(head.encode())
    for page in pages:
        stream.write(page.encode())
    stream.write(b"</body>\n</html>\n")
