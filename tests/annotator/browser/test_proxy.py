"""Signing in behind real nginx with TLS, set up as the manual says."""

import re
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.annotator.browser.card import go_to, label_item, wait_until_saved
from tests.annotator.browser.servers import installed
from tests.helpers import verdict

MANUAL = Path(__file__).parents[3] / "docs" / "guides" / "team.md"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def proxies(app, tmp_path):
    """Gives the app's address on a host of its own, and under a path."""
    nginx = installed(("nginx", "/usr/sbin/nginx"), "install nginx")
    app.start(sign_in=True)
    certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=127.0.0.1"
    files = ["-keyout", tmp_path / "miyar.key", "-out", tmp_path / "miyar.crt"]
    subprocess.run(["openssl", *certificate.split(), *files], check=True, capture_output=True)
    whole, locations = re.findall(r"```nginx\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)
    servers = {free_port(): whole, free_port(): whole[: whole.index("location")] + locations + "}"}
    text = "".join(each.replace("listen 443", f"listen 127.0.0.1:{port}") for port, each in servers.items())
    text = text.replace("/etc/ssl", str(tmp_path)).replace(":8501", f":{app.port}")
    folders = "".join(f"{each}_temp_path {tmp_path};" for each in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {tmp_path}/pid; events {{}} http {{ access_log off; {folders} {text} }}"
    )
    with subprocess.Popen([nginx, "-e", "stderr", "-c", tmp_path / "nginx.conf"]) as process:
        while process.poll() is None:
            with suppress(ConnectionError), socket.create_connection(("127.0.0.1", max(servers))):
                break
            time.sleep(0.02)
        yield [f"https://127.0.0.1:{port}{path}" for port, path in zip(servers, ("", "/miyar"), strict=True)]
        process.kill()


def test_an_invitation_signs_in_at_a_host_s_root_and_under_a_path(project, jsonl, proxies, new_page):
    project.import_(jsonl([verdict(n, 1) for n in range(2)]))
    project.sample(1, overlap=0)
    for address, role, path in zip(proxies, ("reviewer", "lead"), ("/", "/miyar"), strict=True):
        page = new_page(ignore_https_errors=True)
        assert page.goto(f"{address}/").status == 403
        page.goto(project.invite(role, role=role, url=address).link)
        if role == "lead":
            page.get_by_role("button", name="Label the queued items").click()
        label_item(page, "Digit1")
        wait_until_saved(page)
        [cookie] = [each for each in page.context.cookies() if each["name"].startswith("miyar_")]
        assert (cookie["secure"], cookie["httpOnly"], cookie["path"]) == (True, True, path)
        if role == "reviewer":
            project.revoke(role)
            assert page.reload().status == 403

    expect(page.get_by_role("link", name="See the agreement")).to_have_attribute("href", f"{address}/decision?")
    page.goto(f"{address}/progress")
    expect(page.get_by_role("heading", name="2 of 2 items are labelled.")).to_be_visible()
    go_to(page, "Review")
    expect(page.get_by_text("This queue is done.")).to_be_visible()
