"""An answer, and the sentences that give it: a headline that is true on its own, and notes on what is behind it."""

from dataclasses import dataclass

from engine.inference.adjustment import LikeForLike
from engine.inference.interventions import WIDE_RANGE, OrientationRange
from engine.inference.opinions import opinion_behind
from engine.inference.question import Question, labelled
from engine.inference.rows import Matches, count_matches, expected_rows
from engine.inference.tables import SPARSE_ROWS
from engine.inference.wording import amount, describe_state, named, percent, rounded_rows
from engine.text import N_, N_plural, _, all_of, joined, ngettext, paragraph

WELL_COVERED = 0.8  # If fewer rows than this have a like among those that match an intervention, the answer says so.
FURTHER = 0.05  # Beside the rows' own interval, a range over directions is given only if it adds this much.
UNRELIABLE = 0.1  # A sampled chance whose error is larger is not given as a figure.
_HEADLINES = {  # By whether there are findings, and whether there are interventions.
    (True, False): {
        "rises": N_("Among cases with {findings}, the chance of {outcome} rises from {old} to {new}."),
        "falls": N_("Among cases with {findings}, the chance of {outcome} falls from {old} to {new}."),
        "stays": N_("Among cases with {findings}, the chance of {outcome} stays at {new}."),
        "unmoved": N_(
            "Among cases with {findings}, the network finds no change in the chance of {outcome}, {new} overall."
        ),
    },
    (False, True): {
        "rises": N_("If {settings}, the chance of {outcome} would rise from {old} to {new}."),
        "falls": N_("If {settings}, the chance of {outcome} would fall from {old} to {new}."),
        "stays": N_("If {settings}, the chance of {outcome} would stay at {new}."),
        "unmoved": N_("If {settings}, the network finds no change in the chance of {outcome}, {new}."),
    },
    (True, True): {
        "rises": N_(
            "Among cases with {findings}, if {settings}, the chance of {outcome} would rise from {old} to {new}."
        ),
        "falls": N_(
            "Among cases with {findings}, if {settings}, the chance of {outcome} would fall from {old} to {new}."
        ),
        "stays": N_("Among cases with {findings}, if {settings}, the chance of {outcome} would stay at {new}."),
        "unmoved": N_(
            "Among cases with {findings}, if {settings}, the network finds no change in the chance of {outcome}, {new}."
        ),
        "alone": N_("Among cases with {findings}, if {settings}, the chance of {outcome} would be {new}."),
    },
}
_DISAGREEMENT = N_plural(
    "Among cases with {findings}, the {count} matching row puts the chance of {outcome} at {share}, "
    "but the network gives {new}.",
    "Among cases with {findings}, the {count:,} matching rows put the chance of {outcome} at {share}, "
    "but the network gives {new}.",
)
_MATCHES = N_plural(
    "{count} of the {total:,} rows matches, and the share with {outcome} is {share}.",
    "{count:,} of the {total:,} rows match, and {share} of them have {outcome}.",
)
_WEIGHTED_MATCHES = N_plural(
    "{count} of the {total:,} rows matches, and the weighted share with {outcome} is {share}.",
    "{count:,} of the {total:,} rows match, and the weighted share with {outcome} is {share}.",
)


@dataclass(frozen=True)
class Answer:
    target: str
    state: str
    prior: dict[str, float]  # With nothing given; or, for interventions, with the findings alone.
    posterior: dict[str, float]
    prior_probability: float
    probability: float
    evidence_probability: float | None  # None with soft findings.
    matching_rows: int | None  # None with soft findings, or without rows.
    row_share: float | None  # The share of those rows that are in the target's state.
    row_shares: dict[str, float]  # The share in each of its states. Empty if no row is known to match.
    rows_disagree: bool  # Whether they clearly differ from the network; for an intervention, compared like for like.
    like_for_like: LikeForLike | None  # For an intervention that some rows match.
    shows_effect: bool  # False if no chain of links carries an intervention to the target.
    target_given: bool  # True if a finding or an intervention on the target itself leaves nothing to work out.
    orientation_range: OrientationRange | None
    prior_expected: float | None  # In the target's original units, if it is a number.
    expected: float | None
    error: float  # Half the width of a 95% interval if the network had to be sampled; 0 if the answer is exact.
    sentence: str
    notes: tuple[str, ...]


