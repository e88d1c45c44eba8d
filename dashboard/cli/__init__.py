"""The `bayescape` command. Commands import the engine only when they run, so that `--help` is instant."""

import atexit
import gc
import io
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import click

from dashboard.cli.wording import asked_language, lend_catalogue_to_click, worded
from engine.errors import InputError
from engine.text import in_language, language

COMMANDS = (
    "serve",
    "learn",
    "update",
    "check",
    "compare",
    "query",
    "levers",
    "predict",
    "fill",
    "map",
    "export",
    "report",
    "view",
)


def command_called(name: str) -> click.Command:
    command: click.Command = getattr(import_module(f"dashboard.cli.{name}"), name)
    return command


def _collect_less() -> None:
    """Searching the libraries' own objects for garbage, as they are imported and at exit, takes a third of a second."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def _write_any_text() -> None:
    """On Windows a pipe or a file gets the system's code page, which may lack the user's own names."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=_wide_enough(stream.encoding), errors="backslashreplace")


def _wide_enough(encoding: str) -> str:
    """A Chinese code page stays, as the programs that read the output expect it. A Western one gives way."""
    return encoding if "中".encode(encoding, errors="ignore") else "utf-8"


class Commands(click.Group):
    """Finds each command in its own module, runs `serve` when none is named, and words errors plainly."""

    def main(self, args: Sequence[str] | None = None, *more: Any, **options: Any) -> Any:
        _collect_less()
        _write_any_text()
        lend_catalogue_to_click()
        with in_language(asked_language(sys.argv[1:] if args is None else args) or language()):
            return click.Group.main(worded(self), args, *more, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        return worded(command_called(cmd_name))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        rest = args[2:] if args[:1] == ["--language"] else args
        if rest and rest[0].startswith("--language="):
            rest = rest[1:]
        named = rest and rest[0] in (*COMMANDS, "--help", "-h", "--version")
        return super().parse_args(ctx, args if named else ["serve", *args])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="bayescape")
def main() -> None:
    """Learn Bayesian networks from tables and ask them what-if questions.

    With no command, `bayescape [FOLDER]` opens the dashboard.
    """
