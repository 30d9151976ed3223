"""What must hold of every admission, on seeded random markets that mix all the rules."""

import math
import re
from collections import Counter
from copy import deepcopy
from dataclasses import replace
from functools import lru_cache
from itertools import permutations, product
from random import Random

import markets
import pytest
from markets import admit, seeds
from matching.games import HospitalResident
from reference import Market, Round, number


def mixture(**counts):
    return [(kind, seed) for kind, count in counts.items() for seed in seeds(count)]


@lru_cache(maxsize=200)
def played(kind, seed):
    """The result for one market, and the reference's own."""
    market = getattr(markets, kind)(seed)
    return admit(market), Round(market)


def texts(frame, *columns):
    rows = frame.select(columns).iter_rows()
    return [tuple("" if cell is None else str(cell) for cell in row) for row in rows]


def placed_by(result):
    rows = texts(result.allocation, "applicant", "programme", "pool")
    return {who: (programme, pool) for who, programme, pool in rows if programme}


def cutoffs_by_seat(result):
    return {(r["programme"], r["pool"] or ""): r for r in result.cutoffs.iter_rows(named=True)}


def published_line(row, header, judge):
    """The ranking values that `cutoffs.csv` gives under one header."""
    names = [key.split()[0] for key in judge.ranking["by"]]
    return [number(row[f"{header}_{name}" if n else header]) for n, name in enumerate(names)]


def assert_agrees(result, judge):
    columns = "applicant", "programme", "pool", "choice", "status"
    assert texts(result.allocation, *columns) == judge.allocation()
    assert texts(result.waitlists, *columns[1:3], "position", "applicant") == judge.waitlists()
    cutoffs = cutoffs_by_seat(result)
    columns = "seats", "filled", "opening", "closing", "turned_away"
    rows = [(*seat, *(number(row[name]) for name in columns)) for seat, row in cutoffs.items()]
    assert rows == judge.cutoffs()
    for seat, row in cutoffs.items():
        inside = judge.occupants(seat)
        if inside:
            assert published_line(row, "closing", judge) == judge.marks(inside[-1], seat[0])
        assert row.get("extra_seats", 0) == max(0, len(inside) - judge.seats[seat])


def assert_cutoffs_are_safe(result, judge):
    """Whoever was turned away reads the cut-offs, and finds no reason to feel cheated."""
    waiting = judge.turned_away()
    for seat, row in cutoffs_by_seat(result).items():
        lines = {"merit_" if "merit_closing" in row else "": {}}
        for minimum in judge.pools[seat[1]].get("minimum", []):
            lines[f"minimum_{minimum['name']}_"] = minimum["only"]
            assert row[f"minimum_{minimum['name']}_seats"] == judge.minimums[seat][minimum["name"]]
        for prefix, only in lines.items():
            line = published_line(row, f"{prefix}closing", judge)
            refused = [who for who in waiting[seat] if judge.meets(who, seat[0], only)]
            admitted = [who for who in judge.occupants(seat) if judge.meets(who, seat[0], only)]
            if line not in [judge.marks(who, seat[0]) for who in admitted]:
                # It is nobody's, so it must be blank, and nobody got in ahead of all the refused.
                assert line == [None] * len(line)
                asked = refused + [who for who in admitted if who not in judge.leftovers]
                assert not asked or judge.ranked(asked, seat[0])[0] in refused
                continue
            if all(value is None for value in line):
                continue  # A blank closing promises nothing.
            for who in refused:
                assert judge.merit(who, seat[0]) >= judge.merit_of(line)
                if judge.merit(who, seat[0]) == judge.merit_of(line):
                    assert row[f"{prefix}tie_break"] == row["tie_break"] == "yes"