def headline(answer: Answer, after: Question, before: Question) -> str:
    variables, (findings, interventions) = after.network.variables, after.given
    new = percent(answer.probability)
    settings = (
        _("{name} were set to {state}", name=named(variables[v].name), state=variables[v].labels[state])
        for v, state in interventions
    )
    values = {
        "findings": all_of(describe_state(variables[v], labelled(variables[v], own)) for v, own in findings),
        "settings": all_of(settings),
        "causes": joined(named(variables[v].name) for v, _state in interventions),
        "target": named(answer.target),
        "outcome": describe_state(variables[after.target], answer.state),
        "old": percent(answer.prior_probability),
        "new": _("about {chance}", chance=new) if answer.error and 0.001 <= answer.probability <= 0.999 else new,
    }
    if answer.target_given:
        return _("{target} is already given in this question. Clear it, or choose another target.", **values)
    if blanks := rows_without_target(answer, after):
        template = N_("Among cases with {findings}, {target} has no value: it is blank in all {count:,} matching rows.")
        return _(template, count=blanks, **values)
    if answer.rows_disagree and findings and not interventions:
        return ngettext(*_DISAGREEMENT, answer.matching_rows or 0, share=percent(answer.row_share or 0), **values)
    sentences, turned = [_(_opening(answer, after, before), **values)], answer.orientation_range
    worth_giving = WIDE_RANGE
    if (alike := answer.like_for_like) and (answer.rows_disagree or not answer.shows_effect):
        worth_giving = max(alike.high, answer.probability) - min(alike.low, answer.probability) + FURTHER
        if answer.rows_disagree:
            template = N_("But the rows, compared like for like, put it at {share} ({low} to {high}).")
            if not answer.shows_effect:
                template = N_(
                    "If there is one, the rows suggest that the chance of {outcome} "
                    "would go from {old} to {share} ({low} to {high})."
                )
            sentences.append(_(template, **_figures(alike), **values))
    if turned and turned.high - turned.low >= worth_giving:
        template = N_("If links in doubt point the other way, it could be anywhere from {low} to {high}.")
        if not answer.shows_effect:
            template = N_("If links in doubt point the other way, the chance of {outcome} could be {low} to {high}.")
        sentences.append(_(template, low=percent(turned.low), high=percent(turned.high), **values))
    return paragraph(sentences)


def rows_without_target(answer: Answer, question: Question) -> int:
    """The matching rows, if they are many and the target is blank in all. Any figure for them would be made up."""
    if answer.matching_rows != 0 or not question.given.findings or question.given.interventions:
        return 0
    blanks = _blank_matches(question)
    return blanks.rows if blanks and blanks.rows >= SPARSE_ROWS else 0


def expects_fewer(question: Question, rows: int) -> bool:
    """In a copy without rows: whether the network expects fewer than so many to match."""
    network, given = question.network, question.given
    hidden = network.estimation is not None and network.data is None
    return hidden and bool(given.variables) and not given.soft and expected_rows(question) < rows


def _figures(alike: LikeForLike) -> dict[str, str]:
    return {"share": percent(alike.share), "low": percent(alike.low), "high": percent(alike.high)}


def _opening(answer: Answer, after: Question, before: Question) -> str:
    """The template of the headline's first sentence."""
    findings, interventions = after.given
    old, new = answer.prior_probability, answer.probability
    if answer.error > UNRELIABLE:
        return N_("The network is too dense to solve exactly, and sampling does not settle the chance of {outcome}.")
    if not answer.shows_effect:
        return N_("The network cannot show an effect of {causes} on {target}: no chain of links leads that way.")
    if not findings and not interventions:
        return N_("With no findings, the chance of {outcome} is {new}.")
    if interventions and before.given.findings != findings:
        trend = "alone"
    elif percent(old) == percent(new):
        # A link that was too weak to find gives the same.
        trend = "unmoved" if after.network.estimation else "stays"
    else:
        trend = "rises" if new > old else "falls"
    return _HEADLINES[bool(findings), bool(interventions)][trend]


def notes(answer: Answer, question: Question, matches: Matches | None, error: float) -> tuple[str, ...]:
    """`error` is the larger sampling error of the chances before and after."""
    if answer.target_given:
        return ()
    variables = question.network.variables
    has_data = all(variables[own].measured for own in (question.target, *question.given.variables))
    found = _support(answer, question, matches) if question.given.variables and has_data else []
    if behind := opinion_behind(question):
        names = joined(named(variables[own].name) for own in behind)
        found.insert(
            0, _("This answer rests on opinion, wholly or in part, through the table of {names}.", names=names)
        )
    if not answer.shows_effect and question.network.estimation and not answer.rows_disagree:
        found.insert(0, _("There may still be an effect: a link can point the wrong way, or be too weak to find."))
    if question.given.findings and not question.given.interventions and answer.evidence_probability is not None:
        chance = percent(answer.evidence_probability)
        found.append(_("The network gives these findings a probability of {chance}.", chance=chance))
    if question.set_aside is not None:
        found.append(_among_values(answer, question))
    variable = question.network.variables[question.target]
    is_the_chance = set(variable.means or ()) == {0, 1}
    if answer.expected is not None and not is_the_chance and answer.shows_effect and not answer.rows_disagree:
        new, old = amount(answer.expected), amount(answer.prior_expected or 0)
        template = N_("The expected value of {name} is {new}, against {old} before.")
        if answer.prior_expected is None or old == new:
            template = N_("The expected value of {name} is {new}.")
        found.append(_(template, name=answer.target, new=new, old=old))
    if question.given.interventions:
        found += _assumptions(answer)
    if error:
        template = N_("The network is too dense to solve exactly, so this is sampled: ±{points:.2g} points.")
        found.append(_(template, points=100 * error))
    return tuple(found)


