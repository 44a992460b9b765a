import textwrap

import pytest
from support.books import TITLES, body, chapters, kept_text, left_out, novel, prose, read, refusal, titles

NUMBERED = ["Chapter 1", "Chapter 2", "Chapter 3"]
CHINESE = "那一年的潮水来得很早，守塔的人数过了所有的灯，又把破了的帆一针一针地补好。" * 6


def wrapped(text, between="\n\n", indent=""):
    return between.join(textwrap.fill(part, 70, initial_indent=indent) for part in text.split("\n\n"))


@pytest.mark.parametrize(
    "headings",
    [
        ["CHAPTER I.", "CHAPTER II.", "CHAPTER III.", "CHAPTER IV."],
        ["Chapter Nineteen", "Chapter Twenty", "Chapter Twenty-One"],
        ["CHAPTER THE FIRST", "CHAPTER THE SECOND", "CHAPTER THE LAST"],
        ["STAVE I: FROST", "STAVE II: THAW", "STAVE III: FLOOD"],
        ["I", "II", "III"],
        ["ONE", "TWO", "THREE"],
        ["1. Low Water", "2. The Salt Road", "3. A Light Ashore"],
        ["Voyage 1", "Voyage 2", "Voyage 3"],
        ["BOOK I", "BOOK II", "BOOK III"],
        ["Zwanzigstes Kapitel.", "Einundzwanzigstes Kapitel.", "Zweiundzwanzigstes Kapitel."],
        ["1. Kapitel", "2. Kapitel", "3. Kapitel"],
        ["CHAPITRE PREMIER", "CHAPITRE II", "CHAPITRE III"],
        ["Capítulo primero. Que trata del mar", "Capítulo II. De la sal", "Capítulo III. Del faro"],
        ["CAPITOLO DECIMO", "CAPITOLO UNDICESIMO", "CAPITOLO DODICESIMO"],
        ["EERSTE HOOFDSTUK", "TWEEDE HOOFDSTUK", "DERDE HOOFDSTUK"],
        ["ENSIMMÄINEN LUKU", "TOINEN LUKU", "KOLMAS LUKU"],
        ["Глава первая", "Глава вторая", "Глава третья"],
        ["Rozdział 1", "Rozdział 2", "Rozdział 3"],
        ["第九十九回 潮", "第一百回 帆", "第一〇一回 灯"],
        ["第１章 潮", "第 2 章 帆", "第三章 灯"],
        ["一", "二", "三"],
        ["제1장 물때", "제2장 소금", "제3장 등대"],
        ["Chapter 1. Mud", "Chapter 2. Weed", "Chapter 2. Foam", "Chapter 5. Salt"],
        ["Chapter 1. Tools", "Chapter 2. grep and sed", "Chapter 3. Habits"],
        ["TALE I. FROST", "TALE II. THAW", "TALE III. FLOOD", "IV. DROUGHT"],
        ["Letter 1", "Letter 2", *NUMBERED],
        ["PREFACE", *NUMBERED, "Epilogue"],
        ["LOW WATER", "THE SALT ROAD", "A LIGHT ASHORE"],
        TITLES,
    ],
    ids=lambda headings: headings[-1],
)
@pytest.mark.parametrize("gap", ["\n\n", "\n\n\n\n"], ids=["tight", "spaced"])
def test_headings_are_found_in_any_convention(headings, gap):
    book = read(novel(headings, gap))
    assert titles(book) == headings
    assert [unit.text for unit in book.units] == [body(index) for index in range(len(headings))]


@pytest.mark.parametrize("between", ["\n", "\n\n"])
def test_a_title_under_its_number_joins_it(between):
    book = read(novel(f"CHAPTER {number}{between}{title}" for number, title in enumerate(TITLES, 1)))
    assert titles(book) == ["CHAPTER 1. Low Water", "CHAPTER 2. The Salt Road", "CHAPTER 3. A Light Ashore"]


def test_a_short_first_line_is_not_a_title():
    book = read(novel(f"{heading}\n\n“Who goes there?”" for heading in NUMBERED))
    assert titles(book) == NUMBERED
    assert kept_text(book).count("Who goes there") == 3


def test_numbering_restarts_in_parts():
    book = read(
        novel(
            ["Book the First--Ebb\n\n\nI. Mud", "II. Weed", "Book the Second--Flood\n\n\nI. Foam", "II. Salt"]
        )
    )
    assert [(unit.part, unit.title) for unit in book.units] == [
        ("Book the First--Ebb", "I. Mud"),
        ("Book the First--Ebb", "II. Weed"),
        ("Book the Second--Flood", "I. Foam"),
        ("Book the Second--Flood", "II. Salt"),
    ]


