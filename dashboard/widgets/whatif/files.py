"""Networks in and out."""

from functools import partial

import streamlit as st

from dashboard import navigation
from dashboard.figures.graph_export import graph_html, graph_svg
from dashboard.figures.graph_marks import graph_marks
from dashboard.session.state import workspace
from dashboard.widgets.learning.past_runs import network_files
from dashboard.widgets.setup.controls import upload
from dashboard.widgets.tables import download
from dashboard.widgets.text import label, note
from dashboard.widgets.whatif.answer import graph_of
from dashboard.widgets.whatif.question import WhatIf
from engine.formats import READABLE, WRITABLE, network_bytes
from engine.narrative import what_if_markdown
from engine.text import _, ngettext


def exchange(what_if: WhatIf) -> None:
    network, graph = what_if.network, graph_of(what_if)
    label(_("The network, for other programs"))
    with st.container(horizontal=True):
        for extension, title in WRITABLE.items():
            download(title, partial(network_bytes, network, extension), f"bn_network.{extension}")
    label(_("This question and its graph"))
    with st.container(horizontal=True):
        download(
            _("Summary in Markdown"), partial(what_if_markdown, network, what_if.scenario, what_if.name), "what_if.md"
        )
        download(
            _("Interactive HTML"),
            lambda: graph_html(graph, what_if.name, graph_marks(network, what_if.scenario)),
            "bn_graph.html",
        )
        download(_("SVG for print"), partial(graph_svg, graph), "bn_graph.svg")
    network_uploader()


def network_uploader() -> None:
    if not workspace().read_only:
        upload(
            _("Open a network file (BIF, XMLBIF, Hugin NET, GeNIe XDSL or Netica DNE)"),
            "network_file",
            lambda file: workspace().import_network(file.name, file.getvalue()),
            type=[*READABLE, "neta", "gz"],
            max_upload_size=64,
        )
        network_files()


def origin_note(what_if: WhatIf) -> None:
    """Say where the network is from. A file shown in place of a learned run offers the way back."""
    space = workspace()
    if what_if.run:
        note(
            ngettext(
                "Learned from {data}, {count} row",
                "Learned from {data}, {count:,} rows",
                what_if.network.rows or 0,
                data=what_if.name,
            )
        )
    else:
        note(_("From the file {file}", file=what_if.name))
        navigation.link("learning", _("Change it, or fit it to data"))
        if space.run:
            st.button(
                _("Back to the learned network"), type="tertiary", icon=":material/undo:", on_click=space.close_import
            )
