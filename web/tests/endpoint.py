"""The fake model endpoint as a process, for the browser tests.

It prints its address, then obeys one line at a time and answers each with the digests of the
requests that it has answered, where those that read a passage begin with "read:".

    hold N    read N passages, and leave the requests for later ones hanging
    stall     leave every request hanging
    fail N    answer with that HTTP status
    refuse    refuse to read the almanac's second day
    people    find two friends in every passage
    code      answer a reader's question with a code block
    answer    answer everything; requests that hang are dropped
    release   answer everything, also the requests that hang
    report    change nothing
"""

import itertools
import json
import sys
import threading
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))

from support.endpoint import Content, Error, FakeEndpoint, Reset
from support.jobs import cited, is_read
from support.people import two_friends

released = threading.Event()


def script_for(verb, number, changed):
    passages = itertools.count(1)

    def hold(request):
        if not is_read(request) or next(passages) <= number:
            return None
        return stall(request)

    def stall(_):
        changed.wait()
        return None if released.is_set() else Reset()

    def refuse(request):
        if "day 2 " in request.user and "day 3 " not in request.user:
            return Content(None, message={"refusal": "No."})
        return None

    def code(request):
        sentences = [cited("Use this: ```python\nif tide:\n    sail()\n```", 1), cited("It waits.", 1)]
        return Content({"sentences": sentences}) if request.system.startswith("Answer this") else None

    scripts = {"code": code, "hold": hold, "stall": stall, "refuse": refuse, "people": two_friends}
    return (scripts | {"fail": lambda _: Error(number)}).get(verb)


with FakeEndpoint() as fake:
    print(fake.url, flush=True)
    changed = threading.Event()
    for line in sys.stdin:
        verb, _, number = line.strip().partition(" ")
        if verb == "release":
            released.set()
        if verb != "report":
            earlier, changed = changed, threading.Event()
            fake.script = script_for(verb, int(number or 0), changed)
            earlier.set()
        digests = [f"read:{each.digest}" if is_read(each) else each.digest for each in fake.answered]
        print(json.dumps(digests), flush=True)
