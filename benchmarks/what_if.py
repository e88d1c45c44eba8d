"""What-if answers on real tables, beside a cross-tab and the peers: `python -m benchmarks.what_if DATA_FOLDER`.

DATA_FOLDER holds the files named in `TABLES`. Further tables are given as `--also FILE OUTCOME`.
Each table is cut to 12,000 rows at most. Every tool learns on 60% of them and is judged on the rest.
"""

import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
import pandas as pd
import pyagrum
from numpy.typing import NDArray
from scipy.stats import beta
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import engine
from benchmarks.inference import as_pyagrum, pyagrum_posteriors
from benchmarks.protocol import data_folder, report
from engine.inference import Network, Scenario, ask, credible_interval, predict

Floats = NDArray[np.float64]

SAMPLES = Path(__file__).parent.parent / "sample_data"
MOST_ROWS, LEARNED_SHARE = 12_000, 0.6
RARE_SHARE = 0.02
QUESTIONS, FEWEST_MATCHES = 400, 60
TIMED_QUESTIONS = 40
Z_90 = 1.645


class Table(NamedTuple):
    path: Path  # Within the data folder, unless it is absolute.
    outcome: str | None = None
    left_out: tuple[str, ...] = ()


TABLES = {  # All were seen in tuning.
    "loan": Table(SAMPLES / "credit.csv", "credit_status"),
    "telco": Table(Path("tables/Telco-Customer-Churn.csv"), "Churn", ("customerID",)),
    "bank": Table(Path("tables/bank-additional.csv"), "y", ("duration",)),
    "titanic": Table(Path("tables/titanic3.xls"), "survived", ("name", "ticket", "cabin", "boat", "body", "home.dest")),
    "adult": Table(Path("tables/adult.data"), "column_15"),
    "forested": Table(Path("spatial/forested_wa.csv"), "forested", ("lon", "lat", "county")),
    "air": Table(Path("tables/AirQualityUCI.csv"), None, ("Date",)),
    "ndvi": Table(Path("spatial/ndvi/ndvi_10.csv")),
    "flying": Table(Path("tables/flying-etiquette.csv"), None, ("RespondentID",)),
    "ames": Table(SAMPLES / "ames.csv", "central_air", ("longitude", "latitude")),
    "sachs": Table(Path("tables/sachs.2005.continuous.txt")),
}


class Split(NamedTuple):
    learned: pd.DataFrame
    held_out: pd.DataFrame


@dataclass(frozen=True)
class Question:
    findings: dict[str, str]
    target: str
    counts: "pd.Series[int]"  # By the target's state: the matching rows among those learned from.
    shares: Floats  # In the same order: the shares among the matching held-out rows.
    matches: int  # The number of those rows.

    def scenario(self, state: int) -> Scenario:
        return Scenario.of(target=self.target, state=self.counts.index[state], findings=self.findings)


def read(data: Path, table: Table) -> pd.DataFrame:
    return engine.read_table(data / table.path).drop(columns=list(table.left_out))


def split(frame: pd.DataFrame, seed: int) -> Split:
    rows = frame.sample(min(len(frame), MOST_ROWS), random_state=seed).reset_index(drop=True)
    learned = round(LEARNED_SHARE * len(rows))
    return Split(rows[:learned], rows[learned:])


def fixed_states(frame: pd.DataFrame) -> pd.DataFrame:
    """Text labels: quartiles for numbers, with rare categories pooled. No learner is told the states' order."""
    columns = {}
    for name, column in frame.items():
        if pd.api.types.is_numeric_dtype(column) and column.nunique() > 4:
            cuts = np.unique(column.quantile([0.25, 0.5, 0.75]))
            column = pd.Series(np.searchsorted(cuts, column)).where(column.notna().to_numpy())
        codes = pd.Series(pd.factorize(column, sort=True)[0] + 1)
        rare = codes.map(codes.value_counts(normalize=True)) < RARE_SHARE
        labels = ("s" + codes.astype(str)).mask(rare, "rare")
        if labels.nunique() > 1:
            columns[str(name)] = labels
    return pd.DataFrame(columns)


