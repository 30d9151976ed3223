"""Who gets which seat, worked out the plain and slow way. It shares nothing with whogets.

Tables are lists of rows, and every cell is text. A seat is a (programme, pool name) pair.
"""

import math
from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache

from formulas import fold, number
from rulebook import Rulebook, natural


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
    declined: set = field(default_factory=set)  # of (applicant, programme)
    granted: set = field(default_factory=set)  # those whose seat is the office's decision
    first_rounds: dict = field(default_factory=dict)  # everyone who has ever applied
    sizes: dict = field(default_factory=dict)  # seat: its size before transfers
    number: int = 0


@dataclass
class Decisions:
    """A round's responses that name a programme. A blank one, or a blank pool, is left unsaid."""

    declines: list = field(default_factory=list)  # of (applicant, programme)
    admits: dict = field(default_factory=dict)  # applicant: seat


def share_of(total, quota):
    """The size of a quota that is a number or a share."""
    if not isinstance(quota["seats"], str):
        return quota["seats"]
    share = total * Fraction(quota["seats"].removesuffix("%")) / 100
    return {
        "down": math.floor(share),
        "up": math.ceil(share),
        "nearest": math.floor(share + Fraction(1, 2)),
    }[quota.get("round", "down")]


def split(total, quotas, programme):
    """Seats by name, for the pools of a programme or the minimums of a pool."""
    sizes = {q["name"]: int(programme[q["seats"]]) for q in quotas if q["seats"] in programme}
    if sum(sizes.values()) > total:
        raise RefusedError("the columns give more seats than there are")
    for quota in quotas:
        if quota["name"] in sizes or quota["seats"] == "rest":
            continue
        sizes[quota["name"]] = min(share_of(total, quota), total - sum(sizes.values()))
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


def defer_acceptance(lists, choose):
    """`choose(seat, people)` is whom a pool takes, out of all who have ever asked it."""
    untried = {who: list(seats) for who, seats in lists.items()}
    asked = {seat: set() for seats in lists.values() for seat in seats}
    asking = list(untried)
    while asking:
        for who in asking:
            if untried[who]:
                asked[untried[who][0]].add(who)
        busy = {untried[who][0] for who in asking if untried[who]}
        refused = {seat: asked[seat] - set(choose(seat, asked[seat])) for seat in busy}
        asking = [w for w, left in untried.items() if left and w in refused.get(left[0], ())]
        for who in asking:
            untried[who].pop(0)
    return {who: left[0] for who, left in untried.items() if left}


