"""A long table is counted in other ways than a short one, and must come to the same numbers."""

import numpy as np
import pytest

from engine.model.weights import Weights
from engine.progress import Progress
from engine.structure import counting, pc
from engine.structure.counting import LONG_ROWS, pack_rows, take_drawn_rows, take_rows
from engine.structure.scores import FamilyScorer, criterion_for
from engine.structure.stratified import StratifiedTests
from engine.workers import Task, Workers
from tests import naive

ROWS = 2 * LONG_ROWS + 77
STATES = np.array([3, 70, 2, 5, 60])
FAMILIES = [(0, ()), (2, (0, 3)), (0, (1, 3, 4))]  # The last has too many cells to be counted all at once.


def random_rows(weights=None):
    rng = np.random.default_rng(0)
    return pack_rows(np.array([rng.binomial(own - 1, 0.3, ROWS) for own in STATES], np.uint8), STATES, weights)


def figures(rows):
    scorer, tests = FamilyScorer(rows, criterion_for("aic", rows)), StratifiedTests(rows)
    gains = [scorer.gains(*family, grow)[1].tolist() for family in FAMILIES for grow in (True, False)]
    return gains, np.array([tests.test(*family) for family in FAMILIES]).tolist()


@pytest.mark.parametrize(("kind", "heaviest"), [(None, 1), ("counts", 127), ("counts", 128), ("survey", 9)])
def test_the_ways_of_counting_agree(kind, heaviest, monkeypatch):
    given = np.random.default_rng(1).integers(1, heaviest, ROWS, endpoint=True).astype(float)
    rows = random_rows(kind and Weights(given, kind))
    as_long = figures(rows)
    monkeypatch.setattr(counting, "MOST_COUNTS", 0)
    assert as_long == figures(rows)


def test_a_resample_kept_as_counts_is_the_resample_written_out():
    rows, drawn = random_rows(), np.random.default_rng(1).integers(ROWS, size=ROWS)
    counted = take_drawn_rows(rows, drawn)
    assert (counted.cases, len(counted.one_hot)) == (ROWS, len(set(drawn)))
    assert figures(counted) == figures(take_rows(rows, drawn))


def test_pc_finds_one_graph_on_threads_and_test_by_test(monkeypatch):
    search = naive.search(naive.random_problem(3, nodes=10, rows=LONG_ROWS + 1, density=0.4)[0], algorithm="pc")
    task = Task("", "", lambda own, progress: own.run(0, progress), search)
    (shared,) = Workers(jobs=2).run([task], object)
    monkeypatch.setattr(pc, "LONG_ROWS", ROWS)
    assert shared == search.run(0, Progress())
    assert any(shared.parents)
