"""A webhook, signed as Standard Webhooks. It cannot be asked what it has received."""

import json
from collections.abc import Callable, Mapping
from datetime import UTC, datetime

from standardwebhooks import Webhook

from bookgist.engine import Intent, NotDone, Unknown, fingerprint
from bookgist.errors import BadInput
from bookgist.export import html, markdown
from bookgist.export.layout import lay_out
from bookgist.publish.post import Post, PostRef, SendRequest, Sighting
from bookgist.publish.web import checked_url, may_hold_a_secret, send
from bookgist.report.content import Report
from bookgist.store import Store

SECRET, FIELDS = "BOOKGIST_WEBHOOK_SECRET", "BOOKGIST_WEBHOOK_FIELDS"

# The forms in which an event carries the report. FIELDS chooses among them, for a receiver with a size limit.
_FORMS: dict[str, Callable[[Report], object]] = {
    "markdown": lambda report: markdown.body(lay_out(report)),
    "html": lambda report: html.fragment(lay_out(report)),
    "report": lambda report: report.model_dump(mode="json"),
}


def checked(address: str, environ: Mapping[str, str]) -> str:
    """`env:NAME` keeps a secret URL out of the job's files; its hash ties the approval to that URL."""
    _signer(environ)
    _chosen_forms(environ)
    if address.startswith("env:"):
        name = address.removeprefix("env:")
        return f"env:{name}#{fingerprint(checked_url(environ.get(name, ''), name))[:12]}"
    url = checked_url(address, "webhook:")
    if may_hold_a_secret(url):
        raise BadInput("This webhook URL may hold a secret. Put it in a variable, and pass webhook:env:NAME.")
    return url


def deliver(address: str, id: str, event: dict[str, object], environ: Mapping[str, str]) -> None:
    """Signs and sends an event. A retry has the same id and body, and a new timestamp and signature."""
    body, now = json.dumps(event, ensure_ascii=False).encode(), datetime.now(UTC)
    try:
        signature = _signer(environ).sign(id, now, body)
    except BadInput as error:
        raise NotDone(str(error)) from error
    headers = {
        "Content-Type": "application/json",
        "webhook-id": id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": signature,
        "Idempotency-Key": f'"{id}"',
    }
    if send("POST", address, content=body, headers=headers, expected=(413,)).status_code == 413:
        raise NotDone(
            f"The webhook refused {len(body) / 1000:,.0f} KB as too large. "
            f"Raise its limit, or send less with {FIELDS}=markdown or {FIELDS}=none."
        )


def _chosen_forms(environ: Mapping[str, str]) -> set[str]:
    chosen = set(environ.get(FIELDS, "").replace(",", " ").split()) or set(_FORMS)
    if chosen - {*_FORMS, "none"}:
        raise BadInput(f"{FIELDS} takes none, or any of {', '.join(_FORMS)}.")
    return chosen


def _signer(environ: Mapping[str, str]) -> Webhook:
    secret = environ.get(SECRET, "").strip()
    try:
        if secret.removeprefix("whsec_").strip("="):
            return Webhook(secret)
    except ValueError:
        pass
    raise BadInput(f"Set {SECRET} to the webhook's signing secret: whsec_ and then base64.")


class WebhookPublisher:
    settling_seconds = 0.0

    def __init__(self, address: str, ref: PostRef, store: Store, environ: Mapping[str, str]) -> None:
        self._address, self._environ = address, environ

    def look(self) -> Sighting:
        raise Unknown("A webhook cannot be asked what it has received.")

    def send(self, post: Post, intent: Intent) -> Sighting:
        request = SendRequest.of(intent)
        try:
            url, forms = self._url(), _chosen_forms(self._environ)
        except BadInput as error:
            raise NotDone(str(error)) from error
        data = {
            "post": post.ref.id,
            "slug": post.ref.slug,
            "title": post.title,
            "tags": post.report.subjects,
            "job": request.job,
            **{name: render(post.report) for name, render in _FORMS.items() if name in forms},
        }
        event: dict[str, object] = {"type": "report.published", "timestamp": request.approved, "data": data}
        deliver(url, f"msg_{intent.key}", event, self._environ)
        return Sighting(state="delivered", text=post.text)

    def _url(self) -> str:
        if not self._address.startswith("env:"):
            return self._address
        name, _, pinned = self._address.removeprefix("env:").partition("#")
        url = checked_url(self._environ.get(name, ""), name)
        if not fingerprint(url).startswith(pinned):
            raise NotDone(f"{name} no longer holds the URL that was approved.")
        return url


publisher = WebhookPublisher
