"""An explanation written by rules, which a language model can expand on if the server has one."""

from collections.abc import Callable
from html import escape

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.report.language_model import Endpoint, configured_endpoint, instructions, request_text, stream_reply
from dashboard.report.model_reply import Reply
from dashboard.report.templates import passage_html, passage_style
from dashboard.widgets.text import note, plain_errors
from engine.errors import InputError
from engine.narrative import Passage
from engine.text import _


@st.fragment
def explain(key: str, compose: Callable[[], Passage], label: str) -> None:
    """A folded explanation. `compose` is called only while it is open. `label` must not hold users' text."""
    fold = st.expander(label, key=f"explain_{key}", icon=":material/lightbulb:", on_change="rerun")
    if fold.open:
        with fold, plain_errors():
            passage = compose()
            st.html(passage_style())
            st.html(passage_html(passage))
            if endpoint := configured_endpoint():
                _offer_model(key, endpoint, request_text(passage))


def _offer_model(key: str, endpoint: Endpoint, request: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        asked = st.button(_("Ask the language model"), key=f"ask_{key}", icon=":material/send:")
        with st.popover(_("See what will be sent")):
            st.code(f"{instructions()}\n\n{request}", language=None, wrap_lines=True)
        note(_("Sends this explanation, and no rows, to {model} at {host}.", model=endpoint.model, host=endpoint.host))
    place, memory = st.empty(), f"reply_{key}"
    if asked:
        st.session_state[memory] = None
        st.session_state[memory] = (request, _stream_into(place, endpoint, request))
    elif (kept := st.session_state.get(memory)) and kept[0] == request:  # Never beside results it was not about.
        place.html(_marked(kept[1], endpoint))


def _stream_into(place: DeltaGenerator, endpoint: Endpoint, request: str) -> Reply:
    reply = Reply("")
    try:
        with st.spinner(_("Waiting for the language model")):
            for reply in stream_reply(endpoint, request):
                place.html(_marked(reply, endpoint))
    except InputError:
        if reply.text:
            place.html(_marked(Reply(f"{reply.text}…", _("This reply is incomplete.")), endpoint))
        raise
    return reply


def _marked(reply: Reply, endpoint: Endpoint) -> str:
    """As escaped text, a reply can hold no image, link or script."""
    mark = _(
        "Written by a language model ({model}). It may be wrong: check it against the results above.",
        model=endpoint.model,
    )
    above, below = (f'<div class="bs-label">{escape(text)}</div>' for text in (mark, reply.warning))
    return f'<div class="bs-message warning">{above}{escape(reply.text)}{below}</div>'
