"""The report: findings first, then the evidence, then the methods."""

from collections.abc import Iterator
from contextlib import suppress

from engine.errors import InputError
from engine.inference import Network, Scenario, advise, ask, default_state, influences, resolve
from engine.inference.conflicts import refuse_impossible
from engine.inference.influence import distinct_influences
from engine.inference.wording import describe_state, named, with_labels
from engine.narrative.blocks import Heading, Passage, Picture, Text, itemised, lead, note, tabled
from engine.narrative.drivers import explain_drivers
from engine.narrative.edges import open_directions
from engine.narrative.knowledge import (
    explain_knowledge,
    explain_updates,
    idle_warning,
    knowledge_findings,
    update_headline,
)
from engine.narrative.levers import advice_headline, explain_levers
from engine.narrative.markdown import to_markdown
from engine.narrative.methods import describe_checks, describe_learning, methods
from engine.narrative.neighbours import explain_look_alikes, look_alike_headline
from engine.narrative.network import blank_warning, describe_shape, link_table, network_headline, strongest_links
from engine.narrative.phrases import OBSERVATIONAL, at_scale
from engine.narrative.stability import explain_stability, stability_headline, stable_table, verdicts_of
from engine.narrative.validation import explain_validation, validation_headline, validation_table
from engine.narrative.variables import blanket_headline, describe_blanket
from engine.narrative.what_if import (
    FINDINGS,
    describe_answer,
    describe_given,
    describe_movers,
    describe_swing,
    state_table,
)
from engine.runs import Run
from engine.stability.validation import Validation
from engine.text import N_, _, free_name, joined, ngettext, paragraph, pgettext
from engine.text.networks import data_title

MOST_OUTCOMES = 3
SUMMARISED_SCENARIOS = 4
READING = N_(
    "A Bayesian network keeps only the direct links between variables: two that move together merely through a third "
    "are not joined. Rely most on links that hold across scales and resamples, and on scenarios that many rows match."
)


def write_report(run: Run, scale: str | None = None, about: Scenario | None = None) -> Passage:
    """All the scales are compared; `scale` is the one whose network is described, by default the first.

    The report leads with the target of `about`, and answers it as one more scenario if it has any conditions.

    Args:
        run: A learned run.
        scale: One of its scales; None for the first.
        about: The target to lead with, and the latest question.

    Example:
        >>> run = engine.learn("sample_data/asia.csv")
        >>> write_report(run)[2].text
        'Findings'
    """
    scale = run.scale(scale)
    outcomes, scenarios = outcomes_of(run, scale, about), scenarios_of(run, about)
    return [
        Heading(data_title(run.name), 1),
        note(_subtitle(run)),
        Heading(pgettext("of a report", "Findings")),
        *_summary(run, scale, outcomes, scenarios),
        *_outcomes(run, scale, outcomes),
        *_network(run, scale),
        *explain_knowledge(run, scale),
        *explain_updates(run, scale),
        *_stability(run, scale),
        *_scenarios(run, scenarios),
        *_levers(run, stakes_scale(run, scale), about),
        *_validation(run, scale),
        *methods(run, scale),
    ]


def markdown_report(run: Run, scale: str | None = None, about: Scenario | None = None) -> str:
    """`write_report` as Markdown.

    Args:
        run: A learned run.
        scale: One of its scales; None for the first.
        about: The target to lead with, and the latest question.

    Example:
        >>> run = engine.learn("sample_data/asia.csv")
        >>> "## What bears on lung" in markdown_report(run, about=Scenario(target="lung"))
        True
    """
    return to_markdown(write_report(run, scale, about))


