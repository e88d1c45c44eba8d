"""The copy of a run that `bayescape view` shows."""

from dataclasses import replace

from dashboard.widgets.simple.subject import chosen_variables, most_telling, presented_question
from dashboard.widgets.whatif.question import usual_target
from engine.inference import Scenario, move_scenario, resolve
from engine.inference.overruling import overruling_matches
from engine.lazy import Lazy
from engine.runs import Run
from engine.text.networks import data_title


def for_viewers(run: Run, maps: bool) -> Run:
    """It has no rows, but keeps their counts wherever they overrule an answer that the simple view offers."""
    copy, learned = run.without_rows(maps=maps), {}
    for scale, own in copy.learned.items():
        usual = Scenario(target=usual_target(own.network, data_title(run.name), copy), scale=scale)
        start = presented_question(run.presentation, own.network, copy, scale) or resolve(own.network, usual)
        home = copy.network(start.scale)
        variables = chosen_variables(run.presentation, home, start) or most_telling(home, start)
        question = move_scenario(home, own.network, start)
        if question.state not in own.network.states[start.target or ""]:  # The page then asks about the usual state.
            question = question.but(state=None)
        saved = [one.but(target=one.target or start.target) for one in run.scenarios.values()]
        matches = overruling_matches(run.network(scale), question, variables, saved)
        learned[scale] = replace(own, fitted=Lazy.of(own.network.with_matches(matches)))
    return replace(copy, learned=learned)
