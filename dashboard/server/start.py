"""Starting the web server."""

import contextlib
import secrets
import socket
import threading
import tomllib
import webbrowser
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import streamlit as st
import uvicorn
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from streamlit.web.bootstrap import load_config_options

from dashboard.assets.bundles import (
    CHART_SCRIPT_URL,
    GRAPH_SCRIPT_URL,
    PLOTLY_URL,
    chart_script,
    graph_script,
    plotly_script,
)
from dashboard.server import hosting
from dashboard.server.guard import Guard
from dashboard.server.preparing import prepare_in_background
from dashboard.widgets.text import show_failure
from engine.errors import InputError, system_cause
from engine.text import _

HERE = Path(__file__).parent.parent
PRIVATE_HOSTS = ("127.0.0.1", "localhost", "::1")
USUAL_PORTS = range(8501, 8601)


def run_server(site: hosting.Site, host: str, port: int | None, token: str | None, open_browser: bool) -> None:
    """Serve `site` until interrupted."""
    hosting.site = site
    listener = _listen(host, port)
    port = listener.getsockname()[1]
    load_config_options({**streamlit_options(), "server.address": host, "server.port": port})
    routes = [_script(GRAPH_SCRIPT_URL, graph_script), _script(CHART_SCRIPT_URL, chart_script)]
    routes.append(_script(PLOTLY_URL, plotly_script, "private, max-age=31536000, immutable"))
    app = st.App(HERE / "app.py", routes=routes, on_script_error=show_failure)
    names = frozenset({"localhost", host.lower(), socket.gethostname().lower()} if site.shared else {"localhost"})
    guard = Guard(app, names, token, uploads=site.folder is not None)

    url = _address(host, port, token)
    print(_("Bayescape is at {url}\nPress Ctrl+C to stop it.", url=url), flush=True)
    if open_browser:
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    prepare_in_background(learning=site.viewed is None)
    config = uvicorn.Config(guard, log_level="warning", ws_per_message_deflate=False, timeout_graceful_shutdown=2)
    with contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def choose_token(host: str, token: str | None, no_token: bool) -> str | None:
    """The token that visitors need: the one given, or a new one wherever other machines could connect."""
    if no_token or (not token and host in PRIVATE_HOSTS):
        return None
    return token or secrets.token_urlsafe(24)


def streamlit_options() -> dict[str, Any]:
    """The packaged config.toml as dotted options. Streamlit itself would find it only from the project's folder."""
    packaged = HERE / "config.toml"
    path = packaged if packaged.exists() else HERE.parent / ".streamlit" / "config.toml"
    return dict(_flatten(tomllib.loads(path.read_text(encoding="utf-8"))))


def _flatten(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for candidate in USUAL_PORTS if port is None else [port]:
        try:
            return socket.create_server((host, candidate), family=family)
        except OSError as error:
            cause = system_cause(error)
    where = {"host": host, "port": port or USUAL_PORTS[0], "cause": cause}
    raise InputError(_("Cannot listen on {host}, port {port}: {cause}. Try another --port or --host.", **where))


def _address(host: str, port: int, token: str | None) -> str:
    name = f"[{host}]" if ":" in host else host
    if host in ("0.0.0.0", "::"):
        name = socket.gethostname()
    return f"http://{name}:{port}/" + (f"?{urlencode({'token': token})}" if token else "")


def _script(url: str, source: Callable[[], str], caching: str = "no-cache") -> Route:
    def serve(request: Request) -> Response:
        return Response(source(), headers={"Cache-Control": caching}, media_type="text/javascript")

    return Route(url, serve)
