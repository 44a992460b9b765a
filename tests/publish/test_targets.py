import html
import json
import os
import re
import shutil
from pathlib import Path

import pytest
from standardwebhooks import Webhook
from support.command import wait_until
from support.endpoint import Error
from support.jobs import Desk, novel, paragraph
from support.sites import PASSWORD, SECRET, VerifyingReceiver, serving

from bookgist.errors import BadInput, Stopped
from bookgist.publish import checked_target
from bookgist.publish.post import PostRef
from bookgist.publish.wordpress import WordPressPublisher

UNTITLED = novel().removeprefix("# The Valley\n\n"), novel([3, 3]).removeprefix("# The Valley\n\n")


@pytest.fixture
def desk(tmp_path):
    """The offline engine is quicker, and these tests are not about the report."""
    return Desk(tmp_path / "data")


def shown(found):
    return [(post.state, post.revision) for post in found.posts]


def stored(desk):
    return b"".join(path.read_bytes() for path in desk.folder.rglob("*") if path.is_file()).decode()


def test_wordpress_gets_one_tagged_post_that_later_revisions_replace(tmp_path, fake, blog):
    desk, target = Desk(tmp_path / "data", fake), f"wordpress:{blog.url}"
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
    assert desk.status.ticket.replaces_book is None
    earlier = desk.job
    assert desk.publish(target, novel([3, 3])).ticket.replaces_book == "The Valley (book.md)"  # a new edition
    assert [(post.revision, post.other_book) for post in earlier.posts.all()] == [
        (None, "The Valley (book.md)")
    ]
    assert len(blog.posts) == 1
    assert PASSWORD not in stored(desk)


@pytest.mark.parametrize("slug", ["the-valley-en", "renamed-by-its-owner"])
def test_another_data_folder_finds_the_post(desk, blog, tmp_path, slug):
    link, other = desk.publish(f"wordpress:{blog.url}").link, Desk(tmp_path / "other")
    blog.visible[0]["slug"] = slug
    assert other.publish(f"wordpress:{blog.url}", style="study").ticket.subject["replaces"] == link
    assert len(blog.posts) == 1


def test_a_post_that_appears_after_the_ticket_opened_needs_a_new_review(desk, blog, tmp_path):
    desk.summarize(publish=(target := f"wordpress:{blog.url}"))
    link = Desk(tmp_path / "other").publish(target, novel([3, 3])).link
    theirs = blog.visible[0]["content"]
    assert (desk.approve().cause, blog.visible[0]["content"]) == ("changed", theirs)
    desk.job.review.reopen()
    assert desk.resume().ticket.replaces == link
    assert (desk.approve().status, len(blog.posts)) == ("completed", 1)


def test_someone_elses_post_with_the_same_slug_is_left_alone(desk, blog):
    theirs = {"id": 900, "slug": "the-valley-en", "status": "publish", "content": {"raw": "Theirs"}}
    blog.posts[900] = dict(theirs)
    found = desk.publish(f"wordpress:{blog.url}")
    assert (found.cause, "--slug" in found.message, found.posts) == ("slug", True, [])
    assert desk.publish(f"wordpress:{blog.url}", slug="ours").status == "completed"
    assert blog.posts[900] == theirs


def test_a_post_deleted_on_the_site_comes_back_only_with_a_new_approval(desk, blog):
    desk.publish(f"wordpress:{blog.url}")
    blog.posts.clear()
    found = desk.resume()
    assert (shown(found), found.link, blog.posts) == ([("missing", None)], None, {})
    desk.job.review.reopen()
    assert desk.resume().ticket.replaces is None
    assert (shown(desk.approve()), len(blog.visible)) == ([("public", found.revision)], 1)


@pytest.mark.parametrize("removed", [True, False])
def test_a_book_that_is_deleted_and_added_again_trusts_no_old_receipt(desk, tmp_path, removed):
    first = desk.publish(target := f"folder:{tmp_path}/vault")
    if removed:
        Path(first.link).unlink()
    desk.library.delete(desk.id)
    (post,) = desk.publish(target).posts
    assert list((tmp_path / "vault").iterdir()) == [Path(post.link)]
    assert (post.since > first.posts[0].since) == removed


@pytest.mark.parametrize(
    ("change", "state"),
    [({"status": "private"}, "private"), ({"status": "draft"}, "draft"), ({"password": "open"}, "protected")],
)
def test_an_update_keeps_what_the_owner_set_on_the_site(desk, blog, change, state):
    first = desk.publish(target := f"wordpress:{blog.url}")
    (post,) = blog.posts.values()
    post.update(change := change | {"tags": [99], "slug": "theirs"})
    assert shown(desk.status) == [("public", first.revision)]
    assert [each.state for each in desk.job.posts.check()] == [state]
    content, second = post["content"], desk.publish(target, style="study")
    assert (second.ticket.post_state, shown(second)) == (state, [(state, second.revision)])
    assert post["content"] != content
    assert post == post | change