def true_reasons(who, seat, judge, waiting):
    """Every reason that could truthfully be given to someone whom this pool turned away."""
    inside, seats = judge.occupants(seat), judge.seats[seat]
    merit = {each: judge.merit(each, seat[0]) for each in [*inside, *waiting]}
    below = [each for each in inside if judge.order(each, seat[0]) > judge.order(who, seat[0])]
    tied = [each for each in inside if merit[each] == merit[who]]
    holders = [each for each in below + tied if judge.held.get(each) == seat]
    first_refused = judge.order(waiting[0], seat[0])
    favoured = [
        each
        for each in below + tied
        if each not in holders and judge.order(each, seat[0]) > first_refused
    ]
    tie_refused = judge.ties == "reject-all" and len(inside) < seats
    truths = {
        "no_seats": not seats and not inside,
        "outranked": not below + tied
        and (merit[waiting[0]] < merit[who] if tie_refused else inside),
        "lost_tie": merit[waiting[0]] == merit[who]
        if tie_refused
        else set(tied) - set(below) and not judge.ties.endswith("-all"),
        "minimum": any(judge.slots_for(each, seat) for each in favoured),
        "held_seats": holders,
    }
    return {reason for reason, true in truths.items() if true}


def likely_to_ask(judge):
    """A few who just missed a seat, and a few others."""
    nearest = sorted({queue[0] for queue in judge.turned_away().values() if queue})
    return list(dict.fromkeys(nearest[:4] + list(judge.applicants)[:2]))


def checked_reasons(result, judge, people):
    """Check all that `why` tells these people, and return the reasons that it gave."""
    given, waiting, cutoffs = set(), judge.turned_away(), cutoffs_by_seat(result)
    for who in people:
        why, own = result.why(who), judge.placed.get(who)
        facts = why.to_dict()
        assert set(re.findall(r"\b(?:A|B-)\d+\b", f"{why} {facts}")) == {who}
        assert str(why).startswith(who) and "None" not in str(why)
        assert (facts["status"], facts["programme"]) == (judge.status(who), own and own[0])
        wishes = list(dict.fromkeys([*judge.listed[who], *judge.held.get(who, ())[:1]]))
        assert [choice["programme"] for choice in facts["choices"]] == wishes

        seats = list(product(wishes, judge.pools))
        pools = [pool for choice in facts["choices"] for pool in choice["pools"]]
        for place, (seat, pool) in enumerate(zip(seats, pools, strict=True)):
            if who in judge.withdrawn:
                true = {"withdrawn"}
            elif seat == own:
                true = {"placed"}
            elif own in seats[:place]:
                true = {"not_needed"}
            elif who in waiting[seat]:
                true = true_reasons(who, seat, judge, waiting[seat])
                assert pool["waitlist_position"] == waiting[seat].index(who) + 1
            else:
                frozen = who in judge.held and judge.responses[who] in ("freeze", "slide")
                true = {"frozen_list"} if frozen else set()
                true |= set() if judge.qualifies(who, seat) else {"ineligible"}
            assert pool["reason"] in true, (who, seat)
            assert bool(pool.get("failed")) == (pool["reason"] == "ineligible")
            if "values" in pool:
                assert list(map(number, pool["values"].values())) == judge.marks(who, seat[0])
                counts = "seats", "filled", "turned_away"
                assert [pool[name] for name in counts] == [cutoffs[seat][name] for name in counts]
            if pool.get("closing"):
                closing = published_line(cutoffs[seat], "closing", judge)
                assert list(map(number, pool["closing"].values())) == closing
            given.add(pool["reason"])
        for choice in facts["choices"]:
            assert choice["reason"] in [pool["reason"] for pool in choice["pools"]]
            assert (choice["reason"] == "placed") == (choice["programme"] == facts["programme"])
    return given


@pytest.fixture
def vector_rounds_only(monkeypatch):
    """Make a tiny market take the paths of a huge one."""
    monkeypatch.setattr("whogets.jobs.admit.solve.fast_acceptance._FEW", 0)
    monkeypatch.setattr("whogets.common.arrays._BLOCK", 3)


