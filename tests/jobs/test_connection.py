import json
import os

import pytest
import typer
from support.endpoint import MODEL, Error, FakeEndpoint
from support.jobs import novel
from typer.testing import CliRunner

from bookgist import BadInput, Library, Stopped
from bookgist.cli import setup
from bookgist.jobs import ModelChoice
from bookgist.models import PRESETS, listing

KEY = "sk-pasted-for-tests-41c7"


@pytest.fixture
def keyring(tmp_path, monkeypatch):
    """Gives the machine a keyring, and returns a function that lists its keys."""
    (file := tmp_path / "keyring.json").write_text("{}")
    monkeypatch.setenv("TEST_KEYRING", str(file))
    return lambda: list(json.loads(file.read_text()).values())


def connect(fake, library=None, **choice):
    choice = {"address": fake.url, "model": MODEL} | choice
    return (library or Library.open()).connection.connect(ModelChoice(**choice))


def sent_keys(fake):
    return {headers.get("authorization") for headers in [r.headers for r in fake.requests] + fake.get_headers}


def test_the_cost_shown_for_a_typical_book_is_near_the_estimate_for_one(fake):
    shown, text = connect(fake).book_micros, novel([60] * 30)
    estimate = Library.open().add(text.encode(), name="a.md").estimate()
    assert shown == pytest.approx(estimate.cost_micros * 100_000 / len(text.split()), rel=0.2)


def test_a_model_that_passes_is_saved_and_its_key_is_in_the_keyring_alone(fake, keyring):
    passed = connect(fake, key=f" {KEY}\n")
    assert (passed.key, round(passed.book_micros, -3), len(fake.requests)) == ("keyring", 99_000, 1)
    library = Library.open()
    assert library.add(novel().encode(), name="a.md", outputs=["summary"]).run().model == MODEL
    assert sent_keys(fake) == {f"Bearer {KEY}"}
    files = [file for file in library.environment.home.rglob("*") if file.is_file()]
    assert keyring() == [KEY] and not any(KEY.encode() in file.read_bytes() for file in files)
    library.connection.disconnect()
    assert (keyring(), library.connection.current(), Library.open().connection.current()) == ([], None, None)


def test_a_failed_test_changes_nothing_and_does_not_repeat_the_key(fake, keyring):
    connect(fake, key=KEY)
    before = Library.open().environment.config_path.read_text()
    fake.script = lambda request: Error(403, f"No: {request.headers['authorization']}")
    with pytest.raises(Stopped, match="paste it again") as raised:
        connect(fake, key="sk-a-wrong-key-0000")
    assert "wrong-key" not in str(raised.value)
    assert (keyring(), Library.open().environment.config_path.read_text()) == ([KEY], before)


def test_the_same_address_keeps_its_key_and_settings_and_a_new_key_replaces_the_old(fake, keyring):
    connect(fake, key=KEY, provider="vllm")
    connect(fake, address=f"{fake.url}/", model="another")
    endpoint = Library.open().environment.endpoint()
    assert (endpoint.model, endpoint.secrets, endpoint.config.temperature) == ("another", (KEY,), 0.2)
    connect(fake, key="sk-the-second-key-77")
    assert keyring() == ["sk-the-second-key-77"]


def test_an_address_that_is_typed_again_with_its_api_version_keeps_its_key(fake, keyring):
    connect(fake, address=f"{fake.url}?api-version=1", key=KEY)
    assert connect(fake, address=f"{fake.url}?api-version=1").key == "keyring"


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such permissions.")
def test_a_private_config_file_stays_private(fake):
    connect(fake)
    (path := Library.open().environment.config_path).chmod(0o600)
    connect(fake, model="another")
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("provider", ["other", "deepseek", "azure", "openai"])
def test_a_changed_address_inherits_no_key(fake, keyring, monkeypatch, provider):
    monkeypatch.setenv(connect(fake, key=KEY).key_variable, KEY)
    monkeypatch.setenv(PRESETS.get(provider, {}).get("key_variable", "OPENAI_API_KEY"), KEY)
    with FakeEndpoint() as other:
        Library.open().connection.models(ModelChoice(provider=provider, address=other.url))
        assert connect(other, provider=provider).key == "none"
    assert (sent_keys(other), keyring()) == ({None}, [])


@pytest.mark.parametrize(("old", "new"), [("/v1", "/elsewhere/v1"), ("127.0.0.1", "localhost")])
def test_an_address_that_is_edited_in_the_file_does_not_find_the_key(fake, keyring, old, new):
    connect(fake, key=KEY)
    path = Library.open().environment.config_path
    path.write_text(path.read_text().replace(old, new))
    assert Library.open().connection.current().key == "missing"


