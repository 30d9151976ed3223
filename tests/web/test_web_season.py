"""One school through three rounds in Chromium, with the server killed between them."""

import re
from contextlib import contextmanager

from clerk import Clerk
from playwright.sync_api import expect
from serving import serving

HEADER = "id,name,score,choice 1,choice 2\n"
EARLY = (
    "001,Ada King,95,LAW,ART\n002,Bo Núñez,88,LAW,ART\n003,Cy Li,81,LAW,ART\n"
    "004,Di Oak,74,LAW,ART\n005,Ed Roy,60,ART,\n"
)
LATE = "006,Flo Day,99,LAW,\n"


def test_three_rounds(browser, office, tmp_path):
    @contextmanager
    def a_day():
        with serving(tmp_path, ("--no-browser", "--workspace", str(tmp_path / "kept"))) as server:
            context = browser.new_context(viewport={"width": 375, "height": 700})
            context.set_default_timeout(60_000)
            clerk = Clerk(context.new_page(), server.address)
            clerk.page.goto(server.address)
            yield clerk
            server.process.kill()
            context.close()

    office.write(
        early=HEADER + EARLY,
        late=HEADER + LATE,
        all=HEADER + EARLY + LATE,
        programmes="programme,name,seats\nLAW,Law,1\nART,Fine Art,2\n",
        first="applicant,programme,response\n001,LAW,decline\n002,ART,freeze\n",
        second="applicant,programme,response,note\n005,ART,admit,upheld on 4 June\n",
    )
    for arguments in (
        "early.csv programmes.csv --out one",
        "early.csv programmes.csv --after one --responses first.csv --out two",
        "all.csv programmes.csv --after two --responses second.csv --out three",
    ):
        office.run(f"admit {arguments}", expect=0)

    with a_day() as clerk:
        clerk.begin("Admissions")
        clerk.choose(Applicants="early.csv", Programmes="programmes.csv")
        clerk.press("Read the files")
        clerk.press("Allocate the seats")
        clerk.gets_the_same_as("one")
        other = Clerk(clerk.page.context.new_page(), None)
        other.page.goto(clerk.page.url)
        other.follow("Fine Art")
        clerk.follow("Law")
        clerk.press("Declines")
        other.press("Accepts, and stays", other.page.get_by_role("form", name="Bo Núñez"))
        clerk.page.reload()
        clerk.sees("Declined the seat at Law")

    with a_day() as clerk:
        clerk.follow("Admissions 1")
        clerk.follow("Next round")
        clerk.sees("2 (1 acceptance to stay and 1 decline)")
        clerk.sees(re.compile(r"Cy Li\s+003\s+Moves up"))
        clerk.page.get_by_role("button", name="Confirm round 2").dblclick()
        clerk.sees("round 2: done")
        clerk.page.go_back()
        clerk.sees("The work has moved on")
        clerk.follow("Go to the one that stands")
        clerk.gets_the_same_as("two")
        clerk.field("Find someone by name or id").fill("ROY e")
        clerk.press("Find")
        clerk.follow("Ed Roy")
        clerk.open("They win an appeal")
        appeal = clerk.page.get_by_role("form", name="An appeal")
        appeal.get_by_label("A seat at").select_option(label="Fine Art")
        appeal.get_by_label("Note").fill("upheld on 4 June")
        clerk.press("Give them this seat")
        clerk.follow("Next round")
        clerk.press("Confirm round 3")

    with a_day() as clerk:
        clerk.follow("Admissions 1")
        clerk.follow("Round 3")
        clerk.follow("Undo this round…")
        clerk.press("Undo round 3")
        clerk.sees("upheld on 4 June")
        clerk.choose(Late_applicants="late.csv")
        clerk.press("Add the files")
        clerk.sees("New in this round: Flo Day.")
        clerk.press("Confirm round 3")
        clerk.gets_the_same_as("three")
        with clerk.page.expect_popup() as letters:
            clerk.page.get_by_role("link", name="letters of those who moved").press("Enter")
        expect(letters.value.locator(".letter")).to_contain_text(["Ed Roy (005) has a seat"])
        expect(letters.value.locator(".letter")).to_have_count(1)
        clerk.follow("History")
        expect(clerk.page.get_by_text("Made round 2")).to_have_count(1)
