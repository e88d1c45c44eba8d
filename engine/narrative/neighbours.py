"""Neighbouring rows that are alike, in words. Varying together is one thing, and doing so beyond chance another."""

from engine.inference.wording import named, rounded_rows
from engine.narrative.blocks import Heading, Passage, Text, tabled
from engine.narrative.phrases import at_scale, names_of
from engine.runs import Run
from engine.runs.neighbours import allowed_for, unchecked
from engine.text import N_, _, joined, ngettext, paragraph

LISTED_PAIRS = 8
UNCHECKED = N_(
    "The rows have no positions, so the links could not be checked for the chance likeness of two smooth maps."
)
_BEYOND_CHANCE = {
    "space": N_("The two go together more than two smooth maps would by chance."),
    "time": N_("The two go together more than two smooth or seasonal series would by chance."),
    "groups": N_("The two go together more than chance differences between the groups would explain."),
}
_NOTHING_MORE = N_(
    "{pair} go together beyond chance. But with so few effective rows, that is not shown to hold once the other "
    "parents of {child} are allowed for."
)
_BY_CHANCE = {
    "space": N_("{pair} vary together on this map, but not clearly more than two smooth maps could by chance."),
    "time": N_("{pair} vary together in this period, but not clearly more than two smooth or seasonal series could."),
    "groups": N_("{pair} vary together in these groups, but not clearly more than the groups could differ by chance."),
}
_ALIKE = {"space": N_("near each other"), "time": N_("close in time"), "groups": N_("of one group")}
_BLOCKS = {"space": N_("blocks of the map"), "time": N_("stretches of time"), "groups": N_("sets of whole groups")}


def blocks_named(along: str) -> str:
    return _(_BLOCKS[along])


def describe_neighbours(run: Run, scale: str) -> list[str]:
    """A sentence on what the rows are worth, if there is anything to say."""
    if unchecked(run, scale):
        return [_(UNCHECKED)]
    found, rows = allowed_for(run, scale), run.learned[scale].rows
    if found is None or found.effective_rows >= rows:
        return []
    template = N_("Rows that are {near} are alike, so for a typical pair the {rows:,} rows count as about {worth:,}.")
    near = joined(_(_ALIKE[way.along]) for way in found.ways)
    return [_(template, near=near, rows=rows, worth=rounded_rows(found.effective_rows))]


def weigh_link(run: Run, scale: str, parent: str, child: str) -> list[str]:
    """Whether a link of the scale's graph is more than chance likeness, and what its rows are worth."""
    found, ends = allowed_for(run, scale), (run.variables.index(parent), run.variables.index(child))
    link = found.link(*ends) if found else None
    if found is None or link is None or link.p_value is None:
        return []
    along, rows = found.ways[0].along, run.learned[scale].rows
    worth = _(
        "For this link the {rows:,} rows count as about {worth:,}.", rows=rows, worth=rounded_rows(link.effective_rows)
    )
    if found.by_chance(*ends):
        template = _NOTHING_MORE if link.passes_alone else _BY_CHANCE[along]
        return [_(template, pair=names_of((parent, child)), child=named(run.variables[link.child])), worth]
    nearby = [_("That is too few to show it, but the two also differ together between neighbouring rows.")]
    return [_(_BEYOND_CHANCE[along]), worth, *(nearby if link.too_few else [])]


def look_alike_headline(run: Run, scale: str) -> list[str]:
    """The strongest pair that only looks linked, if there is one."""
    found = allowed_for(run, scale)
    if found is None or not found.look_alikes:
        return []
    pair = names_of(run.variables[end] for end in found.look_alikes[0][:2])
    sentences = [_(_BY_CHANCE[found.ways[0].along], pair=pair), _("The network therefore does not link them.")]
    if more := len(found.look_alikes) - 1:
        sentences.append(
            ngettext("The same goes for {count} weaker pair.", "The same goes for {count} weaker pairs.", more)
        )
    return [paragraph(sentences)]


def explain_look_alikes(run: Run, scale: str) -> Passage:
    pairs = run.look_alikes[run.look_alikes["scale"] == scale]
    if pairs.empty:
        return []
    rows = (
        (one, other, f"{correlation:.2f}", f"{rounded_rows(worth):,}")
        for one, other, correlation, worth in pairs[["variable", "other", "closeness", "effective_rows"]].to_numpy()
    )
    heads = _("Variable"), _("Looks linked to"), _("Closeness, 0 to 1"), _("Effective rows")
    return [
        Heading(_("Pairs that may only look linked"), 3),
        Text(at_scale(run, scale, look_alike_headline(run, scale)[0])),
        *tabled(heads, rows, 2, len(pairs), LISTED_PAIRS),
    ]


def neighbour_methods(run: Run) -> list[str]:
    """What was done about rows that are not independent."""
    if any(unchecked(run, scale) for scale in run.scales):
        return [_(UNCHECKED), _("The rows were treated as independent, which overstates the evidence for each link.")]
    found = [learned.fit.autocorrelation for learned in run.learned.values()]
    if not any(found):
        return [_("This run is from a release that treated all rows as independent. If they are not, learn it again.")]
    if not any(own.placed for own in found if own):
        return [_("The rows were treated as independent.")]
    if not any(allowed_for(run, scale) for scale in run.scales):
        return [_("No variable was more alike in neighbouring rows than in others, so they count as independent.")]
    tests = _(
        "Neighbouring rows are alike, so each link between two such variables was tested, given the child's other "
        "parents: over all the rows, at the effective rows that a nested analysis of variance gives the pair; and on "
        "each row's difference from its nearest neighbours and from its region, with errors clustered by block. It "
        "had to pass one of these, corrected for the choice, at a Benjamini-Hochberg false discovery rate of 3%."
    )
    alike = [own for own in found if own]
    sentences = [tests]
    if any(own.cycles for own in alike):
        sentences.append(
            _("The cycles of the day, the week or the year that the variables share were taken out first.")
        )
    if run.settings.preset == "classic":
        return [*sentences, _("The search itself counted every row. The links that fail are called look-alike.")]
    sentences.append(_("Links that fail were kept out of the search."))
    if labels := sorted({run.variables[label] for own in alike for label in own.labels}):
        template = N_("Those of {names}, whose states are places or periods, were let in and are called look-alike.")
        sentences.append(_(template, names=names_of(labels)))
    if any(own.by_chance(*link[:2]) and set(own.labels).isdisjoint(link[:2]) for own in alike for link in own.links):
        sentences.append(
            _("Where many pairs pass, some that fail came in later to serve the answers, and are called look-alike.")
        )
    return [*sentences, _("Intervals allow for the likeness within blocks.")]
