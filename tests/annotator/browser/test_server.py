"""What the app's own server lets in, and what it never asks of others."""

import http.client
import json
import re
import socket
from contextlib import closing
from pathlib import Path
from unittest.mock import AsyncMock

import pytest
from anyio.from_thread import start_blocking_portal

import annotator
from annotator.access import Access
from annotator.guard import Guard


def request(app, method, path, body=None, **headers):
    with closing(http.client.HTTPConnection("127.0.0.1", app.port, timeout=30)) as connection:
        connection.request(method, path, body, {name.replace("_", "-"): value for name, value in headers.items()})
        response = connection.getresponse()
        return response.status, response.headers, response.read()


def test_only_the_app_s_own_pages_are_served(project, app):
    app.start_by_command()
    status, headers, _ = request(app, "GET", "/")
    assert (status, "default-src 'self'" in headers["Content-Security-Policy"]) == (200, True)
    assert request(app, "GET", "/join/revoked")[1]["Referrer-Policy"] == "no-referrer"
    assert request(app, "GET", "/", Host="another-site.example")[0] == 403

    def leave(project_id, content_type="application/json"):
        body = json.dumps({"project": project_id, "reviewer": "r1"})
        return request(app, "POST", "/_card/leave", body, Content_Type=content_type)[0]

    own = project.workspace.project_id()
    assert [leave(own), leave(own, "text/plain"), leave("another project"), leave(None)] == [200, 415, 409, 400]


@pytest.mark.parametrize("kind", ["http", "websocket"])
def test_a_foreign_origin_never_reaches_streamlit(project, kind):
    """Streamlit would look up this machine's outside address for one."""
    streamlit, send = AsyncMock(), AsyncMock()
    guard = Guard(streamlit, access=Access(project, sign_in=False))

    def ask(origin):
        headers = [(b"host", b"127.0.0.1:8501"), (b"origin", origin)]
        scope = {"type": kind, "path": "/_stcore/stream", "query_string": b"", "headers": headers}
        with start_blocking_portal() as portal:
            portal.call(guard, scope, AsyncMock(), send)
        return streamlit.await_count

    assert [ask(b"http://another-site.example"), ask(b"http://127.0.0.1:9"), ask(b"http://127.0.0.1:8501")] == [0, 0, 1]


def test_the_app_uses_only_streamlit_s_public_modules():
    source = "\n".join(path.read_text(encoding="utf-8") for path in Path(annotator.__file__).parent.rglob("*.py"))
    used = set(re.findall(r"^ *(?:from|import) (streamlit.*?)(?: as st)?$", source, re.MULTILINE))
    assert used == {
        "streamlit",
        "streamlit.components.v2.types import ComponentRenderer",
        "streamlit.typing import UploadedFile",
    }
    assert not re.search(r"\bst\._", source)


def test_a_port_in_use_is_explained(miyar):
    miyar("init")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Choose another --port" in miyar("serve", "--port", taken.getsockname()[1], exits=1).stderr
