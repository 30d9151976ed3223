"""Each job from upload to download, in Chromium. Console errors and stray requests fail it."""

import os
import shutil
from importlib.resources import files
from pathlib import Path
from zipfile import ZipFile

import awkward
import every_rule
import pytest
import xlsxwriter
from playwright.sync_api import expect, sync_playwright
from serving import serving

import whogets

SAMPLES = Path(str(files("whogets") / "samples"))
QUIET = "quic gpu background-networking component-update sync".split()
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    if (path := next(filter(None, map(shutil.which, names)), None)) is None:
        stop = pytest.fail if os.environ.get("WHOGETS_NEEDS_BROWSER") else pytest.skip
        stop("NO BROWSER, so the pages were not tested. Install Chromium, or set CHROMIUM to it.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=[f"--disable-{each}" for each in QUIET]
        )


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server")) as started:
        yield started


class Clerk:
    """Finds everything by its label or its words, as a person or a screen reader does."""

    def __init__(self, page, address):
        self.page, self._address = page, address
        self.report = page.frame_locator("iframe")

    def begin(self, job):
        self.page.goto(self._address)
        self.press("Use my files", self.page.get_by_role("form", name=job))

    def press(self, words, within=None):
        """By keyboard; and then wait for the next page, past any progress."""
        with self.page.expect_navigation():
            (within or self.page).get_by_role("button", name=words).press("Enter")
        self.page.locator("main:has(footer):not(:has(progress))").wait_for()
        self.page.wait_for_load_state()
        unlabelled = "all => all.filter(e => !e.labels[0]?.textContent.trim()).map(e => e.name)"
        controls = self.page.locator("input:not([type=hidden]), select, textarea")
        assert controls.evaluate_all(unlabelled) == []

    def field(self, label):
        return self.page.locator(f'label:has(> :is(span, b):text-is("{label}")) > [name]')

    def choose(self, **paths):
        for label, path in paths.items():
            self.field(label.replace("_", " ")).set_input_files(path)

    def open(self, words):
        self.page.locator("summary", has_text=words).press("Enter")

    def download(self, words, role="link"):
        with self.page.expect_download() as download:
            self.page.get_by_role(role, name=words).press("Enter")
        download.value.save_as(name := f"got-{download.value.suggested_filename}")
        return Path(name)

    def gets_the_same_as(self, folder):
        with ZipFile(self.download("Download everything")) as archive:
            got = {name: archive.read(name) for name in archive.namelist() if name.endswith(".csv")}
        assert got and got == {path.name: path.read_bytes() for path in Path(folder).glob("*.csv")}

    def sees(self, words):
        expect(self.page.locator("main")).to_contain_text(words)


@pytest.fixture
def clerk(browser, server, office):
    """On a phone's width, where no page may need to be moved sideways."""
    context, faults = browser.new_context(viewport={"width": 375, "height": 700}), []
    context.set_default_timeout(60_000)
    own = (server.address, "data:", Path.cwd().as_uri())
    context.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
    context.on("console", lambda said: said.type == "error" and faults.append(said.text))
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page = context.new_page()
    yield Clerk(page, server.address)
    widths = [frame.evaluate("document.documentElement.scrollWidth") for frame in page.frames]
    context.close()
    assert faults == [] and max(widths) <= 375