def test_numbers_inside_titled_stories_are_not_chapters():
    stories = ["LOW WATER", "THE SALT ROAD", "A LIGHT ASHORE"]
    text = "".join(f"\n\n\n{story}\n\n" + novel(["I", "II", "III"], "\n\n") for story in stories)
    assert titles(read(text)) == stories


def test_acts_hold_their_scenes_and_speakers_are_not_headings():
    speeches = "".join(f"{who}.\n{prose(seed, 3)}\n\n" for seed, who in enumerate(["PILOT", "CLERK"] * 2))
    acts = ["ACT I", "ACT II", "ACT III"]
    book = read(
        "".join(f"{act}\n\nSCENE I. A quay.\n\n{speeches}SCENE II. A loft.\n\n{speeches}\n" for act in acts)
    )
    assert titles(book) == acts
    assert [mark.label for mark in book.units[1].sections] == ["SCENE I. A quay.", "SCENE II. A loft."]


@pytest.mark.parametrize(
    "distraction",
    [
        "Chapter 3 tells of the wreck, and of what came after it.",
        "1. Rope\n\n2. Tar\n\n3. Canvas\n\n4. Nails",
        "Figure 1\n\nFigure 2\n\nFigure 3",
        "* Chapter 2 - Of Knots",
    ],
)
def test_numbers_in_the_text_are_not_headings(distraction):
    book = read(novel(NUMBERED).replace(prose(1), f"{distraction}\n\n{prose(1)}"))
    assert titles(book) == NUMBERED
    assert distraction in book.units[0].text


@pytest.mark.parametrize(
    ("listing", "headings"),
    [
        ("CONTENTS\n\nChapter 1\nChapter 2\nChapter 3", NUMBERED),
        ("Chapter 1\n\nChapter 2\n\nChapter 3", NUMBERED),
        ("Índice\n\nChapter 1 ..... 1\nChapter 2 ..... 9\nChapter 3 ..... 20", NUMBERED),
        ("Contents\n\n I. Low Water   1\n II. The Salt Road   9\n III. A Light Ashore   20", NUMBERED),
        ("Contents\n\n" + "\n".join(TITLES), [title.upper() for title in TITLES]),
        (
            "CONTENTS.\n\n"
            + "\n\n".join(f"{n}. {'Mud--Weed--A Stranger Calls--' * 9}Tea." for n in NUMBERED),
            NUMBERED,
        ),
    ],
    ids=["headed", "bare", "leaders", "worded otherwise", "titles only", "digests"],
)
def test_a_list_of_contents_is_left_out_and_is_not_more_chapters(listing, headings):
    book = read(f"{listing}\n\n\n{novel(headings)}")
    assert titles(book) == headings
    assert left_out(book) == ["contents"]
    assert chapters(book)[0].text == body(0)


def test_contents_at_the_back_are_left_out():
    book = read(novel(NUMBERED) + "TABLE DES MATIÈRES\n\n" + "\n".join(NUMBERED))
    assert titles(book) == NUMBERED
    assert chapters(book)[-1].text == body(2)


def test_project_gutenbergs_wrapper_is_shown_but_left_out():
    book = read(
        "Title: The Tide Table\n\nAuthor: Ines Fable\n\n"
        "*** START OF THE PROJECT GUTENBERG EBOOK THE TIDE TABLE ***\n\n"
        f"Produced by volunteers\n\n\nTHE TIDE TABLE\n\n\n{novel(NUMBERED)}"
        "*** END OF THE PROJECT GUTENBERG EBOOK THE TIDE TABLE ***\n\nSection 1. Terms\n\nSmall print."
    )
    assert (book.title, book.author, titles(book)) == ("The Tide Table", "Ines Fable", NUMBERED)
    assert left_out(book) == ["licence", "title page", "licence"]
    assert book.units[-1].text.endswith("Small print.")


def test_prose_before_the_first_heading_is_kept():
    assert body(9) in kept_text(read(f"{body(9)}\n\n\n{novel(NUMBERED)}"))


def test_a_book_without_headings_is_cut_into_even_parts():
    text = body(1, 170)
    book = read(text, "ledger.txt")
    assert titles(book) == ["ledger (1/3)", "ledger (2/3)", "ledger (3/3)"]
    assert kept_text(book) == text
    assert max(len(unit.text) for unit in book.units) < 1.1 * min(len(unit.text) for unit in book.units)


