"""Flags that several commands share: the settings, made from their fields, and where the work runs."""

import csv
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, get_args

import click

from engine.errors import InputError
from engine.settings import Settings
from engine.settings.search import OrderRule
from engine.text import _, joined

Command = TypeVar("Command", bound=Callable[..., Any])

_EDGE_SIGN = "->"
_ORDER_RULES = get_args(OrderRule)


def _names(text: str) -> list[str]:
    """A list with commas, in which a name that holds a comma is quoted."""
    return [name.strip() for name in next(csv.reader([text], skipinitialspace=True), [])]


def _edge(text: str) -> list[str]:
    ends = [name.strip() for name in text.replace("→", _EDGE_SIGN).split(_EDGE_SIGN)]
    if len(ends) != 2 or not all(ends):
        raise InputError(_('Write a link as "PARENT->CHILD", in quotes, not as "{text}".', text=text))
    return ends


def _new_name(text: str) -> tuple[str, str]:
    old, sign, new = text.rpartition("=")
    if not sign:
        raise InputError(_('Write a new name as "OLD=NEW", not as "{text}".', text=text))
    return old.strip(), new


def take_graph_path(flags: dict[str, Any]) -> Path | None:
    """The network file or run that `--graph` names, which then leaves the flags."""
    if len(flags["graph"]) != 1 or _EDGE_SIGN in flags["graph"][0].replace("→", _EDGE_SIGN):
        return None
    return Path(flags.pop("graph")[0])


def _states(text: str) -> tuple[str, list[str]]:
    name, sign, states = text.partition("=")
    if not sign:
        raise InputError(_('Write states as "NAME=A,B", not as "{text}".', text=text))
    return name.strip(), _names(states)


def _opinion(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        example = '{"variable": "B", "given": {"A": "yes"}, "chances": {"no": 0.3, "yes": 0.7}, "cases": 20}'
        raise InputError(_("Write an opinion as JSON, such as {example}.", example=example)) from None


def _derived(text: str) -> tuple[str, str]:
    name, sign, formula = text.partition("=")
    if not sign or formula.startswith("=") or name.endswith(("<", ">", "!")):
        raise InputError(_('Write a derived column as "NAME=FORMULA", not as "{text}".', text=text))
    return name.strip().strip("`"), formula


# For settings that are not one plain value: (what the help shows, how to read it, whether the flag repeats).
_COMPOUND: dict[str, tuple[str, Callable[[str], Any], bool]] = {
    "scales": ("A,B,...", _names, False),
    "variables": ("A,B,...", _names, False),
    "coordinates": ("X,Y", _names, False),
    "cell_sizes": ("auto|5,10,...", lambda text: text if text == "auto" else _names(text), False),
    "order": ("RULE|A,B,...", lambda text: text if text in _ORDER_RULES else _names(text), False),
    "required": ('"A->B"', _edge, True),
    "forbidden": ('"A->B"', _edge, True),
    "column_names": ('"OLD=NEW"', _new_name, True),
    "derive": ('"NAME=FORMULA"', _derived, True),
    "tiers": ("A,B,...", _names, True),
    "graph": ('"A->B"|FILE|RUN', _edge, True),
    "in_doubt": ('"A->B"', _edge, True),
    "states": ('"NAME=A,B,..."', _states, True),
    "opinions": ("JSON", _opinion, True),
}


def settings_options(command: Command) -> Command:
    """Add `--settings FILE`, and a flag for each setting. `read_settings` puts them together."""
    schema = Settings.model_json_schema()["properties"]
    for name, field in reversed(Settings.model_fields.items()):
        flag, help_text = "--" + name.replace("_", "-"), field.description or ""
        form = schema[name].get("anyOf", [schema[name]])[0]
        if name in _COMPOUND:
            shown, _read, repeats = _COMPOUND[name]
            if repeats:
                help_text += " Repeat the flag for each."
            if name == "order":
                help_text += f" Rules: {joined(_ORDER_RULES, either=True)}."
            command = click.option(flag, metavar=shown, multiple=repeats, help=help_text)(command)
        elif form["type"] == "boolean":
            command = click.option(f"{flag}/--no-{flag[2:]}", default=None, help=help_text)(command)
        elif form["type"] != "object":
            shown = "|".join(form.get("enum", ())) or ("TEXT" if form["type"] == "string" else "N")
            command = click.option(flag, metavar=shown, help=help_text)(command)
    help_text = "A settings file saved from the dashboard. Flags override it."
    return click.option("--settings", type=click.Path(path_type=Path), metavar="FILE", help=help_text)(command)


def read_settings(flags: dict[str, Any]) -> Settings:
    given = {name: value for name, value in flags.items() if value not in (None, ())}
    path = given.pop("settings", None)
    for name in given.keys() & _COMPOUND.keys():
        read, repeats = _COMPOUND[name][1:]
        given[name] = [read(text) for text in given[name]] if repeats else read(given[name])
    for name in given.keys() & {"column_names", "states", "derive"}:
        given[name] = dict(given[name])
    return (Settings.read(path) if path else Settings.of()).but(**given)


def worker_options(command: Command) -> Command:
    command = click.option("--cluster", metavar="ADDRESS", help="Run the tasks on this Dask scheduler.")(command)
    return click.option("--jobs", type=click.IntRange(1), metavar="N", help="Threads; all cores by default.")(command)
