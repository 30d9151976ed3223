"""What the page calls the rule that has a given key."""

import re

from whogets.common.text import fold_name
from whogets.web.controls import Field, option
from whogets.web.rules import admissions, electives
from whogets.web.rules.parts import Choice, Entries, Group, Part
from whogets.web.rules.sections import Section

SECTIONS: dict[str, tuple[Section, ...]] = {
    "admit": admissions.SECTIONS,
    "assign": electives.SECTIONS,
}


def is_within(key: str, outer: str) -> bool:
    return key == outer or key.startswith((f"{outer}.", f"{outer}["))


def rule_fields(job: str) -> list[Field]:
    """The rules that have whole keys, as a remedy names them."""
    return [_field(part, section) for section in SECTIONS.get(job, ()) for part in section.parts]


def _field(part: Part, section: Section) -> Field:
    label = part.label or section.title
    if part.shape == "text":
        return Field(part.key, label)
    if part.shape == "ticks":
        return Field(part.key, label, kind="columns")
    return option(part.key, label, part.options if isinstance(part, Choice) else {})


def rule_label(job: str, key: str) -> str | None:
    """`pool[2].seats` is `Reserved seats: Pool 2, Seats`."""
    for section in SECTIONS.get(job, ()):
        for part in section.parts:
            if is_within(key, part.key):
                steps = [part.label, *_steps(part, key.removeprefix(part.key))]
                inner = ", ".join(filter(None, steps))
                return f"{section.title}: {inner}" if inner else section.title
        if any(is_within(part.key, key) for part in section.parts):
            return section.title
    return None


def _steps(part: Part, rest: str) -> list[str]:
    """The labels that lead from this part to the rest of a key."""
    if not rest:
        return []
    if isinstance(part, Entries):
        if numbered := re.fullmatch(r"\[([0-9]+)\](.*)", rest, re.DOTALL):
            rests = [_steps(kind, numbered[2]) for kind in part.kinds]
            return [f"{part.noun} {numbered[1]}", *max(rests, key=len)]
        own = [each for kind in part.kinds for each in kind.parts if f".{each.key}" == rest]
        if own and part.key in ("tier", "pool", "limit"):  # of all the entries, as `pool.seats`
            return [own[0].label]
        return [f"“{fold_name(name)}”" for name in rest.removeprefix(".").split(".")]
    if isinstance(part, Group):
        for inner in sorted(part.parts, key=lambda each: not each.key):
            if not inner.key or is_within(rest, f".{inner.key}"):
                after = rest.removeprefix(f".{inner.key}") if inner.key else rest
                return [inner.label, *_steps(inner, after)]
    return []
