"""The maps of a report."""

from typing import NamedTuple

from dashboard.figures.map_marks import marks_of
from dashboard.figures.maps import Panel, before_and_after
from engine.inference import Scenario
from engine.maps import cells_of, describe_map, layer, make_map
from engine.narrative.blocks import Picture
from engine.runs import Run
from engine.text import _, paragraph

MOST_SIDE = 400  # Pixels. The file is to be sent by email.
HEIGHT = 440


class ReportMap(NamedTuple):
    text: str
    panels: list[Panel]


def report_map(run: Run, picture: Picture) -> ReportMap:
    assert isinstance(picture.subject, Scenario)
    found = make_map(cells_of(run, picture.scale), picture.subject)
    marks = marks_of(found.cells.ground, MOST_SIDE)
    caption = describe_map(found, ask=None)  # The report has just given the answer.
    text = paragraph([caption.sentence, *caption.notes])
    if found.changes:
        return ReportMap(text, before_and_after(found, marks))
    expected = layer(found, "chance")
    observed = expected._replace(values=found.occurs)
    return ReportMap(text, [Panel(_("Observed"), found, observed, marks), Panel(_("Expected"), found, expected, marks)])
