"""Cross-validation of one target, in which the held-out rows shape neither the cuts, the filling nor the graph."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from engine.data import UNOBSERVED, Encoded, Study, Variable, encode_cases, encode_study
from engine.errors import InputError
from engine.inference import Network, predict_codes
from engine.progress import Progress
from engine.settings import Settings
from engine.stability.metrics import Curves, confusion, curves, log_loss
from engine.structure.search import Search, Structure
from engine.workers import Task, Workers, digest

FOLDS = 5


@dataclass(frozen=True)
class Validation:
    """Out-of-fold results. The baseline always predicts the shares of the training rows."""

    scale: str
    target: str
    states: tuple[str, ...]
    folds: int
    rows: int
    log_loss: float
    baseline_log_loss: float
    accuracy: float
    baseline_accuracy: float
    confusion: tuple[tuple[int, ...], ...]  # Cases by [true state][predicted state].
    curves: tuple[Curves, ...]  # For each state.


def cross_validate(
    study: Study, scale: str, target: Variable, settings: Settings, folds: int, workers: Workers
) -> Validation:
    """The target keeps the run's states, since they are the question. Rows where it is blank take no part."""
    if target.missing_state is not None:
        states = target.states[: target.missing_state]
        target = replace(target, states=states, means=target.means[: len(states)], missing_state=None)
    truth = encode_cases([target], study.take(scale, np.arange(study.rows(scale))))[0][0].astype(np.intp)
    known = np.flatnonzero(truth != UNOBSERVED)
    if not 2 <= folds <= min(len(known) // 2, 100):
        raise InputError(f"{len(known):,} rows with a known {target.name} cannot be split into {folds} folds.")
    held_out = np.array_split(np.random.default_rng(settings.seed).permutation(known), folds)

    def encode_without(rows: NDArray[np.intp]) -> Encoded:
        workers.progress.check()
        training = study.take(scale, np.setdiff1d(known, rows, assume_unique=True))
        return encode_study(training, settings, {scale: [target]}).tables[scale]

    tables = [encode_without(rows) for rows in held_out]
    tasks = [Task(f"Validating {target.name}", digest(table), _learn, table, (settings,)) for table in tables]
    predictions = [
        _predict(
            Network.fit(table, found.parents, settings.prior), target, study.take(scale, rows), workers.progress.check
        )
        for table, found, rows in zip(tables, workers.run(tasks, Structure), held_out, strict=True)
    ]
    model, baseline = (np.concatenate(parts) for parts in zip(*predictions, strict=True))
    truth = truth[np.concatenate(held_out)]
    return Validation(
        scale,
        target.name,
        target.states,
        folds,
        len(truth),
        log_loss(model, truth),
        log_loss(baseline, truth),
        float(np.mean(model.argmax(axis=1) == truth)),
        float(np.mean(baseline.argmax(axis=1) == truth)),
        tuple(map(tuple, confusion(model, truth).tolist())),
        tuple(curves(model[:, state], truth == state) for state in range(len(target.states))),
    )


def _learn(table: Encoded, settings: Settings, progress: Progress) -> Structure:
    return Search(table, settings).quick(progress)


def _predict(
    network: Network, target: Variable, cases: Study, check: Callable[[], None]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The network's probabilities and the baseline's. A case that the network calls impossible gets the baseline's."""
    check()
    index = network.index(target.name)
    if network.variables[index].states != target.states:
        raise InputError(f"{target.name} has other states in a fold than in the run. Use fewer folds.")
    assert network.data is not None
    counts = network.data.counts(index, ()) + 1 / len(target.states)
    model = predict_codes(network, target.name, encode_cases(network.variables, cases)[0])
    baseline = np.broadcast_to(counts / counts.sum(), model.shape)
    return np.where(np.isnan(model), baseline, model), baseline
