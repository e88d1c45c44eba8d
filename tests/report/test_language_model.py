import sys

import pytest

from dashboard.report.language_model import configured_endpoint, instructions, stream_reply
from dashboard.report.model_reply import LONGEST_REPLY, Reply
from engine import InputError
from engine.text import in_language
from tests.report.model_server import KEY, chunk, event, finish, model_server


@pytest.fixture
def model(monkeypatch):
    with model_server(monkeypatch) as server:
        yield server


def ask():
    return list(stream_reply(configured_endpoint(), "results"))


def failure():
    with pytest.raises(InputError) as caught:
        ask()
    assert KEY not in str(caught.value)
    return str(caught.value)


def test_there_is_no_default_endpoint(model, monkeypatch):
    monkeypatch.delenv("BAYESCAPE_LLM_URL")
    monkeypatch.setenv("OPENAI_BASE_URL", model.url)
    assert configured_endpoint() is None


@pytest.mark.parametrize(
    ("name", "value"),
    [("URL", "127.0.0.1/v1"), ("URL", "http://[bad"), ("MODEL", ""), ("TIMEOUT", "soon"), ("TIMEOUT", "0")],
)
def test_a_wrong_setup_is_named(model, monkeypatch, name, value):
    monkeypatch.setenv(f"BAYESCAPE_LLM_{name}", value)
    with pytest.raises(InputError, match=f"BAYESCAPE_LLM_{name}"):
        configured_endpoint()


def test_the_reply_grows_and_only_the_request_is_sent(model):
    assert ask() == [Reply("Rain "), Reply("Rain matters."), Reply("Rain matters.")]
    (sent,) = model.requests
    assert (sent["path"], sent["model"]) == ("/v1/chat/completions", "tiny")
    assert [message["content"] for message in sent["messages"]] == [instructions(), "results"]
    assert f"Bearer {KEY}" in sent["headers"].values()
    assert KEY not in repr(configured_endpoint())


def test_credentials_meant_for_another_service_are_not_sent(model, monkeypatch):
    monkeypatch.delenv("BAYESCAPE_LLM_KEY")
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Account: private\nAuthorization: private")
    ask()
    assert "private" not in str(model.requests)


@pytest.mark.parametrize("status", [307, 401, 404, 429, 500])
def test_a_refusal_is_not_retried_followed_or_quoted(model, status):
    model.status, model.pieces = status, [f'{{"error": {{"message": "Wrong key {KEY}"}}}}']
    assert f"HTTP {status}" in failure()
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    "body",
    [
        "<html>",
        "data: {broken\n\n",
        "data: [1]\n\n",
        'data: {"choices": [{}]}\n\n',
        event(7),
        event(" "),
        f'data: {{"error": "{KEY}"}}\n\n',
    ],
)
def test_an_unusable_reply_is_a_plain_error(model, body):
    model.pieces = [body]
    assert "cannot be read" in (text := failure()) or "sent no text" in text


@pytest.mark.parametrize(("pause", "piece"), [(30, event("a")), (0.02, event("a")), (0.02, ": still here\n\n")])
def test_a_silent_or_endless_reply_times_out(model, monkeypatch, pause, piece):
    monkeypatch.setenv("BAYESCAPE_LLM_TIMEOUT", "0.3")
    model.pause, model.pieces = pause, [piece] * 500
    assert "within 0.3 seconds" in failure()


def test_a_server_that_has_stopped_cannot_be_reached(model):
    model.shutdown()
    model.server_close()
    assert "cannot be reached" in failure()


def test_a_long_reply_is_cut_and_an_echoed_key_is_never_shown(model):
    model.pieces = [event(KEY[:-1]), event(KEY[-1:]), *[event("word " * 100)] * 20]
    replies = ask()
    assert "too long" in replies[-1].warning and len(replies[-1].text) == LONGEST_REPLY + 1
    assert not any(KEY[:4] in reply.text for reply in replies)


@pytest.mark.parametrize("dummy", ["x", "1", "none", "ollama", "anything"])
def test_a_dummy_key_is_left_in_the_words(model, monkeypatch, dummy):
    monkeypatch.setenv("BAYESCAPE_LLM_KEY", dummy)
    words = "Next, 1 in six: none says anything of ollama."
    model.pieces = [event(words), finish()]
    assert ask()[-1] == Reply(words)


@pytest.mark.parametrize(
    ("ending", "why"),
    [
        (finish("length"), "limit of length"),
        (finish("content_filter"), "content filter"),
        (finish("tool_calls"), "did not say"),
        ("data: [DONE]\n\n", "did not say"),
        ("", "did not say"),
    ],
)
def test_a_reply_that_is_cut_off_says_so(model, ending, why):
    model.pieces = [event("Rain does not"), ending]
    text, warning = ask()[-1]
    assert text == "Rain does not…" and why in warning


@pytest.mark.parametrize("opening", [["<think>"], ["\n<th", "ink>"], ["<thinking>"], []])
def test_thoughts_are_not_shown_and_leave_room_for_the_answer(model, opening):
    model.pieces = [*map(event, [*opening, "Hmm. " * LONGEST_REPLY, "</th", "ink>\n\n", "Rain."]), finish()]
    replies = ask()
    assert replies[-1] == Reply("Rain.")
    assert not opening or set(replies) == {Reply("Rain.")}


@pytest.mark.parametrize(
    ("pieces", "why"),
    [
        ([event("<think>Hmm"), finish("length")], "while thinking"),
        ([chunk(delta={"reasoning_content": "Hmm"}), finish("length")], "while thinking"),
        ([chunk(delta={"refusal": "I can"}), chunk(delta={"refusal": f"not {KEY}"}), finish()], "answer: I cannot"),
        ([finish("content_filter")], "content filter"),
    ],
)
def test_a_reply_without_an_answer_says_why(model, pieces, why):
    model.pieces = pieces
    assert why in failure()


def test_a_request_that_a_filter_blocks_says_so(model):
    model.status, model.pieces = 400, ['{"error": {"code": "content_filter"}}']
    assert "content filter" in failure()


@pytest.mark.parametrize("ending", ["", "/", "/chat/completions"])
def test_azures_address_key_and_chunks(model, monkeypatch, ending):
    monkeypatch.setenv("BAYESCAPE_LLM_URL", f"{model.url}/deployments/tiny{ending}?api-version=2024-10-21")
    report = chunk(finish_reason=None, content_filter_results={})
    model.pieces = ['data: {"choices": []}\n\n', event("Rain."), report, chunk(finish_reason="stop"), report]
    assert ask()[-1] == Reply("Rain.")
    (sent,) = model.requests
    assert sent["path"] == "/v1/deployments/tiny/chat/completions?api-version=2024-10-21"
    assert sent["headers"]["api-key"] == KEY


def test_the_reply_is_asked_for_in_the_readers_language(model):
    ask()
    with in_language("zh"):
        ask()
    english, chinese = (sent["messages"][0]["content"] for sent in model.requests)
    assert "English" in english and "中文" in chinese and "English" not in chinese


def test_without_the_extra_the_message_says_what_to_install(model, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    assert "bayescape[llm]" in failure()
