"""Each parameter with its value and the reason for it."""

import streamlit as st

from dashboard.session import effective, intake
from dashboard.session.state import workspace
from dashboard.widgets.learning.past_runs import saved_runs
from dashboard.widgets.scales import scale_picker
from dashboard.widgets.setup.column import BORROWED
from dashboard.widgets.setup.controls import action, bound, choose, number_box
from dashboard.widgets.setup.parameter_names import ALGORITHMS, CONTROLS, SCORES
from dashboard.widgets.setup.variables import column_picture
from dashboard.widgets.text import label, message, note, plain_errors, translated
from engine.data import Study
from engine.data.columns.column import Numbers
from engine.data.profile import FEW_ROWS, sparseness
from engine.settings import Settings, automatic_values
from engine.text import N_, _, joined, paragraph, told_apart

PICTURES = 4
STATE_SETTINGS = ("bins", "binning", "max_categories", "grouping")


def summary() -> str:
    settings = effective.resolved(workspace())
    states = {
        "adaptive": _("up to {bins} bins, cut where the dependence changes", bins=settings.bins),
        "quantile": _("{bins} bins of equal frequency", bins=settings.bins),
        "width": _("{bins} bins of equal width", bins=settings.bins),
    }[settings.binning]
    if settings.cuts_from:
        states = _("the states of an earlier run")
    if settings.graph is not None:
        return _("Your own graph, with {states}", states=states)
    search = _(ALGORITHMS[settings.algorithm])
    if settings.algorithm == "pc":
        return _("{search}, with {states}", search=search, states=states)
    return _(
        "{search} on the {score} score, with {states}", search=search, score=_(SCORES[settings.score]), states=states
    )


def parameter_row(*names: str, across: int = 4) -> None:
    for start in range(0, len(names), across):
        for place, name in zip(st.columns(across, gap="medium"), names[start : start + across], strict=False):
            with place, st.container(gap="xsmall"):
                _parameter(name)


def _parameter(name: str) -> None:
    space = workspace()
    settings, field = effective.resolved(space), Settings.model_fields[name]
    automatic = automatic_values(effective.for_learning(space), effective.shape(space)).get(name)
    (title, widget), value, no_effect = CONTROLS[name], getattr(settings, name), _why_no_effect(name)
    if name == "bins" and settings.binning == "adaptive":
        title = N_("Most bins for numbers")

    def apply(new: object) -> None:
        changes = {name: field.default if new is None or (automatic and new == automatic.value) else new}
        if name == "bins" and settings.binning == "adaptive":  # Given alone, bins would be of equal frequency.
            changes["binning"] = "adaptive" if changes[name] or settings.preset == "classic" else None
        intake.change(space, **changes)

    names = translated(widget.get("names", {}))
    if names:
        choose(_(title), name, value, names, apply, disabled=bool(no_effect))
    else:
        shown = None if value is None else type(widget["step"])(value)
        number_box(_(title), name, shown, apply, placeholder=_("Automatic"), disabled=bool(no_effect), **widget)
    if no_effect:
        note(no_effect)
    elif automatic is None:
        note("" if name == "blanks" else _(str(field.description)))
    elif getattr(space.settings, name) is None:
        note(str(automatic.reason))
    else:
        note(_("Set by you. The preset would choose: {value}.", value=names.get(automatic.value, automatic.value)))


def _why_no_effect(name: str) -> str | None:
    space = workspace()
    if name in STATE_SETTINGS and space.study and effective.borrowing(space).issuperset(space.study.variables):
        return _(BORROWED)
    return effective.unused_by_the_search(space).get(name)


def preset_picker() -> None:
    space = workspace()
    bound(
        st.segmented_control,
        _("Preset"),
        "preset",
        space.settings.preset,
        lambda preset: intake.change(space, preset=preset),
        options=["recommended", "classic"],
        format_func={"recommended": _("Recommended"), "classic": _("Classic")}.get,
        required=True,
        label_visibility="collapsed",
    )
    fixed = [name for name in automatic_values(space.settings, effective.shape(space)) if _is_fixed(name)]
    if fixed:
        reset = lambda: intake.change(space, **dict.fromkeys(fixed))  # noqa: E731
        action(_("Back to automatic"), "all_automatic", reset, icon=":material/undo:")


def _is_fixed(name: str) -> bool:
    return getattr(workspace().settings, name) is not None


def sparse_warning() -> None:
    """Tables that borrow strength do not run short of rows, but plain counts can."""
    space = workspace()
    settings = effective.resolved(space)
    with plain_errors():
        encoded = effective.encoded(space)
        for cause in encoded.failures.values():
            message(str(cause), "warning")
        scale, combinations, rows_each = sparseness(encoded, settings.max_parents)
        if settings.prior is None or rows_each >= FEW_ROWS:
            return
        risk = _(
            "Sparse tables are possible: the most parents allowed would make about {combinations:,} combinations, "
            "with {rows:.2g} rows each.",
            combinations=combinations,
            rows=rows_each,
        )
        where = [_("That is at the scale {scale}.", scale=scale)] if len(encoded.tables) > 1 else []
        message(paragraph([risk, *where, _("Fewer bins or parents would give firmer probabilities.")]), "warning")


def state_controls(study: Study) -> None:
    *places, last = st.columns(5, gap="medium")
    for place, name in zip(places, ("binning", "max_categories", "grouping", "blanks"), strict=True):
        with place, st.container(gap="xsmall"):
            _parameter(name)
    with last:
        _cut_sharing(study)


def _cut_sharing(study: Study) -> None:
    """Cuts for each scale, for all scales, or from an earlier run."""
    space = workspace()
    settings = space.settings
    names: dict[bool | str, str] = {
        False: _("From each scale's own data") if len(study.scales) > 1 else _("From the data")
    }
    if len(study.scales) > 1:
        names[True] = _("The same at every scale")
    for run in saved_runs():
        path = run.folder.relative_to(space.files.folder).as_posix()
        names[path] = _("As in {run}, of {time:%Y-%m-%d %H:%M:%S}", run=run.name, time=run.saved)
    if settings.cuts_from:
        names.setdefault(settings.cuts_from, _("As in {run}", run=settings.cuts_from))

    def apply(source: bool | str) -> None:
        intake.change(space, shared_cuts=source is True, cuts_from=source if isinstance(source, str) else None)

    names = dict(zip(names, told_apart(names.values()), strict=True))
    choose(_("Cuts"), "cuts", settings.cuts_from or settings.shared_cuts, names, apply)


def histograms(study: Study) -> None:
    space = workspace()
    first = study.tables[study.scales[0]]
    numbers_first = sorted(study.variables, key=lambda name: not isinstance(first[name], Numbers))
    pages = [numbers_first[start : start + PICTURES] for start in range(0, len(numbers_first), PICTURES)]
    page = min(space.choices.get("histogram_page", 0), len(pages) - 1)
    with st.container(horizontal=True):
        scale_picker(study.scales, width=160)
        if len(pages) > 1:
            titles = {number: f"{number + 1}/{len(pages)}: {joined(names)}" for number, names in enumerate(pages)}
            choose(
                _("Variables shown"), "histogram_page", page, titles, lambda n: space.choices.update(histogram_page=n)
            )
    places = st.columns(PICTURES, gap="medium")
    for position, name in enumerate(pages[page]):
        with places[position], st.container(gap="xsmall"):
            label(name)
            column_picture(study, name, f"histogram_{position}", 170)
