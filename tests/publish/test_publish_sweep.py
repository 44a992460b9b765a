"""A fault at every write and every request from export to publish leaves exactly one post."""

import itertools
import shutil
from contextlib import suppress

import pytest
from support.faults import Crash, FaultyStore
from support.jobs import Desk

from bookgist.errors import Stopped


def copy_of(desk, folder, store=None):
    shutil.copytree(desk.folder, folder, dirs_exist_ok=True)
    copy = Desk(folder, desk.fake, store)
    copy.id = desk.id
    return copy


def go_through(desk):
    found = desk.resume()
    return desk.approve() if found.status == "waiting" else found


@pytest.mark.parametrize(
    ("kind", "mode"),
    [("wordpress", "crash"), ("wordpress", "once"), ("webhook", "crash"), ("folder", "lasting")],
)
def test_a_fault_at_any_write_gives_one_post(desk, tmp_path, blog, receiver, kind, mode):
    vault = tmp_path / "vault"
    address, posts = {
        "wordpress": (blog.url, lambda: blog.posts),
        "webhook": (receiver.url, lambda: receiver.received),
        "folder": (vault, lambda: list(vault.glob("*"))),
    }[kind]
    # Each step that a run restores is one more write, so the report has few outputs.
    desk.summarize(publish=f"{kind}:{address}", outputs="chapters", request={"until": "export"})
    for nth in itertools.count(1):
        blog.posts, receiver.received = {}, []
        shutil.rmtree(vault, ignore_errors=True)
        store = FaultyStore(tmp_path / str(nth), nth, mode)
        with suppress(Crash, Stopped):
            go_through(copy_of(desk, store.root, store))
        mending = Desk(store.root, desk.fake)
        mending.id = desk.id
        if (found := go_through(mending)).cause == "unknown" and kind == "webhook":
            mending.job.review.settle(published=bool(posts()))
            found = mending.resume()
        assert (found.status, len(posts()), len(blog.visible)) == ("completed", 1, kind == "wordpress")
        assert len(list(store.root.glob("jobs/*/tickets/*/ticket.json"))) == 1
        if not store.met:
            break
    assert nth > 15


@pytest.mark.parametrize("trouble", ["lost", "down"])
@pytest.mark.parametrize("lasting", [False, True])
def test_trouble_at_any_request_gives_one_post(desk, tmp_path, blog, trouble, lasting):
    desk.summarize(publish=f"wordpress:{blog.url}", outputs="chapters")
    for nth in itertools.count(1):
        blog.posts, blog.requests = {}, 0
        blog.trouble = lambda number, nth=nth: (
            trouble if number == nth or (lasting and number > nth) else None
        )
        (copy := copy_of(desk, tmp_path / str(nth))).approve()
        if blog.requests < nth:
            break
        blog.trouble = lambda _: None
        assert (copy.resume().status, len(blog.posts), len(blog.visible)) == ("completed", 1, 1)
    assert nth > 4


def test_a_frozen_run_that_wakes_after_a_takeover_shows_no_second_post(desk, tmp_path, blog):
    desk.summarize(publish=f"wordpress:{blog.url}")
    other = Desk(tmp_path / "other locks", desk.fake, desk.store)
    other.id = desk.id

    def freeze_at_the_draft(_):
        blog.on_save = lambda _: None
        assert other.resume().status == "completed"
        blog.requests += 1

    blog.on_save = freeze_at_the_draft
    desk.approve()
    assert sorted(post["status"] for post in blog.posts.values()) == ["draft", "publish"]
    assert desk.resume().status == "completed"
