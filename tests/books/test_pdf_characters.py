"""What a PDF's characters and lines say. The pages are drawn with bare operators, or typeset by Typst."""

import io

import noto_cjk_sans_otc
import pypdf
import pypdfium2
import pytest
import typst
from support.books import Text, body, kept_text, pdf, read, scanned, typeset

from bookgist.books.pdf.page import Page, TextLine
from bookgist.books.pdf.spelling import join_initials, mend_lines
from bookgist.books.pdf.text_layer import read_lines

PROSE = [Text(f"The keeper counted the lanterns along the quay, row {n}.", 300 + n * 12) for n in range(9)]
PROSE_TEXT = [line.text for line in PROSE]


def drawn(operators, texts=(), change=None):
    """Returns a PDF of one page, with these operators after the texts."""
    document = pypdf.PdfWriter(clone_from=io.BytesIO(pdf([list(texts)])))
    contents = document.pages[0]["/Contents"]
    contents.set_data(contents.get_data() + f"\n{operators}".encode("cp1252"))
    if change:
        change(document, document.pages[0])
    document.write(output := io.BytesIO())
    return output.getvalue()


def parsed(source, document=None):
    """Returns the object that this PDF syntax stands for."""
    return pypdf.generic.read_object(io.BytesIO(source.encode()), document)


def row(operators, y=700, x=72):
    return f" q BT /Helvetica 10 Tf {x} {y} Td {operators} ET Q "


def up(text, rise=4):
    return f" /Helvetica 7 Tf {rise} Ts ({text}) Tj /Helvetica 10 Tf 0 Ts "


def typeset_by_typst(source):
    fonts = list(noto_cjk_sans_otc.__path__)
    return typst.compile(source.encode(), font_paths=fonts, ignore_system_fonts=True)


def lines_of(data):
    with pypdfium2.PdfDocument(data) as document:
        page = Page(mend_lines(read_lines(document[0])))
    join_initials([page])
    return page.lines


def texts_of(data):
    return [line.text for line in lines_of(data)]


@pytest.mark.parametrize(
    ("operators", "text"),
    [
        (f"(It holds 2) Tj {up('64')} ( values) Tj", "It holds 2⁶⁴ values"),
        (f"(Drink H) Tj {up('2', -2)} (O daily) Tj", "Drink H₂O daily"),
        (f"(About 10) Tj {up('-9')} ( cm) Tj {up('2')}", "About 10⁻⁹ cm²"),
        (f"(Take e) Tj {up('x+y')} ( here) Tj", "Take e^(x+y) here"),
        ("(It holds 2) Tj 4 Ts (64) Tj 0 Ts ( values) Tj", "It holds 2⁶⁴ values"),
        (f"(On the 21) Tj {up('st')} ( day) Tj", "On the 21st day"),
        (f"(Dated by ) Tj {up('14')} (C alone) Tj", "Dated by ¹⁴C alone"),
        (f"(So he said.) Tj {up('3,4')} ( Then) Tj {up('*')}", "So he said.[3][4] Then[*]"),
    ],
)
def test_raised_and_lowered_runs_are_written_so(operators, text):
    assert texts_of(drawn(row(operators))) == [text]


@pytest.mark.parametrize(
    "note", [f"{up('1')} /Helvetica 8 Tf (The toll book.) Tj", "/Helvetica 8 Tf (1 The toll book.) Tj"]
)
def test_a_mark_after_a_number_is_known_by_its_note(note):
    page = row(f"(They sold 40) Tj {up('1')} ( crates for x) Tj {up('1')} ( pence.) Tj") + row(note, 60)
    line = lines_of(drawn(page, PROSE))[-2]
    assert (line.text, line.marks) == ("They sold 40[1] crates for x¹ pence.", ("1",))


def test_the_mark_of_an_endnote_is_known_by_its_neighbours():
    page = row(f"(So he said.) Tj {up('22')} ( It ended in 1940) Tj {up('23')} ( or so.) Tj")
    assert texts_of(drawn(page)) == ["So he said.[22] It ended in 1940[23] or so."]


