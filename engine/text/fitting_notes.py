"""The reasons for the automatic settings of the search and of the probability tables."""

from engine.text.catalogue import N_

TEMPLATES: dict[str, str | tuple[str, str]] = {
    "few_scales": N_("With one or two scales, a link must be in all of them."),
    "majority_of_scales": N_("A clear majority of the {scales} scales."),
    "one_restart": N_("This search makes no random choice, so once is enough."),
    "few_variables": N_("There are only {variables} variables."),
    "independent_chains": N_("Independent chains guard against one that gets stuck."),
    "order_search": N_("Searching over orders escapes the poor graphs where hill climbing stops."),
    "given_order": N_("You gave an order: hill climbing keeps to it, and order search would not."),
    "sparse_aic": N_("It finds weak links between many-state variables and keeps chance links out."),
    "parent_ceiling": N_("A ceiling for {rows:,} rows; the score stops most variables well below it."),
    "parents_by_evidence": N_("The evidence and the size of its table stop most variables well below this."),
    "further_links": N_("Real tables have many modest links, and what-if answers need them."),
    "plain_counts_no_further_links": N_("You gave a prior, and plain counts are too thin for more parents."),
    "chosen_search_no_further_links": N_("You chose the search, so the graph is the one that it finds."),
    "greedy_search_and_roles": N_("This search can lose a strong link if it may not try both directions."),
    "responses_last": N_("A response is taken to be an outcome of the other variables."),
    "classic_links": N_("The graph is the one that the search finds."),
    "classic_roles": N_("Roles forbid no link."),
    "classic_prior": N_("The textbook tables: counts, and one imaginary row so that nothing unseen is impossible."),
    "no_step_limit": N_("No limit: the search goes on until no move helps."),
    "rounding_noise": N_("Only rounding noise is ignored; the score prices each link."),
    "classic_parents": N_("{rows:,} rows for {variables} variables can support tables with up to {limit} parents."),
    "classic_search": N_("The textbook search: add, remove or reverse one link at a time."),
    "classic_score": N_("The textbook score: fit, less a price for each free parameter."),
    "classic_steps": N_("It grows with the variables, scales and parent limit, up to a cap."),
    "classic_gain": N_("With {rows:,} rows, smaller gains are noise."),
    "parallel_tasks": N_("{tasks} parallel tasks, shared between the scales."),
    "required_table_too_large": N_(
        "The required parents of {name} would give it a table of {cells:,} cells; the limit is {limit:,}."
        " Require fewer links, or use fewer states."
    ),
}
