"""A line to one endpoint that carries that judge's key, and no header or proxy from the environment."""

import logging
import os
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from http.cookiejar import CookieJar, DefaultCookiePolicy

import httpx2

from calibration.core.errors import MiyarError

# Anything shorter is a placeholder, and hiding it would riddle every reply.
_SHORTEST_KEY = 4
_LOGGERS = ("httpx", "httpcore")


class Key:
    """The value of a judge's `api_key_env`, or none."""

    def __init__(self, variable: str | None) -> None:
        self._secret = os.environ.get(variable, "").strip() if variable else ""
        if variable and not self._secret:
            raise MiyarError(f"The environment variable {variable} is not set. Put the judge's key in it.")
        if not (self._secret.isascii() and self._secret.isprintable()):
            raise MiyarError(f"The environment variable {variable} holds characters that no key has. Set it again.")

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self._secret}"} if self._secret else {}

    def hidden_in(self, text: str) -> str:
        """A server may echo the key, as it is or inside JSON."""
        if len(self._secret) < _SHORTEST_KEY:
            return text
        return text.replace(self._secret, "[key]").replace(self._secret.replace("/", "\\/"), "[key]")

    @contextmanager
    def kept_from_logs(self) -> Iterator[None]:
        """Hide the key in the HTTP libraries' logs, which hold a response's headers at the debug level."""

        def hide(record: logging.LogRecord) -> bool:
            record.msg, record.args = self.hidden_in(record.getMessage()), ()
            return True

        loggers = [
            logging.getLogger(name) for name in list(logging.root.manager.loggerDict) if name.startswith(_LOGGERS)
        ]
        for logger in loggers:
            logger.addFilter(hide)
        try:
            yield
        finally:
            for logger in loggers:
                logger.removeFilter(hide)


def _authorities(base_url: str) -> ssl.SSLContext:
    """The system's, or those of SSL_CERT_FILE or SSL_CERT_DIR, which a company's gateway may need."""
    if httpx2.URL(base_url).scheme == "http":
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        return httpx2.create_ssl_context()
    except OSError as error:
        raise MiyarError(f"The certificates in SSL_CERT_FILE or SSL_CERT_DIR cannot be read: {error}") from None


def client_for(base_url: str, key: Key) -> httpx2.AsyncClient:
    """A client that follows no redirect, uses no proxy and keeps no cookie. Deadlines and retries are the caller's."""
    return httpx2.AsyncClient(
        base_url=base_url,
        headers={"User-Agent": "miyar", "Accept": "application/json", **key.headers},
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=())),
        follow_redirects=False,
        trust_env=False,
        verify=_authorities(base_url),
        timeout=httpx2.Timeout(None, connect=10),
        # --concurrency is the only limit on open calls.
        limits=httpx2.Limits(max_connections=None),
    )
