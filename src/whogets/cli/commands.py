"""The list of commands, and the message and status that each kind of failure gets."""

import click

from whogets._version import __version__
from whogets.cli.demo import demo
from whogets.cli.jobs import admit, assign, classic, init, odds, pace, stow
from whogets.cli.remedies import for_terminal
from whogets.cli.results import diff, letters, rosters, verify, why
from whogets.cli.serve import serve, shortcut
from whogets.cli.terminal import complain
from whogets.common.checks import CheckFailed
from whogets.common.errors import InputError, listing

_TRY_INIT = "To find columns by their cells: whogets init APPLICANTS PROGRAMMES --out rules.toml"


def _needs_columns_named(error: InputError) -> bool:
    keys = (remedy.key for problem in error.problems for remedy in problem.remedies)
    return any(key.startswith("columns.") for key in keys)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order that a newcomer needs them

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except InputError as error:
            command = self.commands[str(ctx.invoked_subcommand)]
            complain(listing(error, lambda problem: str(for_terminal(problem, command))))
            if command in (admit, assign, odds) and _needs_columns_named(error):
                complain(_TRY_INIT)
            raise click.exceptions.Exit(2) from None


@click.group(
    cls=_Commands,
    commands=[
        demo,
        serve,
        shortcut,
        init,
        admit,
        assign,
        odds,
        why,
        rosters,
        letters,
        verify,
        diff,
        stow,
        pace,
        classic,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="whogets")
def whogets() -> None:
    """Who gets what, and why. To see it work, try: whogets demo"""


def exit_status(arguments: list[str]) -> int:
    """Run a command: 0 done, 1 a check failed, 2 bad input or usage."""
    try:
        with whogets.make_context("whogets", arguments) as context:
            whogets.invoke(context)
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.ClickException as error:
        error.show()
        return 2
    except CheckFailed as error:
        complain(str(error))
        return 1
    except MemoryError:
        complain("There is not enough memory. Close other programs, or use a larger computer.")
        return 2
    return 0
