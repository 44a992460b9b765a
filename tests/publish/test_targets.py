import os
import re
from pathlib import Path

import pytest
from standardwebhooks import Webhook
from support.jobs import Desk, novel
from support.sites import PASSWORD, SECRET

from bookgist.errors import BadInput
from bookgist.publish import checked_target


def stored(desk):
    return b"".join(path.read_bytes() for path in desk.folder.rglob("*") if path.is_file()).decode()


def test_wordpress_gets_one_tagged_post_that_later_revisions_replace(desk, blog):
    target = f"wordpress:{blog.url}"
    link = desk.publish(target).link
    (post,) = blog.posts.values()
    first = post["content"]
    assert (post["status"], post["link"], post["slug"]) == ("publish", link, "the-valley-en")
    assert post["tags"]
    assert "publish" in desk.resume().restored

    assert desk.summarize(publish=target, style="study").ticket.subject["replaces"] == link
    assert post["content"] == first
    desk.approve()
    assert post["content"] != first
    desk.publish(target)  # going back is a new action, with a ticket of its own
    assert post["content"] == first
    desk.publish(target, novel([3, 3]))  # a corrected edition
    assert len(blog.posts) == 1
    assert PASSWORD not in stored(desk)


def test_another_data_folder_finds_the_post_by_its_slug(desk, blog, tmp_path, fake):
    link, other = desk.publish(f"wordpress:{blog.url}").link, Desk(tmp_path / "other", fake)
    assert other.publish(f"wordpress:{blog.url}", style="study").ticket.subject["replaces"] == link
    assert len(blog.posts) == 1


def test_someone_elses_post_with_the_same_slug_is_left_alone(desk, blog):
    theirs = {"id": 900, "slug": "the-valley-en", "status": "publish", "content": {"raw": "Theirs"}}
    blog.posts[900] = dict(theirs)
    assert "--slug" in desk.publish(f"wordpress:{blog.url}").message
    assert desk.publish(f"wordpress:{blog.url}", slug="ours").status == "completed"
    assert blog.posts[900] == theirs


def test_a_post_deleted_on_the_site_comes_back_only_with_a_new_approval(desk, blog):
    desk.publish(f"wordpress:{blog.url}")
    blog.posts.clear()
    desk.resume()
    assert not blog.posts
    desk.publish(f"wordpress:{blog.url}", style="study")
    assert len(blog.visible) == 1


def test_book_text_is_neither_markup_nor_shortcode_on_wordpress(desk, blog):
    desk.publish(f"wordpress:{blog.url}", novel().replace("Chapter 2", r"[gallery] \<b> https://a.example/v"))
    content = blog.visible[0]["content"]["raw"]
    assert "&#91;gallery] &lt;b&gt; https&#58;//a.example/v" in content
    assert "[gallery]" not in content


def test_a_folder_gets_front_matter_and_keeps_what_was_edited_there(desk, tmp_path):
    target = f"folder:{tmp_path}/vault"
    note = Path(desk.publish(target).link)
    assert re.match(r'---\nbookgist: ".*"\ntitle: "The Valley – Summary"\n', note.read_text())
    note.write_bytes(first := note.read_bytes().replace(b"\n", b"\r\n"))
    assert desk.publish(target, style="study").status == "completed"
    assert note.read_bytes() != first

    note.write_text(edited := note.read_text() + "My thought.")
    assert "edited" in desk.publish(target, style="technical").message
    assert note.read_text() == edited
    note.rename(note.with_name("mine.md"))
    assert desk.resume().status == "completed"


def test_a_webhook_is_signed_and_is_sent_again_only_when_a_person_says_so(desk, receiver):
    receiver.reply = None
    assert desk.publish(f"webhook:{receiver.url}").cause == "unknown"
    receiver.reply = 200, {}
    assert (desk.resume().cause, len(receiver.received)) == ("unknown", 1)
    desk.job.review.settle(published=False)
    assert desk.resume().status == "completed"
    (first, body), (second, again) = receiver.received
    assert Webhook(SECRET).verify(again, second)["data"]["report"]["title"] == "The Valley"
    assert body == again
    assert f'"{first["webhook-id"]}"' == second["Idempotency-Key"] == f'"{second["webhook-id"]}"'
    assert SECRET not in stored(desk)


def test_a_person_can_say_that_a_webhook_arrived(desk, receiver):
    receiver.reply = 502, {}
    desk.publish(f"webhook:{receiver.url}")
    desk.job.review.settle(published=True)
    assert (desk.resume().status, len(receiver.received)) == ("completed", 1)
    with pytest.raises(BadInput, match="no post whose outcome is unknown"):
        desk.job.review.settle(published=False)


def test_a_webhook_that_declined_needs_no_person(desk, receiver):
    receiver.reply = 404, {}
    assert desk.publish(f"webhook:{receiver.url}").cause == "target"
    receiver.reply = 200, {}
    assert desk.resume().status == "completed"


def test_a_secret_url_stays_out_of_the_files_and_cannot_change_after_approval(desk, receiver, monkeypatch):
    monkeypatch.setenv("HOOK", f"{receiver.url}/?token=hush-hush")
    desk.summarize(publish="webhook:env:HOOK")
    monkeypatch.setenv("HOOK", f"{receiver.url}/elsewhere")
    assert (desk.approve().cause, receiver.received) == ("target", [])
    monkeypatch.setenv("HOOK", f"{receiver.url}/?token=hush-hush")
    assert desk.resume().status == "completed"
    assert "hush-hush" not in stored(desk)


@pytest.mark.parametrize(
    ("target", "said"),
    [
        ("blog:https://a.example", "takes wordpress:URL"),
        ("wordpress:a.example", "starts with https"),
        ("wordpress:http://a.example", "in the clear"),
        ("wordpress:https://me:word@a.example", "plain address"),
        ("webhook:https://a.example/?token=1", "env:NAME"),
    ],
)
def test_a_target_that_would_fail_or_leak_is_refused_at_once(target, said):
    with pytest.raises(BadInput, match=said):
        checked_target(target, os.environ)
