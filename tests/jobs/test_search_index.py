import json
import sqlite3
from contextlib import ExitStack

import pytest
from support.command import Shell
from support.jobs import Desk, novel

from bookgist.jobs.search_index import SearchIndex

KEY = "The beekeeper hid the brass key under the zanzibar hive."
CHINESE = "# 燈塔\n\n## 第一章\n\n守塔人每天晚上點燈，從不間斷。\n\n## 第二章\n\n補給船帶來了煤油和麵粉。\n"


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path)
    desk.add(CHINESE)
    desk.add(f"{novel([4, 4])}\n{KEY}\n")
    return desk


def search(desk, query):
    library = desk.open()
    return SearchIndex(library.runner).search([job.record for job in library.jobs()], query, 5).passages


def test_a_passage_names_its_book_and_place(desk):
    (found,) = search(desk, 'brass" NOT keys* (words: ^-\0')
    assert (found.job, found.book, found.chapter_title) == (desk.id, "The Valley", "Chapter 2")
    assert KEY in found.quote == desk.job.book().units[found.chapter].text[found.start : found.end]
    assert [each.book for each in search(desk, "谁带来了煤油？")] == ["燈塔"]


def test_only_the_given_chapters_are_searched(desk):
    job, index = desk.job, SearchIndex(desk.library.runner)
    first, second = job.chosen_chapters()
    assert index.search_book(job.record, job.book(), [first], "brass key", 5) == []
    assert len(index.search_book(job.record, job.book(), [first, second], "brass key", 5)) == 1


def test_it_follows_a_change_of_chapters(desk):
    assert search(desk, "brass")
    desk.job.update(chapters="1").run(until="chunk")
    assert search(desk, "brass") == []


@pytest.mark.parametrize("damage", ["gone", "garbage", "cut short", "other version"])
def test_a_damaged_index_is_rebuilt(desk, damage):
    expected, file = search(desk, "brass"), desk.folder / ".search/passages.sqlite"
    if damage == "gone":
        file.unlink()
    elif damage == "other version":
        sqlite3.connect(file).executescript("PRAGMA user_version = 99; DELETE FROM passages").close()
    else:
        file.write_bytes(b"?" * 9000 if damage == "garbage" else file.read_bytes()[:9000])
    assert search(desk, "brass") == expected != []


def test_a_deleted_book_leaves_no_word_behind(desk):
    assert search(desk, "zanzibar")
    desk.library.delete(desk.id)
    assert not any(b"zanzibar" in file.read_bytes() for file in (desk.folder / ".search").iterdir())
    assert search(desk, "煤油")


def test_processes_that_race_index_a_book_once(desk):
    shell = Shell(desk.folder, {"BOOKGIST_HOME": str(desk.folder)})
    with ExitStack() as stack:
        racing = [stack.enter_context(shell.started("search", "brass", "--json")) for _ in range(3)]
        assert [len(json.loads(each.communicate()[0])["passages"]) for each in racing] == [1] * 3
    assert sqlite3.connect(desk.folder / ".search/passages.sqlite").execute(
        "SELECT count(*) FROM texts"
    ).fetchone() == (2,)
