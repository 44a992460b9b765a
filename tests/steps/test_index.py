"""The model decides who is who, and the people, the glossary and translations follow it."""

import re

import pytest
from support.endpoint import Content, Error
from support.jobs import cited, is_read, novel

from bookgist.books import read_book
from bookgist.steps.options import WritingOptions

# For each chapter: a name, what is said, and any other names.
CAST = [
    [("the lodger", "sailor"), ("Ada Marsh", "girl", "Ada"), ("Tom", "gardener")],
    [("Ned Vane", "sailor", "Vane"), ("Ada", "girl"), ("Tom Reed", "gardener", "Tom")],
    [("Tom", "cook"), ("Ada", "girl", "Invented")],
]
BOOK = read_book(f"{novel([2] * 3)}\nAda, Vane and Tom saw the lodger.\n".encode(), "book.md")


def is_index(request):
    return "Decide who is who" in request.system


def knowing(cast, terms=()):
    """A model that notes the cast, and joins the lines that say the same of someone."""

    def script(request):
        if is_read(request):
            chapter = int(re.search(r"CHAPTER: Chapter (\d+)", request.user)[1])
            people = [
                {
                    "name": name,
                    "about": f"Is the {role} in chapter {chapter}.",
                    "aliases": others,
                    "cite": [1],
                }
                for name, role, *others in cast[chapter - 1]
            ]
            words = [{"term": term, "definition": "A thing.", "cite": [1]} for term in terms]
            return Content(request.answer | {"people": people, "terms": words})
        if is_index(request):
            roles = {}
            for number, name, role in re.findall(r"^\[(\d+)\] ([^(|]+) .*?Is the (\w+)", request.user, re.M):
                roles.setdefault(role, {})[int(number)] = name
            names = {
                role: max(own.values(), key=lambda n: (n[0].isupper(), len(n))) for role, own in roles.items()
            }
            return Content(
                {
                    "entries": [
                        {"items": list(roles[r]), "name": names[r], "role": f"Is the {r}"} for r in roles
                    ]
                }
            )
        return Content({"entries": []}) if "Each numbered line notes" in request.system else None

    return script


def test_names_are_joined_and_split_and_only_sure_aliases_are_kept(steps, fake):
    fake.script = knowing(CAST, terms=["Ada", "Vane", "ferry"])
    steps.run(BOOK)
    assert [(p.name, p.aliases, len(p.chapters)) for p in steps.report.people] == [
        ("Ada Marsh", ["Ada"], 3),
        ("Ned Vane", ["the lodger", "Vane"], 2),
        ("Tom Reed", [], 2),
        ("Tom", [], 1),
    ]
    assert steps.report.people[-1].description == "Is the cook in chapter 3."
    assert [term.term for term in steps.report.glossary] == ["ferry"]


def test_a_unit_that_is_named_after_a_person_stays_in_the_glossary(steps, fake):
    fake.script = knowing([[("Blaise Pascal", "scholar", "Pascal")], [], []], terms=["pascal"])
    steps.run(BOOK)
    assert [each.name for each in steps.report.people] == ["Blaise Pascal"]
    assert [each.term for each in steps.report.glossary] == ["pascal"]


def test_the_summary_is_told_the_names_of_the_index(steps, fake):
    fake.script = knowing(CAST)
    final = next(request for request in steps.run(BOOK) if "Write its summary" in request.system)
    assert "Ned Vane (also called the lodger): Is the sailor" in final.user


def test_a_relation_leads_to_a_person_of_the_report(steps, fake):
    def script(request):
        ties = [{"to": to, "text": "friend"} for to in ("Vane", "Nobody", "Ada Marsh")]
        profiles = {key: {"sentences": [cited("Lives.", 2)], "relations": ties} for key in request.answer}
        return Content(profiles) if "write a profile" in request.system else knowing(CAST)(request)

    fake.script = script
    steps.run(BOOK)
    ada = steps.report.people[0]
    assert [relation.to for relation in ada.relations] == ["Ned Vane"]
    assert [span.chapter for span in ada.evidence] == [ada.chapters[1]]


def test_a_book_with_no_people_has_none_and_no_gap(steps, fake):
    fake.script = knowing([[]] * 3)
    assert not any(map(is_index, steps.run(BOOK)))
    assert (steps.outcome, steps.report.people) == ("completed", [])


def test_an_index_that_the_model_refuses_joins_only_equal_names(steps, fake):
    fake.script = lambda r: Error(400, "Filtered.", "content_filter") if is_index(r) else knowing(CAST)(r)
    steps.run(BOOK)
    assert {person.name for person in steps.report.people} == {name for own in CAST for name, *_ in own}


@pytest.mark.parametrize("window", [None, 4096])
def test_a_cast_of_a_thousand_has_each_person_once(steps, fake, window):
    def person(number, short):
        return (f"Kin{number}x" if short else f"Ann{number} Kin{number}x", f"role{number}")

    cast = [[person((chapter * 25 + n) % 1000, chapter >= 40) for n in range(25)] for chapter in range(60)]
    fake.script = knowing(cast)
    book = read_book(novel([7] * 60).encode(), "book.md")
    asked = steps.run(book, outputs=["people"], context_window=window)
    assert len(list(filter(is_index, asked))) > 1
    # Halving a batch for a small window may part a pair of names, which is seldom joined later.
    assert 1000 <= len(steps.report.people) <= (1010 if window else 1000)


def test_a_translation_uses_one_word_for_each_name(steps, fake, monkeypatch):
    monkeypatch.setattr("bookgist.models.client.in_wrong_language", lambda *_: False)

    def script(request):
        if "Give only the name" in request.system:
            names = re.findall(r"^\[(\d+)\] ([^:]+)", request.user, re.M)
            return Content({f"n{number}": {"name": name.upper()} for number, name in names})
        reply = knowing(CAST)(request)
        return Content(reply.text | {"summary": [cited("Vane arrives.")]}) if is_read(request) else reply

    fake.script = script
    asked = steps.run(BOOK, writing=WritingOptions(language="fr"))
    assert any("Vane = NED VANE" in r.user for r in asked if r.system.startswith("Translate each"))
    assert [(p.name, p.original) for p in steps.report.people][:2] == [
        ("ADA MARSH", "Ada Marsh"),
        ("NED VANE", "Ned Vane"),
    ]


def test_a_model_cannot_join_two_named_people_of_one_note_or_give_one_the_others_name(steps, fake):
    cast = [[("Ada Marsh", "girl"), ("Ned Vane", "sailor"), ("Tom Reed", "cook")], [], []]
    entries = [{"items": [1, 2], "name": "Ada Marsh"}, {"items": [3], "name": "Ada Marsh (cook)"}]
    fake.script = lambda r: Content({"entries": entries}) if is_index(r) else knowing(cast)(r)
    steps.run(BOOK)
    assert [person.name for person in steps.report.people] == ["Ada Marsh", "Ned Vane", "Tom Reed"]
