"""An OpenAI-compatible server on loopback, whose answers a test chooses."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

USAGE = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}


@dataclass
class Response:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def instructions(self):
        return self.body["messages"][0]["content"]

    @property
    def item(self):
        return self.body["messages"][1]["content"]


def completion(content, finish_reason="stop", usage=USAGE, model="m-2026", **message):
    text = json.dumps(content, ensure_ascii=False) if isinstance(content, dict) else content
    choice = {"message": {"role": "assistant", "content": text, **message}, "finish_reason": finish_reason}
    return Response({"model": model, "choices": [choice], "usage": usage})


def scored(score=5, *unsupported, **more):
    return completion({"unsupported": list(unsupported), "score": score}, **more)


def error(status, message="no", headers=None, **fields):
    return Response({"error": {"message": message, **fields}}, status, headers or {})


def busy(status=429):
    return error(status, "slow down", {"Retry-After": "0"})


class Endpoint(ThreadingHTTPServer):
    """`answer` is called with each request. It gives a response, or None to drop the connection."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.answer = lambda request: scored()
        # A request that is meant to hang waits for this.
        self.released = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.released.set()
        self.shutdown()
        self.server_close()

    def table(self, name="j", criterion="faithfulness", more="", model="m"):
        return f'[judges.{name}]\ncriterion = "{criterion}"\nmodel = "{model}"\nbase_url = "{self.url}"\n{more}\n'


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        self.server.requests.append(request)
        response = self.server.answer(request)
        if response is None:
            return
        # The client may have given up.
        with suppress(OSError):
            self.send_response(response.status)
            for name, value in {"Content-Type": "application/json", **response.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            body = json.dumps(response.body) if isinstance(response.body, dict) else response.body
            for part in [body] if isinstance(body, str) else body:
                self.wfile.write(part.encode())

    def do_CONNECT(self):
        """As a proxy, it opens no tunnel."""
        self.server.requests.append(
            Request(self.path, {name.lower(): value for name, value in self.headers.items()}, {})
        )
        self.send_error(407)

    def log_message(self, *_):
        pass
