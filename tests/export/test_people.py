from itertools import combinations

import pytest
from lxml import etree
from support.exports import DOCUMENTS, page, shown
from support.reports import cast, full_report, guide_report

from bookgist.export import people_map
from bookgist.report.content import Relation

LONG_NAMES = [f"Princess Anna {letter * 9} Drubetskaya" for letter in "ABCDEFGHIJKLMNOPQRST"]
CHINESE_NAMES = [f"陳留王劉{letter}" for letter in "甲乙丙丁戊己庚辛壬癸子丑寅卯辰巳午未申酉"]


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_main_person_is_shown_in_full(name):
    text = shown(guide_report(), name)
    assert "Also called: the Widow" in text and "Relations: Old Reed (father)" in text
    assert "Appears in: Water, Beginnings – The Wheel · Stones" in text


def test_minor_people_are_listed_compactly_by_name():
    report = guide_report(people=cast([f"Hand {number:02}" for number in range(20, 0, -1)]))
    tree = page(report)
    assert len(tree.xpath("//section[@class='people']//dt")) == 15
    assert tree.xpath("//details/ul[@class='minor']/li/strong/text()") == [f"Hand 0{n}" for n in range(1, 6)]
    text = shown(report, "md")
    assert "Hand 01 works at the mill. — Appears in" in text and "stood Hand 01" not in text


def test_no_people_give_no_section_and_no_relations_give_no_map():
    assert people_map.draw(full_report()) is None and "People" not in shown(full_report(), "html")
    report = guide_report()
    report.people[0].relations = [Relation(to="Ann Reed", text="self"), Relation(to="Nobody", text="aunt")]
    assert people_map.draw(report) is None and not page(report).xpath("//figure[@class='relations']")


def test_the_arrow_points_to_the_person_whom_it_describes():
    drawn = people_map.arrange(guide_report())
    [arrow] = drawn.arrows
    assert arrow.label.lines == ["father"] and drawn.names["person-2"].holds(arrow.head[0], 10)
    svg = etree.fromstring(people_map.draw(guide_report()))
    assert [text.text for text in svg.iter("{*}text")] == ["father", "Ann Reed", "Old Reed"]
    assert "points to the person" in shown(guide_report(), "pdf")


@pytest.mark.parametrize("names", [LONG_NAMES, CHINESE_NAMES], ids=["long", "chinese"])
@pytest.mark.parametrize("count", [*range(2, 15), 20])
def test_nothing_on_the_map_covers_a_name_or_a_label(names, count):
    people = cast(names[:count], relations=5)
    drawn = people_map.arrange(guide_report(people=people))
    assert len(drawn.names) == min(count, 14)
    boxes = [*drawn.names.values(), *(arrow.label for arrow in drawn.arrows)]
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    for arrow in drawn.arrows:
        assert not any(box.holds(point) for box in boxes if box is not arrow.label for point in arrow.points)


@pytest.mark.parametrize(("kind", "place"), [("fiction", 2), ("technical", -2)])
def test_people_lead_in_a_novel_and_come_last_in_a_textbook(kind, place):
    assert page(guide_report(style="study", kind=kind)).xpath("//h2/@id")[place] == "people"
