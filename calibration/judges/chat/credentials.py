"""What a judge takes from the environment: its key, its headers and its proxy. None of it may be stored or shown."""

import base64
import json
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import quote

import httpx2

from calibration.core.errors import MiyarError
from calibration.core.judge_table import JudgeTable

# Anything shorter is a placeholder, and hiding it would riddle every reply.
_SHORTEST_SECRET = 4
_LOGGERS = ("httpx", "httpcore")


class Credentials:
    """The values of the variables that a judge's `api_key_env`, `headers_env` and `proxy_env` name."""

    def __init__(self, table: JudgeTable) -> None:
        self.headers = {
            name.lower(): _header_value(variable, f"the judge's {name} header")
            for name, variable in (table.headers_env or {}).items()
        }
        if table.api_key_env:
            if "authorization" in self.headers:
                raise MiyarError("api_key_env and headers_env both set the Authorization header. Remove one of them.")
            self.headers["authorization"] = "Bearer " + _header_value(table.api_key_env, "the judge's key")
        self.proxy = _proxy(table.proxy_env) if table.proxy_env else None
        # A server may echo "Bearer KEY" without its first word.
        secrets = [part for value in self.headers.values() for part in (value, value.partition(" ")[2])]
        if self.proxy and self.proxy.userinfo:
            sign_in = base64.b64encode(f"{self.proxy.username}:{self.proxy.password}".encode()).decode()
            secrets += [sign_in, self.proxy.password or self.proxy.username]
        spellings = {spelling for each in secrets if len(each) >= _SHORTEST_SECRET for spelling in _spellings(each)}
        # The longest first, since one may hold another.
        self._secrets = sorted(spellings, key=len, reverse=True)

    def hidden_in(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[key]")
        return text

    @contextmanager
    def kept_from_logs(self) -> Iterator[None]:
        """Hide them in the HTTP libraries' logs, which hold a response's headers at the debug level."""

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


def _spellings(secret: str) -> set[str]:
    """A server may echo a secret as it is, inside JSON or inside an address. A log has it as a literal."""
    in_json = json.dumps(secret)[1:-1]
    return {secret, in_json, in_json.replace("/", "\\/"), quote(secret, safe=""), repr(secret.encode())[2:-1]}


def _header_value(variable: str, purpose: str) -> str:
    value = os.environ.get(variable, "").strip()
    if not value:
        raise MiyarError(f"The environment variable {variable} is not set. Put {purpose} in it.")
    if not (value.isascii() and value.isprintable()):
        raise MiyarError(
            f"The environment variable {variable} holds characters that an HTTP header cannot carry. Set it again."
        )
    return value


def _proxy(variable: str) -> httpx2.URL | None:
    """An empty variable means no proxy, so that one miyar.toml serves machines with and without one."""
    if variable not in os.environ:
        raise MiyarError(
            f"The environment variable {variable} is not set, and proxy_env names it. Put the proxy's address in it, "
            "or set it to nothing on a machine that needs no proxy."
        )
    if not (text := os.environ[variable].strip()):
        return None
    with suppress(httpx2.InvalidURL, ValueError):
        url = httpx2.URL(text if "://" in text else f"http://{text}")
        # After a bare / ? or # in a password, the user's name would be taken for the host.
        is_only_a_host = url.raw_path == b"/" and "#" not in text and 0 < (url.port or 1) < 2**16
        if url.scheme in ("http", "https") and url.host and is_only_a_host:
            return url
    raise MiyarError(
        f"The environment variable {variable} holds no address of an HTTP proxy. Set it as in "
        "http://USER:PASSWORD@HOST:3128, with any signs in the password percent-encoded."
    )
