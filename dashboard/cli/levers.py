"""`bayescape levers`: what to do, and for whom."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

import engine
from dashboard.cli.networks import network_of, open_source, scale_option, source_argument
from dashboard.cli.terminal import lined_up
from engine.errors import InputError
from engine.text import _

if TYPE_CHECKING:
    from dashboard.cli.answers import Part
    from engine.inference import Network, Scenario, Stakes

Amounts = tuple[tuple[str, float], ...]


@click.command()
@source_argument
@click.option("--lower", metavar="VARIABLE[=STATE]", help="The outcome to make less likely.")
@click.option("--raise", "higher", metavar="VARIABLE[=STATE]", help="The outcome to make more likely.")
@click.option("--lever", "free", multiple=True, metavar="A[=a]", help="What can be changed: to any state, or to this.")
@click.option("--cost", "costs", multiple=True, type=(str, float), metavar="A=a COST", help="An action and its cost.")
@click.option(
    "--value", "values", multiple=True, type=(str, float), metavar="A=a VALUE", help="An outcome; a loss is negative."
)
@click.option("--budget", type=float, help="The most to spend. Like costs and values, it is for one case.")
@click.option("--given", multiple=True, metavar="A=a", help="A finding, to rank the actions for such cases.")
@scale_option
@click.option("--information", is_flag=True, help="Say what it is worth to see each variable before acting.")
@click.option("--save", is_flag=True, help="Keep the goal, levers, values and budget with the run.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with whole tables.")
def levers(
    source: Path,
    lower: str | None,
    higher: str | None,
    free: tuple[str, ...],
    costs: Amounts,
    values: Amounts,
    budget: float | None,
    given: tuple[str, ...],
    scale: str | None,
    information: bool,
    save: bool,
    as_json: bool,
) -> None:
    """Rank the actions that could be taken, and find the segment to aim them at.

    RUN is a run, a network file or an influence diagram. Whatever is not given is taken from what is saved there.
    """
    from dashboard.cli import answers, scenarios
    from engine.inference import Network
    from engine.storage import edit_stakes

    if lower and higher:
        raise click.UsageError(_("Give --lower or --raise, not both."))
    opened = open_source(source)
    stakes = _saved(opened, source)
    if scale is None and not isinstance(opened, Network) and stakes.scale in opened.scales:
        scale = stakes.scale
    network, stakes = network_of(opened, scale), stakes.but(scale=scale)
    scenario = scenarios.Typed(lower or higher, given, (), (), scale).applied(opened)
    if scenario.target:
        kept = stakes.values if scenario.target == stakes.target else ()
        goal = "lower" if lower else "raise"
        stakes = stakes.but(target=scenario.target, state=scenario.state, goal=goal, values=kept)
    stakes = _with_typed(network, stakes, free, costs, values)
    stakes = stakes if budget is None else stakes.but(budget=budget)
    if not (stakes.goal or stakes.values):
        raise click.UsageError(_("Say what is wanted, with --lower or --raise."))
    if save and (isinstance(opened, Network) or not source.is_dir()):
        raise InputError(_("Levers can be saved only in the folder of a run."))
    parts, exact = _advised(network, scenario, stakes, information)
    if save and not isinstance(opened, Network):
        edit_stakes(source, lambda saved: exact, opened.id)
    click.echo(answers.as_json(parts) if as_json else answers.as_text(parts))


def _saved(opened: "engine.Run | Network", source: Path) -> "Stakes":
    from engine.inference import Network, Stakes

    if isinstance(opened, Network):
        return engine.read_diagram(source).stakes or Stakes()
    return opened.stakes


def _with_typed(
    network: "Network", stakes: "Stakes", free: tuple[str, ...], costs: Amounts, values: Amounts
) -> "Stakes":
    from engine.inference import Values
    from engine.inference.decision import settable_states

    whole = [network.variable(text) for text in free if "=" not in text or text in network.names]
    single = [(text, 0.0) for text in free if "=" in text and text not in network.names]
    actions = {variable.name: dict.fromkeys(settable_states(variable), 0.0) for variable in whole}
    for name, own in _by_state(network, (*single, *costs)).items():
        actions[name] = actions.get(name, {}) | own
    tables = [Values.by_state(name, own) for name, own in _by_state(network, values).items()]
    return stakes.but(levers=actions or stakes.levers, values=tables or stakes.values)


def _by_state(network: "Network", amounts: Amounts) -> dict[str, dict[str, float]]:
    from dashboard.cli.scenarios import split
    from engine.data import find_state

    found: dict[str, dict[str, float]] = {}
    for text, amount in amounts:
        variable, state = split(network, text)
        found.setdefault(variable.name, {})[variable.states[find_state(variable, state)]] = amount
    return found


def _advised(
    network: "Network", scenario: "Scenario", stakes: "Stakes", information: bool
) -> tuple[list["Part"], "Stakes"]:
    """What to print, and the stakes in the network's own labels."""
    from dashboard.cli.answers import Part, records
    from engine import inference
    from engine.narrative import levers as words

    advice = inference.advise(network, scenario, stakes)
    exact, sentence, notes = advice.decision.stakes, words.advice_headline(advice), words.advice_notes(advice)
    ranking = lined_up(words.options_table(advice).head(words.SHOWN_OPTIONS))
    parts = [
        Part({"stakes": exact.model_dump(), "sentence": sentence, "notes": notes}, "\n".join([sentence, *notes])),
        Part({"options": records(advice.table)}, f"{ranking}\n{words.reading_note(advice)}"),
    ]
    if exact.informed_by:
        policy = inference.best_policy(network, scenario, exact)
        shown = lined_up(words.policy_table(advice, scenario))
        parts.append(Part({"policy": records(policy.rules), "policy_value": policy.value}, shown))
    if exact.target:
        found = inference.segments(network, inference.Scenario(target=exact.target, state=exact.state))
        if aimed := inference.aim(advice, found):
            parts.append(Part({"aim": asdict(aimed.segment)}, words.aim_sentence(aimed)))
    if information:
        worth = inference.value_of_information(network, scenario, exact)
        lines = [words.information_headline(advice, worth)]
        if len(table := words.information_table(advice, worth)):
            lines.append(lined_up(table))
        parts.append(Part({"information": records(worth)}, "\n".join(lines)))
    return parts, exact
