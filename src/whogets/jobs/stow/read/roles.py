"""The columns that packages and racks have, and the headers that they usually go by."""

import re
from typing import NamedTuple

from whogets.tables.headers import Role, words_of
from whogets.tables.picking import NO_USUAL_HEADER, header_has
from whogets.tables.table import Column


class Measure(NamedTuple):
    """Something that a rack can have a limit on."""

    name: str
    limit: str
    """The racks' column for the limit."""
    used: str
    """The racks' column for the stock that is there already."""

    @property
    def unit(self) -> str:
        """The column that gives its unit. A count has none."""
        return f"{self.name}_unit"


MEASURES = (
    Measure("packages", "capacity", "used"),
    Measure("weight", "max_weight", "used_weight"),
    Measure("volume", "max_volume", "used_volume"),
)

# Each unit as messages call it, and a pattern for its spellings.
_UNITS = {
    "weight": {
        "kg": "kgs?|kilos?|kilograms?",
        "g": "g|grams?",
        "t": "t|tonnes?|tons?",
        "lb": "lbs?|pounds?",
        "oz": "oz|ounces?",
    },
    "volume": {
        "m³": "m ?3|cbm|cubic met(?:re|er)s?",
        "l": "l|lit(?:re|er)s?|dm ?3",
        "cm³": "cm ?3|cc|ml",
        "ft³": "ft ?3|cu ?ft|cubic feet",
        "in³": "in ?3|cu ?in|cubic inches",
    },
}
_WEIGHT_UNIT = f"( in)? ({'|'.join(_UNITS['weight'].values())})"
_VOLUME_UNIT = f"( in)? ({'|'.join(_UNITS['volume'].values())})"
_WEIGHT, _VOLUME = "(weight|wt|mass|load)", "(volume|vol|cube)"
_COUNT = "(packages|parcels|items|pallets|slots|places|count)"
_NUMBER = "( ?(id|no|number|code))?"
_USED = "(used|current|existing|occupied)"
_ZONE = "((storage|required|temperature|temp|rack|package) )?zone"
_ANY_UNIT = "|".join(
    f"{unit}|{spellings}" for units in _UNITS.values() for unit, spellings in units.items()
)
AMOUNT = rf"(?i)^-?\d[\d., ]*(%|{_COUNT}|{_ANY_UNIT})?\.?$"
"""A cell that holds a number, with or without its unit."""
NAMES_NO_MEASURE = f"capacity( used)?|in use|{_USED}( ?capacity)?"
"""Headers that are taken for counts, but which people put over weights and volumes too."""
# Words that hint at what a column which nothing uses is about.
OF_MEASURE = {"packages": _COUNT, "weight": f"{_WEIGHT}|payload|swl|wll", "volume": _VOLUME}
OF_ANY_MEASURE = (
    f"{_USED}|in use|already|loaded|stock|on hand|full|fill(ed)?|free|available|remaining|left"
    "|spare|limit|max(imum)?|cap(acity)?"
)
OF_ANOTHER_THING = (
    "length|width|height|depth|distance|[cm]m|temp(erature)?|humidity|price|cost|value|date|year"
    "|days|aisle|row|bay|level|floor|shelf|tier|line|order|seq(uence)?|id|no|number|code|barcode"
)
QUANTITY = "qty|quantity|count|pieces|pcs|units|(number|no) of (packages|parcels|boxes|pallets)"


def _limit(measure: str, unit: str) -> str:
    worded = f"max(imum)? ?{measure}|{measure} ?(limit|capacity|max)"
    return f"({worded})({unit})?|(capacity|max|limit){unit}"


def _in_use(measure: str, unit: str) -> str:
    return f"({_USED} ?{measure}|{measure} ?(used|in use))({unit})?|({_USED}|in use){unit}"


def _there_already(measure: str, unit: str) -> str:
    there = "((already|currently) (loaded|stored|used|there)|loaded|stored|(in )?stock|on hand)"
    return f"({there} {measure}|{measure} {there})({unit})?|{there}{unit}"


PACKAGES = {
    "id": Role(
        "the package's id",
        f"id|(package|parcel|item|pallet|box|carton){_NUMBER}|tracking (id|no|number)|barcode",
        "id",
        likely=Column.is_distinct,
    ),
    "weight": Role(
        "the package's weight",
        f"((gross|package) )?(weight|wt|mass)({_WEIGHT_UNIT})?|kg|lbs?",
        "weight",
        likely=lambda column: column.is_numeric() + header_has(column, _WEIGHT),
    ),
    "priority": Role("the priority", "(priority|prio|urgency)( level)?", "priority"),
    "volume": Role(
        "the package's volume", f"(package )?{_VOLUME}({_VOLUME_UNIT})?|m3|cbm", "volume"
    ),
    "zone": Role("the package's zone", _ZONE, "zone"),
    "quantity": Role("the quantity of packages alike", NO_USUAL_HEADER, "quantity"),
    "weight_unit": Role("the unit of weight", NO_USUAL_HEADER, "weight_unit"),
    "volume_unit": Role("the unit of volume", NO_USUAL_HEADER, "volume_unit"),
}
RACKS = {
    "rack": Role(
        "the rack's id",
        f"id|(rack|shelf|bin|bay|location){_NUMBER}",
        "rack",
        likely=Column.is_distinct,
    ),
    "capacity": Role(
        "the rack's capacity", f"capacity( {_COUNT})?|max(imum)? ?{_COUNT}|slots|places", "capacity"
    ),
    "max_weight": Role("the rack's weight limit", _limit(_WEIGHT, _WEIGHT_UNIT), "max_weight"),
    "max_volume": Role("the rack's volume limit", _limit(_VOLUME, _VOLUME_UNIT), "max_volume"),
    "rack_zone": Role("the rack's zone", _ZONE, "zone"),
    "used": Role(
        "the count of packages there already",
        f"used|occupied|in use|{_USED} ?({_COUNT}|capacity)|({_COUNT}|capacity) used",
        "used",
    ),
    "used_weight": Role("the weight there already", _in_use(_WEIGHT, _WEIGHT_UNIT), "used_weight"),
    "used_volume": Role("the volume there already", _in_use(_VOLUME, _VOLUME_UNIT), "used_volume"),
    "rack_weight_unit": Role("the unit of weight", NO_USUAL_HEADER, "weight_unit"),
    "rack_volume_unit": Role("the unit of volume", NO_USUAL_HEADER, "volume_unit"),
}
FURTHER_HEADERS = {
    "id": "sku|sscc|lpn|(product|article|part)( (id|no|number|code))?",
    "weight": f"((unit|item) weight|weight (each|per (unit|item|package)))({_WEIGHT_UNIT})?",
    "max_weight": f"(swl|wll|safe working load|(max(imum)? )?payload)({_WEIGHT_UNIT})?",
    "used_weight": _there_already(_WEIGHT, _WEIGHT_UNIT),
    "used_volume": _there_already(_VOLUME, _VOLUME_UNIT),
}
"""These count only where a role's usual headers find nothing."""


def unit_of(header: str, measure: str) -> str | None:
    """The unit of `weight` or `volume` that a header or a cell ends with, if it does."""
    for unit, spellings in _UNITS[measure].items():
        if re.search(f"(^| )({spellings})$", re.sub(r"^[\d ]+", "", words_of(header))):
            return unit
    return None
