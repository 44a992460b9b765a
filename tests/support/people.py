"""A script for the fake endpoint, in which every passage is about the same two people."""

from support.endpoint import Content
from support.jobs import cited, is_read

NAMES = ("Ada Marsh", "Ned Vane")


def two_friends(request):
    """Each one's description has one sentence with three passages, and one with a single passage."""
    if is_read(request):
        people = [
            {"name": name, "about": f"Crosses the water ({request.digest[:8]}).", "aliases": [], "cite": [1]}
            for name in NAMES
        ]
        return Content(request.answer | {"people": people})
    if "Decide who is who" in request.system:
        return Content({"entries": []})
    if "write a profile" in request.system:
        profile = {
            "sentences": [cited("Takes the ferry daily.", 1, 2, 3), cited("Stays on the island.", 3)],
            "relations": [{"to": name, "text": "friend"} for name in NAMES],
        }
        return Content(dict.fromkeys(request.answer, profile))
    return None
