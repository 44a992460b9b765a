"""A webhook, signed as Standard Webhooks. It cannot be asked what it has received."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime

from standardwebhooks import Webhook

from bookgist.engine import Intent, NotDone, Receipt, Unknown, fingerprint
from bookgist.errors import BadInput
from bookgist.export import html, markdown
from bookgist.export.layout import lay_out
from bookgist.publish.post import Post
from bookgist.publish.web import checked_url, may_hold_a_secret, send
from bookgist.store import Store

SECRET = "BOOKGIST_WEBHOOK_SECRET"


def checked(address: str, environ: Mapping[str, str]) -> str:
    """`env:NAME` keeps a secret URL out of the job's files; its hash ties the approval to that URL."""
    _signer(environ)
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
    send("POST", address, content=body, headers=headers)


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

    def __init__(self, address: str, post: Post, store: Store, environ: Mapping[str, str]) -> None:
        self._address, self._post, self._environ = address, post, environ

    def existing(self) -> str | None:
        return None

    def find(self, intent: Intent) -> Receipt | None:
        raise Unknown("The report may have reached the webhook, which cannot be asked.")

    def act(self, intent: Intent) -> Receipt:
        post, report = self._post, self._post.report
        document = lay_out(report)
        data = {
            "post": post.id,
            "slug": post.slug,
            "title": post.title,
            "tags": report.subjects,
            "markdown": markdown.body(document),
            "html": html.fragment(document),
            "report": report.model_dump(mode="json"),
        }
        event = {"type": "report.published", "timestamp": intent.request["approved"], "data": data}
        deliver(self._url(), f"msg_{intent.key}", event, self._environ)
        return Receipt(done=True)

    def _url(self) -> str:
        if not self._address.startswith("env:"):
            return self._address
        name, _, pinned = self._address.removeprefix("env:").partition("#")
        try:
            url = checked_url(self._environ.get(name, ""), name)
        except BadInput as error:
            raise NotDone(str(error)) from error
        if not fingerprint(url).startswith(pinned):
            raise NotDone(f"{name} no longer holds the URL that was approved.")
        return url


publisher = WebhookPublisher