def _blank_matches(question: Question) -> Matches | None:
    """All the matching rows, and those of them in the state that is set aside."""
    blank = question.set_aside
    return None if blank is None else count_matches(question._replace(state=blank, width=1))


def _among_values(answer: Answer, question: Question) -> str:
    blanks = _blank_matches(question)
    if not (blanks and blanks.share):
        return _("Chances are among the cases that have a value for {name}.", name=named(answer.target))
    template = N_("Chances are among the cases that have a value for {name}. It is blank in {share} of such cases.")
    return _(template, name=named(answer.target), share=percent(blanks.share))


def _support(answer: Answer, question: Question, matches: Matches | None) -> list[str]:
    """What the rows say."""
    network = question.network
    if matches is None:
        if network.data or not network.estimation:
            return []
        unchecked = _("This copy holds no rows, so the answer has not been checked against them.")
        if not expects_fewer(question, SPARSE_ROWS):
            return [unchecked]
        template = N_("Fewer than {count} rows are likely to match, so the answer rests on the network's structure.")
        return [unchecked, _(template, count=SPARSE_ROWS)]
    if answer.rows_disagree and not answer.like_for_like:
        low, high = map(percent, matches.interval())
        template = N_("The gap is more than chance explains, so rely on the rows: {low} to {high} (a 90% interval).")
        if opinion_behind(question):
            template = N_("The rows alone give {low} to {high} (a 90% interval).")
        return [_(template, low=low, high=high)]
    found = [_("None of the {total:,} rows matches.", total=network.rows)]
    if network.data and (question.set_aside or not network.data.observed([question.target]).all()):
        found = [_("No row matches and has a value for {name}.", name=named(answer.target))]
    if matches.share is not None:
        outcome = describe_state(network.variables[question.target], answer.state)
        weights = network.data.weights if network.data else None
        forms = _WEIGHTED_MATCHES if weights and weights.survey else _MATCHES
        found = [ngettext(*forms, matches.rows, total=network.rows, outcome=outcome, share=percent(matches.share))]
    if matches.likeness * matches.rows > 1:
        low, high = map(percent, matches.interval())
        template = N_("Neighbouring rows are alike, so these count as about {worth:,}, and give {low} to {high}.")
        found.append(_(template, worth=rounded_rows(matches.worth), low=low, high=high))
    if answer.like_for_like and (matches.rows >= SPARSE_ROWS or answer.rows_disagree):
        found += _compared(answer, answer.like_for_like, question)
    elif matches.rows < SPARSE_ROWS:
        found.append(_("With so few, the answer rests on the network's structure and not on cases like this one."))
    elif question.given.interventions:
        found.append(_("That is not the effect, as they differ in other ways too."))
    return found


def describe_gap(alike: LikeForLike) -> str:
    template = N_("{share} of all rows are unlike any matching row, so for them the answer is a guess.")
    return _(template, share=percent(1 - alike.covered))


def _compared(answer: Answer, alike: LikeForLike, question: Question) -> list[str]:
    """What the rows say of an intervention."""
    template = N_("Compared like for like in {names}, they give {share} ({low} to {high}).")
    if not alike.alike_in:
        template = N_("Their own 90% interval is {low} to {high}.")
    found = []
    if alike.speaks_for_most or answer.rows_disagree:
        found.append(_(template, names=joined(map(named, alike.alike_in), 3), **_figures(alike)))
    if alike.covered < WELL_COVERED:
        found.append(describe_gap(alike))
    if answer.rows_disagree and question.network.directions.target != answer.target:
        found.append(_("Learning with {name} as the target would serve this question.", name=named(answer.target)))
    return found


def _assumptions(answer: Answer) -> list[str]:
    """What an intervention rests on."""
    found = [_("An intervention assumes that the links are causal.")] if answer.shows_effect else []
    if turned := answer.orientation_range:
        forms = N_plural("The direction of {links} is in doubt.", "The directions of {links} are in doubt.")
        links = joined((f"{named(parent)} → {named(child)}" for parent, child in turned.edges), 1)
        found.append(ngettext(*forms, len(turned.edges), links=links))
        if not turned.complete:
            found.append(_("Not all were tried the other way."))
        elif answer.shows_effect and turned.high - turned.low < WIDE_RANGE:
            found.append(_("That moves the answer by less than a point."))
    return found
