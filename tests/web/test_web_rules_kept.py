"""Rules that the form has no control for come through every page as they were loaded."""

import io
import time
from html.parser import HTMLParser
from pathlib import Path
from zipfile import ZipFile

import pytest
from every_rule import APPLICANTS, PROGRAMMES, RULES
from werkzeug.datastructures import MultiDict

import whogets
from whogets.web.app import create_app
from whogets.web.rules_form import RulesForm, edited, rules_text
from whogets.workspace.workspace import Workspace


class Controls(HTMLParser):
    """What a browser would send for a page's form, and what each of its lists offers."""

    def __init__(self, page):
        super().__init__()
        self.sent, self.offered, self._select, self._textarea = MultiDict(), MultiDict(), "", ""
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        name, value, kind = given.get("name"), given.get("value", ""), given.get("type")
        if tag == "select":
            self._select = name
        elif tag == "textarea":
            self._textarea = name
        elif tag == "option" and self._select:
            self.offered.add(self._select, value)
            if "selected" in given:
                self.sent.add(self._select, value.replace("\n", "\r\n"))
        elif tag == "input" and kind != "file" and (kind != "checkbox" or "checked" in given):
            self.sent.add(name, value.replace("\n", "" if kind == "text" else "\r\n"))

    def handle_endtag(self, tag):
        self._select = "" if tag == "select" else self._select

    def handle_data(self, data):
        if self._textarea:
            self.sent.add(self._textarea, data.removeprefix("\n").replace("\n", "\r\n"))
            self._textarea = ""


class Pages:
    def __init__(self, folder):
        self.client = create_app(Workspace(folder)).test_client()

    def wait(self, task):
        while "<progress" in (page := self.client.get(f"/{task}/", follow_redirects=True).text):
            time.sleep(0.02)
        return page

    def begin(self, task, **files):
        self.client.post("/new/admit")
        uploads = {
            key: (io.BytesIO(Path(name).read_bytes()), str(name)) for key, name in files.items()
        }
        self.client.post(f"/{task}/", data=uploads)
        assert "The files can be used." in self.wait(task)

    def press(self, task, button, changes=()):
        self.wait(task)
        sent = Controls(self.wait(task)).sent.to_dict(flat=False) | dict(changes)
        return self.client.post(f"/{task}/", data=sent | {button: ""})

    def run(self, task):
        self.press(task, "run")
        self.wait(task)
        Path("got.zip").write_bytes(self.client.get(f"/{task}/1/result.zip").data)
        with ZipFile("got.zip") as archive:
            return {name: archive.read(name) for name in archive.namelist() if name[-4:] == ".csv"}


def tables_in(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("*.csv")}


TABLES = {"applicants": "applicants.csv", "programmes": "programmes.csv"}


@pytest.fixture
def pages(office, tmp_path):
    office.write(applicants=APPLICANTS, programmes=PROGRAMMES)
    (tmp_path / "server").mkdir()
    return Pages(tmp_path / "server")


@pytest.mark.parametrize("rules", RULES.values(), ids=RULES)
def test_loaded_rules_come_through_unchanged(pages, office, rules):
    office.write(rules=rules)
    office.admit("--out first")
    office.admit("--after first --out second")
    pages.begin(1, **TABLES, rules="rules.toml")
    pages.press(1, "check")
    assert pages.run(1) == tables_in("first")
    assert pages.press(1, "save-rules").text == rules
    Path("got.zip").rename("first.zip")

    pages.client.post("/1/1/")
    assert pages.run(2) == tables_in("second")
    assert pages.press(2, "save-rules").text == rules

    pages.begin(3, **TABLES, after="first.zip")
    assert pages.run(3) == tables_in("second")
    office.write(rules=pages.press(3, "save-rules").data)
    assert whogets.admit(**TABLES, rules="rules.toml").rules == whogets.load("first").rules


@pytest.mark.parametrize("rules", RULES.values(), ids=RULES)
def test_one_control_changes_one_rule(pages, office, rules):
    office.write(rules=rules)
    expected = whogets.admit(**TABLES, rules="rules.toml").rules
    expected["input"]["duplicates"], expected["ranking"]["blanks"] = "last", "last"
    pages.begin(1, **TABLES, rules="rules.toml")
    changes = {"input.duplicates": "last", "ranking.blanks": "last"}
    office.write(rules=pages.press(1, "save-rules", changes).data)
    assert whogets.admit(**TABLES, rules="rules.toml").rules == expected


def test_values_are_offered_wherever_columns_are(pages, office):
    office.write(rules='values.twice = "score * 2"\ncolumns.programme = ["School", "Grade"]\n')
    pages.begin(1, **TABLES, rules="rules.toml")
    offered = Controls(pages.wait(1)).offered
    lists = {name for name in offered if "twice" in offered.getlist(name)}
    assert lists == {"ranking.by.column", "eligibility.column", "pool.column"}


OPEN = '{ name = "Open", seats = "rest" }'
RURAL = 'name = "R", seats = 1, only = { area = "farm" }'


@pytest.mark.parametrize("more", ["by = []", 'by = ["trial desc"]', "extra = true"])
def test_a_pool_with_more_than_a_row_says_gets_no_row(more):
    assert RulesForm(f"pool = [{OPEN}, {{ {RURAL}, {more} }}]").rows(RulesForm.pools) is None


def test_plain_pools_from_the_last_round_get_their_rows(office):
    office.write(
        applicants="id,score,area,choice 1\na,1,farm,X\n",
        programmes="programme,seats\nX,2\n",
        rules=f"pool = [{OPEN}, {{ {RURAL} }}]",
    )
    form = RulesForm(rules_text(whogets.admit(**TABLES, rules="rules.toml").rules))
    assert form.rows(RulesForm.pools) == [("R", "1", "area", "farm", "empty")]


def test_a_row_never_replaces_a_formula_that_was_just_typed():
    typed = 'eligibility = "art > 40 or waiver"'
    sent = {"rules-shown": "", "rules-text": typed}
    row = {"eligibility.column": "art", "eligibility.min": "50"}
    assert str(edited(MultiDict(sent | row))) == typed