def test_figures_that_the_font_raises_are_found():
    source = "It holds 2#super[64] values of H#sub[2]O in 40#footnote[The toll book.] crates, or 1984."
    assert texts_of(typeset_by_typst(source)) == [
        "It holds 2⁶⁴ values of H₂O in 40[1] crates, or 1984.",
        "[1] The toll book.",
    ]


def test_a_stacked_fraction_is_told_from_two_indexes():
    assert texts_of(typeset_by_typst("Add $1 3/4$ cups to $2_1^3$ of them.")) == [
        "Add 1 3/4 cups to 2₁³ of them."
    ]


def test_a_row_has_its_cells_with_their_exponents():
    (line,) = lines_of(drawn(row(f"(size) Tj 100 -1 Td (10) Tj {up('6')} 100 1 Td (very large) Tj")))
    assert [(cell.text, cell.left) for cell in line.cells] == [
        ("size", 72),
        ("10⁶", 172),
        ("very large", 272),
    ]


def test_a_font_without_a_name_is_monospaced_by_its_widths():
    def add_font(document, page):
        widths = f"/FirstChar 32/LastChar 126/Widths[{'600 ' * 95}]"
        page["/Resources"]["/Font"].update(parsed(f"<</Plain<</Type/Font/Subtype/Type1{widths}>>>>"))

    lines = lines_of(drawn(row("/Plain 10 Tf (if total: print\\(name\\)) Tj"), PROSE[:1], add_font))
    assert [(line.monospaced, round(line.pitch)) for line in lines] == [(False, 0), (True, 6)]


def test_a_formula_is_mathematical_but_a_sentence_with_one_is_not():
    lines = lines_of(typeset_by_typst("The sum is known to be $a = b$ in every case. $ a + b = c dot d $"))
    assert [line.mathematical for line in lines] == [False, True]


def test_leader_dots_make_no_cells():
    (line,) = lines_of(pdf([[Text("The quay" + " ." * 40 + " 12", 100)]]))
    assert (line.text, line.cells) == ("The quay ... 12", ())


@pytest.mark.parametrize(
    "operators",
    [
        row("3 Tr (Not for print) Tj"),
        row("1 g (Not for print) Tj"),
        row("1 g (Not for print) Tj", y=470),
        row("/Helvetica 0.5 Tf (Not for print) Tj"),
        row("(Not for print) Tj", x=700),
        row("(quay.indd 17 2/10/04 3:51 PM) Tj", y=10),
        row("/Helvetica 50 Tf .7 .7 -.7 .7 100 300 Tm (REVIEW COPY) Tj"),
        row(".8 g .7 .7 -.7 .7 100 300 Tm (Review copy) Tj"),
        row(".8 g /Helvetica 40 Tf (REVIEW COPY) Tj", y=430),
        row(".8 g /Helvetica 60 Tf (DRAFT) Tj", y=345, x=210),
        row("1 0 0 rg /Helvetica 14 Tf .7 .7 -.7 .7 100 300 Tm (Review copy) Tj"),
        row("0 1 -1 0 20 300 Tm (Downloaded on Monday) Tj"),
    ],
)
def test_hidden_text_proof_marks_and_watermarks_are_dropped(operators):
    assert texts_of(drawn(operators, PROSE)) == PROSE_TEXT


@pytest.mark.parametrize("box", ["/CropBox", "/TrimBox"])
def test_line_numbers_that_are_cut_off_are_dropped(box):
    def cut(document, page):
        page.update(parsed(f"<<{box}[50 0 612 792]>>"))

    texts = [text for n, line in enumerate(PROSE) for text in (Text(str(n), line.y, x=20), line)]
    assert texts_of(drawn("", texts, cut)) == PROSE_TEXT


@pytest.mark.parametrize(
    ("before", "after", "shown"),
    [("50 0 500 792 re W n", "", False), ("", "1 g 0 0 50 792 re f", False), ("", "", True)],
)
def test_line_numbers_that_are_clipped_or_covered_are_dropped(before, after, shown):
    numbers = "".join(row(f"({n}) Tj", 792 - line.y, 20) for n, line in enumerate(PROSE))
    assert texts_of(drawn(f"{before} {numbers} {after}", PROSE)) == PROSE_TEXT + list("012345678") * shown


