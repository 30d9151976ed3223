"""The rules, read afresh from the cleaned tables.

The job works all of this out too, in its own way. Doing it twice is the point: a check that
borrowed the job's clashes or limits would only agree with its mistakes.
"""

from collections.abc import Iterable
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from whogets.checking.texts import items_in
from whogets.checking.values import Cases, Evaluator
from whogets.common.arrays import Bools, Ints, owners, runs, starts_of
from whogets.common.text import fold, quoted
from whogets.market.market import Market
from whogets.market.parts import headers_in
from whogets.rules.criteria import Criteria, LimitCriteria
from whogets.rules.model import Rules
from whogets.rules.tree import Cell, Constant, walk
from whogets.tables.table import Column

UNLISTED = 0
"""The rank of a seat that its holder didn't ask for."""
_NO_MOST = np.iinfo(np.int64).max
_PAIRS_IN_A_BLOCK = 1 << 17


class Sets:
    """Sets of programmes, each with a name. A programme may be in any number of them."""

    def __init__(self, named: Iterable[tuple[str, list[int]]], programmes: int) -> None:
        sets = list(named)
        self.names = [name for name, _ in sets]
        self.members = [members for _, members in sets]
        member = np.fromiter(chain.from_iterable(self.members), np.int64)
        sizes = np.array([len(members) for members in self.members], np.int64)
        self._sets = owners(starts_of(sizes))[np.argsort(member, kind="stable")]
        self._starts = starts_of(np.bincount(member, minlength=programmes))

    def of(self, programmes: Ints) -> tuple[Ints, Ints]:
        """For each set that each of these is in: which of them it is, and which set."""
        first, stop = self._starts[programmes], self._starts[programmes + 1]
        return np.arange(len(programmes)).repeat(stop - first), self._sets[runs(first, stop)]


class Limit(NamedTuple):
    name: str
    sets: Sets
    least: Ints
    most: Ints
    """Each set's."""
    counts: Bools
    """Whose seats count."""

    def seats_given(self, who: Ints, programme: Ints) -> Ints:
        _, sets = self.sets.of(programme[self.counts[who]])
        return np.bincount(sets, minlength=len(self.least))


class Choices(NamedTuple):
    """Everybody's list, end to end."""

    starts: Ints
    programme: Ints
    rank: Ints
    is_open: Bools


class LastResort(NamedTuple):
    group: Ints
    """Each person's."""
    is_open: Bools
    """By group and programme: where its people may be put without having asked."""


