"""The library names options and rules as a command or a file spells them. A page has labels."""

import re

from whogets.web.controls import Field
from whogets.web.jobs import Job
from whogets.web.rule_rows import NOTHING
from whogets.web.rules_form import FIELDS, ROWS

_QUOTED = r'"[^"]*"'
_VALUE = rf"{_QUOTED}|\[(?:{_QUOTED}|[^\]])*\]"
_MENTION = re.compile(
    rf"{_QUOTED}"  # Someone's own text is passed over, whatever it looks like.
    r"|(?P<verb>\bset:? )?(?:"
    rf"(?<![\w-])--(?P<column>column (?=\w+=))?(?P<option>[a-z][\w-]*)"
    rf'(?:[= ](?P<given>(?<==){_QUOTED}|"[.,]"|\w+-first))?'
    rf"|(?:\[(?P<section>\w+)\] )?(?P<key>\w+) = (?P<value>{_VALUE}))"
)
_OTHERS = {"column": "Columns", "xlsx": "Make an Excel workbook too"}


def in_labels(text: str, job: Job) -> str:
    """Each mention of a setting that the job's form has, as the form calls it."""
    others = [Field(key, label) for key, label in _OTHERS.items()]
    others += [Field(slot.key, slot.label) for slot in job.slots]
    fields = [*job.settings, *job.columns, *(_rules() if job.has_rules else ()), *others]

    def reworded(found: re.Match[str]) -> str:
        name = (found["option"] or found["key"] or "").replace("-", "_")
        if found["section"] or found["column"]:
            name = f"{found['section'] or 'columns'}.{name}"
        name = "class_code" if name == "class" else name
        field = next((f for f in fields if name in (f.key, f.key.partition(".")[2])), None)
        if not name or field is None:
            return found[0]
        value = (found["given"] or found["value"] or "...").strip("[]") or f"“{NOTHING}”"
        label = f"{'set ' * bool(found['verb'])}“{field.label}”"
        if "..." in value:
            return label
        words = field.options.get(value.strip('"'))
        return f"{label} {'to' if found['verb'] else 'set to'} {f'“{words}”' if words else value}"

    return _MENTION.sub(reworded, text)


def label_of(key: str) -> str:
    """Where the form has a key of the rules, such as `pool[2].seats`."""
    for field in _rules():
        if found := re.fullmatch(rf"{re.escape(field.key)}(?:\[(\d+)\])?(?:\..*)?", key):
            # The first pool is the open one, which has no line.
            line = int(found[1] or 0) - (field.key == "pool")
            return field.label + f", line {line}" * (line > 0)
    return key


def _rules() -> list[Field]:
    return [*FIELDS, *(Field(rows.key, rows.title) for rows in ROWS)]