def questions(rows: Split, seed: int) -> Iterator[Question]:
    """One or two findings from a random row that enough held-out rows match, and a third variable as the target."""
    rng, asked = np.random.default_rng(seed), 0
    learned, held_out = (part.astype("category") for part in rows)
    while asked < QUESTIONS:
        target, *given = rng.choice(learned.columns, rng.integers(2, 4), replace=False).tolist()
        case = rng.integers(len(learned))
        findings = {name: str(learned[name].iloc[case]) for name in given}
        counts, found = (
            part[target][np.all([part[name] == state for name, state in findings.items()], axis=0)].value_counts()
            for part in (learned, held_out)
        )
        if found.sum() >= FEWEST_MATCHES:
            shares = found.reindex(counts.index, fill_value=0).to_numpy() / found.sum()
            yield Question(findings, target, counts, shares, int(found.sum()))
            asked += 1


def what_if_error(asked: list[Question], answer: Callable[[Question], Floats]) -> float:
    """In points: the root of the mean squared distance to the held-out shares, less their own sampling variance."""
    squares = [
        ((answer(question) - question.shares) ** 2).sum()
        - (question.shares * (1 - question.shares)).sum() / (question.matches - 1)
        for question in asked
    ]
    return 100 * float(np.sqrt(max(np.mean(squares), 0)))


def cross_tab(question: Question) -> Floats:
    return np.asarray(question.counts / question.counts.sum())


def network_answer(network: Network, question: Question) -> Floats:
    chances = network.posteriors(question.findings)[question.target]
    return np.array([chances[state] for state in question.counts.index])


def miic_answers(frame: pd.DataFrame) -> Callable[[Question], Floats]:
    learner = pyagrum.BNLearner(frame)
    learner.useMIIC()
    graph = learner.learnDAG()
    learner.useSmoothingPrior(0.1)
    model = learner.learnParameters(graph)

    def answer(question: Question) -> Floats:
        posterior = pyagrum.getPosterior(model, target=question.target, evs=question.findings)
        return np.array([posterior[{question.target: state}] for state in question.counts.index])

    return answer


def learn_states(frame: pd.DataFrame) -> Network:
    return engine.learn(frame, variables=list(frame.columns), max_categories=255).network()


def errors(frame: pd.DataFrame, _table: Table, seed: int) -> dict[str, float]:
    rows = split(fixed_states(frame), seed)
    asked, network = list(questions(rows, seed)), learn_states(rows.learned)
    yardstick, ours = what_if_error(asked, cross_tab), what_if_error(asked, partial(network_answer, network))
    peer = what_if_error(asked, miic_answers(rows.learned))
    return {
        "cross-tab": yardstick,
        "Bayescape": ours,
        "MIIC": peer,
        "ratio": ours / yardstick,
        "MIIC's ratio": peer / yardstick,
        "edges": len(network.edges),
    }


def intervals(frame: pd.DataFrame, _table: Table, seed: int) -> dict[str, float]:
    """The 90% interval of one random state in each question. The cross-tab's is Jeffreys'."""
    rows, rng = split(fixed_states(frame), seed), np.random.default_rng(seed)
    network, ours, theirs, shares, errors_of_shares = learn_states(rows.learned), [], [], [], []
    for question in questions(rows, seed):
        state = int(rng.integers(len(question.counts)))
        interval = credible_interval(network, question.scenario(state))
        assert interval is not None
        ours.append((interval.low, interval.high))
        hits, share = question.counts.iloc[state], question.shares[state]
        theirs.append(beta.ppf([0.05, 0.95], hits + 0.5, question.counts.sum() - hits + 0.5))
        shares.append(share)
        errors_of_shares.append(np.sqrt(share * (1 - share) / question.matches))
    results = {}
    for name, (low, high) in {"Bayescape": np.transpose(ours), "cross-tab": np.transpose(theirs)}.items():
        allowed = np.hypot((high - low) / 2, Z_90 * np.array(errors_of_shares))
        results[f"{name} misses %"] = 100 * np.mean(np.abs((low + high) / 2 - shares) > allowed + 1e-12)
        results[f"{name} width"] = 100 * np.mean(high - low)
    return results | {"width ratio": results["Bayescape width"] / results["cross-tab width"]}


