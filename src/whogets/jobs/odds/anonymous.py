"""An admission with only what it takes to solve it: this is all that a cluster is sent.

That is arrays of numbers, unless there is a leftover round. Such a round ranks people at
programmes that they never listed, so it also needs its rules and the columns that they read.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

import polars as pl
from msgspec import structs

from whogets.common.text import fold_name
from whogets.jobs.admit.prepare.instance import Instance
from whogets.market.market import Market
from whogets.rules.criteria import Criteria
from whogets.rules.model import Pool, Ranking, Rules, Size, Tier
from whogets.rules.tree import Cell, Named, Node, cells_in, operations_in, walk
from whogets.tables.table import Column, Table

T = TypeVar("T")


def anonymous(instance: Instance) -> Instance:
    rules = _needed(instance.rules)
    return replace(instance, rules=rules, market=_as_read_by(_roots(rules), instance.market))


def personal_cells(instance: Instance) -> list[Cell]:
    """Where the leftover round's rules read an id, a name or a family, which are never sent."""
    cells = cells_in(*_roots(_needed(instance.rules)))
    market = instance.market
    return [
        cell
        for cell in cells
        if not cell.of_programme
        and fold_name(market.find(cell).column.name) in market.personal_headers
    ]


def _roots(rules: Rules) -> list[Node]:
    return [root for root, _ in Criteria(rules).in_force()]


def _needed(rules: Rules) -> Rules:
    """Built up from nothing, so that a new key of the rules is never sent by oversight."""
    ranking, nameless = rules.ranking, Pool(name="", seats=Size(rest=True))
    if not rules.places_leftover:
        return Rules(ranking=Ranking(ties=ranking.ties), pool=(nameless,) * len(rules.pools))
    needed = Rules(
        values=rules.values,
        scores=rules.scores,
        flags=rules.flags,
        eligibility=rules.eligibility,
        ranking=Ranking(by=ranking.by, ties=ranking.ties, blanks=ranking.blanks),
        tier=tuple(Tier(name="", only=tier.only) for tier in rules.tier),
        pool=tuple(structs.replace(nameless, only=pool.only, by=pool.by) for pool in rules.pools),
        leftover=rules.leftover,
        rounds=rules.rounds,
    )
    used = {node.name for node in walk(*_roots(needed)) if isinstance(node, Named)}

    def those_used(definitions: Mapping[str, T]) -> dict[str, T]:
        return {name: each for name, each in definitions.items() if name in used}

    return structs.replace(
        needed,
        values=those_used(rules.values),
        scores=those_used(rules.scores),
        flags=those_used(rules.flags),
    )


def _as_read_by(roots: list[Node], market: Market) -> Market:
    programme_ids, headers = _blanks(len(market.programme_ids)), {}
    of_applicants, of_programmes = {}, {}
    for cell in cells_in(*roots):
        if cell.of_programme:
            of_programmes[cell.name] = market.find(cell).column
        else:
            of_applicants[cell.name] = market.find(cell).column
    if operations_in("programme", *roots):
        programme_ids = _copied(market.programme_ids)
        if names := market.headers.get("programme_name"):
            of_programmes[names], headers["programme_name"] = market.programme_column(names), names
    return Market(
        applicant_ids=_blanks(len(market.applicant_ids)),
        programme_ids=programme_ids,
        applicants=_table(of_applicants, len(market.applicant_ids)),
        programmes=_table(of_programmes, len(market.programme_ids)),
        choices=_table({}, len(market.wanted)),
        starts=market.starts,
        wanted=market.wanted,
        headers=headers,
        first_round=market.first_round,
    )


def _table(columns: Mapping[str, Column], rows: int) -> Table:
    """Without the file's name, or the ids by which a joined column was looked up."""
    bare = (Column(name, column.codes, _copied(column.texts)) for name, column in columns.items())
    return Table("", None, tuple(bare), range(rows))


def _copied(texts: pl.Series) -> pl.Series:
    """A series may share its memory with texts that are not its own."""
    return pl.Series(texts.to_list(), dtype=pl.String)


def _blanks(count: int) -> pl.Series:
    return pl.repeat(None, count, dtype=pl.Null, eager=True)
