"""`why`, `verify` and `diff`, which work on result folders."""

import json
from pathlib import Path

import click

import whogets
from whogets.cli.terminal import answer, progress


@click.command()
@click.argument("result")
@click.argument("id_", metavar="ID")
@click.option("--json", "as_json", is_flag=True, help="Print the facts as JSON, for programs.")
def why(result: str, id_: str, as_json: bool) -> None:
    """Explain one applicant's or package's outcome. An applicant's name will do for ID."""
    reasons = whogets.load(result).why(id_)
    answer(json.dumps(reasons.to_dict(), indent=2) if as_json else reasons)


@click.command()
@click.argument("result")
@click.option(
    "--allocation", metavar="FILE", help="Check this allocation, made elsewhere, instead."
)
def verify(result: str, allocation: str | None) -> None:
    """Check a result again, from the files that people see."""
    with progress() as stage:
        loaded = whogets.load(result)
        stage("verify")
        if allocation is not None and not isinstance(loaded, whogets.Result | whogets.AssignResult):
            raise click.UsageError(
                "--allocation goes only with the result of an admission or an assignment."
            )
        verdict = loaded.verify() if allocation is None else loaded.verify(allocation)
    answer(verdict)
    raise click.exceptions.Exit(0 if verdict else 1)


@click.command()
@click.argument("before", metavar="RESULT")
@click.argument("after", metavar="RESULT")
@click.option("--by", metavar="COLUMN", help="Split the counts by this column of the applicants.")
@click.option("--out", metavar="FILE", help="Write everyone who differs to this new CSV file.")
def diff(before: str, after: str, by: str | None, out: str | None) -> None:
    """Compare two results: who gains, who loses, how cut-offs move."""
    with progress():
        differences = whogets.diff(before, after, by=by)
        if out is not None:
            differences.save(Path(out))
    answer(differences)
