"""Notes on counts and weights."""

from engine.text.catalogue import N_, N_plural

COUNTING = ("counts", "counts_found")
OF_COPIES = ("by_copies", "equal_copies")
WEIGHING = (*COUNTING, "survey_weights", "by_area", "by_points", "by_copies")  # Each says what weights the rows.

TEMPLATES: dict[str, str | tuple[str, str]] = {
    "counts": N_('"{column}" counts cases: the {rows:,} rows stand for {cases:,}.'),
    "counts_found": N_('"{column}" was taken for a count of cases, so the {rows:,} rows stand for {cases:,}.'),
    "survey_weights": N_(
        '"{column}" holds survey weights. They change the shares. As evidence, the {rows:,} rows count as {worth:,}.'
    ),
    "may_be_counts": N_('If "{column}" says how many identical cases each row stands for, set weighting to counts.'),
    "by_area": N_("Each cell is weighted by its area, so shares are shares of the area."),
    "by_points": N_("Each cell is weighted by the points or pixels in it, so shares are shares of those."),
    "by_copies": N_(
        "{count:,} rows are exact copies of others, far more than chance would make. Each was merged into its original"
        " as a weight, so it counts in the shares but adds no evidence."
    ),
    "equal_copies": N_("A table holds all its rows more than once. Left out {count:,} copied rows."),
    "equal_cells": N_("The cells of each scale are all of one size, so weighting them changes nothing."),
    "gives_weights": N_("It gives the rows their weights."),
    "follows_from_counts": N_('It only numbers the rows, or restates "{column}".'),
    "zero_weights": N_plural(
        'Left out {count:,} row where "{column}" is 0, as it stands for no case.',
        'Left out {count:,} rows where "{column}" is 0, as they stand for no case.',
    ),
    "total_rows": N_plural(
        "Left out {count:,} row of totals, as it only adds up other rows.",
        "Left out {count:,} rows of totals, as they only add up other rows.",
    ),
    "blank_weights": N_plural(
        'Left out {count:,} row where "{column}" is blank. To use it, give it a weight.',
        'Left out {count:,} rows where "{column}" is blank. To use them, give them weights.',
    ),
    "negative_weights": N_plural(
        'A weight cannot be negative, but "{column}" is {value} in row {row:,}.',
        'A weight cannot be negative, but "{column}" is in {count:,} rows. The first is row {row:,}, with {value}.',
    ),
    "fractional_counts": N_(
        'Counts are whole numbers, but "{column}" holds {value}. Round them, or set weighting to survey.'
    ),
    "too_many_cases": N_(
        'The counts in "{column}" add up to {cases:,.0f}, and the limit is {limit:,}.'
        " Count in thousands, or if they are survey weights, set weighting to survey."
    ),
    "no_cell_area": N_(
        "The rows are not cells of a known area. If a column holds their areas, name it with weights instead."
    ),
    "no_cell_points": N_(
        "The rows are not cells made from points. If a column counts their points, name it with weights,"
        " and set weighting to survey."
    ),
}
