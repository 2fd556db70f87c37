"""Keeps other sites out of the app, and keeps the app's pages from loading anything from elsewhere."""

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from calibration.workflows.launching import is_loopback

# Streamlit needs inline styles and scripts, and loads a component's script as a blob.
_POLICY = (
    "default-src 'self'; script-src 'self' 'unsafe-inline' blob:; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; font-src 'self' data:; frame-ancestors 'none'"
)


class Guard:
    def __init__(self, app: ASGIApp, *, loopback_only: bool) -> None:
        self._app = app
        self._loopback_only = loopback_only

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = _POLICY
            await send(message)

        app = self._app
        # A site can point its own name at 127.0.0.1. The name in the request gives it away.
        if (
            scope["type"] != "lifespan"
            and self._loopback_only
            and not is_loopback(HTTPConnection(scope).url.hostname or "")
        ):
            refusal = PlainTextResponse("Open miyar at 127.0.0.1 or localhost.", 403)
            app = refusal if scope["type"] == "http" else WebSocketClose()
        await app(scope, receive, send_with_policy)
