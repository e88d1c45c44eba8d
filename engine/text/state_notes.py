"""Notes on how values became states, and the reasons for the automatic settings behind that."""

from engine.text.catalogue import N_, N_plural

TEMPLATES: dict[str, str | tuple[str, str]] = {
    "bins_by_rows": N_("{rows:,} rows fill {bins} bins well; more would hide weak links."),
    "categories_by_rows": N_("One category for every 50 rows, from the bin count up to 32."),  # In saved runs only.
    "adaptive_bins": N_("Cuts go where a variable's dependence on the others changes."),
    "given_bins": N_("You gave the number of bins, so each gets the same share of the rows."),
    "readable_bins": N_("The most that read well in a box. Each variable gets as many as its links support."),
    "all_categories": N_("Each category with enough rows keeps its own state."),
    "adaptive_groups": N_("Rare categories are pooled, and those that behave alike are grouped if that shows a link."),
    "given_categories": N_("You gave a limit, so categories are grouped only past it, by how they behave."),
    "classic_binning": N_("The textbook bins: each has the same share of the rows."),
    "classic_grouping": N_("Past the limit, the commonest categories keep their own states."),
    "classic_bins": N_("{rows:,} rows for {variables} variables fill {bins} bins."),
    "classic_categories": N_("As many categories as bins."),
    "no_complete_rows": N_("The scale {scale} has under two rows left once those with blanks are dropped."),
    "dropped_rows": N_plural(
        "Dropped {count} row with blanks, leaving {left:,}.", "Dropped {count:,} rows with blanks, leaving {left:,}."
    ),
    "scale_not_lent": N_("The earlier run does not have this scale, so the bins are new."),
    "states_not_lent": N_("{column}: the earlier run has no states for these values, so they are new."),
    "stray_numbers": N_("{column}: a few values that the earlier run did not have were put in the nearest state."),
    "blank_together": N_(
        "{rows:,} rows are blank in many variables at once, so some links may show only that."
        " Leave blanks on auto to see what remains."
    ),
    "filled_with_median": N_plural(
        '{column}: filled {count} blank with the bin of the median, "{state}".',
        '{column}: filled {count:,} blanks with the bin of the median, "{state}".',
    ),
    "filled_with_mode": N_plural(
        '{column}: filled {count} blank with the commonest category, "{state}".',
        '{column}: filled {count:,} blanks with the commonest category, "{state}".',
    ),
    "blanks_as_state": N_plural(
        '{column}: {count} blank kept as the state "{state}".',
        '{column}: {count:,} blanks kept as the state "{state}".',
    ),
    "blanks_tell": N_plural(
        '{column}: {count} blank kept as the state "{state}", as it tells something: {other} is "{other_state}"'
        " in {among_blank:.0%} of such rows, against {among_rest:.0%} of the rest.",
        '{column}: {count:,} blanks kept as the state "{state}", as they tell something: {other} is "{other_state}"'
        " in {among_blank:.0%} of those rows, against {among_rest:.0%} of the rest.",
    ),
    "blanks_tell_nothing": N_plural(
        "{column}: {count} blank taken as an unobserved value, as it tells little of the other variables' values.",
        "{column}: {count:,} blanks taken as unobserved values, as they tell little of the other variables' values.",
    ),
    "blanks_inferred": N_plural(
        "{column}: {count} blank taken as an unobserved value.",
        "{column}: {count:,} blanks taken as unobserved values.",
    ),
    "names_unused": N_plural(
        "{column}: {count} name not used, as there are {bins} bins.",
        "{column}: {count:,} names not used, as there are {bins} bins.",
    ),
    "grouped_alike": N_(
        "{column}: put {categories:,} categories into {groups:,} groups that behave alike."
        " Each can still be asked for by its own name."
    ),
    "joined_values": N_("{column}: joined {values:,} values into {bins:,} bins, as more states would hide a link."),
    "numbers_are_codes": N_(
        "{column}: each of its {values:,} values is a state, as neighbouring values behave unalike."
    ),
    "merged_rare": N_('{column}: merged the {categories:,} rarest categories ({rows:,} rows) into "{state}".'),
}
