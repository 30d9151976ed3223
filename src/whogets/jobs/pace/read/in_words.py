"""How the form and the roster were read, in a few lines."""

from collections.abc import Mapping
from typing import Any

from whogets.common.text import quoted
from whogets.jobs.pace.read.people import fold_class
from whogets.tables.picking import Picked, columns_in_words


def reading(form: Picked, roster: Picked | None, class_code: str | None) -> list[tuple[str, str]]:
    lines = columns_in_words(form, roster) if roster else columns_in_words(form)
    classes = form.columns["class"].texts.to_list() if "class" in form.columns else []
    count = len(set(map(fold_class, classes)) - {""})
    counted = "the latest answer under each name"
    if class_code is not None:
        counted += f" in the class {quoted(class_code)}"
    elif count > 1:
        counted += f" in each of {count:,} classes"
    counted += ", by its time" if form.has_values("timestamp") else ", by its row"
    if not form.has_values("read"):
        counted += "; everyone has the whole book left"
    return [*lines, ("Counted", counted)]


def first_row(answer: Mapping[str, Any]) -> str:
    """`Ana (7B): pages a day 12; read already 40`."""
    who = answer["name"] or "No name"
    if answer["class"]:
        who += f" ({answer['class']})"
    parts = [f"pages a day {answer['pace'] or 'unclear'}"]
    if answer["read_answer"]:
        parts.append(f"read already {answer['read'] or 'unclear'}")
    return f"{who}: {'; '.join(parts)}"
