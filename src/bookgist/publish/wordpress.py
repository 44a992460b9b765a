"""A WordPress post, through the REST API with an application password.

WordPress never deduplicates, and a look-up cannot stop a frozen worker from waking up and posting.
So a post starts as a draft, its id is claimed in the store, and only the claimed id is ever made
visible. A comment in the content names the post and its text, which is how a look-up knows both.
An update changes only the title and the content. The status, slug and tags belong to the site's owner.
"""

import html as entities
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from bookgist.engine import Actions, Intent, NotDone, Unknown
from bookgist.engine.facts import last_number, need_fact, record_fact
from bookgist.errors import BadInput, Cause, Stopped
from bookgist.export import html
from bookgist.export.layout import lay_out
from bookgist.models.network import is_loopback
from bookgist.publish.post import DraftClaim, Post, PostRef, SendRequest, Shown, Sighting
from bookgist.publish.web import answered, checked_url, may_hold_a_secret, send
from bookgist.store import Store

USER, PASSWORD = "BOOKGIST_WORDPRESS_USER", "BOOKGIST_WORDPRESS_PASSWORD"
_NO_LOGIN = f"Set {USER} and {PASSWORD} (an application password)."
_UNFINISHED = "unfinished"  # In the comment of a new draft, this stands where the text's digest will.
_EXPECTED_ERRORS = ("rest_post_invalid_id", "term_exists")
_STATES: dict[str, Shown] = {
    "publish": "public",
    "private": "private",
    "draft": "draft",
    "pending": "pending",
    "future": "scheduled",
    "trash": "trash",
}


class _Content(BaseModel):
    raw: str = ""


class _Remote(BaseModel):
    id: int
    status: str
    link: str = ""
    password: str = ""
    content: _Content = _Content()


class _User(BaseModel):
    capabilities: dict[str, Any] = {}


def checked(address: str, environ: Mapping[str, str]) -> str:
    url = checked_url(address, "wordpress:").rstrip("/")
    if may_hold_a_secret(url):
        raise BadInput(f"Give the site's plain address after wordpress:. {_NO_LOGIN}")
    if url.startswith("http:") and not is_loopback(url):
        raise BadInput("WordPress needs an https:// address, or its password would travel in the clear.")
    if not (environ.get(USER) and environ.get(PASSWORD)):
        raise BadInput(_NO_LOGIN)
    return url


