"""What the pages about a run share: plain column headings, long lists of edges, and the button of a check."""

from collections.abc import Callable, Collection, Mapping
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd
import streamlit as st
from streamlit.column_config import (
    CheckboxColumn,
    MultiselectColumn,
    NumberColumn,
    ProgressColumn,
    SelectboxColumn,
    TextColumn,
)

from dashboard.figures.colours import BLUE
from dashboard.figures.edge_graphs import VERDICT_TONES
from dashboard.figures.edge_rows import MOST_ROWS
from dashboard.figures.graph import TONE_COLOURS
from dashboard.report.headings import HEADINGS
from dashboard.session.runs import start_check
from dashboard.session.state import workspace
from dashboard.widgets.frame import show_notices
from dashboard.widgets.progress import follow_job
from dashboard.widgets.tables import percent_column, table
from dashboard.widgets.text import plain_errors
from dashboard.widgets.whatif.question import question_about
from dashboard.widgets.wrapping import wrapped
from engine.text import _

if TYPE_CHECKING:
    from engine.runs import Run

FOCUS_FROM = 16  # Edges, from which it helps to look at one variable at a time.


def _share(title: str, meaning: str | None = None) -> Any:
    return ProgressColumn(title, help=meaning, format="percent", min_value=0, max_value=1, step=0.001, color=BLUE)


def _number(title: str, meaning: str | None = None, decimals: int = 0) -> Any:
    return NumberColumn(title, help=meaning, format=f"%,.{decimals}f")


def _headings() -> dict[str, Any]:
    """The columns that need more than their plain heading."""
    return {
        "gain": _number(_("Gain"), _("What it adds to the score. It is not an effect size."), 1),
        "reversible": CheckboxColumn(_("Direction open"), help=_("The data fit the opposite direction just as well.")),
        "further": CheckboxColumn(_("Further link"), help=_("A modest link that was added after the search.")),
        "parent_role": TextColumn(_("Role, from")),
        "child_role": TextColumn(_("Role, to")),
        "confidence": _share(_("Resamples"), _("The share of resampled tables in which the link is found again.")),
        "forward": _share(_("Settled this way")),
        "backward": _share(_("Settled the other way")),
        "learned": CheckboxColumn(_("In the network")),
        "settings_share": _share(_("Settings"), _("The share of nearby settings under which the link is found again.")),
        "stability": _share(_("Share of scales")),
        "either_direction": _share(_("In either direction")),
        "rows": _number(_("Rows")),
        "effective_rows": _number(_("Effective rows"), _("The independent rows that would be as much evidence.")),
        "look_alike": CheckboxColumn(_("Look-alike"), help=_("They vary together here, but that may be chance.")),
        "closeness": _number(_("Closeness"), _("How closely the two go together in these rows, from 0 to 1."), 2),
        "p_value": _number(_("p"), _("How often two unrelated patterns like these would go together as closely."), 3),
        "nodes": _number(_("Variables")),
        "edges": _number(_("Links")),
        "density": percent_column(_("Pairs linked")),
        "total_bic": _number(
            _("Total BIC"), _("Fit, less a price for complexity. Compare it only on the same rows."), 1
        ),
        "score": _number(_("Score"), _("What the search maximised. Higher is better."), 1),
        "mean_blanket_size": _number(_("Mean blanket size"), _("How many variables bear directly on each one."), 1),
        "frequency": percent_column(_("Observed share")),
        "probability": percent_column(_("Probability")),
        "opinion_cases": _number(_("Cases of opinion"), _("What the opinion on this line is worth, if there is one.")),
        "before": percent_column(_("Before")),
        "after": percent_column(_("After")),
        "sparse": CheckboxColumn(_("Few rows")),
        "shd": _number(
            _("Wrong links (SHD)"), _("Missing, extra or turned links, as far as data can settle directions.")
        ),
        "shd_graphs": _number(_("SHD, all directions"), _("The same, counting every link that points the other way.")),
        "precision": _share(_("Precision"), _("The share of the links found that are true.")),
        "recall": _share(_("Recall"), _("The share of the true links that were found.")),
        "true_score": _number(_("Score of the true graph"), decimals=1),
        "learned_score": _number(_("Score of the learned graph"), decimals=1),
        "verdict": MultiselectColumn(
            _("Verdict"),
            width=135,
            options=list(map(_, VERDICT_TONES)),
            color=[TONE_COLOURS[tone] for tone in VERDICT_TONES.values()],
        ),
    }


