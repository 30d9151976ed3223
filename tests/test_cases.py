"""Small made-up inputs with their right results, as data files in cases/.

A case gives its tables (and `rules`) as text, the commands to `run` (by default, `admit`), and what
the last of them must do: its `exit` status, its `stdout`, words that it `says` or `never_says`, the
checks that it `fails`, and some columns of any result table (or of other `tables`). A status alone
proves little, since any fault gives the same one: so a failed check must be named, and a refusal
must be quoted.
"""

import csv
import io
import re
import tomllib
from pathlib import Path

import pytest

INPUTS = "applicants programmes choices held responses other packages racks form rules".split()
OUTPUTS = ["allocation", "cutoffs", "waitlists", "changes", "placements", "readers"]
CASES = {
    f"{path.stem}/{name}": case
    for path in sorted((Path(__file__).parent / "cases").glob("*.toml"))
    for name, case in tomllib.loads(path.read_text("utf-8")).items()
}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_case(office, case):
    assert case.keys() <= {
        *INPUTS,
        *OUTPUTS,
        *["run", "exit", "stdin", "stdout", "says", "never_says", "fails", "encoding", "tables"],
        *["has", "lacks"],
    }
    assert case.get("exit") != 1 or case.get("fails"), "name the checks that fail"
    assert case.get("exit") != 2 or case.get("says"), "quote the refusal"
    office.write(**{k: case[k].encode(case.get("encoding", "utf-8")) for k in INPUTS if k in case})
    *earlier, last = case.get("run", [None])
    for command in earlier:
        office.run(command, expect=0)
    status, stdin = case.get("exit", 0), case.get("stdin", "").encode()
    done = office.run(last, stdin, expect=status) if last else office.admit(expect=status)

    assert done.out == case.get("stdout", done.out)
    assert re.findall(r"^FAILED +(.+)$", done.said, re.MULTILINE) == case.get("fails", [])
    said = " ".join(done.said.split()).casefold()
    assert [word for word in case.get("says", []) if word.casefold() not in said] == [], done.said
    assert [word for word in case.get("never_says", []) if word.casefold() in said] == []
    assert status != 2 or earlier or not Path("result").exists()
    for key, wanted in (("has", True), ("lacks", False)):
        for path, words in case.get(key, {}).items():
            text = Path(path).read_text("utf-8-sig")
            assert [word for word in words if (word in text) != wanted] == [], path
    tables = {f"result/{table}.csv": case[table] for table in OUTPUTS if table in case}
    for path, rows in (tables | case.get("tables", {})).items():
        reader = csv.DictReader(io.StringIO(rows))
        got = [{c: row[c] for c in reader.fieldnames} for row in office.rows(path)]
        assert got == list(reader)