@pytest.mark.parametrize(("state", "shown"), [("/OFF", []), ("/ON", ["On a layer"])])
def test_a_layer_is_read_only_if_it_is_shown(state, shown):
    def add_layer(document, page):
        layer = f"{document._add_object(parsed('<</Type/OCG/Name(Proof)>>')).idnum} 0 R"
        document.root_object.update(
            parsed(f"<</OCProperties<</OCGs[{layer}]/D<<{state}[{layer}]>>>>>>", document)
        )
        page["/Resources"].update(parsed(f"<</Properties<</Proof {layer}>>>>", document))

    page = drawn(f"/OC /Proof BDC {row('(On a layer) Tj')} EMC", PROSE, add_layer)
    assert texts_of(page) == PROSE_TEXT + shown


def test_white_text_on_a_dark_ground_and_a_large_pale_heading_are_kept():
    page = (
        "60 690 200 30 re f"
        + row("1 g (White on black) Tj")
        + row(".8 g /Helvetica 40 Tf (The Quay) Tj", 600)
    )
    assert texts_of(drawn(page, PROSE)) == [*PROSE_TEXT, "White on black", "The Quay"]


@pytest.mark.parametrize("hiding", ["3 Tr", "1 g"])
def test_the_text_layer_of_a_scan_is_kept(hiding):
    layer = "".join(row(f"{hiding} ({line.text}) Tj", 792 - line.y) for line in PROSE)
    assert texts_of(drawn(layer, [scanned(PROSE)])) == PROSE_TEXT


def test_a_page_that_is_set_sideways_is_read():
    page = "0 1 -1 0 792 0 cm" + "".join(row(f"({line.text}) Tj", 900 - line.y) for line in PROSE)
    lines = lines_of(drawn(page))
    assert [line.text for line in lines] == PROSE_TEXT
    assert lines[1].baseline - lines[0].baseline == pytest.approx(12)


@pytest.mark.parametrize("place", [0, 2, 4])
@pytest.mark.parametrize(
    ("initial", "rest", "opening"),
    [
        ("H", "arvest began", "Harvest began"),
        ("A", "long the quay", "Along the quay"),
        ("A", "keeper came", "A keeper came"),
    ],
)
def test_a_drop_capital_joins_its_paragraph_wherever_it_is_drawn(place, initial, rest, opening):
    texts = [
        Text(rest, 100, x=104),
        Text("in the dark", 112, x=104),
        Text("of the morning", 124, x=104),
        Text("and went on.", 136),
    ]
    texts.insert(place, Text(initial, 124, size=42))
    lines = lines_of(pdf([texts + PROSE]))[:4]
    assert [line.text for line in lines] == [opening, "in the dark", "of the morning", "and went on."]
    assert {(line.left, line.size) for line in lines} == {(72, 10)}


@pytest.mark.parametrize(
    ("operators", "text"),
    [
        ("[(caf) -110 (´) 443 (e of Lef) -110 (`) 443 (evre)] TJ", "café of Lefèvre"),
        ("[(gar) (c) 420 (¸) -87 (on and sen) 440 (˜) -107 (or)] TJ", "garçon and señor"),
        ("(to ) Tj 2 Ts [-160 (´)] TJ 0 Ts [493 (Emile)] TJ", "to Émile"),
        ("(l´eau and a^b and `quoted') Tj", "l´eau and a^b and `quoted'"),
    ],
)
def test_an_accent_joins_the_letter_that_it_is_printed_on(operators, text):
    assert texts_of(drawn(row(operators))) == [text]


def test_spaced_letters_make_words():
    letters = " -300 ".join(f"({letter})" for letter in "CHAPTER") + " -900 (O) -300 (N) -300 (E)"
    code = "/Courier 10 Tf [(print) -180 (\\() -180 (total) -600 (+) -600 (1\\))] TJ"
    assert texts_of(drawn(row(f"[{letters}] TJ") + row(code, 600))) == ["CHAPTER ONE", "print(total + 1)"]


