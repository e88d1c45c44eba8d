"""Everything that has been checked about a run. It is stored with the run as JSON."""

from dataclasses import dataclass, field

from engine.stability.bootstrap import Tallies
from engine.stability.recovery import Recovery
from engine.stability.sensitivity import Variant
from engine.stability.size_matched import Absence
from engine.stability.validation import Validation


@dataclass(frozen=True)
class Checks:
    """The dictionaries are by scale, and empty until their check is run."""

    bootstrap: dict[str, Tallies] = field(default_factory=dict)
    absences: tuple[Absence, ...] | None = None
    settings: dict[str, tuple[Variant, ...]] = field(default_factory=dict)
    orders: dict[str, tuple[Variant, ...]] = field(default_factory=dict)
    pc: dict[str, Variant] = field(default_factory=dict)
    validations: tuple[Validation, ...] = ()
    recoveries: tuple[Recovery, ...] = ()
