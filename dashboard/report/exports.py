"""The files that a run can be sent on as. The Report page and `bayescape report` offer the same ones."""

from collections.abc import Callable
from typing import NamedTuple

from dashboard.figures.graph_export import graph_html, graph_svg
from dashboard.report.page import html_report
from dashboard.report.pictures import report_graph
from dashboard.report.sheets import sheets
from dashboard.report.workbook import workbook_bytes
from engine.inference import Scenario
from engine.narrative import markdown_report
from engine.runs import Run
from engine.text import N_, _
from engine.text.networks import data_title


class Export(NamedTuple):
    label: str  # A template, to be translated where it is shown.
    file_name: str
    write: Callable[[Run, str, Scenario | None], str | bytes]

    def make(self, run: Run, scale: str, about: Scenario | None = None) -> bytes:
        """`scale` is the one to describe, and `about` the question to lead with."""
        content = self.write(run, scale, about)
        return content.encode() if isinstance(content, str) else content


def _graph_page(run: Run, scale: str, _about: Scenario | None) -> str:
    name = data_title(run.name)
    title = _("{name} at {scale}", name=name, scale=scale) if len(run.scales) > 1 else name
    return graph_html(report_graph(run, scale), title)


EXPORTS = (
    Export(N_("Report (HTML)"), "bn_report.html", html_report),
    Export(N_("Report (Markdown)"), "bn_report.md", markdown_report),
    Export(N_("Tables (Excel)"), "bn_tables.xlsx", lambda *asked: workbook_bytes(sheets(*asked))),
    Export(N_("Graph (HTML)"), "bn_graph.html", _graph_page),
    Export(N_("Graph (SVG image)"), "bn_graph.svg", lambda run, scale, _about: graph_svg(report_graph(run, scale))),
)
