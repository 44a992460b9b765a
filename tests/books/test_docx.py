"""A Word document reads as Word shows it."""

import io
import zipfile

import pytest
from support.books import TITLES, body, docx, kept_text, paragraphs, prose, read, refusal, titles, zipped

HEADING = '<w:outlineLvl w:val="0"/>'
RAISED, LOWERED = (f'<w:vertAlign w:val="{way}script"/>' for way in ("super", "sub"))


def run(text, look=""):
    return f"<w:r><w:rPr>{look}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(content, settings=""):
    return f"<w:p><w:pPr>{settings}</w:pPr>{content if '<' in content else run(content)}</w:p>"


def text_of(content, **parts):
    return kept_text(read(docx(content, **parts), "a.docx"))


def files_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def links(**targets):
    each = (f'<Relationship Id="{id}" Type="x/{id}" Target="{target}"/>' for id, target in targets.items())
    return f"<Relationships>{''.join(each)}</Relationships>"


@pytest.mark.parametrize(
    ("runs", "shown"),
    [
        ('<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>' + run("g"), "μg"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0E0"/></w:r>', "→"),
        (run("-2 \uf0b1 a", '<w:rFonts w:ascii="Symbol"/>'), "−2 ± α"),
        (r'<w:r><w:instrText>SYMBOL 109 \f "Symbol" \s 12</w:instrText></w:r>', "μ"),
        (run("2") + run("6", RAISED) + run("4", RAISED), "2⁶⁴"),
        (run("H") + run("2", LOWERED) + run("O"), "H₂O"),
        (run("e") + run("kx", RAISED), "e^(kx)"),
        (run("10") + run("3", '<w:rStyle w:val="Up"/>'), "10³"),
        (run("10") + run("3", '<w:position w:val="8"/>'), "10³"),
        (run("1") + run("st", RAISED), "1st"),
        (run("seen") + run(" not", "<w:vanish/>") + run(" again", '<w:vanish w:val="0"/>'), "seen again"),
        (run("seen") + run(" not", '<w:rStyle w:val="Secret"/>'), "seen"),
    ],
)
def test_a_run_says_what_its_look_makes_it_say(runs, shown):
    styles = "".join(
        f'<w:style w:styleId="{name}"><w:rPr>{look}</w:rPr></w:style>'
        for name, look in {"Up": RAISED, "Secret": "<w:vanish/>"}.items()
    )
    assert text_of(paragraph(run("It is ") + runs + run(" here.")), styles=styles) == f"It is {shown} here."


@pytest.mark.parametrize(
    ("content", "shown", "warning"),
    [
        ('<w:sym w:font="WP MathA" w:char="F041"/>', "\ufffd", "font"),
        (
            '<w:object><w:OLEObject ProgID="Equation.3"/></w:object>',
            "[unreadable formula]",
            "Equation Editor",
        ),
    ],
)
def test_what_cannot_be_read_is_marked(content, shown, warning):
    book = read(docx(paragraph(f"{run('It is ')}<w:r>{content}</w:r>{run(' here.')}")), "a.docx")
    assert kept_text(book) == f"It is {shown} here."
    assert warning in book.warnings[0]


def test_equations_are_written_as_tex():
    def part(tag, content):
        return f"<w:{tag}>{content if '<' in content else run(content)}</w:{tag}>"

    square = part("sSup", part("e", "x") + part("sup", "2"))
    fraction = part("f", part("num", "a+b") + part("den", square))
    total = part(
        "nary",
        '<w:naryPr><w:chr w:val="∑"/></w:naryPr>' + part("sub", "i") + part("e", part("rad", part("e", "i"))),
    )
    content = paragraph(run("It is ") + part("oMath", fraction) + run(" or so.")) + paragraph(
        part("oMathPara", part("oMath", total))
    )
    assert text_of(content) == "It is $\\frac{a+b}{x^{2}}$ or so.\n\n$$\n∑_{i} \\sqrt{i}\n$$"


def test_a_note_is_marked_and_follows_its_paragraph():
    marks = '<w:r><w:footnoteReference w:id="7"/></w:r><w:r><w:endnoteReference w:id="7"/></w:r>'
    notes = {
        f"{kind}s": f'<w:{kind} w:id="7">{paragraph(f"The {kind}.")}</w:{kind}>'
        for kind in ("footnote", "endnote")
    }
    assert text_of(paragraph(run("There were 40") + marks + run(" of them.")), **notes) == (
        "There were 40[1][i] of them.\n\n[1] The footnote.\n\n[i] The endnote."
    )


def test_a_text_box_comes_once_and_after_the_paragraph_that_holds_it():
    box = f"<w:txbxContent>{paragraph('A box.')}</w:txbxContent>"
    anchor = f"<w:r><w:Choice>{box}</w:Choice><w:Fallback>{box}</w:Fallback></w:r>"
    assert text_of(paragraph(run("The tide ") + anchor + run("rose."))) == "The tide rose.\n\nA box."


@pytest.mark.parametrize("settings", ['<w:framePr w:dropCap="drop"/>', "<w:rPr><w:del/></w:rPr>"])
def test_a_drop_capital_or_a_paragraph_whose_end_is_deleted_runs_on(settings):
    assert text_of(paragraph("T", settings) + paragraph("he tide rose.")) == "The tide rose."


def test_merged_cells_keep_their_columns():
    def row(*cells):
        each = (f"<w:tc><w:tcPr>{settings}</w:tcPr>{paragraph(text)}</w:tc>" for text, settings in cells)
        return f"<w:tr>{''.join(each)}</w:tr>"

    table = (
        row(("Catch", '<w:gridSpan w:val="2"/>'), ("Boxes", ""))
        + row(("North", '<w:vMerge w:val="restart"/>'), ("Cod", ""), ("11", ""))
        + row(("", "<w:vMerge/>"), ("Ling", ""), ("4", ""))
    )
    assert text_of(paragraph(prose()) + f"<w:tbl>{table}</w:tbl>").endswith(
        "| Catch |  | Boxes |\n| North | Cod | 11 |\n| North | Ling | 4 |"
    )


def numbering(*levels):
    each = (
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{format}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for depth, (format, text) in enumerate(levels)
    )
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'
    return (
        f'<w:abstractNum w:abstractNumId="5">{"".join(each)}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="5"/></w:num>'
        f'<w:num w:numId="2"><w:abstractNumId w:val="5"/>{restart}</w:num>'
    )


def numbered(depth=0, list_id=1):
    return f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>'


@pytest.mark.parametrize(
    ("format", "text", "labels"),
    [
        ("upperRoman", "Chapter %1", ["Chapter I", "Chapter II", "Chapter III"]),
        ("chineseCounting", "第%1章", ["第一章", "第二章", "第三章"]),
    ],
)
@pytest.mark.parametrize("settings", [numbered(), '<w:pStyle w:val="Mine"/>'])
def test_automatic_numbers_make_chapters(format, text, labels, settings):
    content = "".join(paragraph(title, settings) + paragraph(prose(n, 30)) for n, title in enumerate(TITLES))
    styles = f'<w:style w:styleId="Mine"><w:pPr>{numbered()}</w:pPr></w:style>'
    book = read(docx(content, numbering=numbering((format, text)), styles=styles), "a.docx")
    assert titles(book) == [f"{label} {title}" for label, title in zip(labels, TITLES, strict=True)]


def test_lists_count_by_level_and_restart():
    items = [(0, 1), (1, 1), (1, 1), (2, 1), (0, 1), (1, 1), (0, 2), (0, 2), (0, 0)]
    levels = numbering(("decimal", "%1."), ("lowerLetter", "%1(%2)"), ("bullet", "\uf0b7"))
    text = text_of("".join(paragraph(prose(), numbered(*item)) for item in items), numbering=levels)
    assert text.replace(prose(), "").split() == ["1.", "1(a)", "1(b)", "-", "2.", "2(a)", "7.", "8."]


def with_embedded(name, data):
    own = [paragraph(TITLES[n], HEADING) + paragraph(prose(n, 30)) for n in (0, 2)]
    files = files_of(docx(f'{own[0]}<w:altChunk w:id="aFChunk"/>{own[1]}'))
    return zipped(files | {"word/_rels/document.xml.rels": links(aFChunk=f"/{name}"), name: data})


PAGE = f"<html><h1>{TITLES[1]}</h1>{paragraphs(1)}"


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.html", PAGE),
        (
            "a.mht",
            "MIME-Version: 1.0\nContent-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n"
            + PAGE.replace("he ", "h=\ne=20"),
        ),
        ("a.docx", docx(paragraph(TITLES[1], HEADING) + "".join(map(paragraph, body(1).split("\n\n"))))),
    ],
    ids=["html", "mht", "docx"],
)
def test_an_embedded_part_is_read_in_its_place(name, data):
    book = read(with_embedded(name, data), "a.docx")
    assert (titles(book), book.units[1].text) == (TITLES, body(1))


def test_an_embedded_part_that_cannot_be_read_is_not_passed_over_in_silence():
    book = read(with_embedded("a.rtf", r"{\rtf1 text}"), "a.docx")
    assert "embedded part a.rtf" in book.warnings[0]
    assert book.unread_pages == ["? (a.rtf)"]
    assert "missing" in refusal(with_embedded("a.html", None), "a.docx")


def test_the_main_part_is_the_one_that_the_package_names():
    stale, current = (files_of(docx(paragraph(text)))["word/document.xml"] for text in ("Old.", "It rained."))
    files = {"_rels/.rels": links(officeDocument="/text/main.xml"), "word/document.xml": stale}
    assert kept_text(read(zipped(files | {"text/main.xml": current}), "a.docx")) == "It rained."
    assert "unsupported" in refusal(zipped(files | {"text/main.xml": "<workbook/>"}), "a.xlsx")
