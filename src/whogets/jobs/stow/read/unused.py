"""Look among the columns that nothing uses for one that could fill a role which has none."""

from functools import partial

from whogets.common.errors import Findings
from whogets.jobs.stow.read.roles import (
    AMOUNT,
    MEASURES,
    OF_ANOTHER_THING,
    OF_ANY_MEASURE,
    OF_MEASURE,
    QUANTITY,
    unit_of,
)
from whogets.jobs.stow.read.units import could_limit_weight
from whogets.tables.numbers import NO, YES
from whogets.tables.picking import Picked, Test, header_has
from whogets.tables.table import Column

_URGENCY = "priority|prio|urgent|urgency|rush|express|rank|importance"
_LEVELS = r"(?i)^(\d|10|low|medium|normal|high|urgent)?$"


def doubt_unused(packages: Picked, racks: Picked, findings: Findings) -> None:
    of_packages: dict[str, Test] = {
        "quantity": _could_be_quantities,
        "priority": _could_be_priorities,
        "zone": partial(_shares_words, racks, "rack_zone"),
    }
    if racks.has_values("max_volume"):
        of_packages["volume"] = _could_give_volumes
    for role in "weight_unit", "volume_unit":
        of_packages[role] = partial(_holds_other_units, racks, role.removesuffix("_unit"))
    packages.doubt_unused(of_packages, findings)

    of_racks: dict[str, Test] = {"rack_zone": partial(_shares_words, packages, "zone")}
    for measure in MEASURES:
        if racks.has_values(measure.limit):
            of_racks[measure.used] = partial(_could_measure, measure.name)
        elif measure.name != "volume" or packages.has_values("volume"):
            of_racks[measure.limit] = partial(_could_be_limits, packages, measure.name)
    racks.doubt_unused(of_racks, findings)


def _holds_amounts(column: Column) -> bool:
    """Half is enough: a column of limits may say `none` or `n/a` too."""
    filled = column.texts.filter(column.texts != "")
    amounts = filled.str.contains(AMOUNT).sum()
    return amounts >= len(filled) / 2 and filled.str.contains("[1-9]").any()


def _could_be_quantities(column: Column) -> bool:
    named_so = header_has(column, QUANTITY)
    return named_so and _holds_amounts(column) and not set(column.folded) <= {"", "1"}


def _could_give_volumes(column: Column) -> bool:
    gives_sizes = (
        header_has(column, "size|dimensions|length") and column.texts.str.contains(r"\d").any()
    )
    return gives_sizes or _could_measure("volume", column)


def _could_be_priorities(column: Column) -> bool:
    if len(set(column.folded) - {""}) < 2:
        return header_has(column, _URGENCY) and bool(column.blank().any())
    are_levels = column.texts.str.contains(_LEVELS).all()
    return header_has(column, _URGENCY) or (are_levels and not header_has(column, OF_ANOTHER_THING))


def _could_measure(measure: str, column: Column) -> bool:
    """Whether its header or its cells name this measure; or name none, and speak of room."""
    if not _holds_amounts(column):
        return False
    texts = [column.name, *column.texts.head(20)]
    named = {name for name, words in OF_MEASURE.items() if header_has(column, words)}
    named |= {name for name in ("weight", "volume") for text in texts if unit_of(text, name)}
    speaks_of_room = header_has(column, OF_ANY_MEASURE) or any("%" in text for text in texts)
    fits = measure in named if named else speaks_of_room
    return fits and not header_has(column, OF_ANOTHER_THING)


def _could_be_limits(packages: Picked, measure: str, column: Column) -> bool:
    if measure == "weight" and not header_has(column, OF_ANOTHER_THING):
        return _could_measure(measure, column) or could_limit_weight(column, packages)
    return _could_measure(measure, column)


def _holds_other_units(racks: Picked, measure: str, column: Column) -> bool:
    """Whether its cells are units, and not all the one that the racks' limit is in."""
    limit = racks.columns.get(f"max_{measure}")
    if limit is None or not header_has(column, "units?|uom") or len(column.texts) > 20:
        return False
    units = {unit_of(text, measure) for text in column.texts if text}
    return None not in units and len((units | {unit_of(limit.name, measure)}) - {None}) > 1


def _shares_words(other: Picked, zone_role: str, column: Column) -> bool:
    """With the other table's zones; or, if it has none, with a column that it doesn't use."""
    words = _words_in(column)
    zones = other.columns.get(zone_role)
    for candidate in [zones] if zones else other.unused():
        theirs = _words_in(candidate) if words else set()
        # One word all through both tables, such as the site's name, would keep nothing apart.
        if words & theirs and len(words | theirs) > 1:
            return True
    return False


def _words_in(column: Column) -> set[str]:
    words = column.texts.head(1000).str.to_lowercase()  # A storeroom has far fewer zones.
    return set(words.filter(words.str.contains(r"\p{L}"))) - YES - NO
