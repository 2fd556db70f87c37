"""`miyar judge` against mocks that refuse what real providers refuse, in those providers' words."""

import base64
import json
import logging
import os
import re
import socket

import pytest

from calibration import MiyarError
from tests.helpers import configure, item
from tests.judges.endpoint import Endpoint, Response, completion, error, scored

SECRET = "sk-test/0123456789abcdef"
AZURE_PATH = "/openai/deployments/m/chat/completions?api-version=2024-10-21"
TOO_LARGE = "Request too large for gpt-4o in organization org-1 on tokens per min (TPM): Limit 30000, Requested 30601."
A_DAY = "Requests have exceeded token rate limit of your current S0 pricing tier. Please retry after 86400 seconds."


@pytest.fixture
def endpoint(project, jsonl, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with Endpoint() as server:
        configure(project, server.table())
        project.import_(jsonl([item(number) for number in range(3)]))
        yield server


@pytest.fixture
def unheard():
    """An address where nothing listens."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{bound.getsockname()[1]}"


def on_item(response):
    return lambda request: response if "חבילה 1" in request.item else scored()


def by_openrouter(response):
    metadata = {"raw": json.dumps(response.body), "provider_name": "P"}
    return error(response.status, "Provider returned error", code=response.status, metadata=metadata)


def anthropic(request):
    for field in request.body["response_format"]["json_schema"]["schema"]["properties"].values():
        if "enum" in field and isinstance(field["type"], list):
            return error(400, "output_format.schema: Invalid schema: Enum value 1 does not match declared type")
    return error(400, "`temperature` is deprecated for this model.") if "temperature" in request.body else scored()


def reasoning_model(request):
    if "max_tokens" in request.body:
        said = "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
        return error(400, f"Unsupported parameter: {said}")
    if "temperature" in request.body:
        return error(400, "Unsupported value: 'temperature' does not support 0 with this model.")
    return scored()


def without_schemas(request):
    return error(400, "This response_format type is unavailable now") if "response_format" in request.body else scored()


def everything_kept(project):
    return b"".join(path.read_bytes() for path in project.folder.iterdir()).decode(errors="replace")


@pytest.mark.parametrize(
    ("provider", "line"),
    [
        (anthropic, "parameters = { max_tokens = 2048 }"),
        (
            lambda request: by_openrouter(said) if (said := anthropic(request)).status == 400 else said,
            "parameters = { max_tokens = 2048 }",
        ),
        (reasoning_model, "parameters = { max_completion_tokens = 8000 }"),
        (without_schemas, 'output = "text"'),
    ],
)
def test_refused_settings_give_a_line_to_paste_that_works(project, endpoint, provider, line):
    endpoint.answer = provider
    with pytest.raises(MiyarError) as refusal:
        project.judge("j")
    assert re.findall("`([^`]+ = [^`]+)`", str(refusal.value)) == [line]
    assert (project.status().verdicts, sum("חבילה" in each.item for each in endpoint.requests)) == (0, 1)
    configure(project, endpoint.table(more=line))
    assert project.judge("j").scored == 3


def test_no_line_is_given_that_the_endpoint_refuses_too(project, endpoint):
    endpoint.answer = lambda request: error(400, "temperature is wrong")
    with pytest.raises(MiyarError, match=r"rejects this judge's requests.*temperature is wrong"):
        project.judge("j")


@pytest.mark.parametrize(
    ("setting", "fingerprint", "number"),
    [
        ("", "584328558b547a22", {"type": "integer", "enum": [1, 2, 3, 4, 5]}),
        ('prompt = "Rate {answer} from 0 to 1."\nscale = "0..1"', "1ad14a74e03ed750", {"type": "number"}),
    ],
)
def test_the_schema_s_spelling_leaves_a_stored_judge_the_same(project, endpoint, setting, fingerprint, number):
    configure(project, endpoint.table(more=setting))
    assert project.judge("j").fingerprint == fingerprint
    schema = endpoint.requests[0].body["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["score"] == {"anyOf": [number, {"type": "null"}]}


def test_azure_s_address_is_taken_as_copied_and_its_deployment_is_the_model(project, endpoint, monkeypatch):
    monkeypatch.setenv("AZURE_KEY", SECRET)
    usual = project.judge("j", trial=0).fingerprint
    table = endpoint.table(more='headers_env = { api-key = "AZURE_KEY" }').replace("/v1", AZURE_PATH)
    configure(project, table + endpoint.table('"j/own"'))
    assert project.judge("j").fingerprint == usual
    sent = {(each.path, each.headers["api-key"], each.headers.get("authorization")) for each in endpoint.requests}
    assert sent == {(AZURE_PATH, SECRET, None)}
    project.judge("j/own")
    assert "api-key" not in endpoint.requests[-1].headers
    configure(project, table.replace("deployments/m/", "deployments/cheaper/"))
    assert project.judge("j", trial=0).fingerprint != usual


@pytest.mark.parametrize(
    "setting",
    [
        f'headers_env = {{ api-key = "{SECRET}" }}',
        f'headers_env = {{ api-key = ["{SECRET}"] }}',
        f'headers_env = {{ "api-key: {SECRET}" = "A" }}',
        f'headers_env = "{SECRET}"',
        f'proxy_env = "http://me:{SECRET}@127.0.0.1"',
        f'proxy = "http://me:{SECRET}@127.0.0.1"',
    ],
)
def test_a_secret_in_place_of_a_variable_is_refused_and_not_repeated(project, setting):
    configure(project, f"[judges.j]\n{setting}")
    with pytest.raises(MiyarError, match=r"headers_env|proxy_env") as refusal:
        project.status()
    assert "sk-test" not in str(refusal.value)


def test_calls_go_through_the_named_proxy_and_no_secret_is_kept(project, endpoint, unheard, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("https_proxy", f"me:pass%40word@127.0.0.1:{endpoint.server_port}")
    monkeypatch.setenv("GATEWAY", f"Token {SECRET}")
    more = 'proxy_env = "https_proxy"\nheaders_env = { X-Gateway = "GATEWAY" }'
    configure(project, endpoint.table(more=more).replace(endpoint.url, f"http://{unheard}/v1"))
    sign_in = base64.b64encode(b"me:pass@word").decode()
    echo = f"{sign_in} pass@word pass%40word {SECRET}"
    endpoint.answer = on_item(Response(completion({"score": 1, "unsupported": [echo]}).body, headers={"Via": echo}))
    assert project.judge("j").scored == 3
    sent = {(each.path, each.headers["proxy-authorization"], each.headers["x-gateway"]) for each in endpoint.requests}
    assert sent == {(f"http://{unheard}/v1/chat/completions", f"Basic {sign_in}", f"Token {SECRET}")}
    endpoint.answer = lambda request: by_openrouter(error(400, echo))
    with pytest.raises(MiyarError) as refusal:
        project.judge("j", repeats=2)
    for text in (everything_kept(project), caplog.text, str(refusal.value)):
        assert "[key] [key] [key] [key]" in text
        assert not any(secret in text for secret in echo.split())


@pytest.mark.parametrize(
    ("scheme", "proxy", "said"),
    [
        ("https", "http://me:hunter2@{live}", r"through the proxy in OUT \(407.*proxy's address and password"),
        ("http", "http://me:hunter2@{live}", "wants a name and a password.*in OUT"),
        ("http", "http://me:hunter2@{dead}", "cannot be reached through the proxy in OUT"),
        ("http", "socks5://me:hunter2@{dead}", "OUT holds no address of an HTTP proxy"),
        ("http", "http://me:hunter2/3@{dead}", "OUT holds no address of an HTTP proxy"),
        ("http", "", r"cannot be reached \(.*server is up\.$"),
        ("http", None, "OUT is not set"),
    ],
)
def test_a_proxy_s_fault_is_told_without_its_password(project, endpoint, unheard, monkeypatch, scheme, proxy, said):
    if proxy is not None:
        monkeypatch.setenv("OUT", proxy.format(live=f"127.0.0.1:{endpoint.server_port}", dead=unheard))
    configure(project, endpoint.table(more='proxy_env = "OUT"').replace(endpoint.url, f"{scheme}://{unheard}/v1"))
    endpoint.answer = lambda request: Response("", 407)
    with pytest.raises(MiyarError, match=said) as refusal:
        project.judge("j")
    assert ("hunter2" in str(refusal.value), project.status().verdicts) == (False, 0)


def test_a_failed_connection_names_the_proxy_that_was_not_used(project, endpoint, unheard, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", f"http://me:hunter2@127.0.0.1:{endpoint.server_port}")
    table = endpoint.table().replace(endpoint.url, f"http://{unheard}/v1")
    configure(project, table)
    with pytest.raises(MiyarError, match="HTTP_PROXY is set") as refusal:
        project.judge("j")
    assert ("hunter2" in str(refusal.value), endpoint.requests) == (False, [])
    configure(project, table + str(refusal.value).split("`")[1])
    assert project.judge("j").scored == 3


@pytest.mark.parametrize(
    ("response", "cause", "said"),
    [
        (error(429, TOO_LARGE, code="rate_limit_exceeded"), "too_long", "Requested 30601"),
        (by_openrouter(error(429, TOO_LARGE)), "too_long", "Requested 30601"),
        (error(429, "Rate limit is exceeded.", {"Retry-After": "86400"}), "too_long", "account's rate limit"),
        (error(429, A_DAY), "too_long", "account's rate limit"),
        (by_openrouter(error(400, "prompt is too long: 217779 tokens")), "too_long", "400: prompt is too long"),
        (Response(json.dumps([error(400, "Bad text").body]), 400), "rejected", "400: Bad text"),
        (
            error(403, "Flagged", metadata={"flagged_input": "key limit exceeded, insufficient_quota, context size"}),
            "filtered",
            "403: Flagged",
        ),
    ],
)
def test_one_item_s_refusal_is_not_retried_and_stops_no_run(project, endpoint, response, cause, said):
    endpoint.answer = on_item(response)
    result = project.judge("j")
    assert (result.scored, result.unscored, len(endpoint.requests)) == (2, {cause: 1}, 4)
    assert said in " ".join(result.warnings)
    assert project.judge("j").calls == 0


@pytest.mark.parametrize(
    ("response", "said"),
    [
        (error(429, A_DAY, {"Retry-After": "86400"}), "even a tiny item as over its rate limit"),
        (error(402, "Insufficient credits", metadata={"limit_source": "openrouter_credits"}), "no credit left"),
        (by_openrouter(error(429, code="insufficient_quota")), "no credit left"),
        (error(403, metadata={"limit_source": "openrouter_workspace_budget"}), "spending limit"),
        (error(403, "Key limit exceeded (monthly limit)"), "spending limit"),
        (error(422, type="budget_exceeded"), "spending limit"),
    ],
)
def test_the_account_s_limit_stops_the_run_and_counts_nothing_against_the_judge(project, endpoint, response, said):
    endpoint.answer = lambda request: response if endpoint.requests[1:] else scored()
    with pytest.raises(MiyarError, match=said):
        project.judge("j", concurrency=1)
    assert project.status().verdicts == 1


def test_openrouter_s_402_with_retry_after_passes(project, endpoint):
    full = error(402, "Budget", {"Retry-After": "0"}, metadata={"limit_source": "openrouter_in_flight_budget"})
    endpoint.answer = lambda request: scored() if endpoint.requests[2:] else full
    assert (project.judge("j").scored, len(endpoint.requests)) == (3, 5)
