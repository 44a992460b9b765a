import os

import pytest
import typer
from support.asking import KEY
from support.endpoint import MODEL, Error
from typer.testing import CliRunner

from bookgist.cli import setup
from bookgist.errors import BadInput, Stopped
from bookgist.jobs import Environment
from bookgist.models import PRESETS, find_endpoint

app = typer.Typer()
app.command()(setup.init)
app.command()(setup.doctor)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("OPENAI_", "BOOKGIST_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("BOOKGIST_HOME", str(tmp_path / "home"))


def run(*words):
    return CliRunner().invoke(app, words, catch_exceptions=False).output


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_gives_a_config_that_loads_and_holds_no_key(preset, monkeypatch):
    table = PRESETS[preset]
    monkeypatch.setenv(table.get("key_variable", "UNUSED"), KEY)
    address = [] if "base_url" in table else ["--base-url", "https://mine.openai.azure.com/openai/v1"]
    run("init", preset.upper(), *address, *([] if "model" in table else ["--model", "mine"]))
    endpoint = find_endpoint(Environment().config.endpoint, os.environ, None)
    assert endpoint.config.extra_body == table.get("extra_body", {})
    local = preset in ("ollama", "llama.cpp", "vllm", "lm-studio")
    assert endpoint.config.temperature == (0.2 if local else None)
    assert bool(endpoint.headers) == ("key_variable" in table)
    assert endpoint.price_assumed == (preset == "azure")
    assert KEY not in Environment().config_path.read_text()


def test_init_replaces_an_endpoint_only_when_told_and_keeps_the_rest():
    run("init", "deepseek")
    rest = '[defaults]\n# my choice\nstyle = "study"\n'
    Environment().config_path.write_text(
        f"{Environment().config_path.read_text()}[endpoint.prices]\ninput = 1\noutput = 2\n{rest}"
    )
    with pytest.raises(BadInput, match="--force"):
        run("init", "openai")
    run("init", "openai", "--force")
    assert rest in Environment().config_path.read_text()
    assert (Environment().config.endpoint.key_variable, Environment().config.endpoint.prices) == (
        "OPENAI_API_KEY",
        None,
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "Name a preset"),
        (["nope"], "no such preset"),
        (["ollama"], "--model"),
        (["azure", "--model", "m"], "--base-url"),
        (["openai", "--key-variable", KEY], "not a key"),
        (["openai", "--base-url", "https://me:secret@host.test/v1"], "password"),
    ],
)
def test_init_says_what_is_wrong_and_writes_nothing(words, message):
    with pytest.raises(BadInput, match=message):
        run("init", *words)
    assert not Environment().config_path.exists()


def test_doctor_says_what_works_and_what_a_book_takes(fake):
    fake.pages = {"/v1/models": {"data": [{"id": MODEL, "max_model_len": 4096}]}}
    fake.script = lambda r: Error(400, "bad response_format") if "response_format" in r.body else None
    run("init", "--base-url", fake.url, "--model", MODEL)
    output = run("doctor")
    for finding in ("prompt alone", "4,096 tokens", "100,000 words: about", "$0.10", "6 calls"):
        assert finding in output


def test_doctor_names_the_cause_of_a_failure(fake):
    fake.script = lambda _: Error(401)
    run("init", "--base-url", fake.url, "--model", MODEL)
    with pytest.raises(Stopped, match="needs an API key"):
        run("doctor")


def test_doctor_without_an_endpoint_says_how_to_set_one():
    assert "bookgist init" in run("doctor")
