"""The words of `why`. test_properties.py holds its reasons against the allocation."""

import hashlib
import json

import pytest

WOMEN = """
[[pool]]
name = "All"
seats = "rest"
minimum = [{ name = "women", seats = 1, only = { female = true } }]
"""
APPLICANTS = """
id,score,female,born,choice 1
Ann,90,no,2008-01-01,X
Ben,80,no,2008-01-02,X
Cal,80,no,2008-01-03,X
Dee,70,yes,2008-01-04,X
Eve,,yes,2008-01-05,X
"""
BLANKS = '[ranking]\nblanks = "last"\n'


@pytest.mark.parametrize(
    ("rules", "who", "reason", "says"),
    [
        (
            BLANKS,
            "Dee",
            "outranked",
            ["score 70", "admitted: score 80", "2nd of 3 on the waitlist"],
        ),
        (BLANKS, "Cal", "lost_tie", ["tied for the last seat", "lower id"]),
        (BLANKS, "Eve", "outranked", ["no score (a blank ranks last)"]),
        (f"{BLANKS}[waitlists]\nlength = 1", "Eve", "outranked", ["3rd of 3"]),
        (
            f'{BLANKS}by = ["score desc", "born asc"]',
            "Cal",
            "outranked",
            ["born 2008-01-03 (earlier comes first)", "born 2008-01-02"],
        ),
        (f'{BLANKS}ties = "reject-all"', "Ben", "lost_tie", ["Not all fitted"]),
        (f'{BLANKS}ties = "reject-all"', "Dee", "outranked", ["tied group: score 80"]),
        ('[ranking]\nblanks = "ineligible"', "Eve", "ineligible", ["their score is blank"]),
        (
            "[eligibility]\nscore = { min = 75 }",
            "Dee",
            "ineligible",
            ["is 70, and must be at least 75"],
        ),
        (
            f"{BLANKS}[flags]\nf = {{ female = true }}\n[eligibility]\nf = true",
            "Ann",
            "ineligible",
            ["their female is no, and must be yes"],
        ),
        (
            BLANKS + WOMEN,
            "Ben",
            "minimum",
            ["guaranteed to a group (women)", "on merit: score 90"],
        ),
        (BLANKS + WOMEN, "Eve", "outranked", ['minimum "women": score 70']),
    ],
)
def test_words(office, rules, who, reason, says):
    office.write(applicants=APPLICANTS, programmes="programme,seats\nX,2", rules=rules)
    office.admit()
    facts = json.loads(office.run(f"why result {who} --json", expect=0).out)
    assert (facts["applicant"], facts["status"], facts["programme"]) == (who, "unplaced", None)
    assert [(each["programme"], each["reason"]) for each in facts["choices"]] == [("X", reason)]
    text = office.run(f"why result {who}", expect=0).out
    assert [words for words in says if words not in text] == [], text
    assert [name for name in ("Ann", "Ben", "Cal", "Dee", "Eve") if name in text] == [who]


def test_a_lottery_number_can_be_recomputed(office):
    rules = '[ranking]\nby = []\nties = "lottery-per-programme"\nseed = "june"'
    office.write(applicants=APPLICANTS, programmes="programme,seats\nX,2", rules=rules)
    office.admit()
    assert hashlib.sha256(b"june\nBen\nX").hexdigest()[:12] in office.run("why result Ben").out


def test_a_held_seat_and_a_frozen_list(office):
    office.write(
        applicants="id,score,choice 1,choice 2\nlow,10,Y,X\nhigh,90,X,\n",
        programmes="programme,seats\nX,1\nY,1",
        held="applicant,programme\nlow,X",
        responses="applicant,response\nlow,freeze",
    )
    office.admit()
    assert "1 seat is held from earlier" in office.run("why result high").out
    text = office.run("why result low").out
    assert "Choice 1, Y: not considered, as they were not to move there" in text
    assert "freeze" not in text and "froze" not in text
    assert "They keep the seat that they held." in text


@pytest.mark.parametrize("count", [5, 5000])
def test_an_unknown_id_suggests_the_nearest(office, count):
    rows = "".join(f"R-{n:05},1,X\n" for n in range(count))
    office.write(applicants=f"id,score,choice 1\n{rows}", programmes="programme,seats\nX,1")
    office.admit()
    assert office.run("why result r-00003", expect=0).out.startswith("R-00003 has")
    for typed in ("R_00003", "R00003"):
        assert 'Did you mean "R-00003"?' in office.run(f"why result {typed}", expect=2).err


def test_an_appeal_shows_its_marks_to_nobody_else(office):
    office.write(
        applicants="id,score,choice 1\na,90,X\nb,80,X\nc,37,X\nd,38,Y\ne,70,Y\n",
        programmes="programme,seats\nX,2\nY,1",
        responses='applicant,programme,response,note\nc,X,admit,"appeal\nupheld"\nd,Y,admit,\n',
    )
    office.admit()
    a, b, c, e = (office.run(f"why result {who}").out for who in "abce")
    assert "The last admitted on merit: score 90." in a and "37" not in a + b
    assert "by a decision of the office" in e and "38" not in e
    assert '"appeal upheld"' in c
