"""A synthetic landscape with a known graph. `python -m sample_data.make_landscape` writes it again.

Each scale is drawn afresh, not averaged from a finer one, so that a link can be planted at some scales only.
A variable responds to whether its parents are in their low, middle or high third. Binning then hides nothing
from the search, and the planted graph is the right answer.
"""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sample_data import SAMPLES

SIDE_KM = 192
CELL_KM = {"2km": 2, "3km": 3, "4km": 4, "6km": 6, "8km": 8}
SCALES = tuple(CELL_KM)
FINE, COARSE = SCALES[:3], SCALES[3:]
SEED = 4  # Chance decides where the weak link shows. In this draw it does so at just the fine scales.

Values = NDArray[np.float64]


class Link(NamedTuple):
    parent: str
    child: str
    effect: float  # In standard deviations of the child's noise, for each third that the parent rises.
    kind: Literal["everywhere", "fine", "coarse", "weak"] = "everywhere"

    @property
    def scales(self) -> tuple[str, ...]:
        """Where the link is planted. The weak one is everywhere, but the coarse scales have too few rows to show it."""
        return {"fine": FINE, "coarse": COARSE}.get(self.kind, SCALES)


LINKS = (
    Link("ctrl_elevation_m", "ctrl_slope_deg", 1.2),
    Link("ctrl_elevation_m", "ctrl_temperature_c", -1.8),
    Link("ctrl_protected", "src_grazing", -0.09, "weak"),
    Link("src_rainfall_mm", "resp_soil_moisture_pct", 1.6),
    Link("ctrl_elevation_m", "ctrl_soil", 0.5),
    Link("resp_soil_moisture_pct", "resp_vegetation_pct", 3.0),
    Link("src_grazing", "resp_vegetation_pct", -2.4),
    Link("resp_vegetation_pct", "resp_bird_species", 1.4),
    Link("resp_vegetation_pct", "resp_erosion_t_ha", -2.0),
    Link("ctrl_slope_deg", "resp_erosion_t_ha", 1.8, "fine"),
    Link("src_grazing", "resp_fire_risk", -1.5),
    Link("ctrl_temperature_c", "resp_fire_risk", 1.8, "coarse"),
)


class Measure(NamedTuple):
    """A bell-shaped measurement between two limits."""

    low: float
    high: float
    decimals: int


# Parents come before their children.
VARIABLES: dict[str, Measure | tuple[str, ...]] = {
    "src_rainfall_mm": Measure(200, 1600, 0),
    "ctrl_protected": ("no", "yes"),
    "src_grazing": ("none", "light", "heavy"),
    "ctrl_elevation_m": Measure(50, 2400, 0),
    "ctrl_slope_deg": Measure(0, 35, 1),
    "ctrl_temperature_c": Measure(1, 19, 2),
    "ctrl_soil": ("deep", "shallow"),
    "resp_soil_moisture_pct": Measure(4, 48, 1),
    "resp_vegetation_pct": Measure(0, 100, 1),
    "resp_bird_species": Measure(2, 70, 0),
    "resp_erosion_t_ha": Measure(0, 14, 2),
    "resp_fire_risk": ("low", "medium", "high"),
}


def _classes(values: Values, count: int) -> NDArray[np.intp]:
    return np.searchsorted(np.quantile(values, np.arange(1, count) / count), values)


def draw_scale(scale: str, seed: int = SEED) -> pd.DataFrame:
    side = SIDE_KM // CELL_KM[scale]
    random = np.random.default_rng([seed, side])
    rows, columns = np.divmod(np.arange(side * side), side)
    table = pd.DataFrame({"grid_row": rows, "grid_col": columns, "scale": scale})
    levels: dict[str, Values] = {}  # From -1 to 1.
    for name, form in VARIABLES.items():
        drive = random.normal(size=len(table))
        for link in LINKS:
            if link.child == name and scale in link.scales:
                drive += link.effect * levels[link.parent]
        count = 3 if isinstance(form, Measure) else len(form)
        if isinstance(form, Measure):
            drive = (form.low + (form.high - form.low) / (1 + np.exp(-drive / drive.std()))).round(form.decimals)
            table[name] = drive if form.decimals else drive.astype(int)
        else:
            table[name] = np.array(form)[_classes(drive, count)]
        levels[name] = 2 * _classes(drive, count) / (count - 1) - 1
    return table


def main() -> None:
    for scale in SCALES:
        folder = SAMPLES["landscape"].path / "synthetic_landscape" / scale
        folder.mkdir(parents=True, exist_ok=True)
        draw_scale(scale).to_csv(folder / "stage_c_quadrat_dataset.csv", index=False, lineterminator="\n")


if __name__ == "__main__":
    main()
