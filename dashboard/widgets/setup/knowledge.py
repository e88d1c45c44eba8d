"""What the analyst knows beforehand: edges that must or may not be, tiers, and an order of the variables."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from dashboard.session import effective, intake
from dashboard.session.state import workspace
from dashboard.widgets.frame import show_notices
from dashboard.widgets.setup.controls import action, bound, choose
from dashboard.widgets.text import label, note, translated
from engine import InputError
from engine.data import Study
from engine.data.columns.choose import role_of
from engine.settings.search import Edge
from engine.text import N_, _, listed

ORDER_RULES: dict[str | None, str] = {
    "mutual-information": N_("Most mutual information first"),
    "spanning-tree": N_("Along the tree of strongest links"),
    "columns": N_("As the columns stand"),
    "hand": N_("Arranged by hand"),
}
ROLE_TIERS = (("source", "control"), ("response",))


def edge_constraints(study: Study) -> None:
    settings = workspace().settings
    label(_("Links"))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        parent = st.selectbox(_("From"), study.variables, key="rule_parent")
        child = st.selectbox(_("To"), study.variables, index=1, key="rule_child")
    with st.container(horizontal=True, gap="xsmall"):
        action(_("Require"), "require", partial(_add_edges, "required", (parent, child)), "rules")
        both_ways = partial(_add_edges, "forbidden", (parent, child), (child, parent))
        action(_("Forbid both ways"), "forbid", both_ways, "rules")
        action(_("Forbid this way"), "forbid_one_way", partial(_add_edges, "forbidden", (parent, child)), "rules")
    show_notices("rules")
    for kind, title in {"required": _("Required"), "forbidden": _("Forbidden")}.items():
        if edges := getattr(settings, kind):
            bound(
                st.multiselect,
                title,
                kind,
                list(edges),
                partial(_set_edges, kind),
                options=edges,
                format_func=" → ".join,
                wrap=True,
            )
    ruled = (name for names in (*settings.required, *settings.forbidden, *settings.tiers) for name in names)
    if off := [name for name in dict.fromkeys(ruled) if name not in study.variables]:
        note(
            _(
                "Rules on a column that is switched off wait until it is switched on again: {columns}.",
                columns=listed(off),
            )
        )


def _set_edges(kind: str, edges: Sequence[Edge]) -> None:
    intake.change(workspace(), **{kind: tuple(dict.fromkeys(edges))})


def _add_edges(kind: str, *edges: Edge) -> None:
    if any(parent == child for parent, child in edges):
        raise InputError(_("A link joins two different variables."))
    _set_edges(kind, [*getattr(workspace().settings, kind), *edges])


def tier_constraints(study: Study) -> None:
    space = workspace()
    tiers = [*(tier for tier in space.settings.tiers if tier), ()]

    def set_tiers(new: Sequence[Sequence[str]]) -> None:
        intake.change(space, tiers=[tier for tier in new if tier])

    def set_tier(position: int, members: list[str]) -> None:
        others = [[name for name in tier if name not in members] for tier in tiers]
        set_tiers([*others[:position], members, *others[position + 1 :]])

    label(_("Tiers"))
    note(_("No link may lead from a later tier to an earlier one. A variable in no tier is free."))
    for position, tier in enumerate(tiers):
        apply = partial(set_tier, position)
        title, names = _("Tier {number}", number=position + 1), list(dict.fromkeys([*study.variables, *tier]))
        bound(st.multiselect, title, f"tier_{position}", list(tier), apply, options=names, wrap=True)
    by_role = [[name for name in study.variables if role_of(name, space.settings) in roles] for roles in ROLE_TIERS]
    if all(by_role):
        action(_("Put responses after sources and controls"), "tiers_by_role", partial(set_tiers, by_role))


def order_controls(study: Study) -> None:
    """K2 needs an order; hill climbing may be limited to one."""
    space = workspace()
    order = space.in_force.order
    k2 = effective.resolved(space).algorithm == "k2"
    names: dict[str | None, str] = {
        **({} if k2 else {None: _("None: any direction is allowed")}),
        **translated(ORDER_RULES),
    }

    def apply(rule: str | None) -> None:
        intake.change(space, order=study.variables if rule == "hand" else rule)

    rule_place, hand_place = st.columns([1, 3], gap="medium")
    with rule_place:
        choose(_("Order of the variables"), "order", "hand" if isinstance(order, tuple) else order, names, apply)
        note(_("A variable can depend only on those before it."))
    if isinstance(order, tuple):
        with hand_place:
            _rearrange(study, order)


def _rearrange(study: Study, order: tuple[str, ...]) -> None:
    def move(step: int) -> None:
        name = st.session_state["moved"]
        rest = [other for other in order if other != name]
        rest.insert(max(0, order.index(name) + step), name)
        intake.change(workspace(), order=rest)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox(_("Move"), study.variables, key="moved")
        action(_("First"), "move_first", partial(move, -len(order)), "move")
        action(_("Earlier"), "move_earlier", partial(move, -1), "move")
        action(_("Later"), "move_later", partial(move, 1), "move")
        action(_("Last"), "move_last", partial(move, len(order)), "move")
    show_notices("move")
    st.text("   ".join(f"{position}.\N{NO-BREAK SPACE}{name}" for position, name in enumerate(order, 1)))
