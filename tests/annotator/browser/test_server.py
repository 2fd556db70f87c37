"""What the app's own server lets in, and what it never asks of others."""

import http.client
import json
import socket
from contextlib import closing
from unittest.mock import Mock

from streamlit import net_util
from streamlit.web import bootstrap
from streamlit.web.server.server_util import is_url_from_allowed_origins

from annotator import server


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


def test_a_foreign_origin_causes_no_lookup(monkeypatch):
    lookup = Mock(return_value=None)
    for name in ("get_external_ip", "get_internal_ip"):
        monkeypatch.setattr(net_util, name, lookup)
    is_url_from_allowed_origins("http://another-site.example")
    assert lookup.call_count == 2
    server.stop_address_lookups()
    assert not is_url_from_allowed_origins("http://another-site.example")
    assert lookup.call_count == 2


def test_no_config_file_is_polled(monkeypatch):
    watch = Mock()
    monkeypatch.setattr(bootstrap, "watch_file", watch)
    monkeypatch.setattr(bootstrap, "_install_config_watchers", bootstrap._install_config_watchers)
    bootstrap._install_config_watchers({})
    assert watch.called
    watch.reset_mock()
    server.stop_config_polling()
    bootstrap._install_config_watchers({})
    assert not watch.called


def test_a_port_in_use_is_explained(miyar):
    miyar("init")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Choose another --port" in miyar("serve", "--port", taken.getsockname()[1], exits=1).stderr
