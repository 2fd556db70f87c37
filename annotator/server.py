"""Starts Streamlit with nothing that reaches outside the machine."""

import os
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.middleware import Middleware

from annotator.access import Access
from annotator.card_routes import card_routes
from annotator.components import scripts_route
from annotator.guard import Guard
from annotator.navigation import show_page
from annotator.views.import_form import LARGEST_UPLOAD_MB
from calibration.core.addresses import app_url

SETTINGS = {
    "browser.gatherUsageStats": False,
    "server.headless": True,
    "server.fileWatcherType": "none",
    "server.baseUrlPath": "",
    "server.enableCORS": True,
    "server.enableAgentApi": False,
    "server.maxUploadSize": LARGEST_UPLOAD_MB,
    "client.toolbarMode": "minimal",
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "logger.hideWelcomeMessage": True,
    "runner.postScriptGC": False,
    "theme.light.primaryColor": "#1c5fb8",
    "theme.dark.primaryColor": "#5b9df0",
}


def serve(access: Access, host: str, port: int, address_to_open: str | None) -> None:
    @asynccontextmanager
    async def announce(_: st.App) -> AsyncIterator[None]:
        print(f"miyar is at {app_url(host, port)} (Ctrl-C stops it)", flush=True)
        # With no desktop, `webbrowser` would start a text browser in this terminal.
        has_desktop = sys.platform != "linux" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}
        if address_to_open and has_desktop:
            threading.Thread(target=webbrowser.open, args=[address_to_open], daemon=True).start()
        yield

    def page() -> None:
        show_page(access)

    routes = [*card_routes(access), access.join_route(), scripts_route()]
    app = st.App(page, routes=routes, middleware=[Middleware(Guard, access=access)], lifespan=announce)
    app.run(config={**SETTINGS, "server.address": host, "server.port": port})
