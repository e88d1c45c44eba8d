"""The frozen run, the one recipe that makes it, and its checks."""

from engine.runs import check_tables as evidence
from engine.runs.checking import average, check, recover, validate
from engine.runs.editing import redraw, weigh_graph, with_opinions
from engine.runs.filling import fill_blanks
from engine.runs.learning import learn_study, relearn
from engine.runs.presentation import Presentation
from engine.runs.run import Run, carry_scenarios
from engine.runs.updating import update

__all__ = [
    "Presentation",
    "Run",
    "average",
    "carry_scenarios",
    "check",
    "evidence",
    "fill_blanks",
    "learn_study",
    "recover",
    "redraw",
    "relearn",
    "update",
    "validate",
    "weigh_graph",
    "with_opinions",
]