def test_a_post_leaves_the_trash_only_if_the_ticket_said_so(desk, blog):
    desk.publish(target := f"wordpress:{blog.url}")
    (post,) = blog.posts.values()
    desk.summarize(publish=target, style="study")
    post["status"] = "trash"
    assert (desk.approve().cause, post["status"]) == ("changed", "trash")
    assert desk.publish(target, style="technical").ticket.post_state == "trash"
    assert (list(blog.posts.values()), post["status"]) == ([post], "publish")


def test_a_check_shows_what_became_of_a_send_once_it_can_no_longer_arrive(desk, blog, monkeypatch):
    first = desk.publish(target := f"wordpress:{blog.url}")
    blog.on_save = lambda _: "down"
    monkeypatch.setattr(WordPressPublisher, "settling_seconds", 1000)
    second = desk.publish(target, style="study")
    assert shown(second) == [("unknown", second.revision)]
    monkeypatch.setattr(WordPressPublisher, "settling_seconds", 0)
    assert [(post.state, post.revision) for post in desk.job.posts.check()] == [("public", first.revision)]


def test_a_site_is_asked_whatever_a_person_says(desk, blog):
    blog.on_save = lambda _: "lost"  # Only the draft is made.
    found = desk.publish(target := f"wordpress:{blog.url}")
    assert (found.cause, shown(found), blog.visible) == ("unknown", [("unfinished", None)], [])
    blog.on_save = lambda _: None
    desk.job.review.settle(published=True)
    assert (desk.resume().status, len(blog.posts), len(blog.visible)) == ("completed", 1, 1)

    old, blog.on_save = blog.visible[0]["content"], lambda _: "down"  # An update is not saved.
    assert desk.publish(target, style="study").cause == "unknown"
    blog.on_save = lambda _: None
    desk.job.review.settle(published=True)
    assert shown(found := desk.resume()) == [("public", found.revision)]
    assert blog.visible[0]["content"] != old


def test_an_outcome_stays_unknown_while_the_site_is_down(desk, blog):
    blog.trouble = lambda _: "down" if blog.visible else None
    blog.on_save = lambda fields: fields["status"] == "publish" and "lost"
    desk.publish(f"wordpress:{blog.url}")
    desk.job.review.settle(published=False)
    found = desk.resume()
    assert (found.cause, shown(found), len(blog.visible)) == ("unknown", [("unknown", found.revision)], 1)
    with pytest.raises(Stopped, match="503"):
        desk.job.posts.check()
    blog.trouble = lambda _: None
    assert shown(desk.resume()) == [("public", found.revision)]


def test_a_rejected_version_shows_what_is_still_live(desk, tmp_path):
    first = desk.publish(target := f"folder:{tmp_path}/vault")
    desk.summarize(publish=target, style="study")
    (post,) = desk.job.review.reject().posts
    assert (post.revision, post.link, post.since) == (first.revision, first.link, first.posts[0].since)


def test_two_books_with_one_file_name_and_no_title_get_two_posts(desk, blog, tmp_path):
    target = f"wordpress:{blog.url}"
    desk.publish(target, UNTITLED[0])
    desk.publish(target, UNTITLED[0], style="study")
    assert Desk(tmp_path / "other").publish(target, UNTITLED[1]).ticket.replaces is None
    assert len(blog.visible) == 2


def test_a_title_that_equals_the_file_name_is_still_the_books_own(desk, blog):
    for text in UNTITLED:
        desk.publish(f"wordpress:{blog.url}", f"# book\n\n{text}")
    assert len(blog.posts) == 1


def test_a_new_title_keeps_the_post(desk, blog):
    desk.publish(f"wordpress:{blog.url}")
    assert desk.job.edit.title("The Dale").run().ticket.replaces
    desk.approve()
    assert [post["title"] for post in blog.posts.values()] == ["The Dale – Highlights"]


@pytest.mark.parametrize("text", [novel(), UNTITLED[0]], ids=["titled", "untitled"])
def test_a_retitled_book_that_is_deleted_and_added_again_keeps_its_post(desk, blog, text):
    desk.publish(target := f"wordpress:{blog.url}", text)
    desk.library.delete(desk.id)
    assert desk.add(text, publish=target).edit.title("The Dale").run().ticket.replaces
    assert (desk.approve().status, len(blog.posts)) == ("completed", 1)


