"""HTML and the chapters of an EPUB read as a browser shows them."""

import pytest
from support.books import body, epub, kept_text, paragraphs, read

CSS = """
.up { vertical-align: super } span.down { vertical-align: sub } .gone, #gone { display: none }
.folded { display: none } p .folded { display: inline } @media print { .screen { display: none } }
"""


def shown(markup):
    head = '<link rel="stylesheet" href="style.css"/>'
    book = read(epub({"a.xhtml": head + paragraphs() + markup}, extra={"text/style.css": CSS}), "a.epub")
    return kept_text(book).removeprefix(body()).strip()


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("2<sup>6<i>4</i></sup> and H<sub>2</sub>O", "2⁶⁴ and H₂O"),
        ('10<span class="up">−3</span> and x<span class="down">max</span>', "10⁻³ and xₘₐₓ"),
        ('e<span style="vertical-align:super">kx</span>', "e^(kx)"),
        ("the 1<sup>st</sup>, the XIX<sup>e</sup> and Acme<sup>®</sup>", "the 1st, the XIXe and Acme®"),
        ('40<a epub:type="noteref" href="#n">1</a>', "40[1]"),
        ('40<a href="#n"><sup>[1]</sup></a>', "40[1]"),
        ('40<sup>[<a href="#n">1</a>]</sup>', "40[1]"),
        ('40<sup><a href="#n">1</a><a href="#m">2</a></sup>', "40[1][2]"),
        ('40<a href="#n">1</a> on page <a href="#p">7</a>', "40[1] on page 7"),
        ('50 <font face="Symbol">m</font>g at <span style="font-family:Symbol">-</span>2', "50 μg at −2"),
        ('a<b hidden="">b</b><b class="gone">c</b><b id="gone">d</b><b style="DISPLAY: none">e</b>', "a"),
        ('<b class="folded">a</b><b class="screen">b</b>', "ab"),
    ],
)
def test_a_run_says_what_its_look_makes_it_say(markup, text):
    assert shown(f"<p>It is {markup} here.</p>") == f"It is {text} here."


def test_hidden_notes_and_a_page_that_a_script_reveals_are_kept():
    assert shown('<aside epub:type="footnote" hidden=""><p>A note.</p></aside>') == "A note."
    assert kept_text(read(f'<html><body style="display:none">{paragraphs()}', "a.html")) == body()


@pytest.mark.parametrize(
    ("markup", "tex"),
    [
        ("<mfrac><mn>3</mn><mn>4</mn></mfrac>", r"\frac{3}{4}"),
        ("<msup><mn>10</mn><mrow><mo>−</mo><mn>5</mn></mrow></msup>", "10^{−5}"),
        ("<msubsup><mi>x</mi><mi>i</mi><mn>2</mn></msubsup><mspace/><mo>%</mo>", r"x_{i}^{2} \%"),
        ("<mroot><mi>x</mi><mn>3</mn></mroot><mover><mi>v</mi><mo>→</mo></mover>", r"\sqrt[3]{x}\vec{v}"),
        ("<mfenced><mn>1</mn><mn>2</mn></mfenced>", "(1,2)"),
        (
            "<mtable><mtr><mtd><mn>1</mn></mtd><mtd><mn>2</mn></mtd></mtr></mtable>",
            r"\begin{matrix} 1 & 2 \end{matrix}",
        ),
        ("<apply><divide/><cn>3</cn><cn>4</cn></apply>", r"\frac{3}{4}"),
        (
            r'<semantics><mi>x</mi><annotation encoding="application/x-tex">\xi</annotation></semantics>',
            r"\xi",
        ),
    ],
)
@pytest.mark.parametrize("prefix", ["", "m:"])
def test_mathml_is_written_as_tex(markup, tex, prefix):
    math = f'<math alttext="No text available">{markup}</math>'
    math = math.replace("<", f"<{prefix}").replace(f"<{prefix}/", f"</{prefix}")
    assert shown(f"<p>It is {math} here.</p>") == f"It is ${tex}$ here."


def test_a_displayed_formula_is_a_block_also_where_a_picture_is_shown_instead():
    math = '<math display="block"><mi>x</mi></math>'
    assert shown(f'<div><span class="gone">{math}</span><img src="x.png"/></div>') == "$$\nx\n$$"


def test_merged_cells_keep_their_columns():
    table = (
        '<tr><th colspan="2">Catch</th><th>Boxes</th></tr>'
        '<tr><td rowspan="2">North</td><td>Cod</td><td rowspan="2">11</td></tr><tr><td>Ling</td></tr>'
    )
    assert (
        shown(f"<table>{table}</table>")
        == "| Catch |  | Boxes |\n| North | Cod | 11 |\n| North | Ling | 11 |"
    )
    absurd = '<tr><td colspan="99999" rowspan="99999">a</td><td>b</td></tr>' * 2
    assert shown(f"<table>{absurd}</table>") == "| a | b |\n| a | b |"


def test_a_numbered_list_keeps_its_numbers():
    items = '<ol start="3"><li>Row out.<ol type="a"><li>Wait.</li></ol></li><li>Row back.</li></ol>'
    assert shown(items) == "3. Row out.\n\na. Wait.\n\n4. Row back."


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ('<p><img src="1.png" alt="T"/>HE keeper slept.</p>', "THE keeper slept."),
        ('<div><img src="1.png" alt="Drop cap T"/></div><p>he keeper slept.</p>', "The keeper slept."),
        ('<div><img src="1.png" alt="T"/></div><p>THE keeper slept.</p>', "THE keeper slept."),
        ('<div><img src="1.png" alt="A"/></div><p>TIRED clerk slept.</p>', "A TIRED clerk slept."),
        ('<div class="dropcap">T</div><p>he keeper slept.</p>', "The keeper slept."),
        ('<p><img src="1.png"/>UR neighbour slept.</p>', "OUR neighbour slept."),
        ('<div class="figleft">9029m</div><p>ANTERNS were lit.</p>', "[L]ANTERNS were lit."),
        ('<div class="figleft"><img src="1.png"/></div><p>HER brother slept.</p>', "HER brother slept."),
        ('<div class="fig">0033m</div><div class="fig">1920s</div><p>0033m</p>', "1920s\n\n0033m"),
    ],
)
def test_a_drop_capital_joins_its_word_and_a_picture_leaves_no_name(markup, text):
    assert shown(markup) == text


def test_a_doubtful_drop_capital_stands_in_brackets():
    markup = '<p>So we rowed. So we rowed. So he rowed.</p><p><img src="1.png"/>E rowed home.</p>'
    book = read(f"<html>{paragraphs()}{markup}", "a.html")
    assert kept_text(book).endswith("[W]E rowed home.")
    assert "Drop capitals" in book.warnings[0]
