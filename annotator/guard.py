"""Keeps out other sites and the uninvited, and keeps the app's pages from loading anything from elsewhere."""

import re

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from annotator.access import JOIN, NOT_INVITED, Access, not_invited_page
from annotator.components import SCRIPTS
from calibration import MiyarError
from calibration.core.addresses import is_loopback

_HEADERS = {
    # Streamlit needs inline styles and scripts, and loads a component's script as a blob.
    "Content-Security-Policy": "default-src 'self'; script-src 'self' 'unsafe-inline' blob:; "
    "style-src 'self' 'unsafe-inline'; img-src 'self' data:; font-src 'self' data:; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
}
_OPEN_TO_ALL = re.compile(rf"{JOIN}[^/]+|/_stcore/health")
# The page, its scripts, its connection and the card's routes. Streamlit's downloads and uploads are not among them.
_OPEN_TO_REVIEWERS = re.compile(r"/[\w.-]*|/(static|_card)/.+|(/\w+)?/_stcore/(health|host-config|stream)")
_FROM_A_PROXY = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip")


class Guard:
    def __init__(self, app: ASGIApp, *, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if scope["path"].startswith(JOIN):
                    headers["Referrer-Policy"] = "no-referrer"
                # After an upgrade, an old script must not meet a new one.
                if scope["path"].startswith(SCRIPTS):
                    headers["Cache-Control"] = "no-cache"
            await send(message)

        app = self._app
        if scope["type"] != "lifespan" and (refusal := await self._refusal(HTTPConnection(scope))):
            app = refusal if scope["type"] == "http" else WebSocketClose()
        await app(scope, receive, send_with_headers)

    async def _refusal(self, request: HTTPConnection) -> Response | None:
        headers, path = request.headers, request.scope["path"]
        host = headers.get("host", "")
        # Streamlit would ask an outside host for this machine's address if a foreign origin reached it.
        if headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            return _refused(path, "This request is from another site. A proxy has to pass on the Host header.")
        if not self._access.sign_in:
            # A site can point its own name at 127.0.0.1. The name in the request gives it away.
            if not is_loopback(request.url.hostname or "") or any(name in headers for name in _FROM_A_PROXY):
                return _refused(path, "Open miyar at 127.0.0.1 or localhost. Behind a proxy, start it with --sign-in.")
            return None
        if _OPEN_TO_ALL.fullmatch(path):
            return None
        try:
            person = await run_in_threadpool(self._access.invited, request.cookies)
        except MiyarError:
            return PlainTextResponse("The project cannot be read just now. Try again.", 503)
        if person is None:
            return _refused(path, NOT_INVITED) if path.startswith("/_card/") else not_invited_page()
        if person.role != "lead" and not _OPEN_TO_REVIEWERS.fullmatch(path):
            return _refused(path, "That is for leads.")
        return None


def _refused(path: str, why: str) -> Response:
    return JSONResponse({"error": why}, 403) if path.startswith("/_card/") else PlainTextResponse(why, 403)
