"""Mixed text is drawn in the order in which it is read, in Chromium and in Firefox."""

import json
import os
import signal
import subprocess
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from queue import SimpleQueue
from threading import Thread

import pytest

from annotator import components
from tests.annotator.browser.servers import installed

# The item's direction, a line, that line's direction, and its words as drawn from left to right.
CASES = [
    (
        *("rtl", 'The claim "الإلغاء مجاني تمامًا بلا رسوم" is supported by the context.', "ltr"),
        ["The claim", "رسوم", "بلا", "تمامًا", "مجاني", "الإلغاء", "is supported by the context"],
    ),
    (
        *("rtl", 'Press the "שלח" button first, and then wait 3 days for an email.', "ltr"),
        ["Press the", "שלח", "button first and then wait 3 days for an email"],
    ),
    ("rtl", 'The word "חינם" is not in passage 2', "ltr", ["The word", "חינם", "is not in passage 2"]),
    ("rtl", "The answer says המחיר הוא גבוה", "ltr", ["The answer says", "גבוה", "הוא", "המחיר"]),
    ("rtl", 'It says "שלח!" 2 times', "ltr", ["It says !", "שלח", "2 times"]),
    ("ltr", "What does שלום mean?", "ltr", ["What does", "שלום", "mean"]),
    ("ltr", "GPT טעה בסעיף 2, לא ב-3.", "rtl", ["3", "ב", "לא", "2", "בסעיף", "טעה", "GPT"]),
    ("rtl", "Ragas או DeepEval?", "rtl", ["DeepEval", "או", "Ragas"]),
    ("auto", "Visual Studio Code מותקן", "rtl", ["מותקן", "Visual Studio Code"]),
    ("rtl", "הריצו pip install miyar now", "rtl", ["pip install miyar now", "הריצו"]),
    ("rtl", 'כתוב "The file was not found!" שוב', "rtl", ["שוב", "The file was not found !", "כתוב"]),
    ("rtl", "اتصل على +971 4 555 1234 اليوم", "rtl", ["اليوم", "+ 971 4 555 1234", "على", "اتصل"]),
    ("rtl", "ينتهي في 2025-01-31 صباحًا", "rtl", ["صباحًا", "2025 01 31", "في", "ينتهي"]),
    ("rtl", "الرقم ٠٥٠ ١٢٣ ٤٥٦٧ فقط", "rtl", ["فقط", "٠٥٠ ١٢٣ ٤٥٦٧", "الرقم"]),
    ("rtl", "تاریخ ۱۴۰۳-۰۱-۳۱ است", "rtl", ["است", "۱۴۰۳ ۰۱ ۳۱", "تاریخ"]),
    ("rtl", "חייגו (03) 555-1234 היום", "rtl", ["היום", "03 555 1234", "חייגו"]),
    ("rtl", "המחיר 1 250 000 שקלים", "rtl", ["שקלים", "1 250 000", "המחיר"]),
    ("rtl", "בלילה −5 מעלות", "rtl", ["מעלות", "− 5", "בלילה"]),
    ("rtl", "من 10-20 يومًا", "rtl", ["يومًا", "20 10", "من"]),
    ("rtl", "الطلب ABC-2025-01-31 جاهز", "rtl", ["جاهز", "ABC 2025 01 31", "الطلب"]),
    ("ltr", 'It says "حتى 2025-01-31 فقط" twice', "ltr", ["It says", "فقط", "2025 01 31", "حتى", "twice"]),
]
EXPECTED = [[[line, direction, " ".join(words)]] * 3 for _, line, direction, words in CASES]
# Firefox sends nothing out: it has no name service, and whatever is not for loopback goes to the test's own server.
FIREFOX_SETTINGS = {
    "network.dns.disabled": True,
    "network.proxy.type": 1,
    "network.proxy.http": "127.0.0.1",
    "network.proxy.ssl": "127.0.0.1",
    "network.proxy.failover_direct": False,
    "network.proxy.allow_bypass": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "toolkit.telemetry.enabled": False,
    "app.normandy.enabled": False,
    "browser.preonboarding.enabled": False,
    "browser.newtabpage.enabled": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "fission.autostart": False,
}


class Pages(SimpleHTTPRequestHandler):
    def do_GET(self):
        own = {"/": Path(__file__).with_name("word_order.html").read_bytes(), "/cases": json.dumps(CASES).encode()}
        if self.path not in own:
            return super().do_GET()
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        return self.wfile.write(own[self.path])

    def do_POST(self):
        if self.path == "/results":
            self.server.results.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(204)
        self.end_headers()


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Pages, directory=Path(components.__file__).parent)) as server:
        server.results, server.url = SimpleQueue(), f"http://127.0.0.1:{server.server_port}/"
        Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


def test_in_chromium(server, page):
    with page.expect_response("**/results"):
        page.goto(server.url)
    assert server.results.get(timeout=20) == EXPECTED


def test_in_firefox(server, tmp_path):
    program = installed(("firefox-esr", "firefox"), "install Firefox")
    settings = FIREFOX_SETTINGS | {f"network.proxy.{each}_port": server.server_port for each in ("http", "ssl")}
    (tmp_path / "user.js").write_text(
        "".join(f'user_pref("{name}", {json.dumps(value)});\n' for name, value in settings.items())
    )
    with subprocess.Popen(
        [program, "--headless", "--no-remote", "--profile", tmp_path, server.url],
        env=os.environ | {"HOME": str(tmp_path), "MOZ_CRASHREPORTER_DISABLE": "1"},
        start_new_session=True,
    ) as firefox:
        try:
            assert server.results.get(timeout=120) == EXPECTED
        finally:
            os.killpg(firefox.pid, signal.SIGKILL)
