"""The names that we give to networks and to nameless data. They are stored in English, and shown in any language."""

import re

from engine.text.catalogue import N_, N_context, _

OWN_NETWORK = N_("the learned network")
THIS_RUN = N_("this run")
SAMPLE_NETWORK = N_("the chest clinic network")
RUN_OF = N_("the run of {time}")
AT_SCALE = N_("{network} at {scale}")
_NAMELESS = {
    "table": N_context("name of data", "table"),
    "tables": N_context("name of data", "tables"),
    "rasters": N_context("name of data", "rasters"),
}

_DATED = re.compile(r"the run of (?P<time>[\d-]{10} [\d:]{8})")
_AT_SCALE = re.compile(r'(?P<network>this run|the run of [\d-]{10} [\d:]{8}|".*") at (?P<scale>.+)')


def data_title(name: str) -> str:
    """The name of a study or a run. Files whose names share no start are stored as `tables`."""
    return _(_NAMELESS[name]) if name in _NAMELESS else name


def network_title(name: str) -> str:
    """The name in the reader's language. One that a user gave stays as it is."""
    if found := _AT_SCALE.fullmatch(name):
        return _(AT_SCALE, network=network_title(found["network"]), scale=found["scale"])
    if found := _DATED.fullmatch(name):
        return _(RUN_OF, time=found["time"])
    return _(name) if name in (OWN_NETWORK, THIS_RUN, SAMPLE_NETWORK) else name
