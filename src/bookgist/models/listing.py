"""Asking an endpoint which models it serves."""

import re
from dataclasses import replace

from bookgist.models.endpoint import SHORTEST_REAL_KEY, Endpoint
from bookgist.models.replies import ChatReply, Fault, as_object
from bookgist.models.retry import stop_for

_ANTHROPIC, _GEMINI = "https://api.anthropic.com", "https://generativelanguage.googleapis.com"
# The list does not say what a model is for, so these are known by name.
_WRITES_NO_TEXT = re.compile(
    r"embed|rerank|moderation|whisper|transcribe|dall-e|gpt-image|\b(tts|imagen|veo|sora|lyria)\b", re.I
)


def list_models(endpoint: Endpoint) -> list[str] | None:
    """Return the models that write text, in the endpoint's order, or None if it has no list.

    Raises Stopped if the endpoint cannot be reached or refuses the key.
    """
    from bookgist.models import http

    page = http.get_page(_for_listing(endpoint), f"{endpoint.path}/models")
    if isinstance(page, ChatReply):
        if page.fault in (Fault.NOT_FOUND, Fault.REJECTED):
            return None
        raise stop_for(endpoint, page)
    entries = page.get("data", False)
    if not isinstance(entries, list | None):  # Ollama gives null until it has a model.
        return None
    names = [name for entry in entries or () if isinstance(name := as_object(entry).get("id"), str)]
    if endpoint.origin == _GEMINI:  # Its list adds a prefix that its docs and the price list leave out.
        names = [name.removeprefix("models/") for name in names]
    return [
        name
        for name in dict.fromkeys(names)
        if name
        and name.isprintable()
        and endpoint.redact(name, shortest=SHORTEST_REAL_KEY) == name
        and not _WRITES_NO_TEXT.search(name)
    ]


def _for_listing(endpoint: Endpoint) -> Endpoint:
    """Anthropic's list belongs to its own API, which has other headers and comes in pages."""
    if endpoint.origin != _ANTHROPIC:
        return endpoint
    key = endpoint.headers.get("Authorization", "").removeprefix("Bearer ")
    return replace(
        endpoint, headers={"x-api-key": key, "anthropic-version": "2023-06-01"}, query={"limit": "1000"}
    )
