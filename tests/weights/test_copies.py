"""Copied rows add no evidence, and change no share."""

from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
import pytest

import engine
from engine.data import load_study
from engine.data.scales.copies import copies_of
from engine.errors import InputError
from engine.settings import Settings


def unrelated(rows=400, seed=0):
    rng = np.random.default_rng(seed)
    numbers = {f"n{index}": rng.normal(size=rows).round(2) for index in range(6)}
    return pd.DataFrame(numbers | {f"c{index}": rng.choice(list("abc"), rows) for index in range(4)})


def multiplied(frame, seed=0):
    times = np.random.default_rng(seed).integers(1, 5, len(frame))
    return frame.loc[frame.index.repeat(times)].sample(frac=1, random_state=seed).reset_index(drop=True)


def copies_in(frame):
    return copies_of(load_study(frame, Settings.of(weighting="none")).tables["all"])


@pytest.mark.parametrize("times", [2, 3])
def test_a_table_appended_to_itself_gives_the_clean_network(times):
    frame = pd.read_csv("sample_data/credit.csv", nrows=1000)
    clean, run = engine.learn(frame), engine.learn(pd.concat([frame] * times))
    pd.testing.assert_frame_equal(run.edges, clean.edges)
    assert run.network().rows == len(frame)
    assert f"Left out {len(frame) * (times - 1):,} copied rows" in str(run.notes)


@pytest.mark.parametrize("copied", [multiplied, lambda frame: pd.concat([frame, frame[:200]])])
def test_copies_link_no_unrelated_columns_and_keep_the_shares(copied):
    frame = copied(unrelated())
    assert len(engine.learn(frame, weighting="none").edges) > 5
    run = engine.learn(frame)
    assert run.edges.empty
    assert run.network().posteriors({})["c0"]["a"] == pytest.approx((frame["c0"] == "a").mean(), abs=0.005)


@pytest.mark.parametrize("seed", range(5))
def test_each_row_stands_for_as_many_as_a_plain_count_finds(seed):
    frame = unrelated(seed=seed)
    frame = multiplied(frame.mask(np.random.default_rng(seed).random(frame.shape) < 0.05), seed)
    rows = list(map(str, frame.itertuples(index=False)))
    assert {row: count for row, count in zip(rows, copies_in(frame), strict=True) if count} == Counter(rows)


@pytest.mark.parametrize(("columns", "rows"), [(4, 5000), (8, 300), (12, 5000), (16, 2000), (40, 2000)])
@pytest.mark.parametrize("noise", [0.01, 0.1, 0.5])
def test_rows_that_repeat_by_chance_are_no_copies(columns, rows, noise):
    flips = np.random.default_rng(0).random((rows, columns)) < noise
    assert copies_in(pd.DataFrame(flips.cumsum(axis=1) % 2).add_prefix("v")) is None


def test_rows_with_their_own_identifiers_are_no_copies():
    frame = pd.concat([unrelated()] * 2)
    assert copies_in(frame.assign(id=range(len(frame)))) is None


def test_classic_and_named_weights_take_every_row():
    frame = pd.concat([unrelated().assign(w=lambda own: own["n0"].abs() + 1)] * 2)
    for settings in ({"preset": "classic"}, {"weights": "w"}):
        assert engine.learn(frame, **settings).network().rows == 800


def test_a_saved_run_with_copies_takes_new_cases_and_fills_blanks(tmp_path):
    frame = unrelated()
    frame.loc[:20, "c1"] = None
    frame, new = multiplied(frame), unrelated(300, seed=1).assign(c0="a")
    engine.learn(frame).save(tmp_path / "run")
    run = engine.open_run(tmp_path / "run")
    assert engine.fill_blanks(run)["copies"].sum() == len(frame)
    share = (pd.concat([frame, new])["c0"] == "a").mean()
    assert engine.update(run, new).network().posteriors({})["c0"]["a"] == pytest.approx(share, abs=0.005)
    with pytest.raises(InputError):
        engine.learn(run.study, weighting="none")


def test_a_table_that_merging_leaves_without_variables_says_so():
    towns = pd.DataFrame({"town": [f"t{n}" for n in range(60)], "size": np.arange(60) ** 0.5})
    assert engine.learn(pd.concat([towns] * 10)).network().rows == 600
    with pytest.raises(InputError, match="540 copied rows"):
        engine.learn(pd.concat([towns.assign(mayor="of " + towns["town"])] * 10))


def quadrats():
    rng = np.random.default_rng(0)
    snails = np.where(rng.random(3000) < 0.5, rng.geometric(0.05, 3000), 0)
    return pd.DataFrame({"snails": snails, "density": snails / 4, "present": np.where(snails > 0, "yes", "no")})


def balanced_experiment():
    frame = pd.DataFrame(list(product("abcd", range(4), ["cold", "warm"])) * 10, columns=["strain", "dose", "room"])
    return frame.assign(died=frame["dose"] + (frame["room"] == "warm") > 2)


def experiment_with_two_replicates():
    frame = pd.DataFrame(list(product(range(6), repeat=4)) * 2).add_prefix("factor")
    return frame.assign(eggs=np.random.default_rng(0).geometric(0.6, len(frame)))


def animals_with_the_traits_of_their_species():
    rng = np.random.default_rng(0)
    traits = pd.DataFrame(rng.normal(size=(150, 4))).add_prefix("trait")
    return traits.sample(5000, replace=True, weights=rng.lognormal(size=150), random_state=0)


@pytest.mark.parametrize(
    "separate_cases",
    [quadrats, balanced_experiment, experiment_with_two_replicates, animals_with_the_traits_of_their_species],
)
def test_separate_cases_that_repeat_are_no_copies(separate_cases):
    assert copies_in(separate_cases()) is None


def test_a_common_row_beside_copies_keeps_its_evidence():
    frame = unrelated()
    empty = pd.DataFrame(dict.fromkeys(frame, 0) | {f"c{index}": "a" for index in range(4)}, index=range(201))
    assert copies_in(pd.concat([frame, frame[:300], empty]))[-201:].tolist() == [1] * 201


def test_copies_are_found_before_a_filter_and_among_added_cases():
    frame, more = unrelated(), unrelated(seed=1)
    assert engine.learn(pd.concat([frame] * 4), where="n0 > 1.7").network().rows == (frame["n0"] > 1.7).sum()
    assert engine.update(engine.learn(frame), pd.concat([more] * 4)).network().rows == 800
