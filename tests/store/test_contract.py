"""What the engine may assume of any store."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.services import store_settings

from bookgist.store import FolderStore, get_each


@pytest.fixture(params=["folder", "s3"])
def store(request, tmp_path):
    if request.param == "folder":
        return FolderStore(tmp_path / "data")
    settings = store_settings()
    from bookgist.store.s3 import S3Store

    return S3Store.at(settings["BOOKGIST_STORE"], settings)


def test_what_is_put_can_be_got_listed_and_deleted(store):
    assert store.get("a/b/c") is None
    assert list(store.list("a")) == []
    for key in ("a/b/c", "a/d", "ab/e"):
        store.put(key, b"old")
    store.put("a/d", b"newer")
    assert store.get("a/d") == b"newer"
    assert sorted((entry.key, entry.size) for entry in store.list("a")) == [("a/b/c", 3), ("a/d", 5)]
    assert all(abs(entry.modified - time.time()) < 120 for entry in store.list("a"))
    store.delete("a/d")
    store.delete("a/d")
    assert store.get("a/d") is None
    assert sorted(entry.key for entry in store.list("")) == ["a/b/c", "ab/e"]


@pytest.mark.parametrize("size", [0, 12_000_000])
def test_a_value_may_be_empty_or_large(store, size):
    store.put("put", b"x" * size)
    assert store.put_new("new", b"x" * size)
    assert not store.put_new("new", b"other")
    assert store.get("put") == store.get("new") == b"x" * size


def test_a_race_to_write_has_one_winner(store):
    racers = 16 if isinstance(store, FolderStore) else 4  # SeaweedFS makes each loser wait for seconds
    with ThreadPoolExecutor(racers) as pool:
        won = list(pool.map(lambda n: store.put_new("key", bytes([n])), range(racers)))
        equal = list(pool.map(lambda _: store.put_new("other", b"the same"), range(racers)))
    assert won.count(True) == equal.count(True) == 1
    assert store.get("key") == bytes([won.index(True)])
    assert sorted(entry.key for entry in store.list("")) == ["key", "other"]


def test_a_deleted_key_is_new_again(store):
    store.put("key", b"first")
    store.delete("key")
    assert store.put_new("key", b"second")


def test_many_keys_come_back_in_order(store):
    for number in range(0, 60, 2):
        store.put(f"n/{number}", bytes([number]))
    found = get_each(store, (f"n/{number}" for number in range(60)))
    assert list(found) == [None if number % 2 else bytes([number]) for number in range(60)]


@pytest.mark.parametrize("key", ["../outside", "a/../../outside", "a\\b", "c:/x"])
def test_a_key_cannot_leave_the_store(store, key):
    with pytest.raises(ValueError, match="not a store key"):
        store.put(key, b"")