def explain_report(run: Run, scale: str | None = None, about: Scenario | None = None) -> Passage:
    """The report in brief, with what it rests on and how to read it.

    Args:
        run: A learned run.
        scale: One of its scales; None for the first.
        about: The target to lead with, and the latest question.

    Example:
        >>> run = engine.learn("sample_data/asia.csv")
        >>> explain_report(run, about=Scenario(target="lung"))[0].text
        'To predict lung, ...'
    """
    scale = run.scale(scale)
    return [
        *_summary(run, scale, outcomes_of(run, scale, about), scenarios_of(run, about)),
        Text(describe_shape(run, scale)),
        Text(_(READING)),
        Text(paragraph([_subtitle(run), describe_learning(run)])),
        *itemised(describe_checks(run)),
    ]


def _subtitle(run: Run) -> str:
    rows = run.overview["rows"]
    return ngettext(
        "A Bayesian network of {variables:,} variables, learned from {rows:,} rows.",
        "Bayesian networks of {variables:,} variables at {count} scales, learned from {rows:,} rows in all.",
        len(rows),
        variables=len(run.variables),
        rows=rows.sum(),
    )


def _titled(run: Run, name: str, scale: str) -> str:
    return _("{name} at {scale}", name=name, scale=scale) if len(run.scales) > 1 else name


def scenarios_of(run: Run, about: Scenario | None) -> dict[str, Scenario]:
    """The saved scenarios, after the latest question if it has conditions and is not one of them."""
    saved = dict(run.scenarios)
    if about is None or not (about.findings or about.interventions) or about in saved.values():
        return saved
    return {free_name(_("Latest question"), saved): about} | saved


def _summary(run: Run, scale: str, outcomes: dict[str, str], scenarios: dict[str, Scenario]) -> Passage:
    if outcomes:
        first = next(iter(outcomes))
        findings = [blanket_headline(run, scale, first), *_widest_swing(run, scale, first, outcomes[first])]
        findings.append(network_headline(run, scale))
    else:
        findings = [network_headline(run, scale), *strongest_links(run, scale)[:1]]
    findings += [*knowledge_findings(run, scale), *idle_warning(run, scale)[:1]]
    findings += [update_headline(run, own) for own in run.updates if own.scale == scale][-1:]
    findings += [*blank_warning(run, scale), *look_alike_headline(run, scale)]
    if not run.edges.empty:
        findings.append(paragraph([stability_headline(run), verdicts_of(run, next(iter(outcomes), ""))]))

    def placed(text: str, own_scale: str) -> str:
        return text if own_scale == scale else paragraph([text, _("This is at {scale}.", scale=own_scale)])

    findings += [placed(validation_headline(own), own.scale) for own in _shown_validations(run, scale)]
    for name, scenario in list(scenarios.items())[:SUMMARISED_SCENARIOS]:
        with suppress(InputError):  # Its own section gives the reason.
            answer = ask(run.network(scenario.scale), scenario)
            text = _("Scenario “{name}”: {answer}", name=name, answer=answer.sentence)
            findings.append(placed(text, run.scale(scenario.scale)))
    if run.stakes.complete:
        own_scale = stakes_scale(run, scale)
        with suppress(InputError):
            advice = advise(run.network(own_scale), Scenario(), run.stakes)
            findings.append(placed(advice_headline(advice), own_scale))
    if run.failures:
        findings.append(_("No network could be learned at {scales}; the methods say why.", scales=joined(run.failures)))
    return [lead(findings[0]), *itemised(findings[1:]), note(_(OBSERVATIONAL))]


def _can_be_moved(network: Network, name: str, state: str) -> bool:
    """A given link may have no effect at all."""
    return bool(network.blanket(name)) and not distinct_influences(network, Scenario(target=name, state=state), 1).empty


def _widest_swing(run: Run, scale: str, name: str, state: str) -> list[str]:
    network = run.network(scale)
    if not _can_be_moved(network, name, state):
        return []
    best = with_labels(influences(network, Scenario(target=name, state=state)), network.variables).iloc[0]
    outcome = describe_state(network.variable(name), state)
    return [
        paragraph([_("On its own, {name} tells most.", name=named(best["variable"])), describe_swing(best, outcome)])
    ]


