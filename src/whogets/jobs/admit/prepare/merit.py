"""The ranking: its keys, its lotteries, and the blanks that it can't rank."""

import hashlib
from collections.abc import Iterator

import numpy as np

from whogets.common.arrays import Bools, Ints
from whogets.common.errors import Findings
from whogets.common.ranks import Ranks, in_turn, ranks_of
from whogets.common.text import quoted
from whogets.market.market import Market
from whogets.market.values import Criteria, Pairs, depends_on
from whogets.rules.model import Ranking, Rules


def lottery_number(ranking: Ranking, applicant: str, programme: str) -> bytes:
    """The lower wins. It rests on nothing but the seed and the ids, so anyone can recompute it."""
    parts = [ranking.seed or "", applicant]
    parts += [programme] if ranking.ties == "lottery-per-programme" else []
    return hashlib.sha256("\n".join(parts).encode()).digest()


def is_one_list(market: Market, rules: Rules) -> bool:
    """Whether the ranking is the same at every programme."""
    varies = any(depends_on(market, rules, key.name) for key in rules.ranking.keys)
    return not varies and rules.ranking.ties != "lottery-per-programme"


def ranks(criteria: Criteria) -> Ranks:
    """Each pair's rank. What ties are left go to the lower id, or stay together."""
    return in_turn(_keys(criteria), len(criteria.pairs))


def _keys(criteria: Criteria) -> Iterator[Ranks]:
    ranking = criteria.rules.ranking
    for key in ranking.keys:
        values, index = criteria.quantity(key.name)
        yield ranks_of(values.units, descending=key.descending, last=values.blank).take(index)
    if ranking.ties == "lottery":
        yield _draw(criteria.per_applicant).take(criteria.pairs.applicant)
    elif ranking.ties == "lottery-per-programme":
        yield _draw(criteria)


def _draw(criteria: Criteria) -> Ranks:
    market, pairs, ranking = criteria.market, criteria.pairs, criteria.rules.ranking
    applicants, programmes = market.applicant_ids.to_list(), market.programme_ids.to_list()
    each = zip(pairs.applicant.data, pairs.programme.data, strict=True)
    digests = (lottery_number(ranking, applicants[a], programmes[p]) for a, p in each)
    order = np.fromiter(digests, "S32", len(pairs)).argsort()
    places = np.empty(len(pairs), np.int32)
    places[order] = np.arange(len(pairs))
    return Ranks(places, max(len(pairs), 1))


def report_blanks(criteria: Criteria, competing: Bools, findings: Findings) -> None:
    """Report each blank cell that leaves one of these pairs unranked."""
    for key in criteria.rules.ranking.keys:
        values, codes = criteria.quantity(key.name)
        blank = np.flatnonzero(values.blank[codes] & competing)
        _report_cells(criteria, criteria.pairs.take(blank), key.name, key.name, findings)


def _report_cells(whole: Criteria, pairs: Pairs, name: str, key: str, findings: Findings) -> None:
    market = whole.market
    if (weights := whole.rules.score(name)) is not None:
        criteria = Criteria(market, whole.rules, pairs)
        for part, weight in weights.items():
            counts = criteria.quantity(part).spread().blank & (
                criteria.given(weight.value).units != 0
            )
            _report_cells(whole, pairs.take(np.flatnonzero(counts)), part, key, findings)
    elif len(pairs):
        rows_of, column = market.value_column(name)
        table = market.applicants if rows_of == "applicant" else market.choices
        rows: Ints | None = pairs.applicant if rows_of == "applicant" else pairs.choice
        assert rows is not None
        needs = "the ranking" if name == key else f"the ranking's {quoted(key)}"
        message = (
            f"is blank, and {needs} needs it. Fill it in, or set "
            '[ranking] blanks = "last" or "ineligible".'
        )
        table.report(
            findings,
            "blank",
            column,
            np.unique(rows[rows >= 0]),
            lambda _: message,
            ("ranking.blanks", "last"),
        )
