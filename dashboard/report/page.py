"""The report as one HTML file that needs no network and prints well."""

from datetime import date
from itertools import count

from markupsafe import Markup

from dashboard.figures.chart_data import chart_embed, chart_head
from dashboard.figures.graph import Graph
from dashboard.figures.graph_export import graph_embed, graph_head, graph_svg
from dashboard.figures.maps import map_embed, map_head
from dashboard.report.maps import HEIGHT, report_map
from dashboard.report.pictures import plots, printable, report_graph
from dashboard.report.templates import TEMPLATES, passage_html, passage_style
from engine.inference import Scenario
from engine.narrative import write_report
from engine.narrative.blocks import Picture
from engine.runs import Run
from engine.text import _, language
from engine.text.networks import data_title


def html_report(run: Run, scale: str | None = None, about: Scenario | None = None) -> str:
    numbers, maps = count(), count()

    def draw(picture: Picture) -> Markup:
        if picture.kind == "graph":
            return _graph(report_graph(run, picture.scale))
        if picture.kind == "map":
            next(maps)
            text, panels = report_map(run, picture)
            return Markup("<p>{}</p>{}").format(text, Markup(map_embed(panels, HEIGHT)))
        drawn = [
            Markup(chart_embed(chart, f"figure_{next(numbers) + 1}", picture.caption, run.presentation.short_names))
            for chart in plots(run, picture)
        ]
        return Markup('<div class="plots">{}</div>').format(Markup().join(drawn))

    body = passage_html(write_report(run, scale, about), draw)
    plotly = chart_head() if next(numbers) else ""
    mapping = map_head() if next(maps) else ""
    head = Markup(passage_style() + graph_head() + mapping + plotly)
    title = _("{name}: report", name=data_title(run.name))
    footer = _("Written by Bayescape on {date}.", date=date.today())
    page = TEMPLATES.get_template("page.html.jinja")
    return page.render(language=language(), title=title, head=head, body=body, footer=footer)


def _graph(graph: Graph) -> Markup:
    """Interactive on screen, and a sharp still image on paper."""
    part = printable(graph)
    cut = _("On paper, {shown} of the {total:,} variables are shown.", shown=len(part.nodes), total=len(graph.nodes))
    page = Markup('<div class="still">{}<p class="note">{}</p></div>{}')
    return page.format(Markup(graph_svg(part)), "" if part == graph else cut, Markup(graph_embed(graph)))