def test_a_new_title_gets_a_book_out_of_a_slug_clash(desk, blog):
    blog.posts[900] = {"id": 900, "slug": "the-valley-en", "status": "publish", "content": {"raw": "Theirs"}}
    assert desk.publish(f"wordpress:{blog.url}").cause == "slug"
    assert desk.job.edit.title("The Dale").run().ticket.slug == "the-dale-en"


def test_a_new_title_keeps_its_approval_when_an_earlier_send_did_not_arrive(desk, receiver):
    receiver.reply = None
    desk.publish(f"webhook:{receiver.url}")
    receiver.reply = 200, {}
    desk.job.edit.title("The Dale").run()
    desk.approve()
    desk.job.review.settle(published=False)
    assert desk.resume().status == "completed"


def test_a_ticket_names_another_book_whose_send_may_still_arrive(desk, blog):
    blog.on_save = lambda _: "down"
    desk.publish(target := f"wordpress:{blog.url}")
    assert desk.summarize(novel([3, 3]), publish=target).ticket.replaces_book == "The Valley (book.md)"


def test_a_ticket_names_the_book_that_the_site_shows_after_an_unanswered_send(desk, blog):
    desk.publish(target := f"wordpress:{blog.url}")
    blog.on_save = lambda _: "down"
    desk.publish(target, novel([3, 3]))
    assert desk.summarize(novel([3, 3]), publish=target, style="study").ticket.replaces_book


def test_a_report_whose_gap_was_filled_is_not_said_to_be_published(tmp_path, fake):
    desk = Desk(tmp_path / "data", fake)
    fake.script = lambda r: Error(400, "Filtered.", "content_filter") if paragraph("1.0") in r.prose else None
    first = desk.publish(f"folder:{tmp_path}/vault")
    assert shown(first) == [("saved", first.revision)]
    fake.script = None
    found = desk.resume()
    assert (found.status, found.revision, shown(found)) == ("waiting", first.revision, [("saved", None)])
    assert found.posts[0].earlier_text
    assert shown(desk.approve()) == [("saved", first.revision)]


@pytest.mark.parametrize("records", ["kept", "lost"])
def test_a_post_that_the_first_release_named_after_a_file_is_still_found(desk, blog, monkeypatch, records):
    target, for_book = f"wordpress:{blog.url}", PostRef.for_book
    with monkeypatch.context() as released:
        released.setattr(PostRef, "for_book", lambda target, report, job=None: for_book(target, report))
        desk.publish(target, UNTITLED[0])
    if records == "lost":
        shutil.rmtree(desk.folder)
        desk.publish(target, UNTITLED[0])
    desk.publish(target, UNTITLED[0], style="study")
    assert [post["slug"] for post in blog.posts.values()] == ["book-en"]
    desk.publish(target, UNTITLED[1])
    assert len(blog.visible) == 2


def test_a_draft_that_the_first_release_left_is_published(desk, blog):
    blog.on_save = lambda _: "lost"
    desk.publish(f"wordpress:{blog.url}")
    (draft,), (path,) = blog.posts.values(), desk.folder.glob("posts/*/1/intent.json")
    intent = json.loads(path.read_text())
    intent["key"] = intent["request"].pop("ticket")
    path.write_text(json.dumps(intent))
    draft["content"]["raw"] = draft["content"]["raw"].replace("unfinished", intent["request"]["text"])
    blog.on_save = lambda _: None
    assert (desk.resume().status, blog.visible) == ("completed", [draft])


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ((400, {"code": "rest_invalid_param"}), "Authorization header"),
        ((403, {"code": "rest_forbidden", "message": "Not &quot;you&quot;."}), 'Forbidden: Not "you".'),
        ((404, "<html>"), "404 Not Found."),
    ],
)
def test_a_refusal_by_wordpress_is_explained(desk, receiver, reply, said):
    receiver.reply = reply
    found = desk.publish(f"wordpress:{receiver.url}")
    assert (found.cause, said in found.message) == ("target", True)