def prediction(frame: pd.DataFrame, table: Table, seed: int) -> dict[str, float]:
    """Log loss of the outcome, from the raw table."""
    if table.outcome is None:
        return {}
    outcome = table.outcome
    frame = frame.dropna(subset=outcome)
    frame = frame.assign(**{outcome: "s" + frame[outcome].rank(method="dense").astype(int).astype(str)})
    rows, states = split(frame, seed), sorted(frame[outcome].unique())
    network = engine.learn(rows.learned, target=outcome).network()
    scored = predict(network, outcome, rows.held_out.drop(columns=outcome)).table
    chances = {"Bayescape": scored[[f"P({outcome} = {state})" for state in states]].to_numpy()}

    features = frame.drop(columns=outcome)
    blanks = features.select_dtypes("number").isna().add_suffix(" is blank")
    numbers = split(pd.get_dummies(features).join(blanks).astype(float), seed)
    filled = Split(*(part.fillna(numbers.learned.median()) for part in numbers))
    logistic = make_pipeline(StandardScaler(), LogisticRegression(C=0.1, max_iter=1000))
    boosting = HistGradientBoostingClassifier(
        learning_rate=0.05, max_depth=4, max_iter=1000, early_stopping=True, random_state=seed
    )
    for name, model, inputs in (("logistic", logistic, filled), ("boosting", boosting, numbers)):
        model.fit(inputs.learned.to_numpy(), rows.learned[outcome])
        chances[name] = model.predict_proba(inputs.held_out.to_numpy())
    losses = {name: float(log_loss(rows.held_out[outcome], chance, labels=states)) for name, chance in chances.items()}
    return losses | {"ratio": losses["Bayescape"] / min(losses["logistic"], losses["boosting"])}


def clicks(frame: pd.DataFrame, _table: Table, seed: int) -> dict[str, float]:
    """Median milliseconds for the answer, all posteriors and the interval, against pyAgrum's posteriors alone."""
    rows = split(fixed_states(frame), seed)
    network = learn_states(rows.learned)
    peer = as_pyagrum(network)
    peer.setNumberOfThreads(1)
    distinct = {str(question.findings): question for question in questions(rows, seed)}  # Answers are remembered.
    ours, theirs = [], []
    for question in list(distinct.values())[:TIMED_QUESTIONS]:
        scenario, start = question.scenario(0), time.perf_counter()
        network.posteriors(question.findings)
        ask(network, scenario)
        credible_interval(network, scenario)
        middle = time.perf_counter()
        pyagrum_posteriors(peer, network.names, question.findings)
        ours.append(1000 * (middle - start))
        theirs.append(1000 * (time.perf_counter() - middle))
    own, other = statistics.median(ours), statistics.median(theirs)
    return {"Bayescape": own, "pyAgrum": other, "ratio": own / other}


PARTS = {
    "error": ("What-if error, in points", errors),
    "intervals": ("90% intervals", intervals),
    "prediction": ("Log loss of the outcome, with target", prediction),
    "clicks": ("One click, ms", clicks),
}


@click.command()
@data_folder
@click.option("--only", multiple=True, type=click.Choice(list(PARTS)))
@click.option("--table", "names", multiple=True, type=click.Choice(list(TABLES)), help="Only these tables.")
@click.option("--also", multiple=True, type=(click.Path(exists=True, path_type=Path), str), metavar="FILE OUTCOME")
@click.option("--splits", default=3, show_default=True, help="Random splits to average over.")
def main(
    data: Path, only: tuple[str, ...], names: tuple[str, ...], also: tuple[tuple[Path, str], ...], splits: int
) -> None:
    tables = {name: TABLES[name] for name in names or TABLES}
    tables |= {path.stem: Table(path.resolve(), outcome) for path, outcome in also}
    frames = {name: read(data, table) for name, table in tables.items()}
    for part in only or PARTS:
        title, measure = PARTS[part]
        means = {
            name: pd.DataFrame([measure(frames[name], table, seed) for seed in range(splits)]).mean()
            for name, table in tables.items()
        }
        results = pd.DataFrame(means).T.dropna(how="all")
        groups = np.where(results.index.isin(list(TABLES)), "mean, tuned on", "mean, others")
        report(title, pd.concat([results, results.groupby(groups, sort=False).mean()]), digits=3)


if __name__ == "__main__":
    main()
