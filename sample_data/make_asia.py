"""Rows drawn from asia.bif. `python -m sample_data.make_asia` writes them again."""

import numpy as np
import pandas as pd

import engine
from sample_data import ASIA_NETWORK, SAMPLES

ROWS = 10_000


def main() -> None:
    drawn = engine.read_network(ASIA_NETWORK).sample(ROWS, 0)
    columns = {v.name: np.array(v.states)[codes] for v, codes in zip(drawn.variables, drawn.codes, strict=True)}
    pd.DataFrame(columns).to_csv(SAMPLES["asia"].path, index=False, lineterminator="\n")


if __name__ == "__main__":
    main()
