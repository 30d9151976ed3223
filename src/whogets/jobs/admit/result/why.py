"""Why one applicant got what they got, as data. `why_in_words` makes the sentences."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from whogets.jobs.admit.prepare.draw import lottery_number
from whogets.jobs.admit.prepare.lists import held_rows, keeps_seat, still_open
from whogets.jobs.admit.result.record import Record
from whogets.jobs.admit.result.why_in_words import in_words
from whogets.jobs.admit.start import STATUSES, Response
from whogets.market.values import Pairs, Values
from whogets.results.csv import as_text
from whogets.results.explanation import Explanation, explained
from whogets.rules.criteria import Criteria
from whogets.rules.tree import Cell, Constant, Named, Node, Operation, gives
from whogets.rules.words import is_none, spelt
from whogets.tables.ids import find_id

Json = dict[str, Any]
# A choice's reason is the first of these that one of its pools gives: the nearest miss.
_REASONS = "placed lost_tie minimum held_seats outranked no_seats frozen_list ineligible".split()


def explain(record: Record, applicant: str) -> Explanation:
    who = find_id(applicant, record.applicant_ids, "applicant", "allocation.csv")
    facts = _Case(record, who).facts()
    return explained(facts, in_words(facts))


class _Case:
    """One applicant's list, worked out by the same code as the allocation."""

    def __init__(self, record: Record, who: int) -> None:
        self.record, self.who, self.rules = record, who, record.rules
        self.market, self.start = record.market(who), record.start(who)
        self.id = self.market.applicant_ids[0]
        self.pools = len(self.rules.pools)
        self.seat, self.held = int(record.outcomes("pool")[who]), int(self.start.held[0])
        self.status = STATUSES[record.outcomes("status")[who]]
        self.keeps = bool(keeps_seat(self.start)[0])
        self.programmes = self.market.wanted.tolist()
        self.listed = len(self.programmes)
        held_row = held_rows(self.market, self.start, self.pools)
        self.open = [*still_open(self.market, self.start, self.pools, held_row).tolist(), True]
        if self.keeps and held_row[0] < 0:
            self.programmes.append(self.held // self.pools)
        rows = np.arange(len(self.programmes))
        choice = np.where(rows < self.listed, rows, -1)
        pairs = Pairs(np.zeros_like(rows), np.array(self.programmes, np.int64), choice)
        self.criteria = Criteria(self.rules)
        self.values = Values.of_applicants(self.market).at(pairs)

    def facts(self) -> Json:
        programme, pool = (
            column.values()
            for column in self.record.seats.names_of(np.array([self.seat, self.held]))
        )
        response = Response(self.start.response[0])
        ranking = self.rules.ranking
        return {
            "applicant": self.id,
            "status": self.status,
            "programme": programme[0],
            "pool": pool[0],
            "choice": int(self.record.outcomes("choice")[self.who]) or None,
            "round": self.record.store.run.round,
            "held": {"programme": programme[1], "pool": pool[1]} if self.held >= 0 else None,
            "response": response.name.lower() if response else None,
            "ranking": [
                {
                    "key": key.name,
                    "descending": key.descending,
                    "flag": gives(key.value) == "yes or no",
                }
                for key in self.criteria.keys
            ],
            "ties": ranking.ties,
            "choices": list(self.choices()),
        }

    def choices(self) -> Iterator[Json]:
        settled = False
        for row, programme in enumerate(self.programmes):
            pools = []
            for index, rule in enumerate(self.rules.pools):
                pool = programme * self.pools + index
                facts: Json = {"pool": rule.name or None}
                if self.status == "withdrawn":
                    facts["reason"] = "withdrawn"
                elif settled:
                    facts["reason"] = "not_needed"
                elif not self.open[row]:
                    facts["reason"] = "frozen_list"
                else:
                    facts |= self.at_pool(row, pool, index)
                pools.append(facts)
                settled |= pool == self.seat
            reasons = [each["reason"] for each in pools]
            yield {
                "programme": self.market.programme_ids[programme],
                "choice": row + 1 if row < self.listed else None,
                "reason": next((each for each in _REASONS if each in reasons), reasons[0]),
                "pools": pools,
            }

    def at_pool(self, row: int, pool: int, index: int) -> Json:
        criteria, rule = self.criteria, self.criteria.pools[index]
        values = {key.name: self.number(key.value, row) for key in criteria.keys}
        failed = [*self.failures(criteria.eligibility, row), *self.failures(rule.only, row)]
        if criteria.blanks_disqualify:
            failed += [{"column": name, "value": None} for name, v in values.items() if v is None]
        if failed:
            return {"reason": "ineligible", "failed": failed}
        state = _PoolState(self.record, pool)
        minimums = [
            {
                "name": minimum.name,
                "seats": state.count(f"slots {n}"),
                "member": bool(self.values.holds(rule.minimums[n - 1])[row]),
                "closing": state.line(f"minimum {n}"),
            }
            for n, minimum in enumerate(self.rules.pools[index].minimum, 1)
        ]
        facts: Json = {
            name: state.count(name) for name in ("seats", "filled", "held", "turned_away")
        }
        facts |= {"transferred_away": state.count("given"), "values": values, "minimums": minimums}
        facts |= {"closing": state.line("last"), "merit_closing": state.line("merit")}
        if self.rules.ranking.is_lottery:
            lines = [self.rules.ranking.seed or "", self.id]
            if self.rules.ranking.ties == "lottery-per-programme":
                lines.append(self.market.programme_ids[pool // self.pools])
            facts["lottery_number"] = lottery_number(*lines).hex()
        if pool == self.seat:
            return {"reason": "placed", "kept": self.keeps and pool == self.held} | facts
        position = self.record.waitlist_position(pool, self.who)
        if position is None:
            raise self.record.store.damaged("its stored tables disagree")
        if self.rules.ranking.ties == "reject-all" and facts["filled"] < facts["seats"]:
            facts["refused_tie"] = state.line("waiting")
        return {
            "reason": self.turned_away(facts, state, position),
            "waitlist_position": position,
        } | facts

    def turned_away(self, facts: Json, state: "_PoolState", position: int) -> str:
        values, together = facts["values"], self.rules.ranking.keeps_ties_together
        lines = [facts["merit_closing"], *(m["closing"] for m in facts["minimums"] if m["member"])]
        if facts["seats"] == facts["filled"] == 0:
            return "no_seats"
        if values == facts.get("refused_tie") or (values in lines and not together):
            return "lost_tie"
        # Only a minimum lets a newcomer pass anyone, so a tie with that one decided nothing.
        passed = state.count("newcomer ahead")
        if position <= passed or (passed and values == state.line("newcomer")):
            return "minimum"
        if position <= state.count("last ahead") or (values == facts["closing"] and facts["held"]):
            return "held_seats"
        return "lost_tie" if values == facts["closing"] else "outranked"

    def number(self, node: Node, row: int) -> str | None:
        return self.values.quantity(node).spread().text(row) or None

    def failures(self, condition: Node | None, row: int) -> Iterator[Json]:
        """Each test of a condition that they fail."""
        for test in condition.parts if isinstance(condition, Operation) else ():
            if not self.values.holds(test)[row]:
                yield self.failure(test, row)

    def failure(self, test: Node, row: int) -> Json:
        subject, *others = test.parts if isinstance(test, Operation) else [test]
        assert isinstance(subject, Cell | Named)
        failure: Json = {"column": subject.name, "value": self.values.text(subject, row) or None}
        match test, others:
            case Operation("within"), bounds:
                for side, bound in zip(("min", "max"), bounds, strict=True):
                    if not is_none(bound):
                        failure[side] = self.number(bound, row)
            case Operation("same as"), [Cell() as theirs]:
                value = self.values.text(theirs, row) or None
                failure["same_as"] = {"column": theirs.name, "value": value}
            case Operation("one of"), options:
                failure["one_of"] = [spelt(each) for each in options if isinstance(each, Constant)]
            case _:
                failure["yes"] = test is subject
        if isinstance(subject, Named) and gives(subject) == "yes or no":
            failure["because"] = list(self.failures(subject.definition, row))
        return failure


class _PoolState:
    """One pool's stored counts and lines, which `cutoffs` describes."""

    def __init__(self, record: Record, pool: int) -> None:
        self._cells = as_text(record.store.frame("pools").slice(pool, 1)).row(0, named=True)
        self._keys = record.rules.ranking.keys

    def count(self, name: str) -> int:
        return int(self._cells[name] or 0)

    def line(self, name: str) -> dict[str, str | None] | None:
        if not self._cells[f"{name} ahead"]:
            return None
        return {k.name: self._cells[f"{name} key {n}"] or None for n, k in enumerate(self._keys, 1)}