@pytest.mark.parametrize(("kind", "seed"), mixture(tiny=80, overlapping=12, large=6))
def test_it_agrees_with_the_reference_and_its_cutoffs_are_safe(kind, seed):
    result, judge = played(kind, seed)
    assert_agrees(result, judge)
    assert_cutoffs_are_safe(result, judge)


@pytest.mark.parametrize("seed", seeds(30))
def test_vector_rounds_agree_with_the_reference(seed, vector_rounds_only):
    market = markets.tiny(f"vector {seed}", people=(5, 30))
    assert_agrees(admit(market), Round(market))


@pytest.mark.parametrize("seed", seeds(5))
def test_a_ranking_too_wide_for_63_bits_agrees_with_the_reference(seed):
    random, keys = Random(seed), [f"mark{n}" for n in range(6 + seed % 5)]
    market = markets.large(f"wide {seed}", leftover=False, ties=markets.TIES[seed % 5])
    market.rules["ranking"]["by"] = [f"{key} {random.choice(['asc', 'desc'])}" for key in keys]
    for row in market.choices:
        row |= {key: str(random.choice([0, 1, 1]) * random.getrandbits(62)) for key in keys}
    rankings = math.prod(len({row[key] for row in market.choices}) for key in keys)
    assert rankings * len(market.applicants) * len(market.programmes) > 2**63
    assert_agrees(admit(market), Round(market))


def test_the_markets_reach_every_rule():
    reached = Counter()
    for seed in range(80):
        _, judge = played("tiny", seed)
        waiting = judge.turned_away()
        for seat, seats in judge.seats.items():
            inside, queue = judge.occupants(seat), waiting[seat]
            merits = [judge.merit(who, seat[0]) for who in inside + queue[:1]]
            reached[f"tie by {judge.ties}"] += bool(queue) and merits[-1] in merits[:-1]
            reached["extra seats"] += len(inside) > seats
            reached["refused tie"] += bool(queue) and len(inside) < seats
            reached["minimum"] += merits != sorted(merits)
            reached["no seats"] += bool(queue) and not seats
            reached["transferred seat taken"] += len(inside) > judge.sizes[seat] < seats
        lists = [(who, p) for who, wishes in judge.listed.items() for p in wishes]
        reached[f"blanks {judge.ranking['blanks']}"] += any(None in judge.marks(*c) for c in lists)
        reached["leftover"] += len(judge.leftovers)
    assert set(+reached) == {
        *["tie by id", "tie by lottery", "tie by lottery-per-programme", "extra seats"],
        *["refused tie", "minimum", "no seats", "transferred seat taken", "leftover"],
        *["blanks last", "blanks ineligible"],
    }


def test_every_reason_is_true_and_names_nobody_else():
    given = set()
    for kind, seed in mixture(tiny=14, overlapping=9, large=3):
        result, judge = played(kind, seed)
        given |= checked_reasons(result, judge, likely_to_ask(judge))
    assert given == set("placed not_needed ineligible no_seats outranked lost_tie minimum".split())


@pytest.mark.parametrize("held", [{}, {"A1": ("Law", "OPEN")}])
def test_a_tie_with_someone_whom_a_minimum_let_in_is_put_down_to_the_minimum(held):
    people = [("A1", "90", "no"), ("A2", "50", "no"), ("A3", "50", "yes"), ("A4", "50", "no")]
    women = {"name": "women", "seats": 1, "only": {"female": True}}
    market = Market(
        [{"id": who, "marks": marks, "female": female} for who, marks, female in people],
        [{"programme": "Law", "seats": "2"}],
        [{"applicant": who, "programme": "Law", "rank": "1"} for who, *_ in people],
        {"pool": [{"name": "OPEN", "seats": "rest", "minimum": [women]}]},
    )
    result = admit(market, held=held)
    reasons = [result.why(who).to_dict()["choices"][0]["reason"] for who, *_ in people]
    assert reasons == ["placed", "minimum", "placed", "minimum"]


