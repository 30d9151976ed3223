"""A mistake in a formula, or in a rule that uses one, is named with its place and its remedy."""

import polars as pl
import pytest

import whogets

APPLICANTS = b"""id,score,physics,born,waiver,category,lat,family,weight,choice 1,choice 2
a,9,30,2009-08-31 10:00,no,SC,951,F1,1,X,Y
b,8,,2008-01-01,yes,,51,f1,0,X,
c,0,50,2010-01-01,,ST,52,,2.5,X,Y
"""
PROGRAMMES = b"programme,seats,min physics,share\nX,1,40,60%\nY,1,,40%\n"
LOTTERY = {"by": [], "ties": "lottery", "seed": "s"}
SIBLINGS = {"name": "Siblings", "seats": 1, "only": "sibling_placed()"}
OPEN = {"name": "Open", "seats": "rest"}


def admit(**rules):
    tables = (pl.read_csv(each, infer_schema=False) for each in (APPLICANTS, PROGRAMMES))
    return whogets.admit(*tables, rules=rules)


def refusal(**rules):
    with pytest.raises(whogets.InputError) as raised:
        admit(**rules)
    return str(raised.value)


@pytest.mark.parametrize(
    ("formula", "character", "says"),
    [
        ("score + phisics", 9, 'Did you mean "physics"?'),
        ("programme.sheets", 1, 'Did you mean "seats"?'),
        ("category == SC", 13, "put it in quotes"),
        ("waiver == true", 11, "write the column alone"),
        ("score = 9", 7, "write =="),
        ("programme == (score > 0)", 1, "programme is an id"),
        ("score * 10%", 11, "0.1"),
        ("score ** 2", 7, "signs of arithmetic"),
        ("score # and a note", 7, "comment"),
        ("category == “SC”", 13, "straight quotes"),
        ('category == "SC', 13, "never closed"),
        ("score * 1,5", 1, "with a point"),
        ("  score > 1 AND waiver", 13, "small letters"),
        ('category in ["SC" "ST"]', 14, "comma missing"),
        ('category == ""', 13, "blank(...)"),
        ("1 + bets(1, score)", 5, 'Did you mean "best"?'),
        ('__import__("os").system("x")', 1, "is not a function"),
        ("score.real", 1, "can't be part of a formula"),
        ("best(score, physics)", 1, "how many count"),
        ("distance(lat, lat)", 1, "wrong number of values"),
        ('lookup(category, {"SC": 1, "sc": 2})', 28, "twice"),
        ('born > date("2009-02-30")', 13, "is not a date"),
        ('born > "2009-01-01"', 1, 'date("2009-08-31")'),
        ("born > 5", 1, "a date with a number"),
        ("born - 1", 1, "Dates can only be compared"),
        ('"a" if waiver else 1', 1, "mixes a number and text"),
        ("score + 1 and waiver", 1, "can't be a test"),
        ("1 + programme", 5, "can only be matched"),
    ],
)
def test_a_mistake_is_placed_even_in_an_unused_value(formula, character, says):
    said = refusal(values={"spare": formula})
    assert f"values.spare: at character {character}: " in said
    assert says in said


@pytest.mark.parametrize(
    ("values", "says"),
    [
        ({"v": "w + 1", "w": "v"}, '"v" -> "w" -> "v" is a cycle'),
        ({"v": "score + " * 1250 + "1"}, "limit of 10,000 characters"),
        ({"v": "-" * 41 + "score"}, "limit of 40"),
        ({"v": " * ".join(["w"] * 7), "w": " * ".join(["score"] * 6)}, "limit of 40 numbers"),
        ({"v": "physics + 1"}, 'row 3, column "physics": is blank'),
        ({"v": "1 / score"}, "row 4: values.v divides by 0"),
        ({"v": "lookup(score + 1, {10: 1, 9: 2})"}, 'row 4: "1" is not in the lookup'),
        ({"v": "distance(lat, 0, 51, 0)"}, 'row 2, column "lat": "951" is not a latitude'),
        ({"v": "born if waiver else score"}, "a date with a number"),
        ({"v": '"a"'}, '"v", which is text'),
        ({"v": "score", "eligibility": "waiver"}, "would keep nobody out"),
    ],
)
def test_a_value_that_cannot_be_ranked_by(values, says):
    assert says in refusal(values=values, ranking={"by": ["v desc"]})


