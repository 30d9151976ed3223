"""Holds all that a result publishes, and all that `why` says, against the reference's round."""

import re
from itertools import product

from formulas import number


def texts(frame, *columns):
    rows = frame.select(columns).iter_rows()
    return [tuple("" if cell is None else str(cell) for cell in row) for row in rows]


def placed_by(result):
    rows = texts(result.allocation, "applicant", "programme", "pool")
    return {who: (programme, pool) for who, programme, pool in rows if programme}


def cutoffs_by_seat(result):
    return {(r["programme"], r["pool"] or ""): r for r in result.cutoffs.iter_rows(named=True)}


def line_of(judge, who, seat):
    """The tier, the values and the round that someone is ranked by at this seat."""
    return judge.tier(who, *seat), judge.marks(who, *seat), judge.late_round(who)


def published_line(row, header, judge):
    """The tier and the values that `cutoffs.csv` gives under one header."""
    names = [key.split()[0] for key in judge.keys(row["pool"])]
    marks = [number(row[f"{header}_{name}" if n else header]) for n, name in enumerate(names)]
    return row[f"{header}_tier"] if judge.tiers else None, marks, number(row.get(f"{header}_round"))


def explained_line(values, judge, pool):
    """The same, as `why` gives them."""
    late_round = number(values.get("round"))
    values = [value for key, value in values.items() if key != "round"]
    tier = values.pop(0) if judge.tiers and not judge.has_own_ranking(pool) else None
    return tier, list(map(number, values)), late_round


def assert_agrees(result, judge):
    columns = "applicant", "programme", "pool", "choice", "status"
    assert texts(result.allocation, *columns) == judge.allocation()
    assert texts(result.waitlists, *columns[1:3], "position", "applicant") == judge.waitlists()
    if judge.tiers:
        tiers = {who: judge.tier(who, seat[0]) for who, seat in judge.placed.items()}
        assert dict(result.allocation.select("applicant", "tier").drop_nulls().rows()) == tiers
    cutoffs = cutoffs_by_seat(result)
    columns = "seats", "filled", "opening", "closing", "turned_away"
    rows = [(*seat, *(number(row[name]) for name in columns)) for seat, row in cutoffs.items()]
    assert rows == judge.cutoffs()
    for seat, row in cutoffs.items():
        inside = judge.occupants(seat)
        if inside:
            assert published_line(row, "closing", judge) == line_of(judge, inside[-1], seat)
        if any(judge.keys(pool) != judge.keys() for pool in judge.pools):
            assert (row["ranked_by"] or "") == ", ".join(judge.keys(seat[1]))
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
            tier, marks, late_round = line = published_line(row, f"{prefix}closing", judge)
            is_blank = tier is late_round is None and marks == [None] * len(marks)
            refused = [who for who in waiting[seat] if judge.meets(who, seat[0], only)]
            admitted = [who for who in judge.occupants(seat) if judge.meets(who, seat[0], only)]
            if line not in [line_of(judge, who, seat) for who in admitted]:
                # It is nobody's, so it must be blank, and nobody got in ahead of all the refused.
                assert is_blank
                asked = refused + [who for who in admitted if who not in judge.leftovers]
                assert not asked or judge.ranked(asked, *seat)[0] in refused
                continue
            if is_blank:
                continue  # A blank closing promises nothing.
            closing = judge.merit_of(marks, tier, seat[1], late_round)
            for who in refused:
                assert judge.merit(who, *seat) >= closing
                if judge.merit(who, *seat) == closing:
                    assert row[f"{prefix}tie_break"] == row["tie_break"] == "yes"


def true_reasons(who, seat, judge, waiting):
    """Every reason that could truthfully be given to someone whom this pool turned away."""
    inside, seats = judge.occupants(seat), judge.seats[seat]
    merit = {each: judge.merit(each, *seat) for each in [*inside, *waiting]}
    below = [each for each in inside if judge.order(each, *seat) > judge.order(who, *seat)]
    tied = [each for each in inside if merit[each] == merit[who]]
    not_above = below + tied if judge.ties.endswith("-all") else below
    holders = [each for each in not_above if judge.held.get(each) == seat]
    first_refused = judge.order(waiting[0], *seat)
    favoured = [
        each
        for each in not_above
        if each not in holders and judge.order(each, *seat) > first_refused
    ]
    tie_refused = judge.ties == "reject-all" and len(inside) < seats
    outranked = not not_above and (merit[waiting[0]] < merit[who] if tie_refused else inside)
    # The last admitted applied earlier, and nothing that counts before the round parts them.
    late = bool(inside) and (judge.late_round(inside[-1]) or 0) < (judge.late_round(who) or 0)
    late = late and (judge.late == "last" or merit[inside[-1]][0] == merit[who][0])
    truths = {
        "late": outranked and late,
        "no_seats": not seats and not inside,
        "outranked": outranked and not late,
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
        if judge.tiers:
            assert facts["tier"] == (own and judge.tier(who, own[0]))
        if who in judge.leftovers and judge.leftover == "nearest":
            distance = judge.value(who, own[0], judge.rules["leftover"]["distance"])
            assert number(facts["nearest"]["distance"]) == number(distance)
        wishes = list(dict.fromkeys([*judge.listed[who], *judge.held.get(who, ())[:1]]))
        assert [choice["programme"] for choice in facts["choices"]] == wishes

        seats = list(product(wishes, judge.pools))
        pools = [pool for choice in facts["choices"] for pool in choice["pools"]]
        for place, (seat, pool) in enumerate(zip(seats, pools, strict=True)):
            if who in judge.withdrawn:
                true = {"withdrawn"}
            elif seat == own:
                true = {"placed"}
                assert pool["granted"] == judge.is_granted(who, seat)
            elif (who, seat[0]) in judge.declined:
                true = {"declined"}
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
                assert explained_line(pool["values"], judge, seat[1]) == line_of(judge, who, seat)
                counts = "seats", "filled", "turned_away"
                assert [pool[name] for name in counts] == [cutoffs[seat][name] for name in counts]
                if judge.ties.startswith("lottery"):
                    assert pool["lottery_number"] == judge.tie_break(who, seat[0])
            if pool.get("closing"):
                closing = published_line(cutoffs[seat], "closing", judge)
                assert explained_line(pool["closing"], judge, seat[1]) == closing
            given.add(pool["reason"])
        for choice in facts["choices"]:
            assert choice["reason"] in [pool["reason"] for pool in choice["pools"]]
            assert (choice["reason"] == "placed") == (choice["programme"] == facts["programme"])
    return given
