"""People who are known only by their rows. The forms are made up."""

import tomllib

import pytest

import whogets

FILES = ("applicants.csv", "programmes.csv")
OFFER = "programme,seats\nArt,2\nLaw,2\n"
BY_ROWS = 'columns.id = "(row number)"\n'


def seats(result):
    return dict(result.allocation.select("applicant", "programme").rows())


def doubts(result):
    return {doubt.name for doubt in result.doubts}


def drafted(office, applicants):
    office.write(applicants=applicants, programmes=OFFER)
    office.write(rules=(text := whogets.init(*FILES)))
    return tomllib.loads(text), whogets.admit(*FILES, rules="rules.toml")


def test_rows_that_are_alike_are_different_people(office):
    rules, result = drafted(office, "Year,choice 1\n9,Art\n9,Art\n\n9,Law\n")
    assert seats(result) == {"2": "Art", "3": "Art", "5": "Law"}
    assert "answered twice" in rules["unchecked"]["columns.id"]


@pytest.mark.parametrize(("header", "who"), [("Name", "Ana"), ("Ref no", "7")])
def test_what_they_are_called_stays_in_the_id(office, header, who):
    rules, result = drafted(office, f"{header},choice 1\n{who},Art\n{who},Law\n{who}1,Law\n")
    assert seats(result) == {f"{who} / 2": "Art", f"{who} / 3": "Law", f"{who}1 / 4": "Law"}
    assert f'"{header}" could be one person' in rules["unchecked"]["columns.id"]


def test_a_blank_among_real_ids_is_still_to_be_filled_in(office):
    with pytest.raises(whogets.InputError, match="the id is blank"):
        drafted(office, "id,choice 1\na,Art\n,Law\nc,Law\n")


def test_rows_that_are_left_out_change_no_number(office):
    rules = BY_ROWS + 'input.leave_out = { "(row number)" = ["3"] }'
    office.write(applicants="score,choice 1\n9,Art\n8,Art\n7,Law\n", programmes=OFFER, rules=rules)
    result = whogets.admit(*FILES, rules="rules.toml", strict=True)
    assert seats(result) == {"2": "Art", "4": "Law"}


def test_a_later_round_has_a_doubt(office):
    office.write(applicants="score,choice 1\n9,Art\n8,Law\n", programmes=OFFER, rules=BY_ROWS)
    first = whogets.admit(*FILES, rules="rules.toml")
    assert doubts(first) == set()
    assert doubts(whogets.admit(*FILES, after=first)) == {"moved-rows"}


@pytest.mark.parametrize("job", [whogets.admit, whogets.assign])
def test_held_seats_have_a_doubt(office, job):
    office.write(applicants="score,choice 1\n9,Art\n8,Law\n", programmes=OFFER, rules=BY_ROWS)
    office.write(held="applicant,programme\n3,Law\n")
    result = job(*FILES, rules="rules.toml", held="held.csv")
    assert (seats(result), doubts(result)) == ({"2": "Art", "3": "Law"}, {"moved-rows"})


def test_numbering_the_rows_afterwards_has_a_doubt(office):
    office.write(applicants="score,choice 1\n9,Art\n8,\n", programmes=OFFER, rules=BY_ROWS)
    first = whogets.admit(*FILES, rules="rules.toml")
    office.write(applicants="id,score,choice 1\n1,9,Art\n2,8,Art\n", rules="")
    assert "moved-rows" in doubts(whogets.admit(*FILES, rules="rules.toml", after=first))


def test_a_joined_file_has_a_doubt_and_no_other(office):
    office.write(applicants="choice 1,choice 2\nArt,Law\nLaw,Art\n", programmes=OFFER)
    office.write(rules=BY_ROWS, marks="applicant,score\n2,9\n3,8\n")
    assert doubts(whogets.admit(*FILES, rules="rules.toml", join="marks.csv")) == {"moved-rows"}


def test_a_further_file_is_numbered_as_if_typed_in_below(office):
    office.write(applicants="score,choice 1\n9,Art\n", late="score,choice 1\n8,Law\n7,Art\n")
    office.write(programmes=OFFER, rules=BY_ROWS)
    result = whogets.admit(["applicants.csv", "late.csv"], "programmes.csv", rules="rules.toml")
    assert seats(result) == {"2": "Art", "3": "Law", "4": "Art"}


def test_a_repeated_name_is_pointed_out_beside_a_blank_one(office):
    rules, _ = drafted(office, "Name,choice 1\nAna Oak,Art\n,Law\nAna Oak,Law\n")
    assert '"Name" could be one person' in rules["unchecked"]["columns.id"]


def test_a_response_that_is_there_twice_is_an_error(office):
    with pytest.raises(whogets.InputError, match='"R_1" is in row 2 too'):
        drafted(office, "Response ID,choice 1\nR_1,Art\nR_2,Law\nR_1,Art\n")


def test_a_tick_that_is_there_twice_makes_no_form_anonymous(office):
    rows = ["Ana Oak,Art", "Ana Oak,Law", "Ana Oak,Law", "Ben Elm,Art", "Ben Elm,Law"]
    office.write(applicants="\n".join(["Name,Choice", *rows]), programmes=OFFER)
    assert tomllib.loads(whogets.init(*FILES))["input"]["grid"] == "ticks"
