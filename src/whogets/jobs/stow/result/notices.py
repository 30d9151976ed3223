"""What a storekeeper should know about a put-away, which doesn't stop it."""

import numpy as np
import polars as pl

from whogets.common.arrays import Ints
from whogets.common.errors import Findings
from whogets.common.text import counted, did_you_mean, listed, quoted
from whogets.jobs.stow.prepare import Stock
from whogets.jobs.stow.solve.storeroom import ANY_GROUP, NO_LIMIT, NOWHERE

_ZONES_NAMED = 5


def notice_racks_over_a_limit(stock: Stock, findings: Findings) -> None:
    limits, used, _ = stock.bins
    over = ((limits != NO_LIMIT) & (used > limits)).any(axis=0)
    if names := stock.racks["rack"].filter(pl.Series(over)).to_list():
        which = counted(len(names), "rack was", "racks were")
        findings.notice(f"{which} over a limit already, and took nothing: {listed(names)}.")


def notice_zone_troubles(stock: Stock, homes: Ints, findings: Findings) -> None:
    wanted, offered = stock.items.group, stock.bins.group
    stranded = np.flatnonzero((homes == NOWHERE) & (wanted != ANY_GROUP))
    zones, first, counts = np.unique(wanted[stranded], return_index=True, return_counts=True)
    guests = offered[homes[(homes != NOWHERE) & (wanted == ANY_GROUP)]]
    troubled = np.flatnonzero(np.isin(zones, guests) | ~np.isin(zones, offered))
    for each in troubled[np.argsort(first[troubled])][:_ZONES_NAMED].tolist():
        name = stock.packages["zone"][int(stock.order[stranded[first[each]]])]
        lost = f"{counted(int(counts[each]), 'package')} of the zone {quoted(name)} overflowed"
        if sitting := int(np.count_nonzero(guests == zones[each])):
            others = counted(sitting, "unzoned package sits", "unzoned packages sit")
            findings.notice(
                f"{lost}, while {others} in that zone. To keep its racks for its own packages, "
                "give the others a zone too."
            )
        else:
            hint = did_you_mean(name, stock.racks["zone"].drop_nulls().unique(maintain_order=True))
            findings.notice(f"{lost}, because no rack is in that zone. {hint}".strip())
    if (more := len(troubled) - _ZONES_NAMED) > 0:
        findings.notice(f"the same goes for {counted(more, 'more zone')}.")
