import json
from contextlib import suppress
from typing import Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, Field
from support.asking import Notes, Point, first, question
from support.endpoint import Content

from bookgist.models import Unusable
from bookgist.models.answers import InvalidAnswer, parse_answer, without_thinking
from bookgist.models.language import in_wrong_language
from bookgist.models.replies import read_reply

GOOD = '{"summary": "Lit."}'
ENGLISH = (
    "The keeper climbs the tower at dusk and lights the lamp, so that the fishing boats can find their way "
    "home before the storm. Later he writes to his daughter about the long winter and his lonely work. "
)
GERMAN = (
    "Der Wärter steigt in der Dämmerung auf den Turm und zündet die Lampe an, damit die Boote vor dem Sturm "
    "nach Hause finden. Später schreibt er seiner Tochter über den langen Winter und die einsame Arbeit. "
)
CHINESE = (
    "守塔人在黄昏时登上灯塔，点亮灯火，好让渔船在暴风雨来临之前找到回家的路。后来他写信给女儿，讲述漫长的冬天。"
    * 2
)
CHINESE_WITH_NAMES = (
    "Elizabeth Bennet 在 Netherfield 遇见 Fitzwilliam Darcy 和 Charles Bingley。Rust 的 ownership 和 borrow "
    "checker 保证 memory safety，trait object 使用 dynamic dispatch，而 generic type 使用 monomorphization。"
)
SEEDED = settings(derandomize=True, database=None, max_examples=80, deadline=None)


def parse(text, schema=Notes, cut_off=False):
    return parse_answer(without_thinking(text), schema, cut_off, str)


@pytest.mark.parametrize(
    ("text", "summary"),
    [
        (f"Sure {{here}}:\n```json\n{GOOD}\n```\nMore?", "Lit."),
        (f'<think>{{"summary": "Draft."}}</think>{GOOD}', "Lit."),
        (f'Hmm, {{"summary": ...}}\n</think>\n{GOOD}', "Lit."),
        (f'{{"summary": "Draft."}} No, rather: {GOOD}', "Lit."),
        ('{"summary": "Ends with </think>."}', "Ends with </think>."),
        ('{"summary": "Lit.", "points": [],}', "Lit."),
        ('{"Summary": ["One.", "Two."], "points": null, "extra": 1}', "One.\n\nTwo."),
        (f'{{"notes": {GOOD}}}', "Lit."),
        (f'{{"type": "object", "properties": {GOOD}}}', "Lit."),
        (f"[{GOOD}]", "Lit."),
        ('{"summary": "He said "go", and "run" twice."}', 'He said "go", and "run" twice.'),
        ('{"summary": "He said "go"", "points": []}', 'He said "go"'),
        ('{"summary": "It\\\'s \\sum and \\upsilon"}', "It's \\sum and \\upsilon"),
        ('{"summary": "a\nb\\u0000\\u001b\\ud83d \\ud83d\\ude00"}', "a\nb 😀"),
    ],
)
def test_an_untidy_answer_is_mended_for_free(text, summary):
    assert parse(text).summary == summary


def test_values_are_brought_to_their_fields_shape():
    class Shaped(BaseModel):
        kind: Literal["nonfiction", "fiction"]
        pages: int
        year: str
        tags: list[str]
        strict: list[int] = Field(max_length=2)
        guided: list[int] = Field([], json_schema_extra={"maxItems": 1})

    loose = {"kind": "Non-Fiction", "pages": "12", "year": 1851, "tags": "sea", "strict": [1, 2, 3]}
    shaped = Shaped(kind="nonfiction", pages=12, year="1851", tags=["sea"], strict=[1, 2])
    assert parse(json.dumps(loose), Shaped) == shaped
    assert parse(json.dumps(loose | {"strict": [], "guided": [1, 2]}), Shaped).guided == [1, 2]


