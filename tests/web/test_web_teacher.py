"""A teacher, in Chromium, who has nothing but the export of a form."""

import shutil
from importlib.resources import files

from playwright.sync_api import expect


def test_electives_from_a_forms_export_to_the_printed_lists(clerk, office):
    shutil.copy(files("whogets") / "samples/assign/form.csv", "form.csv")
    clerk.begin("Electives")
    clerk.page.locator("[name=applicants]").set_input_files("form.csv")
    clerk.press("Type them in")
    clerk.sees("These names were found among the choices.")
    clerk.field("Seats of each").fill("13")
    clerk.press("Save and go on")
    clerk.press("Share out the seats")
    clerk.sees("Placed 90 of 90")
    expect(clerk.page.locator(".outcome")).to_contain_text("proved best")

    names = {
        row[f"{nth} choice"] for row in office.rows("form.csv") for nth in ("1st", "2nd", "3rd")
    }
    office.write(programmes="programme,seats\n" + "".join(f"{name},13\n" for name in names - {""}))
    office.run("assign form.csv programmes.csv", expect=0)
    clerk.gets_the_same_as("result")

    clerk.page.get_by_role("link", name="Letters and lists").press("Enter")
    with clerk.page.expect_popup() as opened:
        clerk.page.get_by_role("link", name="Print the lists").press("Enter")
    expect(opened.value.locator("body")).to_contain_text("Gus Abara")
    assert opened.value.pdf().count(b"/Type /Page\n") == len(names - {""})
