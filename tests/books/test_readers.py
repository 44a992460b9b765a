"""The registry of readers, decoding, and the errors that ask the user for an option."""

import pickle
import subprocess
import sys

import pytest
from support.books import kept_text, pdf, prose, read, refusal, typeset

from bookgist.books import READERS, Reader, decode, format_names
from bookgist.errors import BadInput, Cause, EncodingNeeded, PasswordNeeded, Stopped
from bookgist.store import StoreError

SENTENCES = {
    "gb18030": "那一年的潮水来得很早，守塔的人数过了所有的灯，又把破了的帆补好。",
    "big5": "那一年的潮水來得很早，守塔的人數過了所有的燈，又把破了的帆補好。",
    "shift_jis": "その朝、灯台守は海を見ていた。風はまだ冷たかった。",
    "cp1250": "Strážce spočítal lucerny, než přišel příliv, a šel spát.",
    "cp1251": "Смотритель пересчитал фонари, пока не начался прилив.",
    "cp1252": "Der Wärter zählte die „Laternen“, bevor die Flut kam.",
    "cp1253": "Ο φύλακας μέτρησε τα φανάρια. Άνοιξε την πόρτα πριν έρθει η παλίρροια.",
    "cp1254": "Bekçi, gelgit başlamadan önce fenerleri saydı ve yatağına gitti.",
    "cp1255": "השומר ספר את הפנסים לפני שהגאות הגיעה.",
    "cp1256": "عد الحارس الفوانيس قبل أن يأتي المد.",
    "cp1257": "Sargas suskaičiavo žibintus prieš potvynį ir nuėjo miegoti.",
}


@pytest.mark.parametrize("legacy", SENTENCES)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(legacy, line_end):
    text = f"{SENTENCES[legacy]}\n\n" * 12
    clean = kept_text(read(text))
    assert SENTENCES[legacy] in clean
    for encoding in (legacy, "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"):
        assert kept_text(read(text.replace("\n", line_end).encode(encoding))) == clean, encoding


@pytest.mark.parametrize("name", ["a.md", "a.txt"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_markdown_is_recognised_and_keeps_its_front_matter_with_any_line_ends(name, line_end):
    text = f"---\ntitle: Tides\nauthor: Ada\n---\n\n# Ebb\n\n{prose()}\n\n# Flood\n\n{prose()}\n"
    book = read(text.replace("\n", line_end), name)
    assert (book.format, book.title, book.author) == ("md", "Tides", "Ada")
    assert book == read(text, name)


def test_decode_gives_text_or_a_bad_input():
    assert (decode(b""), decode("é".encode("utf-8-sig")), decode(b"\xe9", "cp1251")) == ("", "é", "й")
    with pytest.raises(EncodingNeeded, match=r"notes\.txt: it is not valid utf-8 text on line 2.*--encoding"):
        decode(b"a\n\xe9", "utf-8", name="notes.txt")
    with pytest.raises(BadInput, match="binary"):
        decode(bytes(range(256)) * 9)


@pytest.mark.parametrize(("password", "wrong"), [(None, False), ("neap", True)])
def test_a_locked_pdf_asks_for_its_password(password, wrong):
    with pytest.raises(PasswordNeeded) as raised:
        read(pdf([typeset(prose())], password="ebbtide"), "a.pdf", password=password)
    assert raised.value.wrong is wrong
    assert ("--password" in str(raised.value), "--password" in raised.value.problem) == (not wrong, False)


@pytest.mark.parametrize(
    "error",
    [
        PasswordNeeded("Locked."),
        PasswordNeeded("Locked.", wrong=True),
        EncodingNeeded("Garbled."),
        Stopped("Spent.", "budget"),
        StoreError("Full."),
    ],
    ids=repr,
)
def test_an_error_survives_pickling(error):
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), vars(copy)) == (type(error), str(error), vars(error))


def test_a_cause_may_be_given_as_a_string():
    assert Stopped("Spent.", "budget").cause is Cause.BUDGET
    assert Stopped("Closed.", "holiday").cause == "holiday"


def test_a_new_reader_needs_only_its_entry(monkeypatch):
    rtf = "{\\rtf1 " + prose()
    assert "an RTF document" in refusal(rtf, "a.rtf")
    entry = Reader("rtf", "RTF", (".rtf",), lambda file: b"rtf1" in file.data, "formats.plain:read_plain")
    monkeypatch.setitem(READERS, "rtf", entry)
    assert read(rtf, "a").format == "rtf"
    assert "not the RTF file" in refusal(prose(), "a.rtf")
    assert format_names() == "PDF, EPUB, DOCX, FB2, MOBI/AZW3, HTML, Markdown, plain text or RTF"


def test_listing_the_readers_loads_no_parser():
    script = "import sys; from bookgist.books import READERS; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "bookgist.books.readers" in loaded
    assert not {"chardet", "lxml", "markdown_it", "pypdfium2", "bookgist.books.structure"} & set(loaded)
