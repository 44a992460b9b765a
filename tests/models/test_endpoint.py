import logging
import subprocess
import sys

import pytest
from pydantic import ValidationError
from support.asking import KEY, Job
from support.endpoint import Content, Error, FakeEndpoint, Raw

from bookgist.engine import fingerprint
from bookgist.errors import BadInput, Stopped
from bookgist.models import ASSUMED_PRICE, PRESETS, EndpointConfig, Unusable, book_micros, find_endpoint

DEEPSEEK = EndpointConfig(
    base_url="https://api.deepseek.com",
    model="deepseek-chat",
    key_variable="DEEPSEEK_API_KEY",
    extra_body={"thinking": {"type": "disabled"}},
)
NOTHING = EndpointConfig()


def test_no_setting_means_offline():
    assert find_endpoint(NOTHING, {"OPENAI_API_KEY": " ", "BOOKGIST_MODEL": "m"}, "m") is None


def test_a_key_alone_means_openai():
    endpoint = find_endpoint(NOTHING, {"OPENAI_API_KEY": f"{KEY}\r\n"}, "m")
    assert (endpoint.url, endpoint.headers) == (
        "https://api.openai.com/v1",
        {"Authorization": f"Bearer {KEY}"},
    )


def test_the_flag_beats_the_environment_which_beats_the_config():
    environ = {"BOOKGIST_MODEL": "second"}
    chosen = [
        find_endpoint(DEEPSEEK, *given).model for given in [(environ, "first"), (environ, None), ({}, None)]
    ]
    assert chosen == ["first", "second", "deepseek-chat"]


@pytest.mark.parametrize(
    "config", [DEEPSEEK, EndpointConfig(base_url="http://localhost:11434/v1", model="m")]
)
def test_an_openai_key_neither_moves_the_book_nor_reaches_the_configured_server(config):
    endpoint = find_endpoint(config, {"OPENAI_API_KEY": KEY, "OPENAI_ORG_ID": "org"}, None)
    assert (endpoint.url, endpoint.headers) == (config.base_url, {})


def test_a_server_on_this_machine_overrides_a_remote_one_and_gets_nothing_from_the_config():
    environ = {"OPENAI_BASE_URL": "http://localhost:8080/v1", "BOOKGIST_MODEL": "m", "DEEPSEEK_API_KEY": KEY}
    endpoint = find_endpoint(DEEPSEEK, environ, None)
    assert endpoint.headers == {}
    assert endpoint.identity == {
        "endpoint": "http://localhost:8080",
        "model": "m",
        "parameters": fingerprint({}),
    }


@pytest.mark.parametrize("flag", [None, "m"])
@pytest.mark.parametrize(
    ("configured", "stray", "model"),
    [
        ("http://localhost:11434", "https://other.test", ""),
        ("http://localhost:11434", "https://other.test", "m"),
        ("http://localhost:11434", "http://localhost:4000", "m"),  # it may be a gateway
        ("https://private.test", "https://other.test", "m"),
        ("https://private.test", "http://localhost:4000", ""),
    ],
)
def test_a_stray_address_beside_the_configured_one_is_a_stop_that_names_both(configured, stray, model, flag):
    environ = {"OPENAI_BASE_URL": f"{stray}/v1?key={KEY}", "BOOKGIST_MODEL": model}
    with pytest.raises(BadInput, match="unset OPENAI_BASE_URL") as raised:
        find_endpoint(EndpointConfig(base_url=f"{configured}/v1", model="own"), environ, flag)
    message = str(raised.value)
    assert configured in message and stray in message
    assert "--model" not in message and KEY not in message


def test_the_same_address_keeps_the_configured_key():
    environ = {
        "OPENAI_BASE_URL": "https://API.deepseek.com:443/v1/",
        "DEEPSEEK_API_KEY": KEY,
        "OPENAI_API_KEY": "x",
    }
    assert find_endpoint(DEEPSEEK, environ, None).headers == {"Authorization": f"Bearer {KEY}"}


