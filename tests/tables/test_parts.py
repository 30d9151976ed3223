"""A market in several columns gives the same result as one whose ids were joined by hand."""

import random
import tomllib
from pathlib import Path

import polars as pl
import pytest
from markets import seeds

import whogets

SCHOOLS, GRADES = ["North", "St. Mary's, Hill", "A/B", "12"], ["K", "1", "2", "10"]
COLUMNS = {"programme": ["School", "Grade"], "id": ["Class", "Roll"], "name": ["First", "Last"]}
LAYOUTS = ["numbered", "one cell", "grid", "long", "long with the grade"]


def frame(rows):
    return pl.DataFrame(rows, infer_schema_length=None).cast(pl.String)


def spelling(grade, rng):
    return rng.choice([grade, f"0{grade}", f"{grade}.0"]) if grade.isdigit() else grade.lower()


def written_in_parts(people, layout, rng):
    """The applicants, and their table of choices if the layout has one."""
    rows, long = [], []
    for person in people:
        row = {key: person[key] for key in ("Class", "Roll", "First", "Last", "score")}
        grade = spelling(person["Grade"], rng)
        row |= {} if layout == "long with the grade" else {"Grade": grade}
        texts = [rng.choice([s, s.upper(), f"{s}/{grade}"]) for s in person["schools"]]
        if layout == "numbered":
            row |= {f"choice {n}": text for n, text in enumerate([*texts, ""], 1)}
        elif layout == "one cell":
            row["choices"] = "; ".join(texts)
        elif layout == "grid":
            places = {school: str(n) for n, school in enumerate(person["schools"], 1)}
            row |= {f"Rank these [{school}]": places.get(school, "") for school in SCHOOLS}
        for rank, text in enumerate(texts, 1):
            if layout == "long":
                long.append({"applicant": person["id"], "programme": text, "rank": rank})
            elif layout == "long with the grade":
                who = {"Roll": person["Roll"], "Class": person["Class"]}
                long.append(who | {"School": text, "Grade": grade, "rank": rank})
        rows.append(row)
    rng.shuffle(long)
    return frame(rows), frame(long) if long else None


@pytest.mark.parametrize("seed", seeds(1))
@pytest.mark.parametrize("layout", LAYOUTS)
def test_several_columns_give_what_joined_ids_give(office, layout, seed):
    rng = random.Random(f"{layout} {seed}")
    offered = [(s, g, rng.randrange(4)) for s in SCHOOLS for g in rng.sample(GRADES, 3)]
    people = []
    for number in range(40):
        person = {"Class": "ABC"[number % 3], "Roll": str(number // 3), "Grade": rng.choice(GRADES)}
        person |= {"First": f"F{number}", "Last": f"L{number}", "score": rng.randrange(4)}
        person |= {"schools": rng.sample(SCHOOLS, rng.randrange(5))}
        people.append(person | {"id": f"{person['Class']} / {person['Roll']}"})
    rules = {"ranking": {"ties": "lottery-per-programme", "seed": "s"}}
    rules["input"] = {"unknown_choices": "skip"}

    joined = [
        {"id": p["id"], "name": f"{p['First']} {p['Last']}", "score": p["score"]}
        | {"choices": ";".join(f"{school} / {p['Grade']}" for school in p["schools"])}
        for p in people
    ]
    whole = [{"programme": f"{s} / {g}", "institute": s, "seats": n} for s, g, n in offered]
    plain = {"applicants": frame(joined), "programmes": frame(whole), "rules": rules}
    applicants, choices = written_in_parts(people, layout, rng)
    programmes = frame([{"School": s, "Grade": g, "seats": n} for s, g, n in offered])
    parted = {"applicants": applicants, "programmes": programmes, "choices": choices}
    parted["rules"] = rules | {"columns": COLUMNS}

    expected = whogets.admit(**plain)
    whogets.admit(**parted).save("first")
    first = whogets.load("first")
    assert first.allocation.equals(expected.allocation) and first.cutoffs.equals(expected.cutoffs)
    assert {key: first.columns[key] for key in COLUMNS} == COLUMNS
    assert str(first.why("A / 1")) == str(expected.why("A / 1"))
    assert whogets.diff(expected, first).applicants.is_empty()

    holders = expected.allocation.select("applicant", "programme").drop_nulls()
    said = pl.Series([rng.choice(["slide", "withdraw", "float"]) for _ in range(len(holders))])
    responses = holders.with_columns(response=said)
    in_parts = responses.select(
        pl.col("applicant").str.split(" / ").list.to_struct(fields=COLUMNS["id"]).struct.unnest(),
        pl.col("programme")
        .str.split(" / ")
        .list.to_struct(fields=COLUMNS["programme"])
        .struct.unnest(),
        "response",
    )
    for seats in (holders, in_parts):
        assert first.verify(seats).passed
    second = whogets.admit(**plain, after=expected, responses=responses).allocation
    for earlier in ({"after": "first"}, {"held": in_parts}, {"held": "first/allocation.csv"}):
        for answers in (responses, in_parts):
            assert whogets.admit(**parted, **earlier, responses=answers).allocation.equals(second)


def test_the_report_withholds_every_part_of_an_id_and_a_name(office):
    office.write(
        applicants="Class,Roll,First,Last,score,choice 1\nQ7,8841,Zelda,Quill,9,X\n",
        programmes="programme,seats\nX,1\n",
        rules="""
            columns = { id = ["Class", "Roll"], name = ["First", "Last"] }
            eligibility = { Class = "Q7", Roll = "8841", First = "Zelda", Last = "Quill" }
        """,
    )
    office.admit()
    report = Path("result/report.html").read_text("utf-8")
    assert "as the rules list" in report
    assert [word for word in ("Q7", "8841", "Zelda", "Quill") if word in report] == []


def test_the_remedy_for_a_seat_in_another_grade_settles_it(office):
    office.write(
        applicants="id,Grade (2027),score,choice 1\na,1,9,North\nb,1,8,North\n",
        programmes="School,Grade (2027),Seats\nNorth,1,1\nNorth,5,9\nSouth,1,1\n",
    )
    rules = {"columns": {"programme": ["School", "Grade (2027)"]}}
    rules["leftover"] = {"place": "most-vacant"}
    [notice] = whogets.admit("applicants.csv", "programmes.csv", rules=rules).notice_details
    [remedy] = notice.remedies
    assert "set eligibility = " in notice.message
    rules[remedy.key] = remedy.value
    result = whogets.admit("applicants.csv", "programmes.csv", rules=rules)
    assert not result.notices and result.allocation["programme"][1] == "South / 1"


@pytest.mark.parametrize(("first", "later"), [("School", "Grade"), ("College", "Course")])
def test_init_finds_the_second_part(office, first, later):
    office.write(
        applicants=f"id,{later},score,choice 1\na,B,9,North\n",
        programmes=f"{first},{later},Seats\nNorth,A,1\nNorth,B,2\nSouth,A,3\n",
    )
    office.write(rules=(draft := whogets.init("applicants.csv", "programmes.csv")))
    assert tomllib.loads(draft)["columns"]["programme"] == [first, later]
    office.admit()
    assert office.seats() == {"a": "North / B"}
