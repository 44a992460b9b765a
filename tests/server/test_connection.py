from concurrent.futures import ThreadPoolExecutor

import pytest
from support.command import wait_until
from support.endpoint import MODEL, FakeEndpoint, Hang
from support.jobs import novel
from support.server import KEY, refusal, serving

from bookgist import Library
from bookgist.server.access import Access
from bookgist.server.services import Services
from bookgist.server.targets import Targets

CHANGES = [("PUT", ""), ("DELETE", ""), ("POST", "/models"), ("POST", "/local-servers")]


def test_a_connected_model_is_used_at_once_and_a_key_in_memory_shows_nowhere(tmp_path, fake):
    with serving(tmp_path, "--jobs", 1, OPENAI_API_KEY="another-program's") as server:
        first, second = (server.upload(novel([n, 1]), outputs=["summary"]) for n in (1, 2))
        assert server.post(f"jobs/{first}/estimate")["model"] is None  # The child processes are running now.
        choice = {"address": fake.url, "model": MODEL, "key": KEY}
        answers = [server.http.put("/api/connection", json=choice)]
        assert answers[0].json()["key"] == "memory"
        assert server.status(first)["model"] is None  # A book moves only when someone says so.

        # A page that was opened before the change still shows another endpoint or model, and its price.
        now = server.post(f"jobs/{first}/estimate", writer="current")
        priced = {"endpoint": now["endpoint"], "model": now["model"]}
        for earlier in ({"endpoint": "the one before"}, {"model": "a cheaper one"}):
            body = {"writer": "current", "priced": priced | earlier}
            assert refusal(server.http.post(f"/api/jobs/{first}/start", json=body)) == (409, "endpoint")
        assert (server.status(first)["model"], len(fake.requests)) == (None, 1)

        # A running job and a queued one keep their model and key when the connection changes.
        fake.script = lambda _: Hang()
        for job in (first, second):
            server.post(f"jobs/{job}/start", writer="current", priced=priced)
        wait_until(lambda: any(server.status(job)["queued"] for job in (first, second)))
        with FakeEndpoint() as other:
            assert server.http.put("/api/connection", json={"address": other.url, "model": MODEL}).is_success
            refused = server.http.post(f"/api/jobs/{first}/start")
            fake.release()
            assert [server.settled(job)["status"] for job in (first, second)] == ["completed"] * 2
        assert refusal(refused) == (409, "endpoint") and len(other.requests) == 1
        assert {request.headers["authorization"] for request in fake.requests} == {f"Bearer {KEY}"}

        answers.append(server.http.put("/api/connection", json=choice))
        answers.append(server.http.put("/api/connection", json=choice | {"key": [KEY]}))
        answers += [server.http.get(f"/api/{path}") for path in ("connection", "server", f"jobs/{first}")]
        assert not any(KEY in answer.text for answer in answers)
        assert not any(KEY.encode() in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())

        for method, path in CHANGES:
            response = server.http.request(
                method, f"/api/connection{path}", json=choice, headers={"Origin": "http://other.test"}
            )
            assert refusal(response) == (403, "foreign_origin")
        assert server.http.delete("/api/connection").is_success
        assert server.get("server")["model"] is None

        # A test that hangs does not keep the server from stopping.
        with FakeEndpoint(lambda _: Hang()) as slow, ThreadPoolExecutor(1) as pool:
            pool.submit(server.http.put, "/api/connection", json={"address": slow.url, "model": MODEL})
            wait_until(lambda: slow.requests)
            server.process.terminate()
            assert server.process.wait(60) == 0


def test_a_server_whose_model_is_fixed_refuses_every_change(server, fake):
    info = server.get("connection")
    assert (info["current"], info["providers"], info["shared"]) == (None, [], True)
    for method, path in CHANGES:
        choice = {"address": fake.url, "model": MODEL}
        assert refusal(server.http.request(method, f"/api/connection{path}", json=choice)) == (
            403,
            "fixed_model",
        )
    assert fake.requests == fake.gets == []


@pytest.mark.parametrize(
    ("hosts", "any_address", "environ", "allowed"),
    [
        (["127.0.0.1", "localhost"], False, {"OPENAI_API_KEY": KEY}, True),
        (["0.0.0.0"], True, {}, False),
        (["127.0.0.1", "books.test"], False, {}, False),
        (["127.0.0.1"], False, {"OPENAI_BASE_URL": "http://models.test/v1"}, False),
        (["127.0.0.1"], False, {"OPENAI_API_KEY": KEY, "BOOKGIST_MODEL": "m"}, False),
    ],
)
def test_only_a_private_server_with_no_endpoint_from_its_environment_can_connect(
    tmp_path, hosts, any_address, environ, allowed
):
    library = Library.open(tmp_path, environ=environ)
    services = Services(library, Access("token", hosts, any_address), Targets(library.environment, ()), 1)
    assert services.can_connect == allowed