def test_without_a_keyring_the_key_lasts_for_this_run_and_a_variable_can_replace_it(fake, monkeypatch):
    passed = connect(fake, library := Library.open(), key=KEY)
    assert (passed.key, library.environment.endpoint().secrets) == ("memory", (KEY,))
    assert Library.open().connection.current().key == "missing"
    monkeypatch.setenv(passed.key_variable, KEY)
    assert Library.open().connection.current().key == "environment"


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"model": " "}, "Choose a model"),
        ({"address": ""}, "server's address"),
        ({"address": KEY}, "not a web address"),
        ({"provider": "nope"}, "no such preset"),
        ({"key": "sk-“curly”"}, "Copy the key again"),
    ],
)
def test_a_bad_choice_is_refused_before_anything_is_sent(fake, choice, message):
    with pytest.raises(BadInput, match=message) as raised:
        connect(fake, **choice)
    assert KEY not in str(raised.value) and fake.requests == fake.gets == []


def test_an_address_that_holds_a_key_is_refused(fake):
    for address in (f"{fake.url}?key={KEY}", fake.url.replace("//", f"//me:{KEY}@")):
        with pytest.raises(BadInput, match="written to a file"):
            connect(fake, address=address)


def test_a_key_is_not_sent_in_the_clear_to_a_public_address(fake, monkeypatch):
    monkeypatch.setattr("bookgist.models.endpoint._is_local", lambda _: False)
    with pytest.raises(BadInput, match="https://"):
        connect(fake, key=KEY)
    assert fake.requests == fake.gets == []


def test_the_list_has_the_models_that_write_with_their_prices(fake):
    names = [MODEL, "text-embedding-3-small", "mine", MODEL, f"echo-{KEY}", None]
    fake.pages = {"/v1/models": {"data": [{"id": name} for name in names]}}
    connection, choice = Library.open().connection, ModelChoice(address=fake.url, key=KEY)
    assert [(m.id, bool(m.book_micros)) for m in connection.models(choice)] == [
        (MODEL, True),
        ("mine", False),
    ]
    fake.pages = {}
    assert connection.models(choice) == []


def test_anthropic_and_gemini_list_in_their_own_ways(fake, monkeypatch):
    suggested = PRESETS["gemini"]["model"]
    names = [suggested, "imagen-4.0-generate-001", "veo-3.0-generate-001"]
    fake.pages = {"/v1/models": {"data": [{"id": f"models/{name}"} for name in names]}}
    for vendor in ("_ANTHROPIC", "_GEMINI"):
        monkeypatch.setattr(listing, vendor, fake.url.removesuffix("/v1"))
    listed = Library.open().connection.models(ModelChoice(address=fake.url, key=KEY))
    assert [(each.id, bool(each.book_micros)) for each in listed] == [(suggested, True)]
    (headers,) = fake.get_headers
    assert (headers["x-api-key"], headers["anthropic-version"]) == (KEY, "2023-06-01")


def test_a_running_ollama_is_found_only_when_asked_and_without_its_cloud_models(fake, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", fake.url.removeprefix("http://").removesuffix("/v1"))
    fake.pages = {"/v1/models": {"data": None}}
    connection = Library.open().connection
    assert connection.providers() and fake.gets == []
    assert [(server.title, server.models) for server in connection.local_servers()] == [("Ollama", [])]
    fake.pages = {"/v1/models": {"data": [{"id": "big:120b-cloud"}, {"id": "small:3b"}]}}
    assert connection.local_servers()[0].models == ["small:3b"]
    assert [model.id for model in connection.models(ModelChoice(provider="ollama"))] == ["small:3b"]


@pytest.mark.parametrize(
    ("host", "address"),
    [
        ("0.0.0.0", "http://127.0.0.1:11434/v1"),
        (":8000", "http://127.0.0.1:8000/v1"),
        ("[::]:8000", "http://[::1]:8000/v1"),
        ("https://me:secret@box.test/ollama/", "https://box.test/ollama/v1"),
        ("box:port", None),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(host, address):
    providers = Library.open(environ=os.environ | {"OLLAMA_HOST": host}).connection.providers()
    assert next(each.address for each in providers if each.id == "ollama") == address


@pytest.fixture
def init(monkeypatch):
    """Runs bare `init` as in a terminal, with these lines typed."""
    monkeypatch.setattr(setup, "_in_terminal", lambda: True)
    (app := typer.Typer()).command()(setup.init)
    return lambda *lines: CliRunner().invoke(app, [], "\n".join([*lines, ""]), catch_exceptions=False).output


def test_bare_init_asks_tests_and_keeps_the_key(fake, keyring, init):
    output = init("99", str(len(PRESETS) + 1), fake.url, KEY, "")
    assert "test passed" in output and "costs about $0.099" in output and KEY not in output
    assert (keyring(), Library.open().environment.endpoint().model) == ([KEY], MODEL)
    assert "Aborted" in init("n") and keyring() == [KEY]


def test_bare_init_offers_a_running_server_first(fake, init, monkeypatch):
    monkeypatch.setenv("LM_STUDIO_HOST", fake.url.removesuffix("/v1"))
    assert "is free" in init("", "")
    assert Library.open().connection.current().provider == "lm-studio"


def test_bare_init_without_a_keyring_names_the_variable_to_set(fake, init):
    output = init(str(len(PRESETS) + 1), fake.url, KEY, "1")
    assert Library.open().connection.current().key_variable in output
