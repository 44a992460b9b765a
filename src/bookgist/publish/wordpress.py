"""A WordPress post, through the REST API with an application password.

WordPress never deduplicates, and a look-up cannot stop a frozen worker from waking up and posting.
So a post starts as a draft, its id is claimed in the store, and only the claimed id is ever made
visible. A comment in the content names the post and its text, which is how a look-up knows both.
"""

import html as entities
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from bookgist.engine import Intent, NotDone, Receipt, Unknown
from bookgist.engine.facts import last_number, need_fact, record_fact
from bookgist.errors import BadInput, Stopped
from bookgist.export import html
from bookgist.export.layout import lay_out
from bookgist.publish.post import DraftClaim, Post
from bookgist.publish.web import checked_url, is_local, may_hold_a_secret, send
from bookgist.store import Store

USER, PASSWORD = "BOOKGIST_WORDPRESS_USER", "BOOKGIST_WORDPRESS_PASSWORD"
_NO_LOGIN = f"Set {USER} and {PASSWORD} (an application password)."
_EVERY_STATUS = "publish,future,draft,pending,private"  # the default is published posts only


class _Content(BaseModel):
    raw: str = ""


class _Remote(BaseModel):
    id: int
    status: str
    link: str = ""
    content: _Content = _Content()


def checked(address: str, environ: Mapping[str, str]) -> str:
    url = checked_url(address, "wordpress:").rstrip("/")
    if may_hold_a_secret(url):
        raise BadInput(f"Give the site's plain address after wordpress:. {_NO_LOGIN}")
    if url.startswith("http:") and not is_local(url):
        raise BadInput("WordPress needs an https:// address, or its password would travel in the clear.")
    if not (environ.get(USER) and environ.get(PASSWORD)):
        raise BadInput(_NO_LOGIN)
    return url


class WordPressPublisher:
    settling_seconds = 20.0

    def __init__(self, site: str, post: Post, store: Store, environ: Mapping[str, str]) -> None:
        self._site, self._post, self._store = site, post, store
        self._login = environ.get(USER, ""), environ.get(PASSWORD, "")
        self._claims = f"{post.folder}/claims"

    def existing(self) -> str | None:
        found = self._look_up()
        return found.link if found and found.status == "publish" else None

    def find(self, intent: Intent) -> Receipt | None:
        found = self._look_up()
        if (
            found
            and found.status == "publish"
            and self._mark(str(intent.request["text"])) in found.content.raw
        ):
            return Receipt(done=True, link=found.link)
        return None

    def act(self, intent: Intent) -> Receipt:
        post, claim = self._post, last_number(self._store, self._claims)
        fields = {"title": _inert(entities.escape(post.title)), "content": self._content()}
        try:
            found = self._claimed(claim)
            named = [] if found else self._named()
        except Unknown as error:
            raise NotDone(str(error)) from error
        if found is None:
            if named and not any(map(self._is_ours, named)):
                raise NotDone(f"Another post has the slug {post.slug!r}. Choose one with `summarize --slug`.")
            found = next(filter(self._is_ours, named), None) or self._save(
                "", **fields, slug=post.slug, status="draft"
            )
            if not record_fact(self._store, f"{self._claims}/{claim + 1}.json", DraftClaim(id=found.id)):
                raise Unknown("Another run has claimed this post.")  # this draft is never shown
        tags = [tag for subject in post.report.subjects if (tag := self._tag(subject))]
        shown = self._save(f"/{found.id}", **fields, tags=tags, status="publish")
        if shown.status != "publish":
            raise NotDone(f"WordPress kept the post as {shown.status!r}: this user may not publish.")
        return Receipt(done=True, link=shown.link)

    def _look_up(self) -> _Remote | None:
        try:
            found = self._claimed(last_number(self._store, self._claims))
            return found or next(filter(self._is_ours, self._named()), None)
        except (NotDone, Unknown) as error:
            raise Unknown(f"WordPress cannot be asked about the post: {error}") from error

    def _claimed(self, number: int) -> _Remote | None:
        """Returns the claimed post, or None if there is no claim or the post was deleted on the site."""
        if not number:
            return None
        claim = need_fact(self._store, f"{self._claims}/{number}.json", DraftClaim)
        reply = self._call("GET", f"posts/{claim.id}", {"context": "edit"}, expected=(404,))
        if isinstance(reply, dict) and reply.get("code") == "rest_post_invalid_id":
            return None
        found: _Remote = _parsed(_Remote, reply)
        return None if found.status == "trash" else found

    def _named(self) -> list[_Remote]:
        query = {"slug": self._post.slug, "status": _EVERY_STATUS, "context": "edit"}
        found: list[_Remote] = _parsed(list[_Remote], self._call("GET", "posts", query))
        return sorted(found, key=lambda each: (each.status != "publish", each.id))

    def _save(self, route: str, **fields: object) -> _Remote:
        saved: _Remote = _parsed(_Remote, self._call("POST", f"posts{route}", json=fields))
        return saved

    def _tag(self, name: str) -> int | None:
        """Returns the id of the tag, which is created if need be. On a failure the post goes without it."""
        with suppress(Stopped, LookupError, TypeError, ValueError):
            reply = self._call("POST", "tags", json={"name": entities.escape(name)}, expected=(400,))
            return int(reply["id"] if "id" in reply else reply["data"]["term_id"])
        return None

    def _call(self, method: str, route: str, query: dict[str, str] | None = None, **request: Any) -> Any:
        if not all(self._login):
            raise NotDone(_NO_LOGIN)
        params = {"rest_route": f"/wp/v2/{route}", **(query or {})}  # /wp-json needs pretty permalinks
        response = send(method, f"{self._site}/", params=params, auth=self._login, **request)
        try:
            return response.json()
        except ValueError as error:
            raise Unknown(f"{self._site} does not answer as WordPress's REST API does.") from error

    def _is_ours(self, found: _Remote) -> bool:
        return f"<!-- bookgist {self._post.id} " in found.content.raw

    def _mark(self, text: str) -> str:
        return f"<!-- bookgist {self._post.id} {text} -->"

    def _content(self) -> str:
        """Returns the post as a Custom HTML block, to which WordPress adds no paragraphs of its own."""
        body = _inert(html.fragment(lay_out(self._post.report)))
        return f"<!-- wp:html -->\n{self._mark(self._post.text)}\n{body}\n<!-- /wp:html -->"


def _inert(markup: str) -> str:
    """Escapes a book's [shortcodes] and addresses, which WordPress would otherwise run and embed."""
    return re.sub(
        r"<[^>]*>|\[|://", lambda found: {"[": "&#91;", "://": "&#58;//"}.get(found[0], found[0]), markup
    )


def _parsed(shape: Any, reply: object) -> Any:
    try:
        return TypeAdapter(shape).validate_python(reply)
    except ValidationError as error:
        raise Unknown("WordPress gave an answer that is not a post.") from error


publisher = WordPressPublisher
