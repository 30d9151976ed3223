"""`why` takes a name in place of an id."""

from functools import cache

import polars as pl
import pytest

import whogets

NAMES = {
    "1": "Bo Núñez",
    "2": "Mary-Jo de la Cruz",
    "3": "Seán O’Brien",
    "4": "Søren Weiß",
    "5": "José Díaz",
    "6": "Diaz, Jose",
    "7": "李 小龙",
    "8": "Lee",
    "Lee": "Amy Lin",
    "10": "May Nil",
    "11": "Οδυσσέας Ρήγας",
    "12": "किरण राव",
    "13": None,
}


@cache
def admitted():
    applicants = pl.DataFrame({"id": list(NAMES), "name": list(NAMES.values())})
    applicants = applicants.with_columns(score=pl.int_range(len(NAMES)), choices=pl.lit("X"))
    programmes = pl.DataFrame({"programme": ["X"], "name": ["Hill"], "seats": [1]})
    return whogets.admit(applicants, programmes)


@pytest.mark.parametrize(
    ("typed", "who"),
    [
        ("nunez, bo", "1"),
        ("  BO\tNU\u0301ÑEZ ", "1"),
        ("BoNunez", "1"),
        ("delacruz maryjo", "2"),
        ("De La Cruz; Mary Jo", "2"),
        ("sean obrien", "3"),
        ("O Brien (Sean)", "3"),
        ("SOREN WEISS", "4"),
        ("李小龙", "7"),
        ("小龙李", "7"),
        ("lee", "Lee"),
        ("amy lin", "Lee"),
        ("nil may", "10"),
        ("ΡΗΓΑΣ ΟΔΥΣΣΕΑΣ", "11"),
        ("राव किरण", "12"),
    ],
)
def test_a_name_however_it_is_typed(typed, who):
    assert admitted().why(typed).to_dict()["applicant"] == who


@pytest.mark.parametrize(
    ("typed", "says"),
    [
        ("José Díaz", '2 applicants have the name "José Díaz": José Díaz (5) and Diaz, Jose (6).'),
        ("bo nunes", "Did you mean Bo Núñez (1)?"),
        ("diaz", "Did you mean José Díaz (5) or Diaz, Jose (6)?"),
        ("yam lin", 'no applicant "yam lin".'),
        ("करण राव", "Did you mean किरण राव (12)?"),
        ("zzz", "allocation.csv lists them all"),
        ("", 'no applicant ""'),
        ("[(*", "allocation.csv lists them all"),
    ],
)
def test_a_name_that_fits_several_or_none(typed, says):
    with pytest.raises(whogets.InputError) as error:
        admitted().why(typed)
    assert says in str(error.value)


def test_names_stand_beside_their_ids():
    assert admitted().why("13").startswith("13 has a seat at Hill (X), their 1st choice.")
    why = admitted().why("1")
    assert why.startswith("Bo Núñez (1) has no seat.\n\nChoice 1, Hill (X): not placed.")
    facts = why.to_dict()
    assert (facts["name"], facts["choices"][0]["programme_name"]) == ("Bo Núñez", "Hill")


def test_ids_that_are_names():
    applicants = pl.DataFrame({"id": ["Bo Núñez", "Ada King"], "score": [1, 2], "choices": "X"})
    result = whogets.admit(applicants, pl.DataFrame({"programme": ["X"], "seats": [1]}))
    assert result.why("nunez, bo").startswith("Bo Núñez has no seat.")
