"""The language of a command: the `--language` flag, the help texts, and click's own words."""

import copy
import inspect
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

import click

from engine.text import N_, N_plural, language
from engine.text.catalogue import ENGLISH, LANGUAGES, translate, translate_plural

Command = TypeVar("Command", bound=click.Command)

LANGUAGE_VARIABLE = "BAYESCAPE_LANGUAGE"
LANGUAGE_OPTION = click.Option(
    ["--language"],
    type=click.Choice(list(LANGUAGES)),
    expose_value=False,
    help="The language of messages and reports. Without it, the dashboard follows the browser.",
)

# Those of click's messages that our commands can show.
CLICK_WORDS = (
    N_("Usage:"),
    N_("Options"),
    N_("Commands"),
    N_("required"),
    N_("default: {default}"),
    N_("Aborted!"),
    N_("Error: {message}"),
    N_("Try '{command} {option}' for help."),
    N_("Invalid value: {message}"),
    N_("Invalid value for {param_hint}: {message}"),
    N_("Missing argument"),
    N_("Missing option"),
    N_("No such option {name!r}."),
    N_("Option {name!r} does not take a value."),
    N_("{value!r} is not a valid {number_type}."),
    N_("{value} is not in the range {range}."),
    N_("{name} {filename!r} does not exist."),
    N_("{name} {filename!r} is a file."),
    N_("{name} {filename!r} is a directory."),
    N_("{name} {filename!r} is not readable."),
    N_("file"),
    N_("directory"),
    N_("path"),
    N_("Show this message and exit."),
    N_plural("Got unexpected extra argument ({args})", "Got unexpected extra arguments ({args})"),
    N_plural("Did you mean {possibility}?", "(Did you mean one of: {possibilities}?)"),
    N_plural("Option {name!r} requires an argument.", "Option {name!r} requires {nargs} arguments."),
    N_plural("{value!r} is not {choice}.", "{value!r} is not one of {choices}."),
)


def asked_language(arguments: Sequence[str]) -> str | None:
    """The language that is asked for, found ahead of click so that help and mistakes are worded in it."""
    asked = os.environ.get(LANGUAGE_VARIABLE)
    for argument, following in zip(arguments, [*arguments[1:], None], strict=False):
        flag, sign, value = argument.partition("=")
        if flag == "--language":
            asked = value if sign else following
    return asked if asked in LANGUAGES else None


def lend_catalogue_to_click() -> None:
    """click asks the gettext domain of the whole process, which would need a compiled catalogue on disk."""
    for module in (click.core, click.decorators, click.exceptions, click.formatting, click.parser, click.types):
        vars(module).update(_=translate, ngettext=translate_plural)


def help_texts(commands: Iterable[click.Command]) -> Iterator[str]:
    """The messages that `worded` looks up. Docstrings and `help=` therefore need no marks."""
    yield str(LANGUAGE_OPTION.help)
    for command in commands:
        yield from _paragraphs(command)
        yield from (option.help for option in command.params if isinstance(option, click.Option) and option.help)


def worded(command: Command) -> Command:
    """A copy of the command that takes `--language`, with its help in the current language."""
    shown = copy.copy(command)
    shown.params = [copy.copy(parameter) for parameter in (*command.params, LANGUAGE_OPTION)]
    if language() != ENGLISH:
        paragraphs = [translate(paragraph) for paragraph in _paragraphs(command)]
        shown.help, shown.short_help = "\n\n".join(paragraphs), paragraphs[0].partition("。")[0]
        for option in shown.params:
            if isinstance(option, click.Option) and option.help:
                option.help = translate(option.help)
    return shown


def _paragraphs(command: click.Command) -> list[str]:
    return [" ".join(paragraph.split()) for paragraph in inspect.cleandoc(command.help or "").split("\n\n")]