def test_credentials_in_the_process_environment_are_not_added(job, fake, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID"):
        monkeypatch.setenv(name, "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Key: ambient")
    job.endpoint.headers.clear()
    job.ask()
    assert "ambient" not in str(fake.requests[0].headers)
    assert "authorization" not in fake.requests[0].headers


def test_a_server_on_this_machine_is_never_reached_through_a_proxy(job, monkeypatch):
    with FakeEndpoint() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        job.ask()
    assert not proxy.requests


def test_a_redirect_is_not_followed(job, fake):
    with FakeEndpoint() as other, pytest.raises(Stopped, match="HTTP 307"):
        fake.script = lambda _: Raw("", 307, {"Location": f"{other.url}/chat/completions"})
        job.ask()
    assert not other.requests


def test_credentials_in_the_address_are_used_and_never_shown(fake, tmp_path):
    job = Job(fake.url.replace("//", "//me:hunter2@") + "?code=swordfish", tmp_path)
    job.ask()
    assert fake.requests[0].headers["authorization"] == "Basic bWU6aHVudGVyMg=="
    assert fake.requests[0].path == "/v1/chat/completions?code=swordfish"
    shown = f"{job.endpoint!r} {job.endpoint.identity}"
    assert "hunter2" not in shown and "swordfish" not in shown


@pytest.mark.parametrize("status", [400, 401, 403, 404, 500])
def test_an_echoed_key_is_in_no_message_or_log(job, fake, caplog, status):
    fake.script = lambda _: Error(status, f"\x1b[2J{'x' * 275} {KEY} {KEY}")
    with caplog.at_level(logging.DEBUG), pytest.raises((Stopped, Unusable)) as raised:
        job.ask()
    assert KEY[:9] not in f"{raised.value} {raised.value.__context__} {caplog.text} {job.endpoint!r}"
    assert "\x1b" not in str(raised.value)


def test_an_echoed_key_is_in_no_answer(job, fake):
    fake.script = lambda _: Content({"summary": f"You sent {KEY}"})
    assert job.ask().summary == "You sent [hidden]"


def test_a_missing_key_stops_the_run_before_the_book_is_sent(fake, tmp_path):
    job = Job(fake.url, tmp_path, config={"base_url": fake.url, "key_variable": "MY_KEY"}, environ={})
    with pytest.raises(Stopped, match="Set MY_KEY"):
        job.ask()
    assert not fake.requests


@pytest.mark.parametrize(
    "url", ["localhost:11434", "ftp://host", "http://", "http://host:port", "http://a..b", KEY]
)
def test_a_bad_address_is_refused_and_not_quoted(url):
    with pytest.raises(BadInput, match="OPENAI_BASE_URL is not a web address") as raised:
        find_endpoint(NOTHING, {"OPENAI_BASE_URL": url}, "m")
    assert KEY not in str(raised.value)


def test_a_missing_model_name_is_refused():
    with pytest.raises(BadInput, match="--model"):
        find_endpoint(NOTHING, {"OPENAI_BASE_URL": "http://models.test/v1"}, None)


def test_another_programs_key_selects_nothing_and_yields_to_a_saved_one():
    environ = {"OPENAI_API_KEY": KEY, "OPENAI_ORG_ID": "theirs"}
    assert find_endpoint(NOTHING, environ, None) is None
    config = EndpointConfig(base_url="https://api.openai.com/v1", model="m", key_id="1")
    assert find_endpoint(config, environ, None, lambda _: "ours").headers == {"Authorization": "Bearer ours"}


@pytest.mark.parametrize(
    "table",
    [
        {"api_key": KEY},
        {"base_url": "http://h", "key_variable": KEY},
        {"key_variable": "K"},
        {"extra_body": {"n": 3}},
        {"free": True, "prices": {"input": 1, "output": 1}},
    ],
)
def test_a_bad_table_is_refused_without_its_values(table):
    with pytest.raises(ValidationError) as raised:
        EndpointConfig(**table)
    assert KEY not in str(raised.value)


def test_prices_come_from_the_config_or_the_list_or_are_unknown():
    config = EndpointConfig(
        base_url="http://gateway.test/v1", model="own", prices={"input": 2, "output": 0.5}
    )
    endpoint = find_endpoint(config, {}, None)
    assert endpoint.price(1000, 1000) == 2500
    assert endpoint.with_model("gpt-4o-mini").price(1000, 1000) == 750
    assert endpoint.with_model("unheard-of").price_assumed
    assert endpoint.with_model("deepseek-r1:8b").price_assumed


def at(url, model, **table):
    return find_endpoint(EndpointConfig(**table | {"base_url": url}), {}, model)


@pytest.mark.parametrize(
    ("name", "bare"),
    [
        ("anthropic/claude-opus-4-1", "claude-opus-4-1"),
        ("anthropic/claude-opus-4.1", "claude-opus-4-1"),
        ("openai/gpt-4o", "gpt-4o"),
        ("openrouter/openai/gpt-4.1-mini", "gpt-4.1-mini"),
        ("us.anthropic.claude-opus-4-1-20250805-v1:0", "claude-opus-4-1"),
        ("bedrock/anthropic.claude-haiku-4-5-20251001-v1:0", "claude-haiku-4-5"),
        ("vertex_ai/gemini-2.5-pro", "gemini-2.5-pro"),
    ],
)
def test_a_name_with_a_vendors_prefix_is_priced_as_its_makers(name, bare):
    endpoint = at("https://gateway.test/v1", name)
    assert not endpoint.price_assumed
    assert endpoint.price(1000, 1000) == endpoint.with_model(bare).price(1000, 1000) > 0


@pytest.mark.parametrize(
    ("url", "model"),
    [
        ("https://mine.openai.azure.com/openai/v1", "summaries-prod"),
        (PRESETS["qwen"]["base_url"], "qwen-tuned-by-us"),
        ("http://localhost:4000/v1", "ollama/deepseek-r1:8b"),
    ],
)
def test_an_unknown_price_is_the_assumed_one(url, model):
    endpoint = at(url, model)
    assert endpoint.price_assumed
    assert endpoint.price(1000, 100) == 1000 * ASSUMED_PRICE.input + 100 * ASSUMED_PRICE.output


@pytest.mark.parametrize("model", ["claude-opus-4-1", "o1", "gpt-4-turbo", "gpt-5.4", "gemini-2.5-pro"])
def test_the_assumed_price_is_as_high_as_the_dearest_common_models(model):
    known = at("https://gateway.test/v1", model)
    unknown = known.with_model("unheard-of")
    assert not known.price_assumed
    assert all(unknown.price(*tokens) >= known.price(*tokens) for tokens in [(1000, 0), (0, 1000)])


@pytest.mark.parametrize("preset", ["ollama", "llama.cpp", "vllm", "lm-studio"])
def test_a_local_preset_is_free_only_at_a_local_address(preset):
    for host in ("localhost", "127.0.0.1", "[::1]", "192.168.1.9", "100.101.1.2", "gpu", "gpu.local"):
        assert at(f"http://{host}:8000/v1", "gpt-4o", **PRESETS[preset]).price(1000, 1000) == 0
    for host in ("gateway.test", "203.0.113.5", "[2001:db8::1]", "localhost.gateway.test", "10.0.0.1.test"):
        remote = at(f"https://{host}/v1", "gpt-4o", **PRESETS[preset])
        assert remote.price(1000, 1000) == 12_500
        assert remote.with_model("own").price_assumed


def test_a_book_is_priced_call_by_call_and_not_as_one_long_prompt():
    endpoint = at("https://gateway.test/v1", "claude-haiku-5-5")
    assert endpoint.price(300_000, 90_000) > 2 * book_micros(endpoint)
    assert book_micros(endpoint) == pytest.approx(100 * endpoint.price(3000, 900), rel=0.01)


def test_a_remote_server_can_be_declared_free():
    endpoint = at("https://gateway.test/v1", "own", free=True).with_model("gpt-4o")
    assert (endpoint.price(1000, 1000), endpoint.price_assumed) == (0, False)


def test_connecting_loads_no_heavy_library():
    program = """
import sys
from bookgist.models import *
endpoint = find_endpoint(EndpointConfig(), {"OPENAI_API_KEY": "k"}, "m")
connect(endpoint, halt=None, learned=EndpointProfile(surveyed=True), on_learn=print, on_wait=print,
        concurrency=None, context_window=None).window
print(*sorted({"openai", "httpx", "httpx2", "genai_prices", "py3langid"} & sys.modules.keys()), end="")
"""
    assert subprocess.check_output([sys.executable, "-c", program]) == b""