@pytest.mark.parametrize(
    ("language", "sentence"),
    [
        ("he", "הפועלים מילאו 11 ארגזים (של חבושים) בשנת 1984, עם New York ועוד."),
        ("ar", "جمع العمال 11 صندوقًا ولا شيء في الأرض."),
        ("en", "The words שלום עולם are a greeting, in 2 words."),
    ],
)
def test_right_to_left_text_is_in_reading_order(language, sentence):
    source = f'#set text(lang: "{language}", font: ("Libertinus Serif", "DejaVu Sans Mono"))\n{sentence}'
    assert sentence in kept_text(read(typeset_by_typst(source), "a.pdf"))


def test_a_book_that_is_bound_on_the_right_keeps_its_other_lines():
    def bind(document, page):
        document.root_object.update(parsed("<</ViewerPreferences<</Direction/R2L>>>>"))

    assert PROSE_TEXT[0] in kept_text(read(drawn("", PROSE + typeset(body(1), 500), bind), "a.pdf"))


def glyphs(pieces, step):
    """Draws a glyph for each piece of text, and a space for each space."""
    operators = ""
    for glyph, piece in zip("abcdefgh", pieces, strict=True):
        span = f"/Span <</ActualText <FEFF{piece.encode('utf-16-be').hex()}>>> BDC ({glyph}) Tj EMC"
        operators += " ( ) Tj 3 0 Td" if piece == " " else f" {span} {step} 0 Td"
    return operators


def test_indic_words_are_parted_only_by_the_spaces_that_are_drawn():
    syllables = ["कि", "सा", "नों", " ", "ने", " ", "दि", "न"]
    assert texts_of(drawn(row(glyphs(syllables, 9)))) == ["किसानों ने दिन"]


def test_indic_vowels_that_are_stored_as_printed_follow_their_consonants():
    assert texts_of(drawn(row(glyphs(["उस", " ", "ि", "द", "न", " ", "ि", "स्थर"], 5.6)))) == ["उस दिन स्थिर"]


def test_ruby_is_dropped():
    source = """#set text(font: "Noto Sans CJK JP")
    #let ruby(base, reading) = box(place(top + center, dy: -0.65em, text(0.5em, reading)) + base)
    #ruby[吾輩][わがはい]は#ruby[猫][ねこ]である。"""
    assert texts_of(typeset_by_typst(source)) == ["吾輩は猫である。"]


def test_vertical_columns_are_lines():
    columns = ["吾輩は猫である。", "名前はまだ無い。"]
    source = '#set text(font: "Noto Sans CJK JP", size: 10pt)\n' + "".join(
        f"#place(dx: {200 - column * 18}pt, dy: {at * 10}pt)[{sign}]"
        for column, text in enumerate(columns)
        for at, sign in enumerate(text)
    )
    assert texts_of(typeset_by_typst(source)) == columns


def test_a_note_whose_mark_reaches_into_the_line_above_begins_a_line():
    notes = [Text("The pilot's log for the winter is kept at Ness.", 700, size=9)]
    notes += [Text("9", 705, size=6), Text("The gauge was moved.", 709, 77, size=9)]
    assert "[9] The gauge was moved." in kept_text(read(pdf([typeset(body()) + notes]), "a.pdf"))


def test_adobes_old_style_figures_and_small_capitals_are_read():
    line = TextLine("A\uf76e\uf76e\uf76f \uf731\uf738\uf732\uf735", 72, 200, -700, 10)
    assert mend_lines([line])[0].text == "Anno 1825"


@pytest.mark.parametrize(("font", "text"), [("CMMI10", "aℓb"), ("Helvetica", "a`b")])
def test_the_backtick_of_texs_italic_is_a_script_l(font, text):
    def rename(document, page):
        page["/Resources"]["/Font"]["/Helvetica"].update(parsed(f"<</BaseFont/{font}>>"))

    assert texts_of(drawn(row("(a`b) Tj"), change=rename)) == [text]


@pytest.mark.parametrize(("gap", "text"), [(2.4, "log(tide, 2)"), (6, "log(tide , 2)")])
def test_a_comma_in_code_has_a_space_before_it_only_if_there_is_room_for_one(gap, text):
    code = [Text("log(tide", 100, font="Courier"), Text(", 2)", 100, 120 + gap, font="Courier")]
    assert texts_of(pdf([code])) == [text]