@pytest.mark.parametrize("seed", seeds(8))
def test_it_agrees_with_the_matching_package(seed):
    market = markets.plain(seed, people=[12, 200][seed // 2 % 2], programmes=6)
    judge = Round(market)
    game = HospitalResident.create_from_dictionaries(
        {who: list(wishes) for who, wishes in judge.listed.items()},
        {
            p: judge.ranked([who for who in judge.listed if p in judge.listed[who]], p)
            for p in judge.programmes
        },
        {p: int(row["seats"]) for p, row in judge.programmes.items()},
    )
    theirs = {who.name: (p.name, "") for p, taken in game.solve().items() for who in taken}
    assert placed_by(admit(market)) == theirs


def stable_allocations(market):
    """By brute force, each as the place on their list of every applicant's seat."""
    seats = {row["programme"]: int(row["seats"]) for row in market.programmes}
    marks = {(row["applicant"], row["programme"]): int(row["interview"]) for row in market.choices}
    lists = {row["id"]: [p for who, p in marks if who == row["id"]] for row in market.applicants}
    for places in product(*(range(len(wishes) + 1) for wishes in lists.values())):
        inside, envious = {p: [] for p in seats}, []
        for (who, wishes), place in zip(lists.items(), places, strict=True):
            envious += [(who, p) for p in wishes[:place]]
            for p in wishes[place : place + 1]:
                inside[p].append(marks[who, p])
        if all(len(inside[p]) <= seats[p] for p in seats) and all(
            len(inside[p]) == seats[p] and min(inside[p]) > marks[who, p] for who, p in envious
        ):
            yield places


def test_of_all_stable_allocations_it_is_the_best_for_every_applicant():
    had_rivals = 0
    for seed in seeds(20):
        market = markets.plain(seed, people=4, programmes=3 + seed // 2 % 2)
        lengths = Counter(row["applicant"] for row in market.choices)
        rows = admit(market).allocation.select("applicant", "choice").iter_rows()
        ours = tuple(choice - 1 if choice else lengths[who] for who, choice in rows)
        stable = list(stable_allocations(market))
        assert ours in stable
        assert ours == tuple(map(min, zip(*stable, strict=True)))
        had_rivals += len(stable) > 1
    assert had_rivals >= 5


@pytest.mark.parametrize("seed", seeds(6))
def test_shuffling_the_rows_changes_no_byte(seed, tmp_path):
    market = markets.tiny(f"shuffle {seed}", people=(10, 40))
    shuffled = deepcopy(market)
    for rows in (shuffled.applicants, shuffled.programmes, shuffled.choices):
        Random(seed).shuffle(rows)

    def published(market, folder):
        admit(market).save(folder)
        return {path.name: path.read_bytes() for path in folder.glob("*.csv")}

    files = published(market, tmp_path / "in order")
    assert files.keys() >= {"allocation.csv", "cutoffs.csv", "waitlists.csv"}
    assert published(shuffled, tmp_path / "shuffled") == files


def test_nobody_gains_by_reordering_or_shortening_their_list():
    lies = 0
    for seed in seeds(4):
        fixed = {"ties": "id", "transfers": False, "leftover": False}
        market = markets.tiny(f"lie {seed}", people=(6, 12), programmes=(3, 3), **fixed)
        judge = Round(market)
        waiting = {who for queue in judge.turned_away().values() for who in queue}
        for liar in sorted(waiting, key=lambda who: (-len(judge.listed[who]), who))[:1]:
            wishes = list(judge.listed[liar])
            honest = placed_by(admit(market)).get(liar)
            better = wishes[: wishes.index(honest[0])] if honest else wishes
            others = [row for row in market.choices if row["applicant"] != liar]
            for lie in [*permutations(wishes), *permutations(wishes, 1)][1:]:
                rows = [judge.listed[liar][p] | {"rank": str(n)} for n, p in enumerate(lie, 1)]
                seat = placed_by(admit(replace(market, choices=others + rows))).get(liar)
                assert not seat or seat[0] not in better, (seed, liar, lie)
                lies += 1
    assert lies >= 16
