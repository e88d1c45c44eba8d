"""One word for how far to trust a link, from all the checks."""

from typing import Literal

from engine.stability.bootstrap import THRESHOLD

Verdict = Literal["solid", "likely", "specific to scale", "fragile", "required"]

SOLID_CONFIDENCE = 0.9
SOLID_SETTINGS = 0.8
FRAGILE_SETTINGS = 0.5

MEANINGS: dict[Verdict, str] = {
    "solid": (
        f"Found in at least {SOLID_CONFIDENCE:.0%} of resamples and {SOLID_SETTINGS:.0%} of nearby settings, "
        "and ruled out at no scale."
    ),
    "likely": (
        f"Found in at least {THRESHOLD:.0%} of resamples and {FRAGILE_SETTINGS:.0%} of nearby settings, "
        "and ruled out at no scale."
    ),
    "specific to scale": "Well supported where it is found, but absent from a scale with enough rows to show it.",
    "fragile": f"Found in under {THRESHOLD:.0%} of resamples, or under {FRAGILE_SETTINGS:.0%} of nearby settings.",
    "required": "In every network because a rule requires it, so the checks say nothing about it.",
}


def verdict(confidence: float, settings_share: float | None, truly_absent_somewhere: bool) -> Verdict:
    """`settings_share` is None if that check was not run, and then does not count against the link."""
    lasts = 1.0 if settings_share is None else settings_share
    if confidence < THRESHOLD or lasts < FRAGILE_SETTINGS:
        return "fragile"
    if truly_absent_somewhere:
        return "specific to scale"
    return "solid" if confidence >= SOLID_CONFIDENCE and lasts >= SOLID_SETTINGS else "likely"
