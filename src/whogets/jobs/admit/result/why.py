"""Why one applicant got what they got, as data. `why_in_words` makes the sentences."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from whogets.common.arrays import Bools, Ints
from whogets.jobs.admit.prepare.draw import lottery_numbers
from whogets.jobs.admit.prepare.families import Families
from whogets.jobs.admit.prepare.lists import held_rows, keeps_seat, still_open
from whogets.jobs.admit.result.record import Record
from whogets.jobs.admit.result.why_in_words import in_words
from whogets.jobs.admit.result.workings import Workings
from whogets.jobs.admit.start import STATUSES, Response
from whogets.market.pairs import Pairs
from whogets.market.values import Values
from whogets.results.csv import as_text
from whogets.results.explanation import Explanation, explained
from whogets.rules.criteria import Criteria, SortKey, SortOrder
from whogets.rules.tree import parts_of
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
        self.market, self.start = record.market(who), record.start(slice(who, who + 1))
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
        self.values = self.values_at(pairs)
        self.own = Workings(self.values.per_applicant, 0)
        """For the values that are the same at every programme."""

    def values_at(self, pairs: Pairs) -> Values:
        if self.criteria.asks_for_siblings:
            pairs = replace(pairs, sibling_placed=self.sibling_placed(pairs.programme))
        return Values.of_applicants(self.market).at(pairs)

    def sibling_placed(self, programmes: Ints) -> Bools:
        """From the stored outcomes of their own family alone."""
        outcomes = self.record.outcomes
        members = np.flatnonzero(outcomes("family") == outcomes("family")[self.who])
        stage = outcomes("stage")[members].astype(np.int64)
        family = Families.of(self.market, self.record.start(members), np.zeros_like(members), stage)
        by_choice = outcomes("status")[members] == STATUSES.index("placed")
        seats = np.where(by_choice, outcomes("pool")[members] // self.pools, -1)
        member = np.full(len(programmes), np.searchsorted(members, self.who))
        return family.sibling_placed(member, programmes, seats)

    def facts(self) -> Json:
        names = self.record.seats.names_of(np.array([self.seat, self.held]))
        programme, pool = (column.values() for column in names)
        response = Response(self.start.response[0])
        facts = {
            "applicant": self.id,
            "status": self.status,
            "programme": programme[0],
            "pool": pool[0],
            "choice": int(self.record.outcomes("choice")[self.who]) or None,
            "round": self.record.store.run.round,
            "held": {"programme": programme[1], "pool": pool[1]} if self.held >= 0 else None,
            "response": response.name.lower() if response else None,
            "ranking": self.ranking(self.criteria.order),
            "ties": self.rules.ranking.ties,
            "choices": list(self.choices()),
        }
        if self.rules.tier:
            facts["tier"] = self.record.seats.tier_column()[self.who] or None
        if self.criteria.tickets:
            facts["tickets"] = int(self.own.number(self.criteria.tickets) or 1)
        if self.criteria.family:
            in_family = bool(self.values.per_applicant.text(self.criteria.family, 0))
            facts["family"] = {"member": in_family, "twins": self.rules.families.twins}
        if self.rules.leftover.place == "nearest":
            facts["nearest"] = self.nearest()
        return facts

    def ranking(self, order: SortOrder) -> list[Json]:
        keys: list[Json] = []
        for key in order.keys:
            is_flag = key.value.sort == "yes or no"
            if self.programmes and not is_flag:  # A column of yes and no shows it by its words.
                is_flag = self.values.text(key.value, 0).isalpha()
            keys.append({"key": key.name, "descending": key.descending, "flag": is_flag})
        if order.tier:
            keys[0]["tiers"] = self.rules.tier_names
        return keys

    def nearest(self) -> Json | None:
        """How far away their leftover seat is."""
        if self.status != "leftover":
            return None
        assert self.criteria.distance
        seat = Pairs.unlisted(np.zeros(1, int), np.array([self.seat // self.pools]))
        distance = Workings(self.values_at(seat), 0).number(self.criteria.distance)
        return {"by": self.rules.leftover.distance, "distance": distance}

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
        criteria, rule, workings = (
            self.criteria,
            self.criteria.pools[index],
            Workings(self.values, row),
        )
        state = _PoolState(self.record, pool, criteria, rule.order)
        values = {key.name: state.shown(key, workings.number(key.value)) for key in rule.order.keys}
        failed = [*workings.failures(criteria.eligibility), *workings.failures(rule.only)]
        if criteria.blanks_disqualify:
            failed += [{"column": name, "value": None} for name, v in values.items() if v is None]
        if failed:
            return {"reason": "ineligible", "failed": failed}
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
            facts["lottery_number"] = self.lottery_number(pool // self.pools)
        if rule.order is not criteria.order:
            facts["ranking"] = self.ranking(rule.order)
        if steps := {k.name: found for k in rule.order.by if (found := workings.steps(k.value))}:
            facts["workings"] = steps
        if pool == self.seat:
            return {"reason": "placed", "kept": self.keeps and pool == self.held} | facts
        position = self.record.waitlist_position(pool, self.who)
        if position is None:
            raise self.record.store.damaged("its stored tables disagree")
        if rule.order.tier and facts["closing"]:
            facts |= self.missed_tier(rule.order.tier, facts["closing"]["tier"], workings)
        if self.rules.ranking.ties == "reject-all" and facts["filled"] < facts["seats"]:
            facts["refused_tie"] = state.line("waiting")
        return {
            "reason": self.turned_away(facts, state, position),
            "waitlist_position": position,
        } | facts

    def missed_tier(self, tiers: SortKey, closing: str, workings: Workings) -> Json:
        """Why they are not in the last admitted's tier, if that comes before their own."""
        number = self.rules.tier_names.index(closing)
        if number >= int(workings.number(tiers.value) or 0):
            return {}
        failed = list(workings.failures(parts_of(tiers.value)[number]))
        return {"missed_tier": {"name": closing, "failed": failed}}

    def turned_away(self, facts: Json, state: "_PoolState", position: int) -> str:
        values, together = facts["values"], self.rules.ranking.keeps_ties_together
        lines = [facts["merit_closing"], *(m["closing"] for m in facts["minimums"] if m["member"])]
        if facts["seats"] == facts["filled"] == 0:
            return "no_seats"
        if values == facts.get("refused_tie") or (values in lines and not together):
            return "lost_tie"
        if position <= state.count("newcomer ahead"):  # Only a minimum lets a newcomer pass.
            return "minimum"
        level_with_holder = together and facts["held"] and values == facts["closing"]
        if position <= state.count("last ahead") or level_with_holder:
            return "held_seats"
        return "outranked"

    def lottery_number(self, programme: int) -> str:
        node, seed = self.criteria.tickets, self.rules.ranking.seed or ""
        tickets = np.array([int(self.own.number(node) or 1)]) if node else None
        pair = np.zeros(1, int), np.array([programme])
        return lottery_numbers(self.market, self.rules, tickets, seed, *pair).tobytes().hex()


class _PoolState:
    """One pool's stored counts and lines, which `lines.py` describes."""

    def __init__(self, record: Record, pool: int, criteria: Criteria, order: SortOrder) -> None:
        self._cells = as_text(record.store.frame("pools").slice(pool, 1)).row(0, named=True)
        self._tier_names, self._order = record.rules.tier_names, order
        self._stored_keys = [key for each in criteria.orders for key in each.keys]

    def count(self, name: str) -> int:
        return int(self._cells[name] or 0)

    def shown(self, key: SortKey, number: str | None) -> str | None:
        return self._tier_names[int(number or 0)] if key is self._order.tier else number

    def line(self, name: str) -> dict[str, str | None] | None:
        if not self._cells[f"{name} ahead"]:
            return None
        return {
            key.name: self.shown(key, self._cells[f"{name} key {number}"] or None)
            for number, key in enumerate(self._stored_keys, 1)
            if key in self._order.keys
        }
