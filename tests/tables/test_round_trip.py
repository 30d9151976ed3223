"""What whogets writes, it reads back exactly: under any setting, and after LibreOffice saves it."""

import os
import shutil
import subprocess
from decimal import Decimal
from pathlib import Path

import pytest

import whogets
from whogets.tables.result_tables import is_result_header

INPUTS = {
    "applicants": "id;name;score;sent;choice 1;choice 2\n"
    "A-1;Zoë;91,125;2027-03-01 09:00:05;Art;Law\n=B;@home;80,1;2027-03-02;Art;Law\n"
    "Total 3;+Kim;1,375;2027-03-01 18:30:00;Art;Law\nD;Lee;0,5;2027-03-03;Law;\n",
    "numbered": "id;score;sent;choice 1\n007;3;2027-03-01;Art\n1.10;2;2027-03-01;Law\n"
    "1.1;1;2027-03-01;Law\n",
    "programmes": "programme;seats\nArt;1\nLaw;2\n",
    "responses": "applicant;response\nA-1;withdraw\n",
    "packages": "id;weight;volume;priority\nA;12,125;0,5;1\n",
    "more": "id;weight;volume;priority\nB;1;0,625;2\nC;1;0,001;1\n",
    "shelves": "rack;max_weight;max_volume\nR1;1.000;1,125\n",
    "form": "name,pages per day\nZoë,10.125\nKim,2\n",
}
RULES = {"input": {"decimal": ","}, "ranking": {"by": ["score desc", "sent asc"]}}
RESULTS = ("first", "second", "stow", "pace")


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """A folder with the inputs, and a result of each job."""
    folder = tmp_path_factory.mktemp("written")
    for name, text in INPUTS.items():
        (folder / f"{name}.csv").write_text(text, encoding="utf-8")
    first = admit(folder)
    results = {
        "first": first,
        "second": admit(folder, after=first, responses=folder / "responses.csv"),
        "numbers": admit(folder, "numbered.csv"),
        "stow": whogets.stow(folder / "packages.csv", folder / "shelves.csv", decimal=","),
        "pace": whogets.pace(folder / "form.csv", pages=50, days=5),
    }
    for name, result in results.items():
        result.save(folder / name, xlsx=True)
    return folder


@pytest.fixture(scope="module")
def saved_again(written, tmp_path_factory):
    """The same folder, once LibreOffice has opened each CSV file and saved it with semicolons."""
    if shutil.which("soffice") is None:
        stop = pytest.fail if os.environ.get("WHOGETS_NEEDS_LIBREOFFICE") else pytest.skip
        stop("NO LIBREOFFICE, so results were not taken through a spreadsheet. Install it.")
    work = tmp_path_factory.mktemp("libreoffice")
    folder = shutil.copytree(written, work / "folder")
    tables = {f"{path.parent.name}-{path.name}": path for path in folder.glob("*/*.csv")}
    for name, path in tables.items():
        shutil.copy(path, work / name)
    profile = f"-env:UserInstallation={(work / 'profile').as_uri()}"
    filters = [
        "--infilter=CSV:44,34,76",
        "--convert-to",
        "csv:Text - txt - csv (StarCalc):59,34,76",
    ]
    command = ["soffice", "--headless", profile, *filters, "--outdir", "saved", *tables]
    subprocess.run(command, cwd=work, check=True, capture_output=True, timeout=300)
    for name, path in tables.items():
        assert b";" in (work / "saved" / name).read_bytes()
        shutil.copy(work / "saved" / name, path)
    return folder


@pytest.fixture(params=["written", "saved_again"])
def folder(request):
    return request.getfixturevalue(request.param)


def admit(folder, applicants="applicants.csv", rules=RULES, **keywords):
    return whogets.admit(folder / applicants, folder / "programmes.csv", rules=rules, **keywords)


def seats(result):
    return result.allocation.select("applicant", "programme").rows()


def test_every_result_table_is_known_by_its_headers(written):
    tables = list(written.glob("*/*.csv"))
    assert len({path.name for path in tables}) == 8
    for path in tables:
        assert is_result_header(path.read_text("utf-8-sig").splitlines()[0].split(",")), path


@pytest.mark.parametrize("name", RESULTS)
def test_every_result_still_verifies(folder, name):
    verdict = whogets.load(folder / name).verify()
    assert verdict.passed, str(verdict)


@pytest.mark.parametrize("racks", ["racks.csv", "result.xlsx:Racks"])
def test_racks_serve_the_next_delivery(folder, racks):
    result = whogets.stow(folder / "more.csv", folder / "stow" / racks, decimal=",", strict=True)
    assert result.placements["status"].to_list() == ["placed", "overflow"]
    loads = result.racks.select("max_weight", "used_weight", "max_volume").row(0)
    assert loads == (1000, Decimal("13.125"), Decimal("1.125"))


def test_a_limit_typed_into_the_racks_goes_by_the_setting(written, tmp_path):
    text = (written / "stow/racks.csv").read_text("utf-8").replace(",1000,", ",1.500,")
    (tmp_path / "racks.csv").write_text(text, encoding="utf-8")
    result = whogets.stow(written / "more.csv", tmp_path / "racks.csv", decimal=",")
    assert result.racks["max_weight"].to_list() == [1500]


def test_an_allocation_serves_as_held_seats_whatever_the_header_setting(folder, tmp_path):
    for name in ("applicants", "programmes"):
        (tmp_path / f"{name}.csv").write_text(f"2027\n{INPUTS[name]}", encoding="utf-8")
    rules = {"input": {"decimal": ",", "header": 2}, "ranking": {"by": ["score asc"]}}
    result = admit(tmp_path, rules=rules, held=folder / "first/allocation.csv")
    assert ("A-1", "Art") in seats(result)  # who now ranks last, and would have no seat
    assert all(dict(seats(result))[each] for each in ("=B", "Total 3"))


@pytest.mark.parametrize("held", ["allocation.csv", "result.xlsx:Allocation"])
def test_ids_that_look_like_numbers_come_back(written, held):
    result = admit(written, "numbered.csv", held=written / "numbers" / held, strict=True)
    assert sorted(seats(result)) == [("007", "Art"), ("1.1", "Law"), ("1.10", "Law")]


def test_ids_that_a_spreadsheet_has_made_numbers_are_refused(saved_again):
    held = Path(saved_again, "numbers/allocation.csv")
    with pytest.raises(whogets.InputError, match=r'"1\.1" is in row'):
        admit(saved_again, "numbered.csv", held=held)
