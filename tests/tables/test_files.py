"""An ordinary file gives the same result as a clean one; any other gives a clear error."""

import csv
import io
import random
import re
import unicodedata
from datetime import date
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

import whogets
from whogets.common import limits
from whogets.tables import read

PROGRAMMES = {"GÉN": "Génie civil", "ART": "Art, Design", "NA": "None", "007": "Bond; James"}
RULES = {"ranking": {"by": ["score desc", "born asc"]}}


def market():
    draw = random.Random(1)
    ids = ["NA", "None", "007", "=1+1", 'O"Neil', "Zoë", *(f"S-{n}" for n in range(5, 25))]
    return [
        (
            each,
            draw.choice([1250.5, 980.25, 70, 9.5]),
            date(2008, draw.randint(1, 12), draw.randint(1, 28)),
            draw.sample(list(PROGRAMMES), draw.randint(0, 4)),
        )
        for each in ids
    ]


def tables(draw, layout):
    """The market's rows, with each value spelt in one of the ways that people do."""
    comma, grouped = draw.random() < 0.5, draw.random() < 0.5
    dates = draw.choice(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y"])
    spell = draw.choice([str, str.lower, PROGRAMMES.get, lambda p: unicodedata.normalize("NFD", p)])
    between = draw.choice(["; ", ",", "|", "\n"])

    def number(value):
        text = f"{value:,}" if grouped else str(value)
        return text.translate(str.maketrans(".,", ",.")) if comma else text

    people = [["Student ID", "Score", "Born", "Note"]]
    people[0] += {
        "numbered": ["1st choice", "Choice 2", "Third preference", "choice_4"],
        "cell": ["Choices"],
        "grid": [f"Rank these [{spell(each)}]" for each in PROGRAMMES],
        "long": [],
    }[layout]
    choices = [["applicant", "programme", "rank"]]
    for who, score, born, wanted in market():
        cells = {
            "numbered": [*map(spell, wanted), "", "", "", ""][:4],
            "cell": [between.join(map(spell, wanted))],
            "grid": [str(wanted.index(p) + 1) if p in wanted else "" for p in PROGRAMMES],
            "long": [],
        }[layout]
        note = draw.choice(["", 'said "hi", twice', "two\nlines", "a;b|c"])
        people.append([who, number(score), born.strftime(dates), note, *cells])
        choices += [[who, spell(p), str(3 * n + 1)] for n, p in enumerate(wanted)]
    programmes = [["Code", "Name", "Intake"], *([*each, "4"] for each in PROGRAMMES.items())]
    return people, programmes, choices if layout == "long" else None


def saved(draw, rows, stem):
    """The rows as a file, with a random layout in a random dialect."""
    order = draw.sample(range(len(rows[0])), len(rows[0]))
    header, *body = [[row[index] for index in order] for row in rows]
    draw.shuffle(body)
    for extra in ([], header, [""] * len(header)):
        if draw.random() < 0.3:
            body.insert(draw.randrange(len(body)), extra)
    titles = draw.choice([[], [["Admissions, 2027"], []], [["Exported", "today"]]])
    rows = [*titles, header, *body]
    rows = [["", *row] for row in rows] if draw.random() < 0.2 else rows
    if draw.random() < 0.2:
        with xlsxwriter.Workbook(f"{stem}.xlsx", {"strings_to_formulas": False}) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
        return f"{stem}.xlsx"
    text, separator = io.StringIO(), draw.choice(",;\t|")
    ends = draw.choice(["\n", "\r\n", "\r"])
    text.write(f"sep={separator}{ends}" * (draw.random() < 0.2))
    for row in rows:
        while row and not row[-1] and draw.random() < 0.5:
            row = row[:-1]
        line = io.StringIO()
        csv.writer(line, delimiter=separator, quoting=draw.choice([0, 1])).writerow(row)
        text.write(line.getvalue().removesuffix("\r\n") + ends)
    encoding = draw.choice(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
    content = unicodedata.normalize("NFC" if encoding == "cp1252" else "NFD", text.getvalue())
    Path(f"{stem}.csv").write_bytes(content.encode(encoding))
    return f"{stem}.csv"


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    people = pl.DataFrame(market(), schema=["id", "score", "born", "choices"], orient="row")
    programmes = pl.DataFrame(
        {"programme": list(PROGRAMMES), "name": list(PROGRAMMES.values()), "seats": 4}
    )
    folder = tmp_path_factory.mktemp("clean") / "result"
    whogets.admit(people, programmes, rules=RULES).save(folder)
    return folder


@pytest.mark.parametrize("seed", range(60))
def test_any_dialect_and_layout_gives_the_same_bytes(office, clean, seed):
    draw = random.Random(seed)
    rows = tables(draw, ["numbered", "cell", "grid", "long"][seed % 4])
    files = [each and saved(draw, each, stem) for each, stem in zip(rows, "apc", strict=True)]
    rules = RULES | {"input": {"encoding": "cp1252"}}  # Two accents are too few to guess from.
    whogets.admit(*files[:2], choices=files[2], rules=rules).save("result", xlsx=False)
    for name in ("allocation.csv", "cutoffs.csv", "waitlists.csv"):
        assert Path("result", name).read_bytes() == (clean / name).read_bytes()


def untouched(good, damaged, file, applicants_file):
    """The applicants whom the damage can't have reached."""
    ids = {row[0] for row in market()}
    if file != applicants_file:
        return ids
    changes = (at for at, byte in enumerate(good) if damaged[at : at + 1] != bytes([byte]))
    sound = good[: next(changes, len(good))].replace(b"\0", b"").decode("latin-1")
    whole_lines = "\n".join(sound.splitlines()[:-1])
    return ids & set(re.findall(r"S-\d+", whole_lines))


@pytest.mark.parametrize("seed", range(12))
def test_a_damaged_file_loses_no_sound_row_or_gives_an_input_error(office, seed):
    draw = random.Random(seed)
    rows = tables(draw, ["numbered", "cell", "grid", "long"][seed % 4])
    files = [each and saved(draw, each, stem) for each, stem in zip(rows, "apc", strict=True)]
    office.write(
        rules='[ranking]\nby = ["score desc", "born asc"]\n[[pool]]\nname = "A"\nseats = "rest"\n'
    )
    for _ in range(15):
        path = Path(draw.choice([*filter(None, files), "rules.toml"]))
        good = path.read_bytes()
        data = bytearray(good)
        for _ in range(draw.randint(1, 4)):
            at = draw.randrange(len(data) + 1)
            junk = draw.choice([b"", b'"', b",", b"\n", b"\r", b"\0", b"9" * 50, draw.randbytes(3)])
            data[at : at + draw.choice([0, 1, 5, 10**6])] = junk
        path.write_bytes(data)
        try:
            result = whogets.admit(*files[:2], choices=files[2], rules="rules.toml")
        except whogets.InputError as error:
            assert {problem.file for problem in error.problems} <= {*files, "rules.toml"} - {None}
        else:
            # Damage may change a row or cut the file short, but it spoils no row before it.
            assert untouched(good, data, path.name, files[0]) <= set(result.allocation["applicant"])
        path.write_bytes(good)


def test_polars_pandas_and_parquet_agree(office):
    columns = {"id": [7, 8, 10], "score": [0.3, 80.1, 0.1], "choice 1": [101.0, None, 101.0]}
    programmes = pl.DataFrame({"programme": ["101"], "seats": [1]})
    pl.DataFrame(columns).write_parquet("a.parquet")
    pd.DataFrame(columns).to_csv("a.csv")
    frames = [pl.DataFrame(columns), pl.LazyFrame(columns), pd.DataFrame(columns).set_index("id")]
    for source in (*frames, "a.parquet", Path("a.csv")):
        result = whogets.admit(source, programmes)
        assert result.allocation.select("applicant", "programme").rows() == [
            ("7", "101"),
            ("8", None),
            ("10", None),
        ]
        assert str(result.cutoffs["closing"][0]) == "0.3"


@pytest.mark.parametrize(
    ("rows", "says"),
    [
        ("a,9,5,X\nb,8,X", ["row 2", "more cells"]),
        ('a,9,X\n"b,8,X\nc,7,X', ["row 3", "quote"]),
        ('"two\nlines",9,X\n\nb,oops,X', ["row 4", "oops"]),
        ("1.23E+15,9,X", ["row 2", "1.23E+15", "as text"]),
        ("a,9,#N/A", ["row 2", "choice 1", "formula"]),
        (",9,X", ["row 2", "blank"]),
        ("", ["empty"]),
        ("é,9,X\nü,9,X\nö,9,X\n\udcff,8,X", ["line 5", "UTF-8"]),
        (f"a,9,{'X' * 40_000}", ["row 2", "limit"]),
        (f"a,9,{'X' * 200_000}", ["row 2", "limit"]),
        ("a,9,X\nb,9," + "X" * 2 * limits.LINE_BYTES, ["line 3", "limit"]),
        ("a,9,X" + ",1" * limits.COLUMNS, ["limit", "columns"]),
    ],
    ids=lambda value: str(value)[:20].encode("ascii", "replace").decode(),
)
def test_a_bad_row_is_named_as_a_spreadsheet_numbers_it(office, rows, says):
    data = f"id,score,choice 1\n{rows}\n".encode(errors="surrogateescape")
    office.write(applicants=data, programmes="programme,seats\nX,1\n")
    error = office.admit(expect=2).err
    assert [word for word in ["applicants.csv", *says] if word not in error] == [], error


@pytest.mark.parametrize("line", ['a 5" disk,9,X', ' "a, b" , "9" , X', "x^a,9,X"])
def test_quotes_that_polars_cannot_follow(office, line):
    office.write(
        applicants=f"id,score,choice 1\n{line}\nz,1,X\n", programmes="programme,seats\nX,1"
    )
    office.admit()
    first = next(csv.reader([line], skipinitialspace=True))[0].strip()
    assert office.seats() == {first: "X", "z": ""}


def test_problems_in_every_file_come_in_one_go_and_the_rest_are_counted(office):
    rows = "".join(f"a{n},bad,X\n" for n in range(1500))
    office.write(
        applicants=f"id,score,choice 1\nz,,Q\n{rows}", programmes="programme,seats\nX,-1\n"
    )
    lines = office.admit(expect=2).err.splitlines()
    assert len(lines) == 21
    assert "1,483 more problems" in lines[-1]
    with pytest.raises(whogets.InputError) as caught:
        whogets.admit("applicants.csv", "programmes.csv")
    assert {(p.file, p.row, p.column, p.value) for p in caught.value.problems} >= {
        ("applicants.csv", 2, "score", ""),
        ("applicants.csv", 2, "choice 1", "Q"),
        ("applicants.csv", 3, "score", "bad"),
        ("programmes.csv", 2, "seats", "-1"),
    }


def test_two_choices_with_one_rank(office):
    office.write(applicants="id,score\na,1\n", programmes="programme,seats\nX,1\nY,1\n")
    office.write(choices="applicant,programme,rank\na,X,1\na,Y,1\n")
    assert 'row 3, column "rank": "a" has rank "1" in row 2 too' in office.admit(expect=2).err
    office.write(choices="applicant,programme,rank\na,X,1\na,X,1\n")
    assert "chosen again" in office.admit().err
    office.write(applicants="id,score,Rank [X],Rank [Y]\na,1,1st,1\n")
    assert "same rank" in office.run("admit applicants.csv programmes.csv --out b", expect=2).err


def test_too_many_rows_are_refused(office, monkeypatch):
    monkeypatch.setattr(limits, "APPLICANTS", 3)
    monkeypatch.setattr(limits, "SHEET_ROWS", 50)
    office.write(
        applicants="id,score,choice 1\na,1,X\n" + ",,\n" * 40, programmes="programme,seats\nX,1"
    )
    office.admit("--out blanks-do-not-count")
    for count in (4, 100):
        rows = "".join(f"a{n},1,X\n" for n in range(count))
        office.write(applicants=f"id,score,choice 1\n{rows}", programmes="programme,seats\nX,1\n")
        assert "limit of 3 rows" in office.admit(expect=2).err


def test_a_mistaken_rule_is_told_before_a_large_table_is_read(office, monkeypatch):
    monkeypatch.setattr(read, "_LARGE_BYTES", 0)
    office.write(applicants="id\na\n", programmes="programme,seats\nX,1\n")
    office.write(choices="applicant,programme,rank,score\na,BAD,1,5\n")
    office.write(rules='[ranking]\nby = ["scor desc"]\n')
    error = office.admit(expect=2).err
    assert 'Did you mean "score"' in error
    assert "BAD" not in error


def book(path, **sheets):
    with xlsxwriter.Workbook(path) as workbook:
        percent = workbook.add_format({"num_format": "0%"})
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for row, cells in enumerate(rows):
                for column, cell in enumerate(cells):
                    sheet.write(row, column, cell, percent if isinstance(cell, float) else None)


def test_each_table_finds_its_own_sheet(office):
    book(
        "all.xlsx",
        Notes=[["Read me"]],
        Wishes=[["applicant", "programme", "rank"], [7, "X", 1], [8, "X", 1]],
        People=[["Class of 2027"], [], ["id", "maths"], [7, 0.85], [8, 0.55]],
        Seats=[["id", "seats"], ["X", 2]],
    )
    office.write(rules='[ranking]\nby = ["maths desc"]\n[eligibility]\nmaths = { min = 60 }\n')
    done = office.run("admit all.xlsx all.xlsx --choices all.xlsx --rules rules.toml", expect=0)
    assert office.seats() == {"7": "X", "8": ""}
    assert '"85%" is 85' in done.err


def test_two_sheets_that_fit_are_a_question(office):
    rows = [["id", "score", "choice 1"], ["a", 1, "X"], ["b", "?", "X"]]
    book("a.xlsx", Old=rows, New=rows)
    office.write(programmes="programme,seats\nX,1\n")
    assert '"Old" and "New"' in office.run("admit a.xlsx programmes.csv", expect=2).err
    assert 'Did you mean "New"' in office.run("admit a.xlsx:Neww programmes.csv", expect=2).err
    error = office.run("admit a.xlsx:new programmes.csv", expect=2).err
    assert error.startswith('a.xlsx, sheet "New", row 3, column "score"')


def test_a_drive_letter_is_not_a_sheet():
    assert read.split_sheet(r"C:\x.xlsx") == (Path(r"C:\x.xlsx"), None)
    assert read.split_sheet(r"C:\x.XLSX:Round 1") == (Path(r"C:\x.XLSX"), "Round 1")


def test_a_further_column_does_not_choose_between_sheets(office):
    book("a.xlsx", Boys=[["id", "name", "score", "choice 1"]], Girls=[["id", "mark", "choice 1"]])
    office.write(programmes="programme,seats\nX,1\n")
    assert '"Boys" and "Girls"' in office.run("admit a.xlsx programmes.csv", expect=2).err


def test_our_own_workbook_reads_back(office):
    office.write(applicants="id,score,choice 1\na,2,X\nb,1,X", programmes="programme,seats\nX,1")
    office.admit("--xlsx")
    office.run("verify result --allocation result/result.xlsx", expect=0)
    office.admit("--held result/result.xlsx --out next")
    assert office.seats("next") == {"a": "X", "b": ""}


def test_frames_with_odd_columns():
    programmes = pl.DataFrame({"programme": ["X", "Y"], "seats": [0, 1]})
    people = {"id": [b"a"], "score": [1], "photo": [b"\xff"], "choices": [["X", None, "Y"]]}
    odd = pl.Series("odd", [object()], pl.Object)
    with_array = pl.DataFrame(people).cast({"choices": pl.Array(pl.String, 3)}).with_columns(odd)
    for frame in (with_array, pd.DataFrame(people)):
        assert whogets.admit(frame, programmes).allocation.row(0)[:2] == ("a", "Y")
