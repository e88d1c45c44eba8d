"""The title of each parameter's control, and the names of its values."""

from typing import Any, NamedTuple

from dashboard.widgets.setup.column import BINNINGS, BLANK_RULES
from engine.text import N_

ALGORITHMS = {
    "order": N_("Order search"),
    "hill-climb": N_("Hill climbing"),
    "k2": "K2",
    "pc": N_("PC (independence tests)"),
}
SCORES = {"sparse-aic": N_("Sparse AIC"), "bic": "BIC", "aic": "AIC", "k2": "K2", "bdeu": "BDeu"}
GROUPINGS = {
    "adaptive": N_("Those that behave alike, if it helps"),
    "past-limit": N_("Those that behave alike, past the limit"),
    "rarest": N_("The rarest, past the limit"),
}


class Control(NamedTuple):
    title: str
    widget: dict[str, Any]  # A number input's keywords, or {"names": ...} for a select box.


def _number(title: str, step: float = 1) -> Control:
    """The type of `step` decides between whole numbers and decimals."""
    return Control(title, {"step": step, "format": "%g" if isinstance(step, float) else None})


CONTROLS = {
    "algorithm": Control(N_("Search"), {"names": ALGORITHMS}),
    "score": Control(N_("Score"), {"names": SCORES}),
    "bins": _number(N_("Bins for numbers")),
    "max_parents": _number(N_("Most parents")),
    "max_categories": _number(N_("Most categories")),
    "grouping": Control(N_("Categories to merge"), {"names": GROUPINGS}),
    "binning": Control(N_("Numbers are cut"), {"names": BINNINGS}),
    "further_links": Control(N_("Further, modest links"), {"names": {True: N_("Added"), False: N_("Not added")}}),
    "responses_last": Control(
        N_("Responses"), {"names": {True: N_("Links lead into them"), False: N_("Like any other variable")}}
    ),
    "blanks": Control(N_("Blanks"), {"names": BLANK_RULES}),
    "restarts": _number(N_("Restarts for each scale")),
    "max_iterations": _number(N_("Most steps")),
    "min_improvement": _number(N_("Least gain of a step"), 0.005),
    "stable_threshold": _number(N_("Stable from this share of scales"), 0.05),
    "min_gain_share": _number(N_("Gain filter"), 0.01),
    "alpha": _number(N_("PC's significance level"), 0.005),
    "equivalent_sample_size": _number(N_("BDeu's sample size"), 1.0),
    "prior": _number(N_("Plain counts, with a prior in rows"), 0.5),
    "bootstrap": _number(N_("Bootstrap replicates"), 50),
    "seed": _number(N_("Seed")),
}
