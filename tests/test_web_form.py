"""The form's workings, without a browser: the rules that it edits, and the work that it starts."""

import io
import threading
import time
import tomllib

import pytest
from werkzeug.datastructures import MultiDict

import whogets
from whogets.web import task
from whogets.web.pages import create_app
from whogets.web.rules_form import RulesForm, edited

RULES = """\
# Agreed by the board.
[scores]
total = { maths = 0.10000000000000000001 }

[ranking]
by = ["total desc"]  # as last year
"""


def edit(shown, changes, text=None):
    sent = {"rules-shown": shown, "rules-text": (text or shown).replace("\n", "\r\n")}
    return str(edited(MultiDict(sent | changes)))


def test_a_control_changes_its_own_rule_and_nothing_else():
    untouched = {"ranking.by.column": ["total", ""], "ranking.by.order": ["desc", "desc"]}
    untouched |= {"leftover.place": "none", "columns.choices": [""], "ranking.seed": ""}
    assert edit(RULES, untouched) == RULES
    assert edit(RULES, untouched | {"ranking.ties": "admit-all"}) == RULES + 'ties = "admit-all"\n'


def test_edits_to_the_text_and_to_the_controls_are_both_kept():
    controls = {"ranking.ties": "id", "leftover.place": "most-vacant"}
    rules = tomllib.loads(edit(RULES, controls, RULES + 'ties = "reject-all"\n'))
    assert (rules["ranking"]["ties"], rules["leftover"]["place"]) == ("reject-all", "most-vacant")


@pytest.mark.parametrize(
    "before", ["", RULES, 'ranking.ties = "id"\neligibility.a.min = 1\npool = []']
)
def test_rows_come_back_as_they_were_typed(before):
    typed = {
        RulesForm.ranking: [('the "mark"', "asc"), ("born on", "desc")],
        RulesForm.minimums: [("maths", "40.5"), ("art", "min_art"), ("half done", "")],
        RulesForm.pools: [("R", "20%", "area", "a; b", "open"), ("S", "3", "", "", "empty")],
    }
    changes = {
        f"{rows.key}.{field.key}": [line[place] for line in lines]
        for rows, lines in typed.items()
        for place, field in enumerate(rows.fields)
    }
    form = RulesForm(text := edit(before, changes))
    assert {rows: form.rows(rows) for rows in typed} == typed
    assert tomllib.loads(text)["eligibility"]["maths"] == {"min": 40.5}


def test_no_ranking_is_a_choice_and_never_an_accident():
    [(nothing, _)] = RulesForm("ranking.by = []").rows(RulesForm.ranking)
    for column, ranking in ((nothing, {"by": []}), ("", {})):
        text = edit(RULES, {"ranking.by.column": [column], "ranking.by.order": ["desc"]})
        assert tomllib.loads(text)["ranking"] == ranking


@pytest.mark.parametrize(
    ("rows", "text"),
    [
        (RulesForm.ranking, 'ranking.by = "score"'),
        (RulesForm.minimums, "eligibility.age = { min = 17, max = 20 }"),
        (RulesForm.minimums, "eligibility.paid = true"),
        (RulesForm.pools, 'pool = [{ name = "A", seats = 3 }, { name = "B", seats = "rest" }]'),
        (RulesForm.pools, 'pool = [{ name = "A", seats = "rest", minimum = [{ name = "m" }] }]'),
    ],
)
def test_rules_that_rows_would_change_get_no_rows(rows, text):
    assert RulesForm(text).rows(rows) is None


@pytest.mark.parametrize("text", ["[ranking", "ranking = 5", "a = " + "[" * 5000])
def test_text_that_is_no_rules_file_is_kept_for_the_library_to_explain(text):
    assert edit(RULES, {"ranking.ties": "lottery"}, text) == text


def test_headers_are_found_as_the_job_finds_them(office):
    office.write(racks="Depot 4,,,as of May\nShelf,Slots,,\nR1,3,,")
    assert whogets.headers("racks.csv", "racks") == ["Shelf", "Slots"]
    with pytest.raises(whogets.InputError, match='no kind of table "rack"'):
        whogets.headers("racks.csv", "rack")


@pytest.fixture
def client(tmp_path):
    return create_app(tmp_path).test_client()


def settled(client):
    while "<progress" in (page := client.get("/1/", follow_redirects=True).text):
        time.sleep(0.02)
    return page


@pytest.mark.parametrize("job", ["admit", "stow", "pace"])
def test_each_sample_is_ready_to_run(client, job):
    client.post(f"/new/{job}", data={"sample": ""})
    assert "The files can be used." in settled(client)


def test_long_work_shows_its_stage_and_is_started_once(client, monkeypatch):
    real, calls, reached, go_on = whogets.stow, [], threading.Event(), threading.Event()

    def slow(**arguments):
        calls.append(arguments["progress"]("verify"))
        reached.set()
        go_on.wait()
        return real(**arguments)

    client.post("/new/stow", data={"sample": ""})
    settled(client)
    monkeypatch.setattr(task, "_PATIENCE_SECONDS", 0)
    monkeypatch.setattr(whogets, "stow", slow, raising=False)
    client.post("/1/", data={"run": ""})
    reached.wait()
    assert (
        "Checking the result…" in client.post("/1/", data={"run": ""}, follow_redirects=True).text
    )
    go_on.set()
    assert "Put-away: done" in settled(client)
    assert len(calls) == 1


def test_many_problems_are_counted_and_no_path_of_ours_is_shown(client, tmp_path):
    client.post("/new/stow")
    packages = "id,weight,priority\n" + "".join(f"P{n},heavy,1\n" for n in range(25))
    files = {"packages": packages, "racks": "rack,capacity\nR,1"}
    client.post("/1/", data={k: (io.BytesIO(v.encode()), f"My {k}.csv") for k, v in files.items()})
    page = settled(client)
    assert page.count("<td><bdi>My packages.csv</bdi>") == 20 and "and 5 more problems" in page
    assert page.count(str(tmp_path)) == 1  # at the foot of every page


@pytest.mark.parametrize(
    ("job", "said"), [("admit", "No file was chosen."), ("pace", "Give the pages in the book")]
)
def test_what_is_missing_is_asked_for(client, job, said):
    client.post(f"/new/{job}")
    client.post("/1/", data={"form": (io.BytesIO(b"name,pages\nAnn,3"), "form.csv")})
    assert said in settled(client)
