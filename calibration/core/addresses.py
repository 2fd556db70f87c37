"""Where the app listens, and the command that starts it. The library never imports the app."""

import ipaddress
import socket
import sys
from pathlib import Path

from calibration.core.errors import MiyarError

LOOPBACK = "127.0.0.1"
# The browser keeps unsent labels by address, so the same port is tried first each time.
USUAL_PORT = 8501


def app_url(host: str, port: int) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def needs_sign_in(host: str, *, asked: bool) -> bool:
    return asked or not is_loopback(host)


def app_command(
    folder: Path, host: str, port: int | None, *, sign_in: bool = False, open_page: str | None = None
) -> list[str]:
    """The command line that starts the app, on `port` or a free one. `open_page` is opened in a browser."""
    try:
        port = _free_port(host, USUAL_PORT if port is None else port)
    except (OSError, OverflowError, UnicodeError) as error:
        if port is None:
            return app_command(folder, host, 0, sign_in=sign_in, open_page=open_page)
        where = f"{host}, port {port}" if port else host
        raise MiyarError(f"The app cannot listen on {where}: {error}. Choose another --port or --host.") from None
    access = "sign-in" if needs_sign_in(host, asked=sign_in) else "open"
    # -P keeps a folder of the user's that is named like one of our packages from being imported.
    command = [sys.executable, "-P", "-m", "annotator", str(folder.resolve()), host, str(port), access]
    return command if open_page is None else [*command, app_url(host, port) + open_page]


def _free_port(host: str, port: int) -> int:
    with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
        return int(probe.getsockname()[1])
