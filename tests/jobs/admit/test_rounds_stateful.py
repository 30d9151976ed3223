"""Seeded admissions played over several rounds, beside the reference."""

from collections import Counter

import pytest
from agreement import (
    assert_agrees,
    assert_cutoffs_are_safe,
    checked_reasons,
    likely_to_ask,
    line_of,
    placed_by,
    texts,
)
from markets import TIES, Maker, admit, seeds
from policies import SIBLING, PolicyMaker
from reference import Past, RefusedError, Round
from rulebook import natural

import whogets

NO_SEAT = ("", "")
MOVE = "applicant", "from_programme", "from_pool", "to_programme", "to_pool"


class Admission:
    """Each step plays one round twice, by whogets and by the reference, and compares the two."""

    def __init__(self, maker, folder):
        self.maker, self.folder, self.seen = maker, folder, Counter()
        self.result, self.judge = None, Round(maker.market)
        # Where a sibling's seat counts, the same tables may qualify or rank people differently.
        self.siblings_count = SIBLING in str(maker.market.rules)

    def play(self):
        maker = self.maker
        if maker.chance(0.3):
            past = maker.seats_given_elsewhere(self.judge)
            self.round(past, maker.responses(past.held))
        else:
            self.round(Past(), {})
        for _ in range(3):
            if maker.chance(0.2):
                self.save_and_load()
            if maker.chance(0.2) and not (maker.leftover or self.siblings_count):
                self.round_with_nothing_changed()
            else:
                self.round_with_changes()
        return self.seen

    def save_and_load(self):
        folder = self.folder / f"round-{self.result.round}"
        self.result.save(folder, force=True)
        self.result = whogets.load(folder)
        assert self.result.verify()

    def round_with_nothing_changed(self):
        before, past = placed_by(self.result), self.judge.handed_on()
        # Where silence means withdrawing, a holder must speak up to change nothing.
        silent = self.maker.market.rules["rounds"]["silence"] == "withdraw"
        assert self.round(
            past, dict.fromkeys(past.held.keys() - past.responses, "float") if silent else {}
        )
        assert placed_by(self.result) == before
        assert self.result.changes.is_empty()
        self.seen["nothing changed"] += 1

    def round_with_changes(self):
        maker, past, tables = self.maker, self.judge.handed_on(), self.maker.market
        if maker.chance(0.8):
            maker.amend()
        staying = [row["id"] for row in maker.market.applicants if row["id"] in self.judge.lists]
        responses = maker.responses({*past.held, *maker.some(staying, 0, 2)})
        if not self.round(past, responses):
            maker.market = tables
            assert self.round(past, responses) or self.siblings_count

    def round(self, past, responses):
        """Whether the round could be played. Both sides must agree on that too."""
        market = self.maker.market
        given = {"after": self.result} if self.result else {"held": past.held}
        try:
            judge = Round(market, past, responses)
        except RefusedError as refusal:
            with pytest.raises(whogets.InputError) as raised:
                admit(market, responses=responses, **given)
            assert raised.value.problems
            self.seen[str(refusal)] += 1
            return False
        result = admit(market, responses=responses, **given)
        assert_agrees(result, judge)
        assert_cutoffs_are_safe(result, judge)
        self.check_holders(result, judge)
        if self.result:
            self.check_changes(result, judge)
            self.seen.update(checked_reasons(result, judge, likely_to_ask(judge)[::2]))
        self.result, self.judge = result, judge
        return True

    def check_holders(self, result, judge):
        placed = placed_by(result)
        assert result.allocation["applicant"].is_unique().all()
        for who, held in judge.held.items():
            assert standing(judge, who, placed[who]) <= standing(judge, who, held)
            self.seen[f"{judge.responses[who]} moved"] += placed[who] != held
            self.seen["leftover seat held"] += held[0] not in judge.listed[who]
            self.seen["sibling holds a seat"] += judge.sibling_placed(who, held[0])
        for seat, filled in Counter(placed.values()).items():
            kept = sum(placed[who] == held == seat for who, held in judge.held.items())
            assert (
                filled <= max(judge.seats[seat], kept)
                or judge.ties == "admit-all"
                or judge.twins_exceed
            )
            self.seen["held beyond the seats"] += kept > judge.seats[seat]

    def check_changes(self, result, judge):
        before, after = placed_by(self.result), placed_by(result)
        moves = [
            (who, *before.get(who, NO_SEAT), *after.get(who, NO_SEAT))
            for who in sorted(before | after, key=natural)
            if before.get(who) != after.get(who)
        ]
        diff = whogets.diff(self.result, result)
        for table in (result.changes, diff.applicants):
            assert [row for row in texts(table, *MOVE) if row[1:3] != row[3:]] == moves
        assert all(result.changes["why"])

        for who, change in texts(result.changes, "applicant", "change"):
            assert change == true_change(judge, who, before.get(who), after.get(who))
            self.seen[change] += 1
        then, now = self.judge.applicants.keys(), judge.applicants.keys()
        kinds = dict(texts(diff.applicants, "applicant", "change"))
        assert {who for who in kinds if kinds[who] == "new"} == now - then
        assert {who for who in kinds if kinds[who] == "gone"} == then - now
        assert sum(diff.counts.row(0)) == len(kinds)

        earlier, later = cutoff_facts(self.judge), cutoff_facts(judge)
        moved = {seat for seat in earlier | later if earlier.get(seat) != later.get(seat)}
        assert set(texts(diff.cutoffs, "programme", "pool")) == moved