@pytest.fixture
def proxy(receiver, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("all_proxy", receiver.url)
    return receiver


def test_a_proxy_sees_nothing_that_is_for_this_machine(desk, blog, proxy):
    assert (desk.publish(f"wordpress:{blog.url}").status, proxy.received) == ("completed", [])


def test_a_proxy_that_refuses_has_certainly_sent_nothing(desk, proxy):
    proxy.reply = 407, {}
    found = desk.publish("webhook:https://hook.example/")
    assert (found.cause, "ProxyError" in found.message) == ("target", True)


def test_book_text_is_neither_markup_nor_shortcode_on_wordpress(desk, blog):
    desk.publish(f"wordpress:{blog.url}", novel().replace("Chapter 2", r"[gallery] \<b> https://a.example/v"))
    content = blog.visible[0]["content"]["raw"]
    assert "[<span></span>gallery] &lt;b&gt; https:<span></span>//a.example/v" in content
    assert "[gallery]" not in html.unescape(content)


@pytest.mark.parametrize("unfiltered", [True, False])
def test_a_formula_is_mathml_only_for_a_user_whose_html_is_not_filtered(desk, blog, unfiltered):
    blog.capabilities = {"unfiltered_html": unfiltered}
    text = novel() + "\nThe toll is:\n\n$$\nx^2 [gallery]\n$$\n" * 4
    desk.publish(f"wordpress:{blog.url}", text, style="technical")
    content = blog.visible[0]["content"]["raw"]
    assert ("<msup>" in content, "<code>x^2" in content) == (unfiltered, not unfiltered)
    assert "[gallery]" not in content


def test_a_folder_gets_front_matter_and_keeps_what_was_edited_there(desk, tmp_path):
    target = f"folder:{tmp_path}/vault"
    note = Path(desk.publish(target).link)
    assert re.match(r'---\nbookgist: ".*"\ntitle: "The Valley – Highlights"\n', note.read_text())
    note.write_bytes(first := note.read_bytes().replace(b"\n", b"\r\n"))
    assert desk.publish(target, style="study").status == "completed"
    assert note.read_bytes() != first

    note.write_text(edited := note.read_text() + "My thought.")
    found = desk.publish(target, style="technical")
    assert (found.ticket.post_state, found.cause, shown(found)) == ("edited", "changed", [("edited", None)])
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
    assert [(post.state, post.by_person) for post in desk.status.posts] == [("delivered", True)]
    with pytest.raises(BadInput, match="no post whose outcome is unknown"):
        desk.job.review.settle(published=False)
    desk.job.review.reopen()  # The same text goes again, and this reply is lost too.
    desk.resume()
    assert [(post.state, post.unanswered) for post in desk.approve().posts] == [("unknown", True)]


@pytest.mark.parametrize("arrived", [True, False])
def test_a_lost_reply_to_an_earlier_version_is_named_and_keeps_the_new_approval(desk, receiver, arrived):
    receiver.reply = None
    first = desk.publish(target := f"webhook:{receiver.url}")
    receiver.reply = 200, {}
    second = desk.publish(target, style="study")
    assert f"An earlier send, of revision {first.revision}" in second.message
    assert (shown(second), len(receiver.received)) == ([("unknown", first.revision)], 1)
    desk.job.review.settle(arrived)
    found = desk.resume()
    assert (found.status, found.ticket.id) == ("completed", second.ticket.id)
    assert (shown(found), len(receiver.received)) == ([("delivered", second.revision)], 2)


def test_a_standard_webhooks_receiver_takes_each_version_as_one_post(desk, monkeypatch):
    with serving(VerifyingReceiver()) as site:
        desk.publish(target := f"webhook:{site.url}", novel().replace("Valley", "Vallée 谷"))
        desk.publish(target, novel().replace("Valley", "Vallée 谷"), style="study")
        (data,) = site.posts.values()
        assert data.keys() >= {"post", "slug", "title", "tags", "markdown", "html", "report"}
        assert (data["report"]["title"], data["report"]["style"]) == ("The Vallée 谷", "study")

        monkeypatch.setenv("BOOKGIST_WEBHOOK_SECRET", "whsec_d3Jvbmc=")
        assert "401" in desk.publish(target).message
        monkeypatch.setenv("BOOKGIST_WEBHOOK_SECRET", SECRET)
        site.most_bytes = 1000
        assert "BOOKGIST_WEBHOOK_FIELDS" in desk.resume().message
        monkeypatch.setenv("BOOKGIST_WEBHOOK_FIELDS", "none")
        assert (desk.resume().status, len(site.posts)) == ("completed", 2)


def test_a_webhook_that_declined_needs_no_person(desk, receiver):
    receiver.reply = 404, {}
    assert desk.publish(f"webhook:{receiver.url}").cause == "target"
    receiver.reply = 200, {}
    assert desk.resume().status == "completed"


def test_a_redirect_is_not_followed_and_only_its_site_is_named(desk, receiver, blog):
    receiver.reply = 301, {}, ("Location", f"{blog.url}/hush")
    found = desk.publish(f"webhook:{receiver.url}")
    assert (found.cause, blog.requests) == ("target", 0)
    assert f"a redirect to {blog.url} that" in found.message


def test_a_job_says_that_it_is_publishing_while_the_site_keeps_it_waiting(desk, blog):
    seen = []
    blog.on_save = lambda _: seen.append(wait_until(lambda: desk.job.status().publishing, 5))
    found = desk.publish(f"wordpress:{blog.url}")
    assert (found.status, found.publishing, len(seen)) == ("completed", False, 2)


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