class Round(Rulebook):
    """One round of an admission. `placed` is its outcome, and `faults` judges any other."""

    def __init__(self, market, past=None, responses=None, decisions=None):
        super().__init__(market)
        self.past = past or Past()
        self.leftover = self.rules.get("leftover", {}).get("place", "none")
        self.has_leftover = self.leftover != "none"
        self.has_minimums = any(pool.get("minimum") for pool in self.pools.values())
        self.twins_exceed = self.families.get("twins") == "exceed"
        self.slots_for = cache(self.slots_for)

        self._size_pools()
        self._hear(responses or {}, decisions or Decisions())
        self.lists = {who: self._list_of(who) for who in self.applicants}
        self._allocate_in_stages()
        self.leftovers = self.leftovers_after(self.matched)
        self.placed = self.matched | self.leftovers

    # Seats

    def _size_pools(self):
        self.sizes, self.minimums, self.gave_back = {}, {}, False
        for name in sorted(self.programmes, key=natural):
            row = self.programmes[name]
            total = int(row["seats"])
            sizes = split(
                total, [pool for pool in self.pools.values() if not pool.get("extra")], row
            )
            if sum(sizes.values()) != total:
                raise RefusedError("the pools don't add up")
            self._give_back_seats(name, sizes)
            for pool, rule in self.pools.items():
                if rule.get("extra"):
                    sizes[pool] = int(row.get(rule["seats"]) or share_of(total, rule))
                self.sizes[name, pool] = sizes[pool]
                self.minimums[name, pool] = split(sizes[pool], rule.get("minimum", []), row)

    def _give_back_seats(self, programme, sizes):
        """Seat by seat, from the last share that grew to the first share or rest that fell."""
        before = {pool: self.past.sizes.get((programme, pool)) for pool in sizes}
        if None in before.values() or sum(sizes.values()) < sum(before.values()):
            return
        kinds = {pool: str(rule["seats"]) for pool, rule in self.pools.items() if pool in sizes}
        while True:
            grew = [p for p in kinds if kinds[p].endswith("%") and sizes[p] > before[p]]
            fell = [p for p in kinds if kinds[p].endswith(("%", "rest")) and sizes[p] < before[p]]
            if not grew or not fell:
                return
            sizes[grew[-1]] -= 1
            sizes[fell[0]] += 1
            self.gave_back = True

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

    def first_round(self, who):
        return self.past.first_rounds.get(who, self.past.number + 1)

    def _hear(self, responses, decisions):
        past, silence = self.past, self.rules.get("rounds", {}).get("silence", "float")
        gone = {who: said for who, said in past.responses.items() if said == "withdraw"}
        self.declined, last = set(past.declined), dict(past.responses)
        for who, programme in decisions.declines:
            self.declined.add((who, programme or past.held[who][0]))
            if who in past.held and programme in ("", past.held[who][0]):
                last[who] = "decline"
        admitted = dict.fromkeys(decisions.admits, "float")
        self.responses = dict.fromkeys(past.held, silence) | last | responses | gone | admitted
        self.withdrawn = {who for who, said in self.responses.items() if said == "withdraw"}
        self.declined |= {(w, s[0]) for w, s in past.held.items() if self.responses[w] == "decline"}
        self.held, self.matched = {}, {}
        for who, seat in past.held.items():
            if who in self.withdrawn or who in admitted or (who, seat[0]) in self.declined:
                continue
            if who not in self.applicants or seat[0] not in self.programmes:
                raise RefusedError("a holder or a held programme is missing")
            if self.responses[who] != "release":
                self.held[who] = seat
        self.granted = past.granted & self.held.keys() | admitted.keys()
        self.held |= decisions.admits  # which decides for a sibling, whatever its pool
        for who, (programme, pool) in decisions.admits.items():
            self.declined.discard((who, programme))
            fitting = [each for each in self.pools if self.qualifies(who, (programme, each))]
            self.held[who] = programme, pool or [*fitting, *self.pools][0]
        if not all(self.may_have(who, seat) for who, seat in self.held.items()):
            raise RefusedError("a holder no longer qualifies")

    def is_granted(self, who, seat):
        return who in self.granted and self.held[who] == seat

    def may_have(self, who, seat):
        if (who, seat[0]) in self.declined:
            return False
        return self.is_granted(who, seat) or self.qualifies(who, seat)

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
        seats = [(p, pool) for p in wishes for pool in self.pools if self.may_have(who, (p, pool))]
        return seats[: seats.index(held) + 1] if held else seats

    def _same_institute(self, one, other):
        """A blank institute is the same as no other, not even another blank."""
        ours, theirs = (fold(self.programmes[name]["institute"]) for name in (one, other))
        return ours != "" and ours == theirs

    def sibling_placed(self, who, programme):
        for other in self.members(who):
            seats = self.matched if self.stage(other) < self.stage(who) else self.held
            if other != who and other in seats:
                theirs = seats[other][0]
                if theirs == programme or self._same_institute(theirs, programme):
                    return True
        return False

    def handed_on(self):
        kept = {w: said for w, said in self.responses.items() if said not in ("release", "decline")}
        granted = {who for who in self.granted if self.placed[who][0] == self.held[who][0]}
        first_rounds = self.past.first_rounds | {w: self.first_round(w) for w in self.applicants}
        history = self.declined, granted, first_rounds, self.sizes, self.past.number + 1
        return Past(self.placed, kept, self.given, *history)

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

    def level(self, who, seat):
        """What those who are admitted together have in common."""
        merit, tie_break, _ = self.order(who, *seat)
        return merit if self.ties == "admit-all" else (merit, tie_break)

    def choose(self, seat, people):
        """Whom one pool takes, out of these people."""
        taken = [who for who in people if self.held.get(who) == seat]
        others = self.ranked(set(people) - set(taken), *seat)
        room = max(0, self.seats[seat] - len(taken))
        if self.ties == "reject-all":
            first_refused = self.merit(others[room], *seat) if room < len(others) else None
            return taken + [w for w in others[:room] if self.merit(w, *seat) != first_refused]
        if self.ties == "admit-all" or self.twins_exceed:
            levels = [self.level(who, seat) for who in others]
            return taken + [w for w in others if levels.index(self.level(w, seat)) < room]
        filled = self.slots_filled(taken, seat)
        for who in others:
            if len(taken) >= self.seats[seat] or filled == sum(self.minimums[seat].values()):
                break
            if self.slots_for(who, seat) and self.slots_filled([*taken, who], seat) > filled:
                taken.append(who)
                filled += 1
        room = max(0, self.seats[seat] - len(taken))
        return taken + [who for who in others if who not in taken][:room]

    def _allocate_in_stages(self):
        self.given, self.matched = Counter(self.past.given), {}
        self.opening_seats = self._seats_after(self.given)
        unwanted = set(self.programmes)
        for stage in sorted(set(map(self.stage, self.applicants))):
            lists = {who: seats for who, seats in self.lists.items() if self.stage(who) == stage}
            wanted = {programme for seats in lists.values() for programme, _ in seats}
            if not wanted <= unwanted:
                raise RefusedError("two stages want one programme")
            unwanted -= wanted
            self.matched |= self._allocate_with_transfers(lists, wanted)
        self._allocate_with_transfers({}, unwanted)

    def _allocate_with_transfers(self, lists, programmes):
        while True:
            self.seats = self._seats_after(self.given)
            matched = defer_acceptance(lists, self.choose)
            empty = self._seats_to_pass_on(matched)
            moving = Counter({seat: n for seat, n in empty.items() if seat[0] in programmes})
            if not moving:
                return matched
            self.given += moving

    def _empty(self, placed):
        return Counter(self.seats) - Counter(placed.values())

    def _seats_to_pass_on(self, placed):
        empty = self._empty(placed)
        return Counter({seat: n for seat, n in empty.items() if "unfilled" in self.pools[seat[1]]})

    def leftovers_after(self, matched):
        unplaced, empty = self.applicants.keys() - matched - self.withdrawn, self._empty(matched)
        if self.leftover == "nearest":
            lists = {who: self.seats_by_distance(who) for who in unplaced}
            return defer_acceptance(
                lists, lambda seat, them: self.ranked(them, *seat)[: empty[seat]]
            )
        return self._most_vacant(unplaced, empty) if self.leftover == "most-vacant" else {}

    def seats_by_distance(self, who):
        name = self.rules["leftover"]["distance"]
        distances = {p: number(self.value(who, p, name)) for p in self.programmes}
        known = [p for p in distances if distances[p] is not None]
        known.sort(key=lambda p: (distances[p], natural(p)))
        return [(p, pool) for p in known for pool in self.pools if self.may_have(who, (p, pool))]

    def _most_vacant(self, unplaced, empty):
        programmes, leftovers = sorted(self.programmes, key=natural), {}
        for who in self.ranked(unplaced, programmes[0]):
            open_to_them = [
                [
                    (p, pool)
                    for pool in self.pools
                    if empty[p, pool] and self.may_have(who, (p, pool))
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
        return {seat: self.ranked(people, *seat) for seat, people in waiting.items()}

    def occupants(self, seat, placed=None):
        placed = self.placed if placed is None else placed
        return self.ranked([who for who in placed if placed[who] == seat], *seat)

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
            values = [self.marks(who, *seat) for who in self.occupants(seat)]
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
        if self.has_minimums or self.twins_exceed or self.ties in ("admit-all", "reject-all"):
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
