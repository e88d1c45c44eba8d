"""A stand-in for an OpenAI-compatible server, on a loopback port."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-test-0123456789"


def chunk(**choice):
    return f"data: {json.dumps({'choices': [{'index': 0, **choice}]})}\n\n"


def event(text):
    return chunk(delta={"content": text})


def finish(reason="stop"):
    return chunk(delta={}, finish_reason=reason) + "data: [DONE]\n\n"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append({"path": self.path, "headers": dict(self.headers), **body})
        with suppress(OSError):  # The client may have given up.
            self.send_response(server.status)
            self.send_header("Content-Type", "text/event-stream")
            self.send_header("Location", f"{server.url}/elsewhere")
            self.end_headers()
            for piece in server.pieces:
                server.closing.wait(server.pause)
                self.wfile.write(piece.encode())

    def log_message(self, *_):
        pass


@contextmanager
def model_server(monkeypatch):
    """Set `status`, `pieces` and `pause` to script its answer; `requests` holds what it was sent."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.requests, server.closing = [], threading.Event()
        server.status, server.pause, server.pieces = 200, 0, [event("Rain "), event("matters."), finish()]
        for name, value in {"URL": server.url, "MODEL": "tiny", "KEY": KEY}.items():
            monkeypatch.setenv(f"BAYESCAPE_LLM_{name}", value)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
