"""Seeded admissions played over several rounds, beside the reference."""

import csv
import tomllib
from collections import Counter
from copy import deepcopy
from pathlib import Path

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
from reference import Decisions, Market, Past, RefusedError, Round
from rulebook import natural

import whogets

FIXTURE = Path(__file__).parents[2] / "fixtures" / "admit-format-1"
NO_SEAT = ("", "")
MOVE = "applicant", "from_programme", "from_pool", "to_programme", "to_pool"


class Admission:
    """Each step plays one round twice, by whogets and by the reference, and compares the two."""

    def __init__(self, maker, folder):
        self.maker, self.folder, self.seen = maker, folder, Counter()
        rounds = maker.market.rules.setdefault("rounds", {"silence": "float"})
        rounds["late"] = maker.pick(["merge", "last", "last-in-tier"])
        if maker.chance(0.15):
            rounds["silence"] = "decline"
        self.result, self.judge = None, Round(maker.market)
        self.declined, self.appeals = set(), {}
        # Where a sibling's seat counts, the same tables may qualify or rank people differently.
        self.siblings_count = SIBLING in str(maker.market.rules)

    def play(self):
        maker = self.maker
        if maker.chance(0.3):
            past = maker.seats_given_elsewhere(self.judge)
            self.round(past, maker.responses(past.held))
        else:
            people = list(self.judge.applicants) if maker.chance(0.3) else []
            if not self.round(Past(), {}, maker.decisions(Past(), people)):
                self.round(Past(), {})
        return self.play_on()

    def play_on(self):
        maker = self.maker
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
        # Where silence costs the seat, a holder must speak up to change nothing.
        silent = self.maker.market.rules["rounds"]["silence"] in ("decline", "withdraw")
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
        decisions = maker.decisions(past, [row["id"] for row in maker.market.applicants])
        others = {who: said for who, said in responses.items() if who not in decisions.admits}
        if not self.round(past, others, decisions):
            maker.market = tables
            assert self.round(past, responses) or self.siblings_count

    def round(self, past, responses, decisions=None):
        """Whether the round could be played. Both sides must agree on that too."""
        market, decisions = self.maker.market, decisions or Decisions()
        given = {"after": self.result} if self.result else {"held": past.held}
        given["decisions"] = decisions
        if self.result and self.result.rules["rounds"] != market.rules["rounds"]:
            given["rules"] = market.rules
        try:
            judge = Round(market, past, responses, decisions)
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
        self.check_decisions(result, judge, decisions)
        if self.result:
            self.check_changes(result, judge)
            frozen = [who for who in sorted(judge.held) if judge.responses[who] == "freeze"]
            asking = [*likely_to_ask(judge)[::2], *frozen[:1], *sorted(judge.granted)[:1]]
            self.seen.update(checked_reasons(result, judge, asking))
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

    def check_decisions(self, result, judge, decisions):
        """From all that has been said in any round, and not from the reference's account of it."""
        for who, programme in decisions.declines:
            self.declined.add((who, programme or judge.past.held[who][0]))
        for who, (programme, _) in decisions.admits.items():
            self.declined.discard((who, programme))
            self.appeals[who] = programme
        offered = texts(result.allocation, "applicant", "programme")
        assert not self.declined & {*offered, *texts(result.waitlists, "applicant", "programme")}

        placed = placed_by(result)
        for who, programme in list(self.appeals.items()):
            if who not in judge.held:  # They have given it up.
                del self.appeals[who]
            elif placed[who][0] != programme:
                wishes = [*judge.listed[who], programme]
                assert wishes.index(placed[who][0]) < wishes.index(programme)
                del self.appeals[who]
            elif who not in decisions.admits and not judge.qualifies(who, placed[who]):
                self.seen["an unqualified appeal survived"] += 1
        self.seen["a share gave a seat back"] += judge.gave_back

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
        *["float moved", "slide moved", "held beyond the seats", "nothing changed"],
        *["upgraded", "moved down", "changed pool", "newly placed", "lost the seat", "withdrew"],
        *["held_seats", "frozen_list", "withdrawn", "declined", "late"],
        "an unqualified appeal survived",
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


def test_a_programme_that_gains_seats_is_never_overfilled(tmp_path):
    seen = Counter()
    for seed in seeds(2):
        fixed = {"ties": "id", "pools": 0, "leftover": False}
        maker = Maker(f"growth {seed}", people=(40, 40), programmes=(2, 3), **fixed)
        maker.market.rules["pool"] = [
            {"name": "OPEN", "seats": "rest"},
            {"name": "RED", "seats": "25%", "only": {"female": True}},
            {"name": "GREEN", "seats": "25%", "round": maker.pick(["down", "nearest"])},
            {"name": "BLUE", "seats": "25%", "only": {"athlete": True}},
        ]
        admission, past = Admission(maker, tmp_path), Past()
        maker.market.rules["rounds"]["silence"] = "freeze"
        for seats in range(3, 10):
            maker.market = deepcopy(maker.market)
            for row in maker.market.programmes:
                row["seats"] = str(seats)
            assert admission.round(past, dict.fromkeys(sorted(past.held)[:1], "withdraw"))
            cutoffs, past = admission.result.cutoffs, admission.judge.handed_on()
            assert (cutoffs["filled"] <= cutoffs["seats"]).all()
        seen += admission.seen
    assert seen.keys() >= {"a share gave a seat back", "freeze moved"}


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


class FixtureMaker(Maker):
    """The tables of the stored second round, to which applicants and seats are added."""

    def __init__(self, seed):
        super().__init__(seed, leftover=False)
        people = rows_of(FIXTURE / "applicants.csv")
        rules = tomllib.loads((FIXTURE / "rules.toml").read_text("utf-8"))
        programmes = [row | {"institute": "Hill"} for row in rows_of(FIXTURE / "programmes.csv")]
        self.market = Market([], programmes, [], rules)
        for row in people:
            del row["name"]
            self.add(row, [row.pop("choice 1"), row.pop("choice 2")])

    def add(self, row, wishes):
        self.market.applicants.append(row)
        for rank, wish in enumerate(wishes, 1):
            self.market.choices.append(
                {"applicant": row["id"], "programme": wish, "rank": str(rank)}
            )

    def amend(self):
        self.market = deepcopy(self.market)
        self.pick(self.market.programmes)["seats"] = str(self.random.randint(3, 5))
        late = {"id": f"B-{len(self.market.applicants)}", "score": self.pick(["99", "80", "40"])}
        self.add(self.pick(self.market.applicants) | late, self.some(["LAW", "ART"], 1, 2))


@pytest.mark.parametrize("seed", seeds(4))
def test_a_season_goes_on_from_a_result_of_the_first_format(seed, tmp_path):
    maker = FixtureMaker(f"fixture {seed}")
    responses = {row["applicant"]: row["response"] for row in rows_of(FIXTURE / "responses.csv")}
    stored_round = Round(maker.market, Round(maker.market).handed_on(), responses)
    admission = Admission(maker, tmp_path)
    admission.result, admission.judge = whogets.load(FIXTURE / "result"), stored_round
    assert placed_by(admission.result) == stored_round.placed
    admission.round_with_changes()
    admission.play_on()
    assert admission.result.round == 6