def test_only_the_branch_that_counts_is_blamed_for_a_blank():
    values = {"v": "score if waiver else physics"}
    assert admit(values=values, ranking={"by": ["v desc"]}).cutoffs["closing"].to_list() == [50, 30]


@pytest.mark.parametrize(
    ("rules", "says"),
    [
        ({"ranking": {"tickets": "weight"}}, "tickets need a lottery"),
        ({"ranking": LOTTERY | {"tickets": "weight"}}, 'row 4, column "weight": "weight" is 2.5'),
        (
            {"values": {"v": "programme.seats"}, "ranking": LOTTERY | {"tickets": "v"}},
            "ranking.tickets: differs from one programme to another",
        ),
        ({"eligibility": "sibling_placed()"}, "families.id: is missing"),
        ({"families": {"twins": "exceed"}}, "families.id: is missing"),
        ({"families": {"id": "family", "order": "score desc"}}, '"a" and "c" both want "X"'),
        ({"families": {"id": "family", "order": "physics desc"}}, "the families' order needs it"),
        (
            {"families": {"id": "family", "order": "score desc"}, "pool": [OPEN, SIBLINGS]},
            "Put it in a tier",
        ),
        (
            {"families": {"id": "family", "twins": "exceed"}, "ranking": {"ties": "reject-all"}},
            "the other turns it away",
        ),
        (
            {
                "families": {"id": "family", "twins": "exceed"},
                "pool": [OPEN | {"minimum": [{"name": "m", "seats": 1, "only": "waiver"}]}],
            },
            "twins can't be kept together",
        ),
        ({"tier": [{"name": "everyone else", "only": "waiver"}]}, "two tiers are named"),
        ({"tier": [{"name": "A", "only": {}}]}, "tier[1].only: is empty"),
        ({"pool": [OPEN | {"extra": True}]}, "on top can't be"),
        ({"leftover": {"place": "nearest"}}, "leftover.distance: is missing"),
        (
            {
                "eligibility": "choice_number() < 2",
                "leftover": {"place": "nearest", "distance": "score"},
            },
            "choice_number() is a value of each choice",
        ),
        (
            {
                "tier": [{"name": "A", "only": 'programme == "X"'}],
                "leftover": {"place": "most-vacant"},
            },
            '"tier" differs by programme',
        ),
        ({"ranking": {"eligibility": "waiver"}}, "Move it to the top"),
    ],
)
def test_rules_that_are_refused_say_why(rules, says):
    assert says in refusal(**rules)


@pytest.mark.parametrize(
    ("rules", "says"),
    [
        ({"eligibility": "physics >= programme.min_physics"}, "fails for everyone here"),
        ({"eligibility": "score * programme.share > 1"}, "counts as 60, not as 0.6"),
        ({"eligibility": 'category != "SV"'}, 'nobody has the value "SV"'),
        ({"eligibility": "waiver == 1"}, 'nobody has the value "1"'),
        ({"families": {"id": "family"}}, "counts as a family of its own"),
        ({"leftover": {"distance": "score"}}, "distance is not used"),
    ],
)
def test_a_likely_slip_gets_a_notice(rules, says):
    assert says in admit(**rules).notices[0]


def test_a_blank_bound_that_is_allowed_for_gets_no_notice():
    allowed = "physics >= programme.min_physics or blank(programme.min_physics)"
    assert admit(eligibility=allowed).notices == ()
