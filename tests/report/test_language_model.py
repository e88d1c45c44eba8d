import sys

import pytest

from dashboard.report.language_model import INSTRUCTIONS, LONGEST_REPLY, configured_endpoint, stream_reply
from engine import InputError
from tests.report.model_server import KEY, event, model_server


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
    assert ask() == ["Rain ", "Rain matters."]
    (sent,) = model.requests
    assert (sent["path"], sent["model"]) == ("/v1/chat/completions", "tiny")
    assert [message["content"] for message in sent["messages"]] == [INSTRUCTIONS, "results"]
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
    assert replies[-1].endswith("(cut short)") and len(replies[-1]) < LONGEST_REPLY + 20
    assert not any(KEY in reply for reply in replies)


def test_without_the_extra_the_message_says_what_to_install(model, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    assert "bayescape[llm]" in failure()
