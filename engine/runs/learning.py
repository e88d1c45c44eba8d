"""From a study to a run. Every restart at every scale is a task of its own."""

from dataclasses import replace
from typing import Unpack

from engine.data import Study
from engine.data.scales.kept import in_use
from engine.data.scales.positions import has_places, position_notes
from engine.errors import InputError
from engine.knowledge.graphs import check_graph
from engine.knowledge.variables import check_declared
from engine.lazy import Lazy
from engine.runs.checking import AnyRun, with_bootstrap
from engine.runs.editing import redraw
from engine.runs.idle import idle_settings
from engine.runs.left_out import named_by_graph, named_by_rules, refuse_left_out
from engine.runs.recipe import Recipe, States, shape_of
from engine.runs.run import Decisions, Run, expect_run, identify
from engine.settings import Settings, resolve
from engine.settings.search import EdgeRule
from engine.stability.checks import Checks
from engine.structure.constraints import edge_rules
from engine.text import paragraph
from engine.workers import WorkerOptions, Workers


def learn_study(study: Study, requested: Settings, borrowed: States, options: WorkerOptions) -> Run:
    """`borrowed` holds the states of the run that `cuts_from` names."""
    settings, reasons = resolve(requested, shape_of(study))
    refuse_left_out(study, [*named_by_rules(settings), *named_by_graph(settings)])
    edge_rules(study.variables, settings)  # Refuse contradictions before any work.
    check_graph(study.variables, settings)
    check_declared(study, settings)
    if idle := idle_settings(requested, study, borrowed):
        raise InputError(paragraph(idle.values()))
    names = set(study.variables)
    recipe = Recipe(settings, {scale: tuple(v for v in own if v.name in names) for scale, own in borrowed.items()})
    encoded = recipe.encode(study, options.get("progress"))
    kept = in_use(study, requested, recipe.borrowed)
    workers = Workers.of(options, lambda: identify(encoded.tables, recipe, kept))
    learned, failures = recipe.fit(encoded.tables, workers)
    placed = tuple(scale for scale in learned if has_places(study, scale))
    run = Run(
        name=study.name,
        requested=requested,
        settings=settings,
        borrowed=recipe.borrowed,
        learned=learned,
        failed=encoded.failures | failures,
        decisions=Decisions(reasons, study.left_out, encoded.notes, position_notes(study), placed),
        checks=Checks(),
        values=Lazy.of(kept),
        checkpoints=workers.checkpoints,
    )
    return with_bootstrap(run, settings.bootstrap, workers) if settings.bootstrap else run


def relearn(run: AnyRun, parent: str, child: str, rule: EdgeRule, **options: Unpack[WorkerOptions]) -> AnyRun:
    """Search a run's own rows again, with one rule for a pair of variables in place of any it had.

    Args:
        run: The run to start from. Its states and scenarios are kept, and its checks start afresh.
        parent, child: The two variables.
        rule: "require" the edge, "reverse" it, "forbid" it both ways, or leave it "free".
        options: `jobs`, `progress`, `checkpoints` and `cluster`, as for `learn`.

    Example:
        edited = engine.relearn(run, "smoke", "lung", "forbid")
    """
    expect_run(run)
    parent, child = (run.network().variable(name).name for name in (parent, child))
    recipe = Recipe(run.settings.with_edge(parent, child, rule), run.borrowed)
    if (graph := run.settings.graph) is not None:  # There is no search to repeat.
        others = [edge for edge in graph if rule == "free" or set(edge) != {parent, child}]
        unruled = replace(run, settings=run.settings.with_edge(parent, child, "free"))
        return redraw(unruled, others + {"require": [(parent, child)], "reverse": [(child, parent)]}.get(rule, []))
    edge_rules(run.learned[run.scale()].table.measured.names, recipe.settings)
    tables = {scale: learned.table for scale, learned in run.learned.items()}
    workers = Workers.of(options, lambda: identify(tables, recipe, run.study))
    learned, failures = recipe.fit(tables, workers)
    return replace(
        run,
        requested=run.requested.with_edge(parent, child, rule),
        settings=recipe.settings,
        learned=learned,
        failed=run.failed | failures,
        averaging=None,
        checks=Checks(),
        checkpoints=workers.checkpoints,
        known_id=None,
    )