def test_underlined_headings_have_levels():
    book = read(novel(f"{title}\n{'=' * len(title)}\n\nMorning\n-------" for title in TITLES))
    assert titles(book) == TITLES
    assert [mark.label for mark in book.units[0].sections] == ["Morning"]


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp1252"),
        lambda text: text.replace("\n", "  \n").encode(),
        lambda text: text.replace("\n\n", "\n").encode(),
        lambda text: wrapped(text).encode(),
        lambda text: wrapped(text, "\n", "    ").encode(),
        lambda text: wrapped(text).replace("\n", "\n\n").encode(),
    ],
    ids=[
        "crlf",
        "cr",
        "bom",
        "utf-16",
        "cp1252",
        "trailing",
        "no blanks",
        "wrapped",
        "indented",
        "double-spaced",
    ],
)
def test_a_resaved_book_reads_the_same(resave):
    text = novel(NUMBERED, "\n\n").replace("'", "’").replace("clerk", "employé")
    assert read(resave(text), "BOOK.TXT").units == read(text).units


def test_verse_keeps_its_lines_in_a_wrapped_book():
    verse = "The tide goes out,\nThe tide comes in,\nAnd no one knows."
    assert verse in kept_text(read(f"{wrapped(novel(NUMBERED))}\n\n{verse}"))


def test_wrapped_chinese_gains_no_spaces():
    lines = "\n".join(textwrap.wrap(CHINESE, 35))
    book = read("".join(f"第{number}章 潮\n\n{lines}\n\n" for number in "一二三").encode("gb18030"))
    assert [unit.text for unit in book.units] == [CHINESE] * 3
    assert book.language == "zh-Hans"


def test_aozora_notation_gives_headings_and_leaves_no_marks():
    text = "　その朝、｜灯台守《とうだいもり》は海を見ていた。［＃「海」に傍点］風はまだ冷たかった。\n" * 12
    parts = "".join(
        f"［＃５字下げ］{title}［＃「{title}」は中見出し］\n\n{text}\n" for title in ("朝", "昼", "夜")
    )
    book = read(f"{parts}底本：「潮の本」\n入力：なし\n".encode("shift_jis"))
    assert (titles(book), book.language, left_out(book)) == (["朝", "昼", "夜"], "ja", ["licence"])
    assert book.units[0].text.startswith("その朝、灯台守は海を見ていた。風は")


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("那一年的潮水來得很早，守塔的人數過了所有的燈，又把破了的帆補好。", "zh-Hant"),
        ("Der Wärter zählte die Laternen, bevor die Flut kam, und ging dann schlafen.", "de"),
        ("Смотритель пересчитал фонари, пока не начался прилив, и пошёл спать.", "ru"),
        ("Rain fell all night.", "en"),
        (body(), "en"),
    ],
    ids=lambda value: value[:7],
)
def test_the_language_comes_from_the_text(text, language):
    assert read(text).language == language


def test_a_named_encoding_is_used_or_refused_by_name():
    data = "Прилив начался рано.".encode("koi8-r")
    assert kept_text(read(data, encoding="koi8-r")) == "Прилив начался рано."
    assert "not valid utf-8" in refusal(data, "tide.txt", encoding="utf-8")
    assert "no text encoding called 'runes'" in refusal(data, "tide.txt", encoding="runes")


def test_parts_within_volumes_name_both():
    volumes = [
        f"VOLUME {n}\n\n\nBOOK I\n\n\nChapter 1|Chapter 2|BOOK II\n\n\nChapter 1|Chapter 2" for n in "12"
    ]
    book = read(novel("|".join(volumes).split("|")))
    assert [unit.part for unit in book.units[::2]] == [
        f"VOLUME {n} / BOOK {m}" for n in "12" for m in ("I", "II")
    ]


def test_stories_are_the_chapters_when_only_some_are_divided():
    def story(title, *divisions):
        return f"\n\n{title}\n\n" + (novel(divisions, "\n\n") or f"{body(5, 30)}\n\n")

    stories = [("FROST", *NUMBERED), ("THAW",), ("FLOOD",), ("DROUGHT", *NUMBERED), ("HARVEST",)]
    assert titles(read("".join(story(*parts) for parts in stories))) == [parts[0] for parts in stories]


def test_a_stray_byte_is_refused_with_its_line_when_the_encoding_is_named():
    lines = ("Le café était fermé, et l’été était déjà passé.\n" * 9).encode()
    damaged = lines + b"Ren\xe9e\n" + lines
    assert "on line 10" in refusal(damaged, "book.txt", encoding="utf-8")


def test_a_damaged_byte_does_not_garble_a_chinese_book():
    whole = "\n\n".join([CHINESE] * 20).encode("gb18030")
    damaged = whole[:1001] + whole[1002:]
    assert "damaged byte" in refusal(damaged, "tide.txt")
    assert "on line 5" in refusal(damaged, "tide.txt", encoding="gb18030")


def test_only_a_reading_is_dropped_from_double_angle_brackets():
    text = "灯台《とうだい》の｜お守《まも》りは《ファイア》と唱えた。"
    assert kept_text(read(text)) == "灯台のお守りは《ファイア》と唱えた。"