def test_admissions_through_two_rounds_and_again_on_another_day(clerk, office):
    for sample in (SAMPLES / "admit").iterdir():
        shutil.copy(sample, ".")
    clerk.begin("Admissions")
    clerk.open("More files")
    clerk.choose(Applicants="applicants.csv", Programmes="programmes.csv", Rules_file="rules.toml")
    clerk.press("Read the files")
    clerk.sees("choice 1, choice 2, choice 3, choice 4 (found)")
    clerk.press("Allocate the seats")
    office.admit("--out first")
    clerk.gets_the_same_as("first")
    assert clerk.download("result.xlsx").read_bytes().startswith(b"PK")
    expect(clerk.report.locator("main")).to_contain_text("212 of 300 applicants have a seat")
    clerk.field("Applicant's id").fill("A17")
    clerk.press("Explain")
    clerk.sees("Dara Mensah (A17) has a seat at Computer Science (CS)")

    template = clerk.download("this list of holders").read_text("utf-8")
    office.write(responses=template.replace(",MED,\n", ",MED,withdraw\n"))
    office.admit("--after first --out second")
    clerk.choose(Responses="responses.csv")
    clerk.press("Start the next round")
    clerk.press("Allocate the seats")
    expect(clerk.report.locator("main")).to_contain_text("Since the last round")
    clerk.gets_the_same_as("second")

    clerk.begin("Admissions")
    clerk.open("More files")
    clerk.choose(Applicants="applicants.csv", Programmes="programmes.csv")
    clerk.choose(The_last_round="got-whogets-admissions-round-1.zip", Responses="responses.csv")
    clerk.press("Read the files")
    clerk.press("Allocate the seats")
    clerk.gets_the_same_as("second")


def test_a_bad_file_its_correction_and_rules_from_the_form(clerk, office):
    good = "Roll,score,art,area,choice 1\nA,90,50,town,X\nB,80,50,town,X\nC,70,50,farm,X\n"
    good += "D,95,10,town,X\n"
    office.write(bad=good.replace("80", "8O"), applicants=good, programmes="code,seats\nX,2\nY,1")
    clerk.begin("Admissions")
    clerk.choose(Applicants="bad.csv", Programmes="programmes.csv")
    clerk.press("Read the files")
    clerk.field("Ties").select_option(label="One lottery for all programmes")
    clerk.field("Lottery seed").fill("May draw")
    clerk.press('Use "Roll"')
    row = clerk.page.get_by_role("alert").locator("tbody td")
    expect(row).to_contain_text(["bad.csv", "3", "score", '"8O" is not a number'])
    expect(clerk.field("Lottery seed")).to_have_value("May draw")

    clerk.choose(Applicants="applicants.csv")
    clerk.press("Read the new file")
    expect(clerk.field("Rank by").first).to_have_value("score")
    clerk.field("Mark").select_option("art")
    expect(clerk.field("Mark")).to_have_count(2)
    typed = {"At least": "40", "Name of the pool": "Rural", "is": "farm"}
    for label, text in typed.items():
        clerk.field(label).first.fill(text)
    clerk.page.get_by_role("group", name="Reserved seats, line 1").get_by_label("Seats").first.fill(
        "50%"
    )
    clerk.field("For those whose").first.select_option("area")
    clerk.field("Those who get none of their choices").select_option("most-vacant")
    clerk.open("The rules file")
    clerk.download("Save the rules file", "button").rename("rules.toml")
    clerk.press("Allocate the seats")
    office.admit()
    assert office.seats() == {"A": "X", "B": "Y", "C": "X", "D": ""}
    clerk.gets_the_same_as("result")


def test_rules_that_the_form_cannot_show_come_through_unchanged(clerk, office):
    rules = every_rule.RULES["sections"]
    office.write(applicants=every_rule.APPLICANTS, programmes=every_rule.PROGRAMMES, rules=rules)
    office.admit("--out first")
    office.admit("--after first --out second")
    clerk.begin("Admissions")
    clerk.open("More files")
    clerk.choose(Applicants="applicants.csv", Programmes="programmes.csv", Rules_file="rules.toml")
    clerk.press("Read the files")
    expect(clerk.field("Programme's id")).to_have_value("School + Grade")
    clerk.press("Check again")
    clerk.press("Allocate the seats")
    clerk.gets_the_same_as("first")
    clerk.press("Start the next round")
    clerk.open("The rules file")
    assert clerk.download("Save the rules file", "button").read_text("utf-8") == rules
    clerk.press("Allocate the seats")
    clerk.gets_the_same_as("second")


