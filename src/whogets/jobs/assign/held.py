"""Seats that are fixed beforehand, such as those in an earlier `allocation.csv`."""

from typing import NamedTuple

import numpy as np

from whogets.common.arrays import Ints
from whogets.common.errors import Findings, Problem
from whogets.common.remedies import Remedy
from whogets.market.choices import applicant_numbers
from whogets.market.read import MarketAsRead
from whogets.market.roles import Roles
from whogets.market.seat_tables import read_about_applicants
from whogets.tables.read import Source
from whogets.tables.table import Table


class Held(NamedTuple):
    """By person and then by programme, each pair once."""

    person: Ints
    programme: Ints
    table: Table
    """The row that each came from."""

    def problem(self, message: str, seat: int, *remedies: Remedy) -> Problem:
        return self.table.problem(message, "held seat", row=seat, remedies=remedies)


NONE_HELD = Held(np.zeros(0, np.int64), np.zeros(0, np.int64), Table("", None, (), range(0)))


def read_held(source: Source, read: MarketAsRead, findings: Findings) -> Held:
    """A row with no programme holds nothing. Rows that can't be understood go to `findings`."""
    market, rules, catalogue = read
    roles = Roles(rules.columns)
    table = read_about_applicants(source, "held", roles.held_programme, rules, findings)
    named = roles.held_programme.require(roles.for_programme(table))
    table = table.take(np.flatnonzero(~named.blank()))
    who = roles.applicant.require(roles.for_applicant(table))
    if not len(table):
        public = "The table of held seats gives nobody a seat."
        findings.notice(table.problem("gives nobody a seat, so none is held.", "held seat"), public)
        return NONE_HELD
    what = catalogue.whole_ids(table, roles.held_programme.require(roles.for_programme(table)))
    person = applicant_numbers(table, who, market.applicant_ids, findings)
    found = np.array([catalogue.find(text) for text in what.texts])
    count = len(catalogue.ids)
    is_unknown = (found < 0) | (found >= count)
    table.report_texts(findings, "held seat", what, np.flatnonzero(is_unknown), catalogue.complaint)
    rows = np.flatnonzero((person >= 0) & ~what.spread(is_unknown))
    pairs = person[rows].astype(np.int64) * count + what.spread(found)[rows]
    pairs, firsts = np.unique(pairs, return_index=True)
    return Held(pairs // count, pairs % count, table.take(rows[firsts]))
