"""`bayescape [FOLDER]`: the dashboard."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dashboard.cli.wording import asked_language

if TYPE_CHECKING:
    from engine.runs import Run

SERVER_OPTIONS = [
    click.option("--port", type=click.IntRange(0, 65535), help="The port. By default the first free one from 8501."),
    click.option("--no-browser", is_flag=True, help="Do not open a browser."),
    click.option("--host", default="127.0.0.1", help="The address to listen on. Beyond this machine needs a token."),
    click.option("--token", envvar="BAYESCAPE_TOKEN", help="The access token, in place of a random one."),
    click.option("--no-token", is_flag=True, help="Let in anyone who can reach the address."),
]


def server_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(SERVER_OPTIONS):
        command = option(command)
    return command


def launch(
    folder: Path | None,
    viewed: "Run | None",
    *,
    port: int | None,
    no_browser: bool,
    host: str,
    token: str | None,
    no_token: bool,
) -> None:
    from dashboard.server.hosting import Site
    from dashboard.server.start import PRIVATE_HOSTS, choose_token, run_server

    token = choose_token(host, token, no_token)
    shared = token is not None or host not in PRIVATE_HOSTS
    run_server(
        Site(folder, shared, viewed, language=asked_language(sys.argv[1:])),
        host,
        port,
        token,
        open_browser=not no_browser,
    )


@click.command()
@click.argument("folder", default=".", type=click.Path(exists=True, file_okay=False, path_type=Path))
@server_options
def serve(folder: Path, **options: Any) -> None:
    """Open the dashboard. It reads and writes only under FOLDER (by default, here)."""
    launch(folder.resolve(), None, **options)
