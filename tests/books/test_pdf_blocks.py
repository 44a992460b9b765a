"""How the lines of a PDF become code, tables, formulas and notes."""

import pytest
import typst
from support.books import Text, body, kept_text, pdf, prose, read, typeset

CODE = ["def tide(n):", "    if n <= 0:", "        log('low')", "", "    x   = 1  # mark", "    return x"]
FENCED = "```\n" + "\n".join(CODE) + "\n```"
PORTS = [
    ["Port", "Depth", "Remarks"],
    ["Westhaven", "12.5", "Silted"],
    ["Old Quay", "", "Closed"],
    ["Ness", "140", "Open"],
]


def text_of(*pages):
    return kept_text(read(pdf(pages), "a.pdf"))


def typeset_by_typst(source):
    data = typst.compile(f"{body()}\n\n{source}\n\n{body(1)}".encode(), ignore_system_fonts=True)
    return kept_text(read(data, "a.pdf"))


def listing(lines, top, x=72):
    return [Text(line, top + 12 * n, x, font="Courier") for n, line in enumerate(lines) if line]


def table(rows, top=420):
    return [
        Text(cell, top + 14 * r, 90 + 110 * c)
        for r, row in enumerate(rows)
        for c, cell in enumerate(row)
        if cell
    ]


def written(rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def broken_sentence(rest, x=72):
    """A page that ends in the middle of a sentence, and the lines that go on with it."""
    last = "Nobody in the valley had seen such a season, and the steward sent the whole crop by barge to old"
    return [*typeset(body(), x=x), Text(last, 600, x)], typeset(f"{rest} {prose(5)}", 300, x)


def test_code_keeps_its_indentation_spaces_and_blank_lines():
    assert FENCED in text_of(typeset(body()) + listing(CODE, 420))


def test_code_goes_on_over_a_footnote_to_a_page_with_another_margin():
    first = [*typeset(body()), *listing(CODE[:2], 600), Text("1 So the pilot says.", 700, size=7)]
    second = listing(CODE[2:], 100, x=110) + typeset(body(1), 200, x=110)
    assert f"{FENCED}\n\n1 So the pilot says." in text_of(first, second)


@pytest.mark.parametrize("drawn", ["with each line", "as a column", "as text"])
def test_line_numbers_are_dropped(drawn):
    numbers = [Text(str(n + 1), 420 + 12 * n, 55, size=6) for n in range(len(CODE))]
    lines = numbers + listing(CODE, 420)
    if drawn == "with each line":
        lines.sort(key=lambda line: line.y)
    elif drawn == "as text":
        lines = listing([f"{n} {line}" for n, line in enumerate(CODE, 1)], 420)
    assert FENCED in text_of(typeset(body()) + lines)


@pytest.mark.parametrize(
    "output", [["1 1", "2 4", "3 9"], ["1 a", "2 b", "3 c"], ["  port  depth", "1 Ness  140", "2 Quay  3"]]
)
def test_the_numbers_of_a_programs_output_stay(output):
    assert "\n".join(output) in text_of(typeset(body()) + listing(output, 420))


def test_equal_steps_of_indentation_get_equally_many_spaces():
    steps = [Text("if (a)", 420 + 12 * n, 72 + 22 * n, font="Courier") for n in range(4)]
    assert "\n".join("    " * n + "if (a)" for n in range(4)) in text_of(typeset(body()) + steps)


def test_loosely_set_code_gains_no_spaces():
    letters = [
        Text(sign, 420, 72 + 7.5 * n, font="Courier") for n, sign in enumerate("log(tide, 2)") if sign != " "
    ]
    assert "```\nlog(tide, 2)\n```" in text_of(typeset(body()) + letters)


def test_a_typescript_is_not_code():
    page = [Text(line.text, line.y, font="Courier") for line in typeset(body(), width=70)]
    assert text_of(page) == body()


def test_a_book_that_is_mostly_code_is_no_typescript():
    code = [f"level_{n} = measure({n})" for n in range(40)]
    assert "```\n" + "\n".join(code) in text_of(typeset(prose()) + listing(code, 220))


def test_a_typewritten_heading_is_not_code():
    pages = [[Text(f"Chapter {n}", 90, font="Courier"), *typeset(body(n))] for n in (1, 2, 3)]
    assert [unit.title for unit in read(pdf(pages), "a.pdf").units] == ["Chapter 1", "Chapter 2", "Chapter 3"]


def test_an_address_that_fills_a_line_stays_in_its_sentence():
    page, _ = broken_sentence("")
    assert text_of([*page, Text("example.org/tides", 612, font="Courier")]).endswith(
        "to old example.org/tides"
    )


def test_a_table_keeps_its_rows_and_empty_cells():
    page = [*typeset(body()), Text("Soundings", 400, 90), *table(PORTS), Text("All is well.", 484, 90)]
    assert f"Soundings\n\n{written(PORTS)}\n\nAll is well." in text_of(page)


def test_the_widest_cells_of_a_table_may_almost_touch():
    rows = [["Port", "Depth"], ["Saltmarsh Landing", "3"], ["Ness", "140"], ["Ham", "12"]]
    cells = ", ".join(f'"{cell}"' for row in rows for cell in row)
    assert written(rows) in typeset_by_typst(f"#table(columns: 2, inset: (x: 2.5pt), {cells})")


@pytest.mark.parametrize("align", ["left", "right + horizon", "center + bottom"])
def test_the_lines_of_a_cell_are_joined(align):
    rows = [PORTS[0], ["Westhaven", "12.5", prose(1, 2)], ["Ness", "140", prose(2, 1)], PORTS[2]]
    cells = ", ".join(f'"{cell}"' for row in rows for cell in row)
    assert written(rows) in typeset_by_typst(f"#table(columns: (3cm, 2cm, 5cm), align: {align}, {cells})")


@pytest.mark.parametrize(
    "rows",
    [
        [["1.", "Mend the nets"], ["2.", "Tar the hull"], ["3.", "Wait"]],
        [["Low Water", "3"], ["The Salt Road", "17"], ["A Light Ashore", "40"]],
    ],
)
def test_lists_and_contents_are_no_tables(rows):
    assert "|" not in text_of(typeset(body()) + table(rows))


def test_justified_prose_in_narrow_columns_is_no_table():
    text = typeset_by_typst(
        f"#set par(justify: true)\n#set text(hyphenate: false)\n#columns(3)[{body(2, 12)}]"
    )
    assert "|" not in text


@pytest.mark.parametrize(
    ("source", "formula"),
    [
        ("E = m c^2", "E = mc²"),
        ("sum_(k=1)^n k = (n(n+1))/2", "∑ₖ₌₁ⁿ k = (n(n + 1))/2"),
        ("x = (-b + sqrt(b^2 - 4 a c))/(2a)", "x = (−b + √(b² − 4ac))/(2a)"),
        ("z = sqrt(a + b) + c", "z = √(a + b) + c"),
        ("y = 1/(1 + a/b)", "y = 1/(1 + a/b)"),
        ("A = mat(1, 2; 3, 4)", "A = ([1 2; 3 4])"),
        ("c = binom(n, k)", "c = ([n; k])"),
    ],
)
def test_a_display_formula_is_one_piece(source, formula):
    assert f"So we get\n\n$$\n{formula}\n$$\n\nas before." in typeset_by_typst(
        f"So we get $ {source} $ as before."
    )


def test_a_formula_with_unknown_signs_is_marked():
    assert "$$\n[unreadable formula] x = " in typeset_by_typst('$ x = a + b + "\\u{e000}" $')


@pytest.mark.parametrize("rest", ["Westhaven, where it sold.", "friends, who sold it."])
@pytest.mark.parametrize(
    ("foot", "head", "aside"),
    [
        ([Text("1 The toll book differs.", 700, size=7)], [], "1 The toll book differs."),
        ([], [Text("Figure 2: The weir", 250, 200)], "Figure 2: The weir"),
        ([], [*table(PORTS, 120), Text("Table 1. Ports", 200, 200)], f"{written(PORTS)}\n\nTable 1. Ports"),
        ([], [Text("weir", 200, 200), Text("mill", 150, 300), Text("race", 120, 250)], "weir mill race"),
    ],
)
def test_an_aside_follows_the_paragraph_that_it_interrupts(foot, head, aside, rest):
    first, second = broken_sentence(rest)
    assert f"by barge to old {rest} {prose(5)}\n\n{aside}" in text_of(first + foot, head + second)


def test_a_sentence_goes_on_after_a_whole_page_of_figures():
    first, second = broken_sentence("Westhaven.")
    (unit,) = read(pdf([first, [Text("Plate 1. The weir", 500, 200)], second]), "a.pdf").units
    assert unit.text.endswith(f"to old Westhaven. {prose(5)}\n\nPlate 1. The weir")
    assert [unit.page_at(unit.text.index(words)) for words in ("Nobody", "Westhaven", "Plate")] == [
        "1",
        "3",
        "2",
    ]


@pytest.mark.parametrize("rest", ["Westhaven slept.", "gzip packs files."])
def test_a_sentence_does_not_go_on_past_a_heading(rest):
    first, second = broken_sentence(rest)
    assert f"to old {rest}" not in text_of(first, [Text("The Salt Road", 250, size=16), *second])


def test_a_footnote_that_runs_over_is_whole():
    note = typeset(prose(7, 12).lower().replace(".", ","), 680, width=125)
    small = [Text(line.text, 680 + 9 * (n % 3), size=7) for n, line in enumerate(note[:6])]
    text = text_of(typeset(body()) + small[:3], typeset(body(1)) + small[3:])
    assert " ".join(line.text for line in small) in text


def test_short_footnotes_are_not_taken_for_a_running_foot():
    pages = "#pagebreak()".join(f"{body(n)}#footnote[Ibid.]" for n in range(4))
    assert typeset_by_typst(pages + "#pagebreak()").count("Ibid.") == 4


@pytest.mark.parametrize("drawn", ["first", "in the middle", "row by row"])
def test_a_note_in_the_margin_stays_out_of_the_paragraph(drawn):
    lines = typeset(body(0, 2), width=80)
    words = ["The pilot tells it", "in quite another", "way than this."]
    note = [Text(text, lines[1].y + 12 * n, 480, size=8) for n, text in enumerate(words)]
    page = {
        "first": note + lines,
        "in the middle": lines[:2] + note + lines[2:],
        "row by row": sorted(lines + note, key=lambda line: line.y),
    }[drawn]
    assert sorted(text_of(page).split("\n\n")) == sorted([*body(0, 2).split("\n\n"), " ".join(words)])


def test_code_with_comments_in_the_type_of_the_prose_is_no_table():
    code = ["> depth <- gauge(1)", "> depth", "> ebb(depth)", "> flood(depth)"]
    lines = listing(code, 420)
    lines += [Text("# Print the depth at the harbour mouth.", line.y, 260) for line in lines[1:]]
    text = text_of(typeset(body()) + sorted(lines, key=lambda line: line.y))
    fenced = text.partition("```\n")[2].partition("\n```")[0]
    assert [line.partition("#")[0].strip() for line in fenced.split("\n")] == code


def test_a_formula_with_an_unpaired_ceiling_sign_is_marked_unreadable():
    assert "[unreadable formula]" in typeset_by_typst("$ y = x ceil.r + 2 $")
    assert "[unreadable formula]" not in typeset_by_typst("$ y = ceil(x) + 2 $")


def test_text_at_the_height_of_other_pages_running_heads_stays():
    opening = [[Text("and so the barge came home", 60), *typeset(body())]]
    opening += [typeset(body(at)) for at in range(1, 6)]
    headed = [[Text("The Valley", 60), *typeset(body(at))] for at in range(6, 18)]
    headed[5][0] = Text("The steward then weighed three things:", 60)
    text = text_of(*opening, *headed)
    assert "and so the barge came home" in text
    assert "The steward then weighed three things:" in text
    assert "The Valley" not in text


def test_a_wide_space_after_a_sentence_begins_no_table():
    sentence = "The steward counts the barges at the quay and writes each one in the harbour book."
    lines = [Text(sentence, 420), Text("Then the", 420, 452), Text("pilot signs for them.", 432)]
    numbered = [
        part
        for n, line in enumerate(CODE[:3])
        for part in listing([str(n + 1)], 450 + 12 * n, 50) + listing([line], 450 + 12 * n)
    ]
    assert f"{sentence} Then the pilot signs for them." in text_of(typeset(body()) + lines + numbered)