class Facts:
    def __init__(self, market: Market, rules: Rules) -> None:
        self.market, self._criteria, self._evaluator = market, Criteria(rules), Evaluator(market)
        self.people, self.programmes = len(market.applicant_ids), len(market.programme_ids)
        self.goal, self.allows_unlisted = rules.assign.goal, rules.assign.unlisted == "last"
        self._may_close = rules.assign.below_minimum == "close"
        self._everyone = Cases.anywhere(np.arange(self.people))
        each = self._evaluator.number(self._criteria.each, self._everyone)
        self.each: Ints = np.minimum(each.units // 10**each.scale, self.programmes).astype(np.int64)

        if rules.input.seats is None:
            self.seats = self._counts(market.headers["seats"])
        else:
            self.seats = np.full(self.programmes, rules.input.seats)
        self.minimum = np.zeros(self.programmes, np.int64)
        if header := market.headers.get("minimum"):
            self.minimum = self._counts(header)
        limits = zip(rules.limit, self._criteria.limits, strict=True)
        self.limits = [self._limit(limit.name, criteria) for limit, criteria in limits]

        assert market.ranks is not None, "the choices were read for this job"
        who, wanted = owners(market.starts), market.wanted.astype(np.int64)
        is_open = self._holds(Cases(who, wanted, np.arange(len(wanted))))
        self.choices = Choices(market.starts, wanted, market.ranks.astype(np.int64), is_open)
        # The last entry is beyond every pair, so that a search always lands on one.
        pairs = np.append(self.pair(who, wanted), self.people * self.programmes)
        self._choice_order = np.argsort(pairs)
        self._listed_pairs = pairs[self._choice_order]

    def name(self, who: int) -> str:
        return quoted(self.market.applicant_ids[int(who)])

    def place(self, programme: int) -> str:
        return quoted(self.market.programme_ids[int(programme)])

    def pair(self, who: Ints, programme: Ints) -> Ints:
        """One number for a person at a programme."""
        return who.astype(np.int64) * self.programmes + programme.astype(np.int64)

    def rank(self, who: Ints, programme: Ints) -> Ints:
        choice = self._choice(who, programme)
        rank = np.full(len(who), UNLISTED)
        rank[choice >= 0] = self.choices.rank[choice[choice >= 0]]
        return rank

    def eligible(self, who: Ints, programme: Ints) -> Bools:
        return self._holds(Cases(who, programme, self._choice(who, programme)))

    def reaches_minimum(self, filled: Ints) -> Bools:
        """Whether each programme may have so few people."""
        enough: Bools = (filled >= self.minimum) | ((filled == 0) & self._may_close)
        return enough

    @property
    def is_plain(self) -> bool:
        """Whether there is one seat each, and neither a limit nor a minimum that could matter."""
        any_size = all(self.reaches_minimum(np.full(self.programmes, n)).all() for n in (0, 1))
        return any_size and not self.limits and bool((self.each <= 1).all())

    @property
    def has_clashes(self) -> bool:
        return len(self.clashes.names) > self.programmes

    @cached_property
    def clashes(self) -> Sets:
        """Nobody has two seats in one of these sets. Each programme is one by itself too."""
        sets = self._each_by_itself()
        for cell in self._criteria.distinct:
            column = self.market.find(cell).column
            sets += _sharing(column, [items_in(text) for text in column.cells()])
        if len(parts := headers_in(self.market.headers.get("programme"))) > 1:
            sets += _sharing_a_cell(self.market.programme_column(parts[0]))
        return Sets(sets, self.programmes)

    @cached_property
    def kinds(self) -> Ints:
        """A number for each person, which those share who count towards the same limits."""
        return self._alike([limit.counts for limit in self.limits])[1]

    @cached_property
    def last_resort(self) -> LastResort:
        """Eligibility is worked out once for all who have the same cells in its columns.

        Rules that allow a last resort can't use the values of a choice, so it holds for their
        own choices too.
        """
        root = self._criteria.eligibility
        found = [self.market.find(n) for n in (walk(root) if root else ()) if isinstance(n, Cell)]
        examples, alike = self._alike([f.column.codes for f in found if f.row_for == "applicant"])
        groups: dict[bytes, int] = {}
        of_examples = []
        everywhere, step = np.arange(self.programmes), _PAIRS_IN_A_BLOCK // self.programmes + 1
        for first in range(0, len(examples), step):
            some = examples[first : first + step]
            cases = Cases.unlisted(some.repeat(self.programmes), np.tile(everywhere, len(some)))
            for row in self._holds(cases).reshape(len(some), -1):
                of_examples.append(groups.setdefault(row.tobytes(), len(groups)))
        is_open = np.array([np.frombuffer(row, bool) for row in groups])
        return LastResort(np.array(of_examples)[alike], is_open)

    def _alike(self, traits: list[Ints]) -> tuple[Ints, Ints]:
        """A person for each distinct combination of these traits, and everybody's combination."""
        examples, alike = np.zeros(1, np.int64), np.zeros(self.people, np.int64)
        for trait in traits:
            both = alike * (int(trait.max()) + 1) + trait.astype(np.int64)
            _, examples, alike = np.unique(both, return_index=True, return_inverse=True)
        return examples, alike

    def _holds(self, cases: Cases) -> Bools:
        return self._evaluator.holds(self._criteria.eligibility, cases)

    def _choice(self, who: Ints, programme: Ints) -> Ints:
        """Where among the choices each of these lists the programme, or -1."""
        sought = self.pair(who, programme)
        found = np.searchsorted(self._listed_pairs, sought)
        return np.where(self._listed_pairs[found] == sought, self._choice_order[found], -1)

    def _counts(self, header: str) -> Ints:
        return self.market.programme_counts(header).astype(np.int64)

    def _each_by_itself(self) -> list[tuple[str, list[int]]]:
        return [(quoted(name), [number]) for number, name in enumerate(self.market.programme_ids)]

    def _limit(self, name: str, criteria: LimitCriteria) -> Limit:
        if criteria.per is None:
            sets = Sets(self._each_by_itself(), self.programmes)
        else:
            sets = Sets(_sharing_a_cell(self.market.find(criteria.per).column), self.programmes)
        firsts = np.array([members[0] for members in sets.members], np.int64)

        def bound(node: Cell | Constant | None, otherwise: int) -> Ints:
            if node is None:
                return np.full(len(firsts), otherwise)
            number = self._evaluator.number(node, Cases.unlisted(np.zeros_like(firsts), firsts))
            whole = (number.units // 10**number.scale).astype(np.int64)
            return np.where(number.blank, otherwise, whole)

        counts = self._evaluator.holds(criteria.only, self._everyone)
        return Limit(name, sets, bound(criteria.least, 0), bound(criteria.most, _NO_MOST), counts)


def _sharing_a_cell(column: Column) -> list[tuple[str, list[int]]]:
    return _sharing(column, [[text] for text in column.cells()])


def _sharing(column: Column, items: list[list[str]]) -> list[tuple[str, list[int]]]:
    """The programmes that have each item, from the items that each programme has."""
    sets: dict[str, tuple[str, set[int]]] = {}
    for programme, its_items in enumerate(items):
        for item in filter(fold, its_items):
            sets.setdefault(fold(item), (f"{column.name} {quoted(item)}", set()))[1].add(programme)
    return [(name, sorted(members)) for name, members in sets.values()]