def _network(run: Run, scale: str) -> Passage:
    caption = [_("Each link points to the variable that depends on the other. Wider links have more evidence.")]
    if open_directions(run, scale):
        caption.append(_("Dashed links could point either way."))
    passage: Passage = [
        Heading(_titled(run, _("The network"), scale)),
        Text(describe_shape(run, scale)),
        Picture("graph", scale, paragraph(caption)),
    ]
    if run.network(scale).edges:
        passage += [
            Heading(_("The strongest links"), 3),
            *itemised(strongest_links(run, scale)),
            *link_table(run, scale),
        ]
    return [*passage, *explain_look_alikes(run, scale)]


def outcomes_of(run: Run, scale: str, about: Scenario | None) -> dict[str, str]:
    """{variable: state} that the author cares about: whatever was asked or validated, or else the final responses."""
    about = about or Scenario()
    targets = [about.target, run.settings.target, *(own.target for own in run.checks.validations)]
    targets += [own.target for own in run.scenarios.values()]
    network = run.network(scale)
    if not network.edges:
        return {}
    responses = [variable.name for variable in network.variables if variable.role == "response"]
    responses.sort(key=lambda name: sum((parent == name) - (child == name) for parent, child in network.edges))
    names = [name for name in targets if name and name in network.names] or responses
    outcomes = {name: default_state(network.variable(name)) for name in names}
    if about.target and about.target in outcomes and about.state in network.variable(about.target).states:
        outcomes[about.target] = about.state
    return outcomes


def _outcomes(run: Run, scale: str, outcomes: dict[str, str]) -> Passage:
    network = run.network(scale)
    passage: Passage = []
    for name, state in list(outcomes.items())[:MOST_OUTCOMES]:
        # The first one's headline has just led the findings.
        headline = [Text(blanket_headline(run, scale, name))] if passage or not network.blanket(name) else []
        passage += [Heading(_("What bears on {name}", name=named(name))), *headline]
        if _can_be_moved(network, name, state):
            outcome = describe_state(network.variable(name), state)
            caption = _(
                "How far knowing just one variable moves the chance of {outcome}. Faint bars rest on few rows.",
                outcome=outcome,
            )
            asked = Scenario(target=name, state=state)
            passage.append(Picture("influence", scale, at_scale(run, scale, caption), asked))
            if run.has_map(scale) and network.variable(name).measured:
                caption = _("Where {outcome} is observed, and where the network expects it.", outcome=outcome)
                passage.append(Picture("map", scale, at_scale(run, scale, caption), asked))
        passage += describe_blanket(run, scale, name)
        title = _("Drivers by scale") if len(run.scales) > 1 else _("Drivers")
        passage += [Heading(title, 3), *explain_drivers(run, Scenario(target=name, state=state, scale=scale))]
    return passage


def _stability(run: Run, scale: str) -> Passage:
    passage: Passage = [Heading(_("Which links hold")), *explain_stability(run)]
    if len(run.scales) > 1 and not run.edges.empty and run.settings.graph is None:
        passage.append(Picture("presence", scale, _("Where each link is found, the most widely found first.")))
        if stable := stable_table(run):
            reading = _(
                "Stability is the share of scales that have the link in this direction. “Either way” ignores direction."
            )
            passage += [Heading(_("Stable links"), 3), *stable, note(reading)]
    elif run.checks.bootstrap and not run.edges.empty:
        passage.append(
            Picture("confidence", scale, _("The links in most doubt, by how often they came back in resamples."))
        )
    overview = run.overview.to_dict("records")
    rows = (
        (
            own["scale"],
            *(f"{own[name]:,}" if name in own else "" for name in ("rows", "effective_rows", "nodes", "edges")),
            f"{own['mean_blanket_size']:.1f}",
            f"{own['total_bic']:,.0f}",
        )
        for own in overview
    )
    heads = _("Scale"), _("Rows"), _("Effective rows"), _("Variables"), _("Links"), _("Mean blanket size"), _("BIC")
    return [
        *passage,
        Heading(_("Scale by scale") if len(overview) > 1 else _("The network in figures"), 3),
        *tabled(heads, rows, 1, most=len(overview)),
        note(_("A variable's blanket is the set of others that is enough to predict it.")),
    ]


