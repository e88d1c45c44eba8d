"""One chart of every kind, from a run whose variables, states and scales have long names."""

from functools import cache

import numpy as np
import pandas as pd

import engine
from dashboard.figures import across_scales, blanks, columns, learning, resampling, validation, whatif
from dashboard.figures.drivers import drivers_plot
from engine.data.scales.points import Grid
from engine.inference import Scenario, ask, compare_scenarios, distinct_influences, drivers, finding_effects
from engine.narrative.drivers import networks_of
from engine.runs import evidence, tables
from tests.narrative.studies import noisy_copy

WORDS = {
    "en": (
        "Generally speaking, is it rude to wake a passenger up if you are trying to {}?",
        ["walk around", "go to the bathroom", "open the window shade", "switch seats"],
        ["No, not at all rude", "Yes, somewhat rude", "Yes, very rude indeed", "It depends on how long the flight is"],
        "flights of up to {} hours",
    ),
    "zh": (
        "黄土高原退耕还林工程区生长季（五月至九月）多年平均{}",
        ["归一化植被指数", "土壤侵蚀模数", "降水量", "地表温度"],
        ["显著退化", "基本保持稳定", "轻度改善的区域", "显著改善且持续十年以上的区域"],
        "{}公里网格尺度",
    ),
}


@cache
def long_named_run(language):
    opening, endings, states, scale = WORDS[language]
    names, rng = [opening.format(ending) for ending in endings], np.random.default_rng(0)

    def table(rows):
        first = rng.integers(0, 4, rows)
        others = {name: np.array(states)[noisy_copy(rng, first, 4, 0.6)] for name in names[1:]}
        return pd.DataFrame({names[0]: np.array(states)[first], **others, "x": rng.normal(20_000, 4_000, rows)})

    run = engine.learn({scale.format(size): table(600) for size in (2, 4, 6, 8, 12)})
    run = engine.check(run, ["bootstrap", "orders"], replicates=4)
    return engine.recover(engine.validate(run, names[0], folds=2), [100, 550, 600, 2000])


@cache
def gallery(language):
    run = long_named_run(language)
    scale, network = run.scales[0], run.network()
    table, names = run.study.tables[scale], [name for name in network.names if name != "x"]
    target, tested = run.checks.validations[0].target, run.checks.validations[0]
    given, other = [name for name in names if name != target][:2]
    question = Scenario.of(target=target, findings={given: network.states[given][0]})
    scenarios = {given: question, "Set": Scenario.of(target=given, interventions={target: network.states[target][0]})}
    answer, x, y = ask(network, question), *np.divmod(np.arange(600), 30)
    grid = Grid(1.0, x, y, np.ones(600, int), np.arange(600), np.arange(600), np.zeros(600))
    many = pd.DataFrame({"x": [f"{target[-4:]} no. {n % 60}x" for n in range(3000)], "y": ["a", "b"] * 1500})
    return {
        "answer": whatif.answer_bars(answer),
        "tornado": whatif.tornado(distinct_influences(network, question, 8), answer.probability),
        "effects": whatif.effect_bars(finding_effects(network, question)),
        "scenarios": whatif.side_by_side(compare_scenarios(run.network, scenarios), "scenario"),
        "drivers": drivers_plot(drivers(networks_of(run), Scenario.of(target=target)), run.scales),
        "presence": across_scales.presence_heatmap(evidence.presence(run)),
        "blanket": across_scales.blanket_heatmap(run, target),
        "density": across_scales.density_plot(run),
        "bootstrap": resampling.bootstrap_plot(evidence.confidence(run, scale)),
        "sensitivity": resampling.sensitivity_heatmap(evidence.sensitivity(run, scale, run.checks.orders[scale])),
        "distance": resampling.distance_plot([0, 1, 1, 4]),
        "confusion": validation.confusion_plot(tested),
        "roc": validation.roc_plot(tested),
        "calibration": validation.calibration_plot(tested),
        "recovery": validation.recovery_curve(run.checks.recoveries[0], 600),
        "cpt": learning.cpt_plot(network, max(names, key=lambda name: len(network.parents[network.index(name)]))),
        "many states": learning.cpt_plot(engine.learn(many, required=[("y", "x")]).network(), "x", slice(3)),
        "trace": learning.trace_plot(tables.trace(run, scale)),
        "categories": columns.distribution(table[other], None),
        "histogram": columns.distribution(table["x"], None),
        "cells": columns.cell_map(grid, table[other], " km"),
        "blanks": blanks.blank_pattern({name: table[name] for name in names}),
    }
