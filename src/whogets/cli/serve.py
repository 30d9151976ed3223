"""`serve`."""

import click

from whogets.cli.terminal import answer


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="The port to listen on.  [default: any free one]",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def serve(port: int, no_browser: bool) -> None:
    """Do the same jobs in a browser, on this computer only."""
    import webbrowser

    from whogets.common.background import start
    from whogets.web import server

    def announce(address: str, single_use_address: str) -> None:
        answer(f"whogets is at {address}")
        answer("Keep this window open while you work. Ctrl-C stops it, and deletes the uploads.")
        if not no_browser:  # Some browsers don't return until they are closed.
            start(lambda: webbrowser.open(single_use_address))

    server.serve(port, None, announce)
    answer("Stopped. The uploads and their results are deleted.")
