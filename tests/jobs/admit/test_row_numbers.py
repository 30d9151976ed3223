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


def test_a_later_round_has_a_doubt_each_time_that_the_file_changes(office):
    office.write(applicants="score,choice 1\n9,Art\n8,Law\n", programmes=OFFER, rules=BY_ROWS)
    first = whogets.admit(*FILES, rules="rules.toml")
    assert doubts(first) == doubts(whogets.admit(*FILES, after=first)) == set()
    office.write(applicants="score,choice 1\n9,Art\n8,Law\n7,Art\n")
    assert doubts(whogets.admit(*FILES, after=first)) == {"moved-rows"}
    office.write(rules=BY_ROWS + 'input.accept = ["moved-rows"]')
    second = whogets.admit(*FILES, rules="rules.toml", after=first, strict=True)
    office.write(applicants="score,choice 1\n7,Art\n8,Law\n9,Art\n")
    assert doubts(whogets.admit(*FILES, after=second)) == {"moved-rows"}


def test_late_applicants_in_a_file_of_their_own_move_no_row(office):
    office.write(applicants="score,choice 1\n9,Art\n", late="score,choice 1\n8,Law\n")
    office.write(programmes=OFFER, rules=BY_ROWS)
    first = whogets.admit(*FILES, rules="rules.toml")
    files = ["applicants.csv", "late.csv"]
    assert doubts(whogets.admit(files, "programmes.csv", after=first)) == set()
    assert doubts(whogets.admit(files[::-1], "programmes.csv", after=first)) == {"moved-rows"}


def test_a_deleted_row_is_not_blamed_on_those_below_it(office):
    rules = 'columns.id = ["Name", "(row number)"]'
    office.write(applicants="Name,score,choice 1\nAna,9,Art\nBen,8,Law\n", programmes=OFFER)
    office.write(rules=rules)
    first = whogets.admit(*FILES, rules="rules.toml")
    office.write(applicants="Name,score,choice 1\nBen,8,Law\n")
    with pytest.raises(whogets.InputError, match=r'"Ben / 3" holds.*Put the rows back'):
        whogets.admit(*FILES, after=first)


def test_a_tally_under_anonymous_answers_has_a_doubt(office):
    _, result = drafted(office, "choice 1,Note\nArt,\nLaw,\nArt,\n,\nArt,2\nLaw,1\n")
    assert "row 6: was read as a person" in {d.name: str(d) for d in result.doubts}["not-data"]


@pytest.mark.parametrize(
    "applicants",
    [
        "Name,choice 1,Note\nAna Oak,Art,\nBen Elm,Art,\n,Art,2\n",
        "Name,Class,Choice\nAna Oak,7A,Art\nBen Elm,7A,Art\n,,Law\n",
        "Timestamp,choice 1\n2026-09-01 09:01,Art\n2026-09-01 09:02,Art\n,Art\n",
    ],
)
def test_a_row_with_no_name_and_no_time_is_pointed_out(office, applicants):
    office.write(applicants=applicants, programmes=OFFER)
    assert "could be a tally" in tomllib.loads(whogets.init(*FILES))["unchecked"]["columns.id"]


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
    second = whogets.admit(*FILES, rules="rules.toml", after=first)
    assert "Check that each id" in {d.name: str(d) for d in second.doubts}["moved-rows"]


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


def test_a_repeat_is_pointed_out_whatever_its_header(office):
    rules, _ = drafted(office, "UPN,choice 1\nH81,Art\nH87,Law\nH81,Art\nH83,Law\n")
    assert '"UPN" could be one person' in rules["unchecked"]["columns.id"]


def test_a_response_that_is_there_twice_is_an_error(office):
    with pytest.raises(whogets.InputError, match='"R_1" is in row 2 too'):
        drafted(office, "Response ID,choice 1\nR_1,Art\nR_2,Law\nR_1,Art\n")


@pytest.mark.parametrize("header", ["Name", "id"])
def test_a_tick_that_is_there_twice_makes_no_form_anonymous(office, header):
    rows = ["Ana Oak,Art", "Ana Oak,Law", "Ana Oak,Law", "Ben Elm,Art", "Ben Elm,Law"]
    office.write(applicants="\n".join([f"{header},Choice", *rows, *rows]), programmes=OFFER)
    assert tomllib.loads(whogets.init(*FILES))["input"]["grid"] == "ticks"