def standing(judge, who, seat):
    """How far down their list a seat is. An unlisted programme comes last."""
    wishes = list(judge.listed[who])
    place = wishes.index(seat[0]) if seat[0] in wishes else len(wishes)
    return place, list(judge.pools).index(seat[1])


def true_change(judge, who, had, has):
    if who in judge.withdrawn:
        return "withdrew"
    if not had or not has:
        return "newly placed" if has else "lost the seat"
    if had[0] == has[0]:
        return "changed pool"
    then, now = standing(judge, who, had)[0], standing(judge, who, has)[0]
    return "upgraded" if now < then else "moved down" if now > then else "moved"


def cutoff_facts(judge):
    """Each pool's seats, the count admitted, and the values of the last of them."""
    inside = {seat: judge.occupants(seat) for seat in judge.seats}
    return {
        seat: (judge.seats[seat], len(people), people and line_of(judge, people[-1], seat))
        for seat, people in inside.items()
    }


def test_rounds_agree_with_the_reference_and_demote_nobody(tmp_path, monkeypatch):
    seen = Counter()
    for seed in seeds(18):
        print("seed", seed)
        with monkeypatch.context() as patch:
            if seed % 2:
                patch.setattr("whogets.jobs.admit.solve.fast_acceptance._FEW", 0)
                patch.setattr("whogets.common.arrays._BLOCK", 3)
            maker = Maker(f"rounds {seed}", people=(8, 40), programmes=(2, 5), pools=seed % 5)
            seen += Admission(maker, tmp_path / str(seed)).play()
    assert seen.keys() >= {
        *["float moved", "slide moved", "freeze moved", "held beyond the seats", "nothing changed"],
        *["upgraded", "moved down", "changed pool", "newly placed", "lost the seat", "withdrew"],
        *["held_seats", "frozen_list", "withdrawn"],
        "a holder no longer qualifies",
        "a holder or a held programme is missing",
        "a pool has given away more seats than it has",
    }


@pytest.mark.parametrize("seed", seeds(1))
def test_rounds_of_several_hundred_applicants(seed, tmp_path):
    maker = Maker(f"large rounds {seed}", people=(250, 300), programmes=(4, 8))
    assert Admission(maker, tmp_path).play()["withdrew"]


def test_rounds_under_an_offices_policy_agree_with_the_reference(tmp_path):
    seen = Counter()
    for seed in seeds(6):
        print("seed", seed)
        fixed = {"ties": TIES[seed % len(TIES)], "families": True, "order": seed % 2 == 0}
        maker = PolicyMaker(f"policy rounds {seed}", **fixed)
        seen += Admission(maker, tmp_path / str(seed)).play()
    assert seen.keys() >= {"sibling holds a seat", "leftover seat held", "upgraded", "withdrew"}
