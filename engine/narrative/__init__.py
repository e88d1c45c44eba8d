"""Results in plain words, written by rules. Headlines are sentences; the rest are passages of plain-text blocks."""

from engine.narrative.blocks import Passage
from engine.narrative.edges import describe_link, describe_support, explain_edge
from engine.narrative.markdown import to_markdown
from engine.narrative.network import describe_shape, explain_network, network_headline
from engine.narrative.report import explain_report, markdown_report, write_report
from engine.narrative.stability import (
    bootstrap_headline,
    comparison_headline,
    explain_stability,
    recovery_headline,
    scales_headline,
    stability_headline,
)
from engine.narrative.validation import explain_validation, validation_headline
from engine.narrative.variables import blanket_headline, explain_blanket, explain_cpt
from engine.narrative.what_if import explain_what_if, what_if_markdown

__all__ = [
    "Passage",
    "blanket_headline",
    "bootstrap_headline",
    "comparison_headline",
    "describe_link",
    "describe_shape",
    "describe_support",
    "explain_blanket",
    "explain_cpt",
    "explain_edge",
    "explain_network",
    "explain_report",
    "explain_stability",
    "explain_validation",
    "explain_what_if",
    "markdown_report",
    "network_headline",
    "recovery_headline",
    "scales_headline",
    "stability_headline",
    "to_markdown",
    "validation_headline",
    "what_if_markdown",
    "write_report",
]
