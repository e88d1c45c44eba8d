"""Against llama.cpp's own server. Opt in by naming a chat model's GGUF file in BAYESCAPE_TEST_GGUF."""

import os
import socket
import subprocess
import time
from contextlib import ExitStack, suppress
from urllib.request import ProxyHandler, build_opener

import pytest

from dashboard.report.language_model import Endpoint, stream_reply
from dashboard.report.model_reply import Reply
from engine import InputError

GGUF = os.environ.get("BAYESCAPE_TEST_GGUF")
REQUEST = "Explain these results. Fire depends on rain."
pytestmark = pytest.mark.skipif(not GGUF, reason="Set BAYESCAPE_TEST_GGUF, with llama-server on the PATH.")


@pytest.fixture
def llama(monkeypatch):
    """`llama(*flags)` starts a server on one thread until the test ends, and returns its address."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def start(*flags):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        command = ["llama-server", "-m", GGUF, "--host", "127.0.0.1", "--port", str(port), "-t", "1", "-c", "1024"]
        server = servers.enter_context(subprocess.Popen([*command, "--temp", "0", *flags]))
        servers.callback(server.kill)
        while server.poll() is None:
            with suppress(OSError), build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/health"):
                return f"http://127.0.0.1:{port}/v1"
            time.sleep(0.2)
        pytest.fail("llama-server did not start.")

    with ExitStack() as servers:
        yield start


def test_a_real_reply_streams_and_is_marked_when_it_runs_out_of_tokens(llama):
    url = llama("-n", "8", "--ignore-eos", "--api-key", "x")
    replies = list(stream_reply(Endpoint(url, "any", "x"), REQUEST))
    assert len(replies) > 2 and replies[-1].text.startswith(replies[0].text)
    assert "limit of length" in replies[-1].warning
    with pytest.raises(InputError, match="HTTP 401"):
        list(stream_reply(Endpoint(url, "any", "wrong"), REQUEST))


def test_a_real_reply_that_ends_is_whole_and_without_its_thoughts(llama):
    grammar = 'root ::= "<think>Hmm</think>Six."'  # It makes any model think, answer and stop.
    url = llama("-n", "40", "--grammar", grammar, "--reasoning-format", "none")
    replies = list(stream_reply(Endpoint(url, "any", "x"), REQUEST))
    assert replies[-1] == Reply("Six.") and all("Six.".startswith(reply.text) for reply in replies)
