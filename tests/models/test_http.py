"""Proxies, certificates and the headers that carry a key."""

import os
import threading
from contextlib import contextmanager

import pytest
from support.asking import KEY, Job
from support.endpoint import _Handler

from bookgist.errors import Stopped
from bookgist.models import http
from bookgist.models.network import is_loopback


@pytest.fixture(autouse=True)
def no_settings(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    http._client.cache_clear()
    yield
    http._client.cache_clear()


@pytest.fixture
def distant(fake, tmp_path):
    """A job whose endpoint is on loopback, at an address that is not exempt from proxies."""
    return Job(fake.url.replace("127.0.0.1", "127.1"), tmp_path)


@contextmanager
def socks_proxy(fake):
    """Accepts every SOCKS5 request, and then answers as the endpoint. Gives its address and those asked."""
    asked = []

    class Handler(_Handler):
        def handle(self):
            self.rfile.read(3)
            self.wfile.write(b"\5\0")
            asked.append(self.rfile.read(self.rfile.read(5)[-1] + 2)[:-2].decode())
            self.wfile.write(b"\5\0\0\1" + bytes(6))
            super().handle()

    with type(fake._server)(("127.0.0.1", 0), Handler) as server:
        server.fake = fake
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"socks5://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_the_address_that_a_local_server_prints_is_not_reached_through_a_proxy():
    assert is_loopback("http://0.0.0.0:8000/v1") and is_loopback("http://[::]:8000/v1")


def test_a_socks_proxy_is_used(distant, fake, monkeypatch):
    with socks_proxy(fake) as (address, asked):
        monkeypatch.setenv("ALL_PROXY", address)
        assert distant.ask().summary
    assert set(asked) == {"127.1"}


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("ALL_PROXY", "socks://me:secret@127.0.0.1:1"),
        ("HTTPS_PROXY", "http://127.0.0.1:secret"),
        ("SSL_CERT_FILE", "missing.pem"),
    ],
)
def test_a_bad_setting_is_named_and_does_not_matter_to_a_local_server(
    distant, job, monkeypatch, variable, value
):
    monkeypatch.setenv(variable, value)
    with pytest.raises(Stopped, match=variable) as stop:
        distant.ask()
    assert "secret" not in str(stop.value)
    assert distant.uncertain.calls == 0
    assert job.ask().summary


@pytest.mark.parametrize(
    ("path", "key", "sent"),
    [
        ("/openai/deployments/mine", KEY, KEY),
        ("/openai/deployments/mine", "eyJ0.a.b", None),
        ("/v1", KEY, None),
    ],
)
def test_azures_older_api_gets_a_key_in_its_own_header(start, fake, path, key, sent):
    start(environ={"OPENAI_BASE_URL": fake.url.replace("/v1", path), "OPENAI_API_KEY": key}).ask()
    headers = fake.requests[0].headers
    assert (headers.get("api-key"), headers["authorization"]) == (sent, f"Bearer {key}")
