"""A link has a sign only where the plain counts go one way."""

import numpy as np
import pandas as pd
import pytest

import engine
from engine.inference.signs import link_sign, sign_of_counts

ROWS = 3000


def sign(columns, **options):
    """Of x → y, where every other column is a parent of y too."""
    run = engine.learn(pd.DataFrame(columns), graph=[(name, "y") for name in columns if name != "y"])
    return link_sign(run.network(), "x", "y", **options)


@pytest.mark.parametrize(
    ("shape", "expected"),
    [(np.positive, 1), (np.negative, -1), (np.square, 0), (lambda x: -np.abs(x - 0.6), 0), (np.zeros_like, 0)],
)
def test_only_a_steady_trend_has_a_sign(shape, expected):
    x, noise = np.random.default_rng(0).normal(size=(2, ROWS))
    assert sign({"x": x, "y": shape(x) + noise / 2}) == expected


def test_a_curve_that_turns_has_no_sign_whichever_way_its_link_points():
    chance = np.random.default_rng(5)
    warmth = chance.uniform(-1.2, 2, ROWS)
    growth = warmth**2 + 0.3 * chance.normal(size=ROWS)
    assert sign({"x": warmth, "y": growth}) == sign({"x": growth, "y": warmth}) == 0


def test_categories_need_an_order():
    chance = np.random.default_rng(1)
    step = chance.integers(3, size=ROWS)
    y = np.where(chance.random(ROWS) < 0.8 - 0.3 * step, "yes", "no")
    assert sign({"x": np.array(["low", "medium", "high"])[step], "y": y}) == -1
    assert sign({"x": np.array(["ash", "birch", "cedar"])[step], "y": y}) == 0


def test_a_trend_that_another_parent_turns_round_has_none():
    z, own, noise = np.random.default_rng(2).normal(size=(3, ROWS))
    z = (z > 0).astype(int)
    x = (own + 2 * z > 1).astype(int)
    y = 4 * z - x + noise
    assert y[x == 1].mean() > y[x == 0].mean() + 1
    assert sign({"x": x, "z": z, "y": y}) == 0


def test_rows_that_are_worth_few_give_no_sign():
    x, noise = np.random.default_rng(3).normal(size=(2, ROWS))
    columns = {"x": x, "y": x + 3 * noise}
    assert (sign(columns), sign(columns, effective_rows=20)) == (1, 0)


def test_noise_seldom_has_a_sign():
    tables = np.random.default_rng(4).multinomial(200, np.full(20, 0.05), size=2000).reshape(-1, 5, 4)
    assert np.count_nonzero([sign_of_counts(table.astype(float)) for table in tables]) <= 10


def test_a_network_without_counts_is_judged_by_its_tables():
    asia = engine.read_network("sample_data/asia.bif")
    assert {link_sign(asia, *edge) for edge in asia.edges} == {1}