class WordPressPublisher:
    settling_seconds = 20.0

    def __init__(self, site: str, ref: PostRef, store: Store, environ: Mapping[str, str]) -> None:
        self._site, self._ref, self._store = site, ref, store
        self._login = environ.get(USER, ""), environ.get(PASSWORD, "")
        self._claims = f"{ref.folder}/claims"

    def look(self) -> Sighting:
        try:
            found = self._claimed(last_number(self._store, self._claims)) or self._search()[0]
        except (NotDone, Unknown) as error:
            raise Unknown(f"WordPress cannot be asked about the post: {error}") from error
        return self._sighting(found) if found else Sighting(state="missing")

    def send(self, post: Post, intent: Intent) -> Sighting:
        claim = last_number(self._store, self._claims)
        try:
            claimed = self._claimed(claim)
            found, slug_is_taken = (claimed, False) if claimed else self._search()
            body = self._body(post)
        except Unknown as error:  # Nothing has been sent yet.
            raise NotDone(str(error)) from error
        fields: dict[str, object] = {"title": entities.escape(post.title).replace("[", "&#91;")}
        if found is None:
            if slug_is_taken:
                raise NotDone(
                    f"Another post has the slug {self._ref.slug!r}. Choose one with `summarize --slug`.",
                    Cause.SLUG,
                )
            draft = self._content(_UNFINISHED, body)
            found = self._save("", **fields, content=draft, slug=self._ref.slug, status="draft")
        key = f"{self._claims}/{claim + 1}.json"
        if not claimed and not record_fact(self._store, key, DraftClaim(id=found.id)):
            raise Unknown("Another run has claimed this post.")  # A draft made here is never shown.
        state = self._sighting(found).state
        if state == "trash" and not SendRequest.of(intent).from_trash:
            raise NotDone(
                "The post is in the site's trash. Restore it or delete it permanently, then resume the job.",
                Cause.CHANGED,
            )
        if state in ("unfinished", "trash"):  # Any other status is the owner's choice.
            fields["status"] = "publish"
        if state == "unfinished":
            fields["tags"] = [tag for subject in post.report.subjects if (tag := self._tag(subject))]
        return self._sighting(self._save(f"/{found.id}", **fields, content=self._content(post.text, body)))

    def _sighting(self, found: _Remote) -> Sighting:
        text = self._marked_text(found)
        state = _STATES.get(found.status, "unknown")  # Plugins add statuses of their own.
        if state == "draft" and (text == _UNFINISHED or self._left_by_first_release()):
            state = "unfinished"
        elif state == "public" and found.password:
            state = "protected"
        is_report = text != _UNFINISHED and state != "unfinished"
        return Sighting(state=state, link=found.link, text=text if is_report else None)

    def _left_by_first_release(self) -> bool:
        """Release 0.1.0 did not mark its drafts. One is unfinished if the site never gave it a link."""
        attempts = Actions(self._store, self._ref.folder).attempts()
        begun = any(SendRequest.of(attempt.intent).ticket is None for attempt in attempts)
        return begun and not any(attempt.receipt and attempt.receipt.link for attempt in attempts)

    def _claimed(self, number: int) -> _Remote | None:
        """Returns the claimed post, or None if there is no claim or the post was deleted permanently."""
        if not number:
            return None
        claim = need_fact(self._store, f"{self._claims}/{number}.json", DraftClaim)
        reply = self._call("GET", f"posts/{claim.id}", {"context": "edit"})
        found: _Remote | None = None if _error(reply) else _parsed(_Remote, reply)
        return found

    def _search(self) -> tuple[_Remote | None, bool]:
        """Returns the post that has our comment, and whether another post has the slug."""
        named = self._list(slug=self._ref.slug)
        # A post has another slug if its owner changed it, or if it is in the trash.
        ours = list(filter(self._marked_text, named)) or list(
            filter(self._marked_text, self._list(search=self._ref.id))
        )
        best = min(
            ours, key=lambda each: (each.status != "publish", each.status == "draft", each.id), default=None
        )
        return best, any(each.status != "trash" for each in named)

    def _list(self, **query: str) -> list[_Remote]:
        reply = self._call("GET", "posts", query | {"status": ",".join(_STATES), "context": "edit"})
        found: list[_Remote] = _parsed(list[_Remote], reply)
        return found

    def _save(self, route: str, **fields: object) -> _Remote:
        saved: _Remote = _parsed(_Remote, self._call("POST", f"posts{route}", json=fields))
        return saved

    def _tag(self, name: str) -> int | None:
        """Returns the id of the tag, which is created if need be. On a failure the post goes without it."""
        with suppress(Stopped, LookupError, TypeError, ValueError):
            reply = self._call("POST", "tags", json={"name": entities.escape(name)})
            return int(reply["data"]["term_id"] if _error(reply) else reply["id"])
        return None

    def _call(self, method: str, route: str, query: dict[str, str] | None = None, **request: Any) -> Any:
        """Returns the reply's JSON, which may be one of the expected errors."""
        if not all(self._login):
            raise NotDone(_NO_LOGIN)
        params = {"rest_route": f"/wp/v2/{route}", **(query or {})}  # /wp-json needs pretty permalinks
        response = send(
            method,
            f"{self._site}/",
            params=params,
            auth=self._login,
            expected=(400, 401, 403, 404),
            **request,
        )
        reply = None
        with suppress(ValueError):
            reply = response.json()
        code = _error(reply)
        if reply is not None and (response.is_success or code in _EXPECTED_ERRORS):
            return reply
        if response.is_success:
            raise Unknown(f"{self._site} does not answer as WordPress's REST API does.")
        # A visitor may not list drafts. WordPress says so with a 400 that calls the status forbidden.
        if response.status_code == 401 or (code == "rest_invalid_param" and method == "GET"):
            raise NotDone(
                f"WordPress did not accept the login of an author. Check {USER} and {PASSWORD}, "
                "and that the web server passes on the Authorization header."
            )
        said = f": {entities.unescape(str(reply.get('message')))[:200]}" if code and reply else "."
        raise NotDone(f"{answered(response)}{said}")

    def _marked_text(self, found: _Remote) -> str | None:
        mark = re.search(rf"<!-- bookgist {self._ref.id} (\w+) -->", found.content.raw)
        return mark[1] if mark else None

    def _content(self, text: str, body: str) -> str:
        """Returns the post as a Custom HTML block, to which WordPress adds no paragraphs of its own."""
        return f"<!-- wp:html -->\n<!-- bookgist {self._ref.id} {text} -->\n{body}\n<!-- /wp:html -->"

    def _body(self, post: Post) -> str:
        document = lay_out(post.report)
        body = html.fragment(document)
        if "<math " in body:  # WordPress's HTML filter takes MathML apart, so that x² would read x2.
            user = _parsed(_User, self._call("GET", "users/me", {"context": "edit"}))
            body = html.fragment(document, formulas_as_tex=not user.capabilities.get("unfiltered_html"))
        return _inert(body)


def _inert(markup: str) -> str:
    """Breaks up a book's [shortcodes] and addresses, which WordPress would otherwise run and embed.

    An empty element does this in text, because an HTML filter may turn an entity back into its character.
    """

    def broken(found: re.Match[str]) -> str:
        return found[0].replace("[", "&#91;") if found[0][0] == "<" else f"{found[0]}<span></span>"

    return re.sub(r"<[^>]*>|\[(?![<\s])|:(?=//)", broken, markup)


def _error(reply: object) -> str | None:
    return reply.get("code") if isinstance(reply, dict) else None


def _parsed(shape: Any, reply: object) -> Any:
    try:
        return TypeAdapter(shape).validate_python(reply)
    except ValidationError as error:
        raise Unknown("WordPress gave an answer that is not a post.") from error


publisher = WordPressPublisher
