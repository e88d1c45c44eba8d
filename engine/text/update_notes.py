"""Notes on cases that were added to a run."""

from engine.text.catalogue import N_, N_plural

A_TABLE = N_("a table")  # The stored source of cases that came without a name.
OF_REPEATS = ("added_before", "old_among_new", "some_added_before")

TEMPLATES: dict[str, str | tuple[str, str]] = {
    "cases_added": N_plural("{count} case was added from {source}.", "{count:,} cases were added from {source}."),
    "faded": N_("The cases before those of {source} were faded by {share:.0%}."),
    "columns_absent": N_("The new cases have no {names}, so that is unknown for them."),
    "unseen_unknown": N_plural(
        "{count} new case holds {values}, which has no state and was taken as unknown.",
        "{count:,} new cases hold {values}, which have no state and were taken as unknown.",
    ),
    "unseen_unknown_unquoted": N_plural(
        "{count} new case holds a value that has no state and was taken as unknown.",
        "{count:,} new cases hold values that have no state and were taken as unknown.",
    ),
    "unseen_other": N_plural(
        "{count} new case holds {values}, which joined the other rare categories.",
        "{count:,} new cases hold {values}, which joined the other rare categories.",
    ),
    "unseen_other_unquoted": N_plural(
        "{count} new case holds a value that joined the other rare categories.",
        "{count:,} new cases hold values that joined the other rare categories.",
    ),
    "new_out_of_range": N_plural(
        "{count} new value is beyond the range that the bins were cut on.",
        "{count:,} new values are beyond the range that the bins were cut on.",
    ),
    "new_not_placed": N_("The new cases lack {names}, so their neighbours are not known."),
    "new_groups": N_("This run cannot recognise its groups, so each {name} of the new cases counts as a new one."),
    "groups_matched": N_("Groups by {name} among the new cases: {total:,}, of which the run had {known:,} already."),
    "columns_without_data": N_(
        "The new values of {names} were not used, since the run has no data there. To use them, learn from all the "
        "rows with this graph."
    ),
    "added_before": N_("These very cases are in the run already, and now count twice."),
    "old_among_new": N_("The new cases include all the earlier ones, which now count twice. Add only the new rows."),
    "some_added_before": N_(
        "At least {count:,} new cases equal earlier ones in every value. If they are the same cases, they count twice."
    ),
}
