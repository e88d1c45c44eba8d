"""Choosing a network from anywhere: this run, a past run, the sample or a file."""

import hashlib
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import streamlit as st

import engine
from dashboard.session.state import workspace
from dashboard.widgets.learning.past_runs import saved_runs
from dashboard.widgets.learning.run_words import choices_of, size_of
from dashboard.widgets.text import note
from engine.formats import READABLE
from engine.text import _, told_apart
from engine.text.networks import AT_SCALE, RUN_OF, SAMPLE_NETWORK, THIS_RUN
from sample_data import ASIA_NETWORK

if TYPE_CHECKING:
    from engine.inference import Network
    from engine.runs import Run

SAMPLE, IMPORTED, FILE = "sample", "imported", "file"


class Chosen(NamedTuple):
    name: str  # As it is stored. `network_title` words it.
    network: "Network"
    from_file: bool = False

    def distinct_name(self) -> str:
        """The name under which results are saved. Files can share a name, so theirs has a mark of the contents."""
        if not self.from_file:
            return self.name
        network = self.network
        contents = repr((network.states, network.parents)).encode() + b"".join(t.tobytes() for t in network.tables)
        return f"{self.name} (#{hashlib.sha256(contents).hexdigest()[:6]})"


def network_picker(run: "Run", title: str, key: str, last_scale: bool = False) -> Chosen | None:
    """None while a file is awaited. With `last_scale`, a run opens at its last scale rather than its first."""
    space = workspace()
    sources: dict[str | Path, str] = {THIS_RUN: _("This run")}
    runs = saved_runs()
    others = {saved.folder: saved for saved in runs if saved.folder != space.run_folder}
    titles = (f"{saved.name} · {saved.saved:%m-%d %H:%M} · {choices_of(saved, runs)}" for saved in others.values())
    sources |= dict(zip(others, told_apart(titles), strict=True))
    if space.imported is not None:
        sources[IMPORTED] = space.imported.name
    sources |= {SAMPLE: _("The chest clinic sample's true network"), FILE: _("A network file…")}
    row = st.container(horizontal=True)
    source = row.selectbox(title, list(sources), format_func=sources.__getitem__, key=f"{key}_source")
    if source == THIS_RUN:
        with row:
            return _at_scale(run, THIS_RUN, key, last_scale)
    if isinstance(source, Path):
        saved = others[source]
        note(f"{choices_of(saved, runs)}\n{size_of(saved)}")  # The box has room for one line.
        other = space.remember(key, source, lambda: engine.open_run(space.files.confine(source)))
        name = RUN_OF.format(time=f"{saved.saved:%Y-%m-%d %H:%M:%S}")
        if saved.own_name and [own.own_name for own in runs].count(saved.own_name) == 1:
            name = f'"{saved.own_name}"'
        with row:
            return _at_scale(other, name, key, last_scale)
    if source == IMPORTED and space.imported is not None:
        return Chosen(space.imported.name, space.imported.network, from_file=True)
    if source == SAMPLE:
        return Chosen(SAMPLE_NETWORK, space.remember(key, source, partial(engine.read_network, ASIA_NETWORK)))
    upload = st.file_uploader(_("Network file"), [*READABLE, "gz"], key=f"{key}_file", label_visibility="collapsed")
    if upload is None:
        return None
    read = partial(engine.read_network, upload.name, upload.getvalue())
    return Chosen(upload.name, space.remember(key, upload.file_id, read), from_file=True)


def _at_scale(run: "Run", name: str, key: str, last_scale: bool) -> Chosen:
    if len(run.scales) == 1:
        return Chosen(name, run.network())
    scale = st.selectbox(
        _("Scale"), run.scales, len(run.scales) - 1 if last_scale else 0, key=f"{key}_scale", width=160
    )
    return Chosen(AT_SCALE.format(network=name, scale=scale), run.network(scale))
