"""How well the network predicts rows that it has not seen, in words."""

from collections.abc import Sequence

from engine.inference import percent
from engine.inference.wording import named
from engine.model.variable import Variable
from engine.narrative.blocks import Passage, Text, lead, note, tabled
from engine.narrative.neighbours import blocks_named
from engine.stability.validation import Validation
from engine.text import N_, _, paragraph

WORTHWHILE = 0.01  # A smaller cut in the log loss is not called an improvement.


def _improvement(validation: Validation) -> float:
    return 1 - validation.log_loss / validation.baseline_log_loss if validation.baseline_log_loss > 0 else 0.0


def validation_headline(validation: Validation) -> str:
    """The accuracy, against guessing.

    Args:
        validation: One of `run.checks.validations`.

    Example:
        >>> run = engine.validate(engine.learn("sample_data/asia.csv"), "dysp", folds=2)
        >>> validation_headline(run.checks.validations[0])
        'On rows it has not seen, the network predicts dysp correctly ...'
    """
    right, guessed = percent(validation.accuracy), percent(validation.baseline_accuracy)
    if right != guessed and validation.accuracy > validation.baseline_accuracy:
        template = N_(
            "On rows it has not seen, the network predicts {name} correctly {right} of the time, against {guessed} "
            "for always guessing the commonest state."
        )
    elif _improvement(validation) >= WORTHWHILE:
        template = N_(
            "On rows it has not seen, the network predicts {name} no more often than guessing does ({right} against "
            "{guessed}), but its probabilities are better."
        )
    else:
        template = N_(
            "On rows it has not seen, the network predicts {name} no better than always guessing the commonest state "
            "({right} against {guessed})."
        )
    return _(template, name=named(validation.target), right=right, guessed=guessed)


def explain_validation(validation: Validation, target: Variable | None = None) -> Passage:
    """Accuracy, log loss and AUC, with a line for each state.

    Args:
        validation: One of `run.checks.validations`.
        target: Its variable, so that the states that we named are in the reader's language.

    Example:
        >>> run = engine.validate(engine.learn("sample_data/asia.csv"), "dysp", folds=2)
        >>> explain_validation(run.checks.validations[0])[1].text
        'Its log loss, ...'
    """
    change = _improvement(validation)
    template = N_("Its log loss, which punishes confident mistakes, is {own} against {base} for guessing: {by} better.")
    if change < 0:
        template = N_(
            "Its log loss, which punishes confident mistakes, is {own} against {base} for guessing: {by} worse."
        )
    loss, base = f"{validation.log_loss:.3f}", f"{validation.baseline_log_loss:.3f}"
    by = f"{abs(change):.0%}"
    sentences = [_(template, own=loss, base=base, by=by)]
    if len(validation.states) == 2 and (auc := validation.curves[1].auc) is not None:
        template = N_("Given one case of each kind, it tells which is which {share} of the time (the AUC).")
        sentences.append(_(template, share=percent(auc)))
    labels = map(target.label, validation.states) if target else validation.states
    rows = (
        (state, f"{sum(cases):,}", percent(cases[index] / sum(cases)), "" if own.auc is None else f"{own.auc:.2f}")
        for index, (state, cases, own) in enumerate(zip(labels, validation.confusion, validation.curves, strict=True))
        if sum(cases)
    )
    method = N_(
        "The {rows:,} rows were split into {folds} parts. Each part was predicted, from all the other variables, "
        "by a network learned without it."
    )
    if validation.along:
        method = N_(
            "The {rows:,} rows were split into {folds} parts, each of whole {blocks}, since a row is easy to predict "
            "from its neighbours. Each part was predicted, from all the other variables, by a network learned "
            "without it."
        )
    blocks = blocks_named(validation.along) if validation.along else ""
    return [
        lead(validation_headline(validation)),
        Text(paragraph(sentences)),
        *tabled((_("True state"), _("Rows"), _("Predicted correctly"), _("AUC")), rows, 1, most=len(validation.states)),
        note(_(method, rows=validation.rows, folds=validation.folds, blocks=blocks)),
    ]


def validation_table(validations: Sequence[Validation]) -> Passage:
    rows = (
        (v.scale, percent(v.accuracy), percent(v.baseline_accuracy), f"{v.log_loss:.3f}", f"{v.baseline_log_loss:.3f}")
        for v in validations
    )
    heads = _("Scale"), _("Correct"), _("By guessing"), _("Log loss"), _("By guessing")
    return tabled(heads, rows, 1, len(validations))
