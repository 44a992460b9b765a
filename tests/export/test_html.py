from base64 import b64encode
from hashlib import sha256

import lxml.html
import pytest
from support.exports import epub_pages, page
from support.reports import full_report, guide_report, report_saying

from bookgist.export.html import fragment
from bookgist.export.layout import PLANS, lay_out

HOSTILE = "\"'><script>alert(1)</script><img src=x onerror=alert(1)></style>]]>{{ 7*7 }}&lt;"


def structure(tree):
    """The tags and their attributes. The lines of a drawing and the order of choices depend on the text."""
    nodes = (node for node in tree.iter() if not node.tag.endswith("text"))
    return sorted((node.tag, sorted(node.attrib)) for node in nodes)


def test_markup_in_any_text_stays_text():
    hostile, harmless = report_saying(HOSTILE), report_saying("plain " * 14)
    assert structure(page(hostile)) == structure(page(harmless))
    assert page(hostile).xpath("string(//h1)") == HOSTILE
    assert [*map(structure, epub_pages(hostile).values())] == [*map(structure, epub_pages(harmless).values())]


def test_the_policy_allows_the_page_its_own_style_sheet_and_nothing_else():
    tree = page(full_report())
    [css], [policy] = tree.xpath("//style/text()"), tree.xpath("//meta[@http-equiv]/@content")
    digest = b64encode(sha256(css.encode()).digest()).decode()
    assert policy.startswith(f"default-src 'none'; style-src 'sha256-{digest}';")
    assert not tree.xpath("//script | //link | //*[@src] | //*[@style]") and "url(" not in css


@pytest.mark.parametrize("style", PLANS)
@pytest.mark.parametrize("with_chapters", [True, False])
def test_every_link_has_one_target_on_the_page(style, with_chapters):
    report = guide_report(style=style)
    report.chapters = report.chapters if with_chapters else []
    tree = page(report)
    anchors = tree.xpath("//@id")
    assert len(anchors) == len(set(anchors))
    assert {link.removeprefix("#") for link in tree.xpath("//@href | //@popovertarget")} <= set(anchors)


@pytest.mark.parametrize(
    ("language", "direction"), [("ar", "rtl"), ("he-IL", "rtl"), ("pa-Arab", "rtl"), ("ja", "ltr")]
)
def test_the_page_runs_in_its_languages_direction(language, direction):
    assert page(full_report(language=language)).get("dir") == direction


def test_a_fragment_needs_no_style_sheet_or_script():
    tree = lxml.html.fromstring(fragment(lay_out(guide_report())))
    assert "Below a yard of head" in tree.text_content()
    assert {link.removeprefix("#") for link in tree.xpath("//@href")} <= set(tree.xpath("//@id"))
    assert not tree.xpath("//style | //script | //details | //h1 | //svg | //button | //input")