def _plain_heading(column: str) -> str:
    return _(HEADINGS[column]) if column in HEADINGS else column.replace("_", " ").capitalize()


def result_table(frame: pd.DataFrame, name: str, hide: Collection[str] = (), **options: Any) -> "pd.Series[Any] | None":
    """A `table` under plain headings. The download keeps the engine's column names, and any hidden columns."""
    known = _headings()
    headings = {column: known.get(column, _plain_heading(column)) for column in frame.columns}
    if "verdict" in frame and "row_height" in wrapped(frame, headings | dict.fromkeys(hide)):
        # Streamlit draws pills at the top of a tall row.
        headings["verdict"] = SelectboxColumn(_("Verdict"), width=125, options=list(map(_, VERDICT_TONES)))
        shares = [share for share in ("confidence", "settings_share") if share in frame]
        headings |= {share: headings[share] | {"width": 110} for share in shares}
    return table(frame, name, columns=headings | dict.fromkeys(hide), **options)


def variable_picker(run: "Run", key: str, title: str) -> str:
    """It goes to the target of the tab's what-if question whenever that changes."""
    target = question_about(run).target
    if st.session_state.get(f"{key}_follows") != (run.variables, target):
        st.session_state.update({key: target, f"{key}_follows": (run.variables, target)})
    return st.selectbox(title, run.variables, key=key, width=420, persist_state="session")


def view_picker(titles: Mapping[str, str], key: str) -> str:
    """The id of the view chosen."""
    views, wording = list(titles), titles.__getitem__
    return st.segmented_control(
        _("View"), views, default=views[0], required=True, format_func=wording, key=key, label_visibility="collapsed"
    )


def edges_to_draw(edges: pd.DataFrame, key: str) -> tuple[pd.DataFrame, slice]:
    """For a figure with a row for each edge: the edges of a chosen variable or of all, and the page of them to draw."""
    pairs = edges[["parent", "child"]]
    if len(pairs.drop_duplicates()) >= FOCUS_FROM:
        names = sorted({*edges["parent"], *edges["child"]})
        name = st.selectbox(_("Links of"), names, None, placeholder=_("All variables"), key=f"{key}_focus", width=320)
        if name is not None:
            edges = edges[(pairs == name).any(axis=1)]
    return edges, page_of(len(edges[["parent", "child"]].drop_duplicates()), key)


def page_of(total: int, key: str) -> slice:
    start = 0
    if total > MOST_ROWS:
        start = st.selectbox(
            _("Showing"),
            range(0, total, MOST_ROWS),
            format_func=lambda first: _(
                "{first:,} to {last:,} of {total:,}", first=first + 1, last=min(first + MOST_ROWS, total), total=total
            ),
            key=f"{key}_page_of_{total}",
            width=200,
        )
    return slice(start, start + MOST_ROWS)


def count_box(title: str, key: str, usual: int, step: int = 1) -> int:
    """Empty means `usual`. The check refuses a wrong count: given limits, the browser would send the last one."""
    count = st.number_input(title, value=None, step=step, placeholder=str(usual), key=key, width=160)
    return usual if count is None else count


def check_button(
    text: str, title: str, check: Callable[..., "Run"], key: str, kind: Literal["primary", "secondary"] = "secondary"
) -> None:
    """Run `check(progress=, checkpoints=)` in the background, and add what it finds to the run shown."""
    space = workspace()
    pressed = st.button(text, key=key, type=kind, icon=":material/play_arrow:", disabled=space.busy)
    show_notices(title)  # First: a job that fails at once redraws the page, and its place must be known by then.
    if pressed:
        with plain_errors():
            start_check(space, title, check)
            follow_job()
