import json
import signal

import pytest
from support.command import Shell, wait_until
from support.endpoint import Content, Hang
from support.jobs import bought_twice, is_read, novel

QUICK = ("--format", "md", "--out", "out")


def book(word):
    return novel([2, 2]).replace("The ", f"The {word} ")


@pytest.fixture
def shell(tmp_path, fake):
    for name, word in {"one.md": "first", "two.MD": "second", "deep/One.txt": "third"}.items():
        (path := tmp_path / "shelf" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(book(word))
    return Shell(tmp_path, fake.environ)


def test_every_book_of_a_folder_gets_its_own_report_whatever_else_is_there(shell, fake):
    shelf = shell.folder / "shelf"
    (shelf / "z-copy.md").write_text(book("first"))
    (shelf / "broken.pdf").write_text("Not found")
    (shelf / "cover.jpg").write_bytes(b"\xff\xd8\xff")
    (shelf / ".draft.md").write_text(book("hidden"))
    result = shell.run("summarize", "shelf", *QUICK, "--json", exits=2)
    books = {each["file"]: each for each in json.loads(result.stdout)}
    assert {name: each["status"] for name, each in books.items()} == {
        "shelf/broken.pdf": "refused",
        "shelf/one.md": "completed",
        "shelf/two.MD": "completed",
        "shelf/deep/One.txt": "completed",
    }
    folders = {
        f"one-{books['shelf/one.md']['job'][:8]}",
        f"One-{books['shelf/deep/One.txt']['job'][:8]}",
        "two",
    }
    assert {path.parent.name for path in shell.folder.glob("out/*/report.md")} == folders
    assert "second" in (shell.folder / "out/two/report.md").read_text()
    for expected in ("cover.jpg", "z-copy.md is the same book as shelf/one.md", "damaged"):
        assert expected in result.stderr
    assert result.stderr.index("3 books, ") < result.stderr.index("[1/3]")
    assert sum(each["usage"]["calls"] for each in books.values() if each["job"]) == len(fake.answered)


def test_running_it_again_buys_nothing_and_takes_no_report_for_a_book(shell, fake):
    command = ("summarize", "shelf", "--format", "md,html", "--out", "shelf")
    first, calls = shell.run(*command).stdout, len(fake.requests)
    (shell.folder / "shelf/two/report.html").write_text("<p>My own notes on the book.</p>")
    assert shell.run(*command).stdout == first
    assert len(fake.requests) == calls


def test_a_deleted_jobs_report_is_not_taken_for_a_book(shell):
    command = ("summarize", "shelf/deep", "--format", "md,json", "--out", "shelf/deep")
    (first,) = shell.json(*command)
    shell.run("delete", first["job"])
    assert [each["file"] for each in shell.json(*command)] == [first["file"]]


def test_a_later_book_of_the_same_name_does_not_silently_replace_a_report(shell):
    (shell.folder / "later").mkdir()
    (shell.folder / "later/One.txt").write_text(book("fourth"))
    (shell.folder / "later/more").symlink_to(shell.folder / "shelf")
    (earlier,) = shell.json("summarize", "shelf/deep", *QUICK)
    assert "later/more, a link" in shell.run("summarize", "later", *QUICK).stderr
    reports = [path.read_text() for path in sorted(shell.folder.glob("out/*/report.md"))]
    assert [("third" in text, "fourth" in text) for text in reports] == [(True, False), (False, True)]
    alone = shell.run("summarize", "later/One.txt", "--format", "md", "--out", "out/One")
    assert f"export {earlier['job']}" in alone.stderr


def test_the_exit_code_is_the_worst_and_concurrency_bounds_the_whole_batch(shell, fake):
    with (shell.folder / "shelf/two.MD").open("a") as file:
        file.write("\n## Chapter 3\n\nThe smuggler hid the kettles under the old barn.\n")
    fake.script = lambda request: (
        Content(None, message={"refusal": "No."}) if is_read(request) and "smuggler" in request.user else None
    )
    books = shell.json("summarize", "shelf/one.md", "shelf/two.MD", *QUICK, "--concurrency", 1, exits=5)
    assert [each["status"] for each in books] == ["completed", "incomplete"]
    assert max(request.crowd for request in fake.requests) == 1


def test_ctrl_c_stops_the_batch_and_the_same_command_goes_on(shell, fake):
    fake.script = lambda request: Hang() if request.number == 4 else None
    with shell.started("summarize", "shelf", *QUICK, "--concurrency", 1, "--json") as process:
        wait_until(lambda: len(fake.requests) == 4)
        process.send_signal(signal.SIGINT)
        next(line for line in process.stderr if "waiting for 1 call" in line)
        fake.release()
        printed, _ = process.communicate(timeout=30)
    assert process.returncode == 3
    assert [each["status"] for each in json.loads(printed)] == ["cancelled", "new", "new"]
    shell.run("summarize", "shelf", *QUICK)
    assert not bought_twice(fake)


def test_a_folder_without_books_is_refused(shell):
    (shell.folder / "bare").mkdir()
    assert "bare: there is no book" in shell.run("summarize", "bare", exits=2).stderr


def test_half_a_cluster_is_refused(shell):
    shell.environ["BOOKGIST_STORE"] = "s3://books/library"
    assert "Set both" in shell.run("list", exits=2).stderr