def stakes_scale(run: Run, usual: str) -> str:
    return run.stakes.scale if run.stakes.scale and run.stakes.scale in run.scales else usual


def _levers(run: Run, scale: str, about: Scenario | None) -> Passage:
    """For all the cases, and then for those of the latest question."""
    if not run.stakes.complete:
        return []
    network = run.network(scale)
    passage = [Heading(_titled(run, _("What to do"), scale)), *explain_levers(network, Scenario(), run.stakes)]
    if about and about.findings and run.scale(about.scale) == scale:
        passage.append(Heading(_("For the cases of the latest question"), 3))
        passage += explain_levers(network, Scenario(findings=about.findings), run.stakes)
    return passage


def _scenarios(run: Run, scenarios: dict[str, Scenario]) -> Passage:
    passage: Passage = [Heading(_("Scenarios"))] if scenarios else []
    if sum(bool(own.target) for own in scenarios.values()) > 1:
        passage.append(Picture("scenarios", run.scales[0], _("The scenarios side by side."), scenarios))
    for name, scenario in scenarios.items():
        passage.append(Heading(name, 3))
        try:
            passage += _scenario(run, scenario)
        except InputError as error:
            passage.append(Text(_("This scenario has no answer. {cause}", cause=error)))
    return [*passage, note(_(FINDINGS))] if any(own.findings for own in scenarios.values()) else passage


def _scenario(run: Run, typed: Scenario) -> Passage:
    scale = run.scale(typed.scale)
    network = run.network(scale)
    scenario = resolve(network, typed)
    passage: Passage = [note(_("At {scale}.", scale=scale))] if len(run.scales) > 1 else []
    if scenario.target is None:
        refuse_impossible(network, scenario)
        return [*passage, Text(describe_given(network, scenario)), *describe_movers(network, scenario)]
    answer = ask(network, typed)
    caption = _("The chances of {name}, before and after what the scenario gives.", name=named(answer.target))
    return [
        *passage,
        *describe_answer(network, scenario, answer),
        *([Picture("answer", scale, caption, scenario, state_table(network, answer))] if answer.shows_effect else []),
        *(_scenario_map(scale, scenario) if answer.shows_effect and run.has_map(scale) else []),
        *describe_movers(network, scenario),
    ]


def _scenario_map(scale: str, scenario: Scenario) -> Passage:
    if scenario.interventions:
        return [Picture("map", scale, _("What the scenario changes, place by place."), scenario)]
    return [Picture("map", scale, _("Places that do not match the findings are faded."), scenario)]


def _shown_validations(run: Run, scale: str) -> Iterator[Validation]:
    """One for each target: that of `scale` if there is one."""
    for target in dict.fromkeys(own.target for own in run.checks.validations):
        yield min((own for own in run.checks.validations if own.target == target), key=lambda own: own.scale != scale)


def _validation(run: Run, scale: str) -> Passage:
    passage: Passage = [Heading(_("How well it predicts"))] if run.checks.validations else []
    for shown in _shown_validations(run, scale):
        target = run.network(shown.scale).variable(shown.target)
        passage += [Heading(_titled(run, shown.target, shown.scale), 3), *explain_validation(shown, target)]
        if any(curves.auc is not None for curves in shown.curves):
            caption = _(
                "First: the nearer a curve comes to the top left, the better it tells cases apart. "
                "Second: where the dots lie on the diagonal, its probabilities can be taken at face value."
            )
            passage.append(Picture("curves", shown.scale, caption, shown))
        if len(own := [other for other in run.checks.validations if other.target == shown.target]) > 1:
            passage += validation_table(own)
    return passage