@pytest.mark.parametrize(
    "text",
    [
        f"<think>{GOOD}",
        f'{{"summary": "Whole.", "points": [{GOOD}, {{"te',
        '{"other": 1}',
        '{"a": ' * 5000,
        '{"summary": "He calls them "fools", "knaves" and worse.", "points": []}',
    ],
    ids=range(5),
)
def test_a_draft_or_a_fragment_never_passes_for_an_answer(text):
    with pytest.raises(InvalidAnswer):
        parse(text)


def test_an_answer_that_was_whole_before_the_cap_is_kept():
    assert parse(GOOD + " " * 500, cut_off=True).summary == "Lit."


@SEEDED
@given(st.text('{}[]":,\\ au\n'), st.integers(min_value=0))
def test_no_prefix_of_an_answer_is_accepted(words, length):
    whole = Notes(summary=words, points=[Point(text=words)]).model_dump_json()
    assert parse(whole).summary == words
    with pytest.raises(InvalidAnswer):
        parse(whole[: length % len(whole)], cut_off=True)


KEYS = st.sampled_from(
    ["choices", "message", "content", "usage", "prompt_tokens", "error", "summary", "points"]
)
ANY_JSON = st.recursive(
    st.none() | st.floats() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@SEEDED
@given(st.sampled_from([200, 400, 429, 500]), ANY_JSON)
def test_a_body_of_any_shape_is_sorted_without_a_crash(status, body):
    assert read_reply(status, {"retry-after": "soon"}, json.dumps(body)).fault or status == 200
    with suppress(InvalidAnswer):
        assert isinstance(parse(json.dumps(body)), Notes)


@pytest.mark.parametrize(
    "flawed",
    [
        Content('{"summary": "The kee', "length"),
        Content("<think>Hmm", "length"),
        Content(None),
        Content("No JSON here."),
        Content({"summary": {"text": 1}}),
        Content({"summary": GERMAN}),
        Content({"summary": "I'm sorry, I can't help with that."}),
        Content({"summary": ENGLISH * 250}),
    ],
)
def test_a_flawed_answer_is_billed_and_asked_for_differently(job, fake, flawed):
    fake.script = first(flawed)
    assert job.ask(language="en").model_dump() == fake.requests[1].answer
    one, two = fake.requests
    assert (two.user, job.billed.calls) == (one.user, 2)
    assert two.system != one.system
    assert (two.body["max_tokens"] > one.body["max_tokens"]) == (flawed.finish == "length")


def test_a_question_that_never_gets_a_usable_answer_ends(job, fake):
    fake.script = lambda _: Content("")
    with pytest.raises(Unusable, match="empty"):
        job.ask()
    assert len({request.system for request in fake.requests}) == len(fake.requests) == 3


def test_an_absurdly_long_answer_is_unusable_and_a_wordy_one_is_kept(job, fake):
    fake.script = lambda _: Content({"summary": ENGLISH * 250})
    with pytest.raises(Unusable, match="far too long"):
        job.ask(answer_tokens=2000)
    fake.script = lambda _: Content({"summary": ENGLISH * 20})  # five times what is asked
    assert job.ask(answer_tokens=200).summary == ENGLISH * 20
    assert job.billed.calls == 3 + 1


@pytest.mark.parametrize(
    ("answer", "language", "translating", "wrong"),
    [
        (ENGLISH, "de", True, True),
        (ENGLISH * 20, "zh-Hans", True, True),
        (CHINESE, "en", False, True),
        (GERMAN, "de-AT", True, False),
        (CHINESE, "zh-Hant", True, False),
        (CHINESE_WITH_NAMES, "zh", True, False),
        (ENGLISH, "de", False, False),  # the material's own language
        (ENGLISH, "tlh", True, False),  # one that the detector does not know
        ("Too short to tell, and surely not worth buying again.", "de", True, False),
        (f"Siehe:\n```\n{ENGLISH}\n```", "de", True, False),
    ],
    ids=range(10),
)
def test_only_a_plainly_wrong_language_fails(answer, language, translating, wrong):
    notes = Notes(summary=answer, points=[Point(text="Mr Darcy", quote=ENGLISH * 9)])
    assert in_wrong_language(notes, question(language=language, translating=translating)) == wrong
