"""A file's encoding is told, or guessed with a notice; and every job lets the user name it."""

import subprocess
import sys
from pathlib import Path

import pytest

import whogets

PROGRAMMES = "programme,seats\nX,1\n"
NAME = "Иван"
UNLIKELY = "mac_cyrillic"  # It is never guessed, so only the setting can give the right name.


def applicants(names):
    return "id,name,score,choice 1\n" + "".join(f"{n},{name},5,X\n" for n, name in enumerate(names))


def names_in(office):
    return [row["name"] for row in office.rows("result/allocation.csv")]


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["Zoë Müller", "François"]),
        ("cp1251", ["Иван Петров", "Мария Соколова"]),
        ("cp1250", ["Łukasz Wąsik", "Małgorzata Żółć"]),
        ("cp1253", ["Γιώργος Παπαδόπουλος", "Ελένη Νικολάου"]),
        ("cp1254", ["Şükrü Yılmaz", "Çağla Öztürk"]),
        ("cp932", ["やまだ たろう", "鈴木 さくら", "佐藤 健", "高橋 美咲"]),
        ("utf-16-le", ["Zoë", "Иван"]),
        ("utf-16-be", ["Zoë", "Иван"]),
        ("utf-32-le", ["Zoë", "Иван"]),
    ],
)
def test_an_encoding_is_guessed_with_a_notice(office, encoding, names):
    office.write(applicants=applicants(names).encode(encoding), programmes=PROGRAMMES)
    notice = office.admit().err
    assert "guessed" in notice
    assert "[input] encoding" in notice
    assert names_in(office) == names
    office.write(rules=f'[input]\nencoding = "{encoding}"\n')
    assert office.admit("--force").err == ""


@pytest.mark.parametrize("title", ["", "Приём\n", "上海\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_mark_needs_no_notice_and_outranks_the_setting(office, encoding, title):
    data = f"\ufeff{title}{applicants([NAME, 'Al'])}".encode(encoding)
    office.write(applicants=data, programmes=PROGRAMMES, rules='[input]\nencoding = "cp1252"')
    assert office.admit().err == ""
    assert names_in(office) == [NAME, "Al"]


def test_zeros_for_blanks_are_not_utf16(office):
    office.write(applicants=applicants([NAME, "\0", "\0"]).encode(), programmes=PROGRAMMES)
    assert office.admit().err == ""
    assert names_in(office) == [NAME, "", ""]


def test_an_id_is_not_taken_for_the_signature_of_a_picture(office):
    text = "id,name,score,choice 1\nBM1,Иван Петров,5,X\nBM2,Мария Соколова,4,X\n"
    office.write(applicants=text.encode("cp1251"), programmes=PROGRAMMES)
    office.admit()
    assert names_in(office) == ["Иван Петров", "Мария Соколова"]


def test_the_notice_shows_each_letter_that_may_be_wrong(office):
    names = ["José", "André", "Müller"]
    office.write(applicants=applicants(names).encode("cp1252"), programmes=PROGRAMMES)
    assert 'reads "José" and "Müller"' in office.admit().err


@pytest.mark.parametrize(
    ("command", "text", "output"),
    [
        ("stow a.csv racks.csv --force", f"id,weight,priority\n{NAME},1,1\n", "placements.csv"),
        ("pace a.csv --pages 90 --days 1", f"name,pages per day\n{NAME},1\n", None),
        ("init a.csv programmes.csv", f"id,{NAME},choice 1\na,1,X\n", None),
    ],
)
def test_a_job_with_no_rules_takes_an_encoding(office, command, text, output):
    office.write(a=text.encode(UNLIKELY), racks="rack,capacity\nR,1\n", programmes=PROGRAMMES)
    done = office.run(f"{command} --encoding {UNLIKELY}", expect=0)
    assert NAME in (Path("result", output).read_text("utf-8") if output else done.out)
    assert "guessed" not in done.err
    assert "--encoding: no such" in office.run(f"{command} --encoding rot13", expect=2).err
    if not command.startswith("init"):
        assert "--encoding" in office.run(command).err


def test_headers_take_an_encoding_and_init_keeps_it(office):
    office.write(a=f"id,{NAME},score,choice 1\na,1,1,X\n".encode(UNLIKELY), programmes=PROGRAMMES)
    assert whogets.headers("a.csv", "applicants", encoding=UNLIKELY)[1] == NAME
    office.write(rules=whogets.init("a.csv", "programmes.csv", encoding=UNLIKELY))
    assert not whogets.admit("a.csv", "programmes.csv", rules="rules.toml").notices


def test_verify_reads_an_allocation_in_the_encoding_of_the_rules(office):
    office.write(
        applicants=f"id,score,choice 1\n{NAME},1,X\n".encode(UNLIKELY),
        programmes=PROGRAMMES,
        rules=f'[input]\nencoding = "{UNLIKELY}"',
        theirs=f"applicant,programme\n{NAME},X\n".encode(UNLIKELY),
    )
    office.admit()
    office.run("verify result --allocation theirs.csv", expect=0)


def test_a_clean_run_imports_no_library_that_it_does_not_need(office):
    office.write(applicants=applicants([NAME]), programmes=PROGRAMMES)
    script = (
        "import sys, whogets; whogets.admit('applicants.csv', 'programmes.csv');"
        "print(*{'chardet', 'rapidfuzz', 'openpyxl', 'odfdo', 'xlrd'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b""
