"""Every admissions rule, written the plain and slow way. It shares nothing with whogets.

Tables are lists of rows, and every cell is text. A seat is a (programme, pool name) pair.
"""

import hashlib
import math
import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from fractions import Fraction
from functools import cache

DATE = re.compile(r"\d{4}-\d\d-\d\d")
DAY = timedelta(days=1)


class RefusedError(Exception):
    """The rules say that this input is an error."""


@dataclass
class Market:
    applicants: list
    programmes: list
    choices: list
    rules: dict


@dataclass
class Past:
    """What one round hands on to the next."""

    held: dict = field(default_factory=dict)  # applicant: seat
    responses: dict = field(default_factory=dict)  # applicant: their last response
    given: Counter = field(default_factory=Counter)  # seat: how many that pool has passed on


def natural(name):
    return [int(part) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def fold(text):
    return " ".join(str(text).split()).casefold()


@cache
def number(value):
    """A number, or a date and time as a number of days. None for a blank."""
    text = "" if value is None else str(value).strip()
    if DATE.match(text):
        tick = timedelta(microseconds=1)
        return Fraction((datetime.fromisoformat(text) - datetime.min) // tick, DAY // tick)
    return Fraction(text) if text else None


def at_least(value, bound):
    if number(bound) is None:
        return True
    return number(value) is not None and number(value) >= number(bound)


def at_most(value, bound):
    """A date with no time takes in the whole of its day."""
    if number(bound) is None:
        return True
    if number(value) is None:
        return False
    if DATE.fullmatch(str(bound)):
        return number(value) < number(bound) + 1
    return number(value) <= number(bound)


def split(total, quotas, programme):
    """Seats by name, for the pools of a programme or the minimums of a pool."""
    sizes = {q["name"]: int(programme[q["seats"]]) for q in quotas if q["seats"] in programme}
    if sum(sizes.values()) > total:
        raise RefusedError("the columns give more seats than there are")
    for quota in quotas:
        if quota["name"] in sizes or quota["seats"] == "rest":
            continue
        wanted = quota["seats"]
        if isinstance(wanted, str):
            share = total * Fraction(wanted.removesuffix("%")) / 100
            wanted = {
                "down": math.floor(share),
                "up": math.ceil(share),
                "nearest": math.floor(share + Fraction(1, 2)),
            }[quota.get("round", "down")]
        sizes[quota["name"]] = min(wanted, total - sum(sizes.values()))
    for quota in quotas:
        if quota["seats"] == "rest":
            sizes[quota["name"]] = total - sum(sizes.values())
    return sizes


def largest_matching(people):
    """How many slots can be filled at once, given the slots that each person fits."""
    filled_by = {}

    def place(person, tried):
        for slot in people[person]:
            if slot not in tried:
                tried.add(slot)
                if slot not in filled_by or place(filled_by[slot], tried):
                    filled_by[slot] = person
                    return True
        return False

    return sum(place(person, set()) for person in range(len(people)))


class Round:
    """One round of an admission. `placed` is its outcome, and `faults` judges any other."""

    def __init__(self, market, past=None, responses=None):
        self.rules, self.past = market.rules, past or Past()
        self.applicants = {row["id"]: row for row in market.applicants}
        self.programmes = {row["programme"]: row for row in market.programmes}
        self.pools = {
            pool["name"]: pool for pool in self.rules.get("pool", [{"name": "", "seats": "rest"}])
        }
        self.ranking = self.rules["ranking"]
        self.ties = self.ranking.get("ties", "id")
        self.has_leftover = self.rules.get("leftover", {}).get("place") == "most-vacant"
        self.has_minimums = any(pool.get("minimum") for pool in self.pools.values())
        for name in ("merit", "order", "qualifies", "slots_for"):
            setattr(self, name, cache(getattr(self, name)))

        self.listed = {who: {} for who in self.applicants}
        for row in sorted(market.choices, key=lambda row: int(row["rank"])):
            if row["programme"]:
                self.listed[row["applicant"]].setdefault(row["programme"], row)

        self._size_pools()
        self._hear(responses or {})
        self.lists = {who: self._list_of(who) for who in self.applicants}
        self._allocate_with_transfers()
        self.leftovers = self.leftovers_after(self.matched)
        self.placed = self.matched | self.leftovers

    # Values and conditions

    def value(self, who, programme, name):
        if name in self.rules.get("scores", {}):
            return self._score(who, programme, self.rules["scores"][name])
        if name in self.rules.get("flags", {}):
            return int(self.meets(who, programme, self.rules["flags"][name]))
        return (self.applicants[who] | self.listed[who].get(programme, {})).get(name, "")

    def _setting(self, programme, given):
        """A weight or a bound: a number, or a column of the programmes table."""
        return self.programmes[programme][given] if isinstance(given, str) else given

    def _score(self, who, programme, weights):
        total = Fraction(0)
        for name, given in weights.items():
            if weight := number(self._setting(programme, given)):
                mark = number(self.value(who, programme, name))
                if mark is None:
                    return ""
                total += weight * mark
        return total

    def meets(self, who, programme, condition):
        return all(
            self._passes(self.value(who, programme, name), test, programme)
            for name, test in condition.items()
        )

    def _passes(self, value, test, programme):
        if isinstance(test, bool):
            return (fold(value) in ("yes", "y", "true", "1")) == test
        if isinstance(test, str | list):
            return fold(value) in map(fold, [test] if isinstance(test, str) else test)
        if "same_as" in test:
            return "" != fold(value) == fold(self.programmes[programme][test["same_as"]])
        low, high = (self._setting(programme, test.get(end)) for end in ("min", "max"))
        return at_least(value, low) and at_most(value, high)

    def qualifies(self, who, seat):
        programme, pool = seat
        if self.ranking.get("blanks") == "ineligible" and None in self.marks(who, programme):
            return False
        conditions = self.rules.get("eligibility", {}), self.pools[pool].get("only", {})
        return all(self.meets(who, programme, condition) for condition in conditions)

    # The ranking: lower is better

    def marks(self, who, programme):
        return [number(self.value(who, programme, key.split()[0])) for key in self.ranking["by"]]

    def merit_of(self, marks):
        return tuple(
            (1, 0) if mark is None else (0, -mark if key.endswith("desc") else mark)
            for key, mark in zip(self.ranking["by"], marks, strict=True)
        )

    def merit(self, who, programme):
        return self.merit_of(self.marks(who, programme))

    def order(self, who, programme):
        if not self.ties.startswith("lottery"):
            return self.merit(who, programme), natural(who)
        lines = [self.ranking["seed"], who] + [programme] * (self.ties == "lottery-per-programme")
        return self.merit(who, programme), hashlib.sha256("\n".join(lines).encode()).hexdigest()

    def ranked(self, people, programme):
        return sorted(people, key=lambda who: self.order(who, programme))

    # Seats

    def _size_pools(self):
        self.sizes, self.minimums = {}, {}
        for name in sorted(self.programmes, key=natural):
            row = self.programmes[name]
            total = int(row["seats"])
            sizes = split(total, list(self.pools.values()), row)
            if sum(sizes.values()) != total:
                raise RefusedError("the pools don't add up")
            for pool, rule in self.pools.items():
                self.sizes[name, pool] = sizes[pool]
                self.minimums[name, pool] = split(sizes[pool], rule.get("minimum", []), row)

    def _seats_after(self, given):
        seats = dict(self.sizes)
        for (programme, pool), count in given.items():
            if programme in self.programmes:
                seats[programme, pool] -= count
                seats[programme, self.pools[pool]["unfilled"]] += count
        if min(seats.values()) < 0:
            raise RefusedError("a pool has given away more seats than it has")
        return seats

    # Responses and lists

    def _hear(self, responses):
        silence = self.rules.get("rounds", {}).get("silence", "float")
        gone = {who: said for who, said in self.past.responses.items() if said == "withdraw"}
        self.responses = (
            dict.fromkeys(self.past.held, silence) | self.past.responses | responses | gone
        )
        self.withdrawn = {who for who, said in self.responses.items() if said == "withdraw"}
        self.held = {}
        for who, seat in self.past.held.items():
            if who in self.withdrawn:
                continue
            if who not in self.applicants or seat[0] not in self.programmes:
                raise RefusedError("a holder or a held programme is missing")
            if self.responses[who] != "release":
                if not self.qualifies(who, seat):
                    raise RefusedError("a holder no longer qualifies")
                self.held[who] = seat

    def _list_of(self, who):
        """The seats that they compete for in this round, best first."""
        if who in self.withdrawn:
            return []
        wishes, held = list(self.listed[who]), self.held.get(who)
        if held:
            home = held[0]
            wishes = wishes[: wishes.index(home)] if home in wishes else wishes
            if self.responses[who] == "freeze":
                wishes = []
            if self.responses[who] == "slide":
                wishes = [p for p in wishes if self._same_institute(p, home)]
            wishes.append(home)
        seats = [(p, pool) for p in wishes for pool in self.pools if self.qualifies(who, (p, pool))]
        return seats[: seats.index(held) + 1] if held else seats

    def _same_institute(self, one, other):
        """A blank institute is the same as no other, not even another blank."""
        ours, theirs = (fold(self.programmes[name]["institute"]) for name in (one, other))
        return ours != "" and ours == theirs

    def handed_on(self):
        kept = {who: said for who, said in self.responses.items() if said != "release"}
        return Past(self.placed, kept, self.given)

    # The allocation

    def slots_for(self, who, seat):
        return [
            (minimum["name"], slot)
            for minimum in self.pools[seat[1]].get("minimum", [])
            if self.meets(who, seat[0], minimum["only"])
            for slot in range(self.minimums[seat][minimum["name"]])
        ]

    def slots_filled(self, people, seat):
        return largest_matching([self.slots_for(who, seat) for who in people])

    def choose(self, seat, people):
        """Whom one pool takes, out of these people."""
        taken = [who for who in people if self.held.get(who) == seat]
        others = self.ranked(set(people) - set(taken), seat[0])
        room = max(0, self.seats[seat] - len(taken))
        merits = [self.merit(who, seat[0]) for who in others]
        if self.ties == "admit-all":
            return taken + [
                w for w, m in zip(others, merits, strict=True) if merits.index(m) < room
            ]
        if self.ties == "reject-all":
            first_refused = merits[room] if room < len(merits) else None
            return taken + [w for w in others[:room] if self.merit(w, seat[0]) != first_refused]
        filled = self.slots_filled(taken, seat)
        for who in others:
            if len(taken) >= self.seats[seat] or filled == sum(self.minimums[seat].values()):
                break
            if self.slots_for(who, seat) and self.slots_filled([*taken, who], seat) > filled:
                taken.append(who)
                filled += 1
        room = max(0, self.seats[seat] - len(taken))
        return taken + [who for who in others if who not in taken][:room]

    def _defer_acceptance(self):
        untried = {who: list(seats) for who, seats in self.lists.items()}
        asked = {seat: set() for seat in self.seats}
        asking = list(untried)
        while asking:
            for who in asking:
                if untried[who]:
                    asked[untried[who][0]].add(who)
            busy = {untried[who][0] for who in asking if untried[who]}
            refused = {seat: asked[seat] - set(self.choose(seat, asked[seat])) for seat in busy}
            asking = [w for w, left in untried.items() if left and w in refused.get(left[0], ())]
            for who in asking:
                untried[who].pop(0)
        return {who: left[0] for who, left in untried.items() if left}

    def _allocate_with_transfers(self):
        self.given = Counter(self.past.given)
        self.opening_seats = self._seats_after(self.given)
        while True:
            self.seats = self._seats_after(self.given)
            self.matched = self._defer_acceptance()
            if not (moving := self._seats_to_pass_on(self.matched)):
                return
            self.given += moving

    def _empty(self, placed):
        return Counter(self.seats) - Counter(placed.values())

    def _seats_to_pass_on(self, placed):
        empty = self._empty(placed)
        return Counter({seat: n for seat, n in empty.items() if "unfilled" in self.pools[seat[1]]})

    def leftovers_after(self, matched):
        if not self.has_leftover:
            return {}
        empty, leftovers = self._empty(matched), {}
        programmes = sorted(self.programmes, key=natural)
        for who in self.ranked(self.applicants.keys() - matched - self.withdrawn, programmes[0]):
            open_to_them = [
                [
                    (p, pool)
                    for pool in self.pools
                    if empty[p, pool] and self.qualifies(who, (p, pool))
                ]
                for p in programmes
            ]
            if seats := max(open_to_them, key=lambda seats: sum(empty[seat] for seat in seats)):
                leftovers[who] = seats[0]
                empty[seats[0]] -= 1
        return leftovers

    # What is published

    def turned_away(self, placed=None):
        """For each seat, those who qualify and would rather have it, best first."""
        placed = self.placed if placed is None else placed
        waiting = {seat: [] for seat in self.seats}
        for who, seats in self.lists.items():
            for seat in seats:
                if seat == placed.get(who):
                    break
                waiting[seat].append(who)
        return {seat: self.ranked(people, seat[0]) for seat, people in waiting.items()}

    def occupants(self, seat, placed=None):
        placed = self.placed if placed is None else placed
        return self.ranked([who for who in placed if placed[who] == seat], seat[0])

    def status(self, who):
        if who in self.placed:
            return "leftover" if who in self.leftovers else "placed"
        return "withdrawn" if who in self.withdrawn else "unplaced"

    def allocation(self):
        """Rows of applicant, programme, pool, choice and status."""
        rows = []
        for who in sorted(self.applicants, key=natural):
            programme, pool = self.placed.get(who, ("", ""))
            wishes = list(self.listed[who])
            choice = wishes.index(programme) + 1 if programme in wishes else ""
            rows.append((who, programme, pool, str(choice), self.status(who)))
        return rows

    def cutoffs(self):
        """Rows of programme, pool, seats, filled, opening, closing and turned_away."""
        rows = []
        for seat, waiting in self.turned_away().items():
            values = [self.marks(who, seat[0]) for who in self.occupants(seat)]
            ends = (values[0][0], values[-1][0]) if values and values[0] else (None, None)
            rows.append((*seat, self.seats[seat], len(values), *ends, len(waiting)))
        return rows

    def waitlists(self):
        """Rows of programme, pool, position and applicant."""
        length = self.rules.get("waitlists", {}).get("length", 100)
        return [
            (*seat, str(position), who)
            for seat, waiting in self.turned_away().items()
            for position, who in enumerate(waiting[: None if length == "all" else length], 1)
        ]

    # Judging any allocation, with this round's seats after transfers

    def faults(self, placed):
        """The properties that an allocation breaks."""
        matched = {who: seat for who, seat in placed.items() if seat in self.lists[who]}
        others = {who: seat for who, seat in placed.items() if who not in matched}
        waiting = self.turned_away(matched)
        inside = {seat: self.occupants(seat, matched) for seat in self.seats}
        broken = {
            "entitlement": others and not self.has_leftover,
            "stability": any(
                set(self.choose(seat, inside[seat] + waiting[seat])) != set(inside[seat])
                for seat in self.seats
            ),
            "transfers": self._seats_to_pass_on(matched)
            or any(
                waiting[seat] for seat in waiting if self.seats[seat] < self.opening_seats[seat]
            ),
            "holders": self.held.keys() - matched,
            "leftover": self.has_leftover and others != self.leftovers_after(matched),
            "optimality": self._could_all_gain(matched, inside, waiting),
        }
        return {name for name, found in broken.items() if found}

    def _could_all_gain(self, matched, inside, waiting):
        if self.has_minimums or self.ties in ("admit-all", "reject-all"):
            return False
        # A pool with more holders than seats has no seat to offer when one of them leaves.
        step = {
            seat: matched.get(people[0])
            for seat, people in waiting.items()
            if people and len(inside[seat]) <= self.seats[seat]
        }
        reached = set(step)
        for _ in self.seats:
            reached = {step[seat] for seat in reached if seat in step}
        return bool(reached - {None})
