"""How well the network predicts rows that it has not seen, in words."""

from collections.abc import Sequence

from engine.inference import percent
from engine.inference.wording import named
from engine.narrative.blocks import Passage, Text, lead, note, tabled
from engine.stability.validation import Validation

WORTHWHILE = 0.01  # A smaller cut in the log loss is not called an improvement.


def _improvement(validation: Validation) -> float:
    return 1 - validation.log_loss / validation.baseline_log_loss if validation.baseline_log_loss > 0 else 0.0


def validation_headline(validation: Validation) -> str:
    opening = f"On rows it has not seen, the network predicts {named(validation.target)}"
    right, guessed = percent(validation.accuracy), percent(validation.baseline_accuracy)
    if right != guessed and validation.accuracy > validation.baseline_accuracy:
        return f"{opening} correctly {right} of the time, against {guessed} for always guessing the commonest state."
    if _improvement(validation) >= WORTHWHILE:
        return (
            f"{opening} no more often than guessing does ({right} against {guessed}), but its probabilities are better."
        )
    return f"{opening} no better than always guessing the commonest state ({right} against {guessed})."


def explain_validation(validation: Validation) -> Passage:
    change = _improvement(validation)
    sentences = [
        f"Its log loss, which punishes confident mistakes, is {validation.log_loss:.3f} against "
        f"{validation.baseline_log_loss:.3f} for guessing: {abs(change):.0%} {'better' if change >= 0 else 'worse'}."
    ]
    if len(validation.states) == 2 and (auc := validation.curves[1].auc) is not None:
        sentences.append(f"Given one case of each kind, it tells which is which {percent(auc)} of the time (the AUC).")
    rows = (
        (state, f"{sum(cases):,}", percent(cases[index] / sum(cases)), "" if own.auc is None else f"{own.auc:.2f}")
        for index, (state, cases, own) in enumerate(
            zip(validation.states, validation.confusion, validation.curves, strict=True)
        )
        if sum(cases)
    )
    return [
        lead(validation_headline(validation)),
        Text(" ".join(sentences)),
        *tabled(("True state", "Rows", "Predicted correctly", "AUC"), rows, 1, most=len(validation.states)),
        note(
            f"The {validation.rows:,} rows were split into {validation.folds} parts. Each part was predicted, from all "
            "the other variables, by a network learned without it."
        ),
    ]


def validation_table(validations: Sequence[Validation]) -> Passage:
    rows = (
        (v.scale, percent(v.accuracy), percent(v.baseline_accuracy), f"{v.log_loss:.3f}", f"{v.baseline_log_loss:.3f}")
        for v in validations
    )
    return tabled(("Scale", "Correct", "By guessing", "Log loss", "By guessing"), rows, 1, len(validations))
