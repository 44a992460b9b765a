"""`bookgist mcp`, through the SDK's own client."""

import asyncio
import os
import sys

import pytest
from mcp import Client, StdioServerParameters
from support.command import wait_until
from support.endpoint import Hang
from support.jobs import Desk, novel

from bookgist.mcp_server import create_server

KEY = "The beekeeper hid the brass key under the third hive."


class Refused(Exception):
    pass


def call(server, tool, **arguments):
    async def run():
        async with Client(server) as client:
            return await client.call_tool(tool, arguments)

    if (result := asyncio.run(run())).is_error:
        raise Refused(result.content[0].text)
    return result.structured_content


def finished(server):
    wait_until(lambda: call(server, "get_status", book="valley")["status"] != "running")
    return call(server, "get_status", book="valley")


def test_the_command_lets_an_assistant_list_search_and_read(tmp_path):
    Desk(tmp_path).summarize(f"{novel()}\n{KEY}\n", outputs="chapters")
    environ = os.environ | {"BOOKGIST_HOME": str(tmp_path)}
    command = StdioServerParameters(command=sys.executable, args=["-m", "bookgist", "mcp"], env=environ)

    async def converse():
        async with Client(command) as client:

            async def use(tool, **arguments):
                return (await client.call_tool(tool, arguments)).structured_content

            tools = (await client.list_tools()).tools
            assert {t.name for t in tools if not t.annotations.read_only_hint} == {"add_book", "start_job"}
            assert [book["title"] for book in (await use("list_books"))["books"]] == ["The Valley"]
            (found,) = (await use("search_books", query="brass key"))["passages"]
            place = {"book": found["book"], "chapter": found["chapter"]}
            assert KEY in (await use("read_chapter", **place, start=found["start"]))["text"]
            (chapter,) = (await use("read_report", **place, section="chapters"))["chapters"]
            assert chapter["summary"]
            assert (await use("get_contents", book="valley"))["chapters"][found["chapter"]][
                "title"
            ] == "Chapter 3"

    asyncio.run(converse())


def test_runs_stay_within_the_budget(tmp_path, fake):
    (books := tmp_path / "books").mkdir()
    (books / "valley.md").write_text(novel())
    server = create_server(Desk(tmp_path / "home", fake).library, 1, [books])
    assert call(server, "add_book", path=str(books / "valley.md"))["estimate"]["calls"]
    with pytest.raises(Refused, match=r"Only \$1 "):
        call(server, "start_job", book="valley", max_cost=2)
    call(server, "start_job", book="valley", max_cost=0)
    assert (finished(server)["status"], fake.requests) == ("stopped", [])

    fake.script = lambda _: Hang()
    call(server, "start_job", book="valley", max_cost=0.75)
    with pytest.raises(Refused, match=r"Only \$0.25 "):
        call(server, "start_job", book="valley", max_cost=0.5)
    fake.script = None
    fake.release()
    done = finished(server)
    assert done["status"] == "completed"
    with pytest.raises(Refused, match=rf"Only \${1 - done['usage']['cost_micros'] / 1e6:g} "):
        call(server, "start_job", book="valley", max_cost=1)


def test_books_come_only_from_the_allowed_folders(tmp_path):
    (books := tmp_path / "books").mkdir()
    (tmp_path / "diary.md").write_text(novel())
    (books / "link.md").symlink_to(tmp_path / "diary.md")
    server = create_server(Desk(tmp_path / "home").library, 0, [books])
    for path in (books / "../diary.md", books / "link.md"):
        with pytest.raises(Refused, match="--folder"):
            call(server, "add_book", path=str(path))


def test_an_approved_job_is_not_published(tmp_path):
    desk, site = Desk(tmp_path / "home"), tmp_path / "site"
    site.mkdir()
    assert desk.summarize(publish=f"folder:{site}", outputs="chapters").status == "waiting"
    desk.job.review.decide(True, "editor")
    with pytest.raises(Refused, match="only the user"):
        call(create_server(desk.library, 1), "start_job", book="valley", max_cost=1)
    assert not list(site.iterdir())
    desk.resume()
    assert list(site.iterdir())
