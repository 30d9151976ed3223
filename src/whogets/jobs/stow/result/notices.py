"""What a storekeeper should know about a put-away, which doesn't stop it."""

import numpy as np
import polars as pl

from whogets.common.arrays import Ints
from whogets.common.errors import Findings
from whogets.common.text import counted, did_you_mean, listed, quoted
from whogets.jobs.stow.prepare import Instance
from whogets.jobs.stow.solve.storeroom import NO_LIMIT, NO_RACK, NO_ZONE

_ZONES_NAMED = 5


def notice_racks_over_a_limit(instance: Instance, findings: Findings) -> None:
    racks = instance.racks
    over = ((racks.limits != NO_LIMIT) & (racks.used > racks.limits)).any(axis=0)
    if names := instance.racks_table["rack"].filter(pl.Series(over)).to_list():
        which = counted(len(names), "rack was", "racks were")
        findings.notice(f"{which} over a limit already, and took nothing: {listed(names)}.")


def notice_overflow_from_zones(instance: Instance, rack_of: Ints, findings: Findings) -> None:
    """A zone's overflow may be a mistake if it has no racks, or unzoned packages sit in them."""
    package_zone, rack_zone = instance.packages.zone, instance.racks.zone
    placed, zoned = rack_of != NO_RACK, package_zone != NO_ZONE
    zones_of_unzoned = rack_zone[rack_of[placed & ~zoned]]
    doubtful = np.isin(package_zone, zones_of_unzoned) | ~np.isin(package_zone, rack_zone)
    turns = np.flatnonzero(~placed & zoned & doubtful)
    zones, firsts, counts = np.unique(package_zone[turns], return_index=True, return_counts=True)

    for index in np.argsort(firsts)[:_ZONES_NAMED].tolist():
        row = instance.row_of_turn[turns[firsts[index]]]
        name = instance.packages_table["zone"][int(row)]
        overflow = f"{counted(int(counts[index]), 'package')} of the zone {quoted(name)} overflowed"
        if unzoned := int(np.count_nonzero(zones_of_unzoned == zones[index])):
            others = counted(unzoned, "unzoned package sits", "unzoned packages sit")
            findings.notice(
                f"{overflow}, while {others} in that zone. To keep its racks for its own packages, "
                "give the others a zone too."
            )
        else:
            known = instance.racks_table["zone"].drop_nulls().unique(maintain_order=True)
            hint = did_you_mean(name, known)
            findings.notice(f"{overflow}, because no rack is in that zone. {hint}".strip())
    if len(zones) > _ZONES_NAMED:
        findings.notice(f"the same goes for {counted(len(zones) - _ZONES_NAMED, 'more zone')}.")
