"""The report on a page, with the dashboard's own graph and plots in place of its pictures."""

import streamlit as st

from dashboard.assets import Json
from dashboard.figures.maps import map_data
from dashboard.figures.style import Chart
from dashboard.report.maps import HEIGHT, ReportMap, report_map
from dashboard.report.pictures import plots, report_graph
from dashboard.report.templates import passage_html, passage_style
from dashboard.session.state import workspace
from dashboard.widgets.charts import chart
from dashboard.widgets.graph import graph_panel
from dashboard.widgets.maps.canvas import map_canvas
from dashboard.widgets.text import note
from engine.inference import Scenario
from engine.narrative import Passage, write_report
from engine.narrative.blocks import Picture, Text
from engine.runs import Run


def report_preview(run: Run, scale: str, about: Scenario) -> None:
    space, basis = workspace(), (run, scale, about, dict(run.scenarios))
    passage = space.remember("report", basis, lambda: write_report(run, scale, about))
    # Plots are made as the page reaches them, so that the findings show first.
    made: dict[int, list[Chart]] = space.remember("report_plots", basis, dict)
    maps: dict[int, tuple[ReportMap, Json]] = space.remember("report_maps", basis, dict)
    st.html(passage_style())
    text: Passage = []
    for position, block in enumerate(passage):
        if not isinstance(block, Picture):
            text.append(block)
            continue
        st.html(passage_html(text))
        text = []
        if block.kind == "graph":
            graph = space.remember("report graph", (run, scale), lambda: report_graph(run, scale))
            graph_panel(graph, "report_graph", about.target)
        elif block.kind == "map":
            if position not in maps:
                found = report_map(run, block)
                maps[position] = found, map_data(found.panels) | {"height": HEIGHT}
            (sentence, panels), drawing = maps[position]
            st.html(passage_html([Text(sentence)]))
            map_canvas(panels, drawing, f"report_map_{position}", sentence)
        else:
            if position not in made:
                made[position] = plots(run, block)
            for index, column in enumerate(st.columns(len(made[position]))):
                with column:
                    chart(made[position][index], f"report_plot_{position}_{index}", block.caption)
        note(block.caption)
    st.html(passage_html(text))
