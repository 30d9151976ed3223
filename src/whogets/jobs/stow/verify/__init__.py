"""Prove a put-away right from the cleaned tables and the rules.

Each property is one function, which yields a witness for each failure.
"""

from collections.abc import Mapping
from typing import Any

import polars as pl

from whogets.common.checks import Check, judged
from whogets.jobs.stow.verify.claims import CLAIMED, Claims
from whogets.jobs.stow.verify.facts import Facts
from whogets.jobs.stow.verify.replay import fit_followed, nothing_left_out_fits

__all__ = ["CLAIMED", "check_placements"]


def check_placements(
    packages: pl.DataFrame,
    racks: pl.DataFrame,
    rules: Mapping[str, Any],
    placements: pl.DataFrame,
    use: pl.DataFrame,
) -> list[Check]:
    """`placements` has the `CLAIMED` columns, and `use` is the racks as they were published."""
    claims = Claims(Facts(packages, racks, rules["priority_order"]), placements)
    checks = [
        judged("each package once", claims.each_package_once()),
        judged("limits", claims.no_limit_is_passed()),
        judged("zones", claims.zones_hold()),
        judged("positions", claims.positions_follow_turns()),
        judged("overflow fits nowhere", nothing_left_out_fits(claims)),
    ]
    if rules["fit"] != "optimal":
        checks.append(judged(f"{rules['fit']} fit", fit_followed(claims, rules["fit"])))
    return [*checks, judged("use of racks", claims.use_is_true(use))]
