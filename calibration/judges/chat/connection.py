"""A line to one endpoint, with the headers and the proxy that its judge names and no others."""

import os
import ssl
from http.cookiejar import CookieJar, DefaultCookiePolicy

import httpx2

from calibration.core.errors import MiyarError
from calibration.core.judge_table import JudgeTable
from calibration.judges.chat.credentials import Credentials


def _authorities() -> ssl.SSLContext:
    """The system's, or those of SSL_CERT_FILE or SSL_CERT_DIR, which a company's gateway may need."""
    try:
        return httpx2.create_ssl_context()
    except OSError as error:
        raise MiyarError(f"The certificates in SSL_CERT_FILE or SSL_CERT_DIR cannot be read: {error}") from None


def client_for(base_url: str, credentials: Credentials) -> httpx2.AsyncClient:
    """A client that follows no redirect and keeps no cookie. Deadlines and retries are the caller's."""
    proxy = credentials.proxy
    return httpx2.AsyncClient(
        headers={"user-agent": "miyar", "accept": "application/json", **credentials.headers},
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=())),
        follow_redirects=False,
        trust_env=False,
        proxy=httpx2.Proxy(proxy, ssl_context=_authorities() if proxy.scheme == "https" else None) if proxy else None,
        verify=_authorities() if httpx2.URL(base_url).scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
        timeout=httpx2.Timeout(None, connect=10),
        # --concurrency is the only limit on open calls.
        limits=httpx2.Limits(max_connections=None),
    )


def completions_url(base_url: str) -> str:
    """
    >>> completions_url("http://127.0.0.1/openai/deployments/d?api-version=1")
    'http://127.0.0.1/openai/deployments/d/chat/completions?api-version=1'
    """
    path, mark, query = base_url.partition("?")
    return f"{path}/chat/completions{mark}{query}"


def unreachable(table: JudgeTable, credentials: Credentials, details: str) -> MiyarError:
    """A proxy is named by its variable, since its address may hold a password."""
    way = f" through the proxy in {table.proxy_env}" if credentials.proxy else ""
    if "certificate" in details.casefold():
        step = "If a private authority signed its certificate, name that authority's file in SSL_CERT_FILE."
    elif credentials.proxy:
        step = "Check the proxy's address and password, and that it lets this endpoint through."
    else:
        step = f"Check base_url, and that the server is up.{about_unused_proxy(table)}"
    return MiyarError(f"{table.base_url} cannot be reached{way} ({details}). {step}")


def about_unused_proxy(table: JudgeTable) -> str:
    """A sentence to add to a failure, if other programs on this machine would have used a proxy."""
    names = (f"{each}_proxy" for each in (httpx2.URL(str(table.base_url)).scheme, "all", "https", "http"))
    found = [each for name in names for each in (name.upper(), name) if os.environ.get(each, "").strip()]
    if table.proxy_env or not found:
        return ""
    return (
        f" {found[0]} is set, but miyar uses no proxy unless told to. To use it, add "
        f'`proxy_env = "{found[0]}"` to the judge\'s table.'
    )