def test_put_away_from_dropped_files(clerk, office):
    clerk.begin("Put-away")
    for name in ("packages", "racks"):
        shutil.copy(SAMPLES / "stow" / f"{name}.csv", ".")
        dropped = clerk.page.evaluate_handle(
            "text => { const dragged = new DataTransfer();"
            "dragged.items.add(new File([text], 'dropped.csv')); return dragged }",
            Path(f"{name}.csv").read_text("utf-8"),
        )
        clerk.field(name.title()).dispatch_event("drop", {"dataTransfer": dropped})
    clerk.field("Each package goes to").select_option("best")
    clerk.press("Read the files")
    expect(clerk.field("Weight").locator(":checked")).to_have_text("weight (kg) (found)")
    clerk.field("Package's zone").select_option("(no column)")
    clerk.press("Put the packages away")
    office.run("stow packages.csv racks.csv --fit best --column zone=", expect=0)
    clerk.gets_the_same_as("result")
    expect(clerk.report.locator("main")).to_contain_text("Put-away list")


def test_pace_from_a_workbook_whose_sheet_and_column_must_be_named(clerk, office):
    with xlsxwriter.Workbook("form.xlsx") as book:
        for name, pace in (("May", 20), ("June", 5)):
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["Who", "pages per day"])
            sheet.write_row(1, 0, ["Ann", pace])
    clerk.begin("Reading pace")
    clerk.choose(Answers="form.xlsx")
    clerk.field("Pages in the book").fill("100")
    clerk.field("Days left").fill("10")
    clerk.press("Read the files")
    clerk.sees("can't tell which sheet is meant")
    clerk.page.get_by_label("Sheet of form.xlsx").fill("June")
    clerk.press("Check again")
    clerk.field("Name").select_option("Who")
    clerk.press("See who will finish")
    office.run("pace form.xlsx:June --pages 100 --days 10 --column name=Who --out result", expect=0)
    clerk.gets_the_same_as("result")
    expect(clerk.report.locator("main")).to_contain_text("1 of 1 reader will not finish")


def test_names_stay_text(clerk):
    tables, file = awkward.admission(), "<img src=x onerror=alert(3)>.csv"
    tables["programmes"].head(1).write_csv("few.csv")
    tables["programmes"].write_csv("programmes.csv")
    data = tables["applicants"].write_csv().encode()
    clerk.begin("Admissions")
    clerk.choose(Applicants={"name": file, "mimeType": "text/csv", "buffer": data})
    clerk.choose(Programmes="few.csv")
    clerk.press("Read the files")
    for words in (file, *awkward.NAMES[1:]):
        clerk.sees(words)
    clerk.choose(Programmes="programmes.csv")
    clerk.press(f'Rank by "{awkward.MARK}"')
    clerk.press("Allocate the seats")
    clerk.field("Applicant's id").fill(awkward.NAMES[1])
    clerk.press("Explain")
    clerk.sees(f"{awkward.NAMES[1]} has a seat at {awkward.NAMES[1]}")
    assert set(clerk.report.locator("tbody th").all_text_contents()) == set(awkward.NAMES)


def test_the_report_searches_and_sorts_and_is_whole_without_scripts(clerk, browser, office):
    office.write(
        applicants="id,score,choice 1\nA,9.5,P-9\nB,100,P-10\nC,-20,Ébène",
        programmes="programme,seats\nP-9,2\nP-10,1000\nP-11,30\nÉbène,1",
    )
    whogets.admit("applicants.csv", "programmes.csv").save("result")
    page, address = clerk.page, Path("result/report.html").absolute().as_uri()
    page.goto(address)
    for header, order in (
        ("Closing score", ["Ébène", "P-9", "P-10", "P-11"]),
        ("Closing score", ["P-10", "P-9", "Ébène", "P-11"]),
        ("Seats", ["Ébène", "P-9", "P-11", "P-10"]),
        ("Programme", ["Ébène", "P-9", "P-10", "P-11"]),
    ):
        page.get_by_role("button", name=header).press("Enter")
        expect(page.locator("tbody th")).to_have_text(order)
    page.get_by_label("Search").fill("ebene")
    expect(page.locator("tbody th")).to_have_text(["Ébène"])

    with browser.new_context(java_script_enabled=False) as context:
        (plain := context.new_page()).goto(address)
        expect(plain.locator("tbody th")).to_have_count(4)
        expect(plain.locator("input, button")).to_have_count(0)
