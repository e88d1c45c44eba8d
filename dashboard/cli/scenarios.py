"""Scenarios as they are typed on the command line, and as they are kept with a run."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import engine
from dashboard.cli.networks import network_of
from engine.data import Variable, find_state
from engine.errors import InputError
from engine.inference import Network, Scenario, move_scenario
from engine.storage import edit_scenarios
from engine.text import _, listed

# Each also as a Chinese keyboard types it.
_EQUALS, _BAR, _COMMA, _BETWEEN_WEIGHTS = map(re.compile, ("[=＝]", "[|｜]", "[,，、]", "[:,：，]"))


class Typed(NamedTuple):
    target: str | None
    given: tuple[str, ...]
    likelihoods: tuple[str, ...]
    interventions: tuple[str, ...]
    scale: str | None

    def applied(self, source: "engine.Run | Network", start: Scenario | None = None) -> Scenario:
        """The typed scenario, or a saved one with the typed changes. Raw values stay raw, for other scales."""
        scenario = start or Scenario()
        network = network_of(source, self.scale or scenario.scale)
        if self.scale and start:
            scenario = move_scenario(network_of(source, start.scale), network, start)
        scenario = scenario.but(scale=self.scale or scenario.scale)
        if self.target and (not _EQUALS.search(self.target) or self.target in network.names):
            scenario = scenario.but(target=network.variable(self.target).name, state=None)
        elif self.target:
            variable, state = split(network, self.target)
            scenario = scenario.but(target=variable.name, state=state)
        changes = self._changes(network)
        for name, finding in changes.findings.items():
            scenario = scenario.observe(name, finding)
        for name, state in changes.interventions.items():
            scenario = scenario.intervene(name, state)
        return scenario

    def _changes(self, network: Network) -> Scenario:
        given, soft, forced = ([split(network, text) for text in texts] for texts in self[1:4])
        names = [pair[0].name for pair in (*given, *soft, *forced)]
        for name in names:
            if names.count(name) > 1:
                raise InputError(_('{name} is given twice. For either of two states, write "{name}=a|b".', name=name))
        return Scenario.of(
            findings={v.name: _states(v, text) for v, text in given} | {v.name: _weights(v, text) for v, text in soft},
            interventions={variable.name: state for variable, state in forced},
        )


def run_of(source: "engine.Run | Network") -> "engine.Run":
    if isinstance(source, Network):
        raise InputError(_("A network file has neither scales nor saved scenarios."))
    return source


def saved(source: "engine.Run | Network", name: str) -> Scenario:
    scenarios = run_of(source).scenarios
    if name not in scenarios:
        raise InputError(
            _(
                "The run has no scenario called {name}. It has {known}.",
                name=name,
                known=listed(scenarios, 20) or _("none"),
            )
        )
    return scenarios[name]


def save(source: "engine.Run | Network", folder: Path, name: str, scenario: Scenario) -> None:
    run = run_of(source)
    if not folder.is_dir():
        raise InputError(_("A scenario cannot be saved into {name}. Unpack it first.", name=folder.name))

    def add(scenarios: dict[str, Scenario]) -> None:
        if scenarios.setdefault(name, scenario) != scenario:
            raise InputError(_("The run already has another scenario called {name}.", name=name))

    edit_scenarios(folder, add, run.id)


def split(network: Network, text: str) -> tuple[Variable, str]:
    """NAME=VALUE, either of which may itself hold an equals sign."""
    pairs = [(text[: sign.start()].strip(), text[sign.end() :].strip()) for sign in _EQUALS.finditer(text)]
    if not pairs:
        raise InputError(_('Write "{text}" as VARIABLE=VALUE.', text=text))
    name, value = next((pair for pair in pairs if pair[0] in network.names), pairs[0])
    if not value:
        raise InputError(_("No value follows {name}=.", name=name))
    return network.variable(name), value


def _states(variable: Variable, text: str) -> str | list[str]:
    with suppress(InputError):
        find_state(variable, text)
        return text
    return [part.strip() for part in (_BAR if variable.numeric or _BAR.search(text) else _COMMA).split(text)]


def _weights(variable: Variable, text: str) -> dict[str, float]:
    try:
        return dict(zip(variable.states, map(float, _BETWEEN_WEIGHTS.split(text)), strict=True))
    except ValueError:
        raise InputError(
            _(
                "Give {name} one likelihood for each of {states}, with colons between.",
                name=variable.name,
                states=listed(variable.labels, 40),
            )
        ) from None
