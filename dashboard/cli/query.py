"""`bayescape query`: what-if questions."""

from pathlib import Path
from typing import Any

import click

from dashboard.cli.networks import network_of, open_source, scale_option, source_argument
from engine.text import _

EXTRAS = {
    "impact": "Rank the other variables by how far the findings move them.",
    "influences": "Rank the variables by what they would tell about the target.",
    "effects": "Rank the findings by how far each moved the target.",
    "segments": "List the profiles in which the target is most and least likely.",
    "explain": "Give the most probable explanation.",
    "posteriors": "List the chances of every variable.",
}


def _extra_options(command: Any) -> Any:
    for name, help_text in reversed(EXTRAS.items()):
        command = click.option(f"--{name}", is_flag=True, help=help_text)(command)
    return command


@click.command()
@source_argument
@click.option("--target", metavar="VARIABLE[=STATE]", help="By default the run's target, else every variable.")
@click.option("--given", multiple=True, metavar="A=a", help='A finding: a state, a raw value, or "a|b" for either.')
@click.option("--likelihood", multiple=True, metavar="A=0.8:0.2", help="A soft finding: a weight for each state.")
@click.option("--do", multiple=True, metavar="A=a", help="An intervention, which assumes that the links are causal.")
@scale_option
@click.option("--all-scales", is_flag=True, help="Ask at every scale of the run.")
@click.option("--drivers", is_flag=True, help="Tabulate how much each variable tells about the target at each scale.")
@_extra_options
@click.option("--scenario", "names", multiple=True, metavar="NAME", help="Start from a saved one; repeat to compare.")
@click.option("--save", metavar="NAME", help="Keep this scenario with the run, under a new name.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with whole tables.")
def query(
    source: Path,
    target: str | None,
    given: tuple[str, ...],
    likelihood: tuple[str, ...],
    do: tuple[str, ...],
    scale: str | None,
    all_scales: bool,
    drivers: bool,
    names: tuple[str, ...],
    save: str | None,
    as_json: bool,
    **extras: bool,
) -> None:
    """Ask the network of RUN (a run or a network file) a what-if question.

    Repeat --given, --likelihood and --do for each variable.
    """
    from dashboard.cli import answers, scenarios

    opened = open_source(source)
    typed = scenarios.Typed(target, given, likelihood, do, scale)
    asked = {name: typed.applied(opened, scenarios.saved(opened, name)) for name in names}
    if len(asked) > 1:
        if all_scales or drivers or save or any(extras.values()):
            raise click.UsageError(
                _("Several scenarios can only be compared. Ask for the rest one scenario at a time.")
            )
        parts = answers.compared(opened, asked)
    else:
        scenario = asked[names[0]] if names else typed.applied(opened)
        scenario = answers.with_usual_target(opened, scenario)
        wanted = [name for name in EXTRAS if extras[name]]
        parts = answers.answered(network_of(opened, scenario.scale), scenario, wanted)
        if all_scales:
            parts += answers.across_scales(scenarios.run_of(opened), scenario)
        if drivers:
            parts += answers.drivers(opened, scenario)
        if save:
            scenarios.save(opened, source, save, scenario)
    click.echo(answers.as_json(parts) if as_json else answers.as_text(parts))
