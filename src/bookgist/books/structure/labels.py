"""The numbering at the start of a heading: "Chapter 3", "Zweites Buch", "IV.", "第十回"."""

import re
import unicodedata
from enum import Enum, auto
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from bookgist.books.cleaning import fold
from bookgist.books.structure import numerals


class Rank(Enum):
    PART = auto()
    CHAPTER = auto()
    SECTION = auto()
    OTHER = auto()  # a bare number, or one after a word that only its use can rank


class NumberLabel(NamedTuple):
    word: str  # folded; for a bare number, how it is written: "1", "I", "one", "一", "1.1"
    number: int
    title: str
    rank: Rank
    bare: bool = False

    @property
    def is_certain(self) -> bool:
        """False for what may be plain words, as in "I Go to Sea" and "Henry the Fifth"."""
        return self.rank is not Rank.OTHER or (self.bare and (not self.title or self.word == "1"))


_WORDS = {
    Rank.PART: "part book volume vol tome teil buch band abteilung partie livre parte libro livro tomo "
    "deel boek del bok liber część księga tom část díl kniha osa rész könyv часть книга том частина μέρος "
    "βιβλίο kısım kitap bagian phần quyển भाग खंड खण्ड খণ্ড الجزء الباب الكتاب بخش חלק ภาค 卷 巻 部 篇 編 编 "
    "集 부 권",
    Rank.CHAPTER: "chapter chap kapitel capitel hauptstück chapitre capítulo capitolo capítol capitolul "
    "cap caput hoofdstuk kapittel rozdział kapitola luku fejezet bölüm глава розділ κεφάλαιο chương bab "
    "skyrius stave canto gesang chant песнь act akt aufzug acte acto atto ato bedrijf действие 章 回 話 话 "
    "幕 장 화 kapitulli poglavje poglavlje peatükk nodaļa kafli kabanata sura поглавље поглавје अध्याय "
    "प्रकरण परिच्छेद অধ্যায় পরিচ্ছেদ அத்தியாயம் అధ్యాయం ಅಧ್ಯಾಯ അധ്യായം પ્રકરણ ਅਧਿਆਇ الفصل فصل باب פרק บทที่ ตอนที่ თავი "
    "գլուխ",
    Rank.SECTION: "section scene abschnitt szene auftritt escena scena cena sección sezione seção раздел "
    "сцена явление § 节 節 场 場 절",
    Rank.OTHER: "letter lecture lesson story tale day night epilogue brief lettre jornada giornata письмо",
}
_RANKS = {fold(word): rank for rank, words in _WORDS.items() for word in words.split()}
# Numbered things that are not divisions of a book.
_CAPTIONS = frozenset(
    fold(
        "figure fig table tab page p pp example exercise listing equation note footnote step plate "
        "illustration theorem lemma definition version no item abbildung tabelle seite beispiel tableau "
        "exemple figura tabla tabella tabela página ejemplo esempio рис рисунок таблица пример стр 图 圖 "
        "図 表 例 चित्र तालिका पृष्ठ شكل الشكل جدول صفحة 그림 표 รูปที่ ตารางที่"
    ).split()
)
_ARTICLES = ("the", "das", "der", "die", "le", "la", "el", "il", "het")
_POINTERS = ("see", "cf.", "in", "from", "to", "end", "voir", "siehe", "ver", "vedi", "см.")
_BEFORE_NUMBER = ("the", "no", "no.", "nr.")
_ORNAMENT = " *_=#~-–—[]【】〔〕()（）<>《》「」•·＊☆★◎●◇◆□■△▲▼※、"
_SEPARATORS = " .:,;)]）】〕》」-–—_*=、．：，·"
_NUMBER = rf"[\d{numerals.CHINESE_DIGITS}]{{1,8}}"
_CJK_LABEL = re.compile(
    rf"(?:[第제]\s*|(?=\d+[章장]))({_NUMBER})\s*(部分|[章回节節卷巻部篇編编幕話话集讲講课課折出齣场場夜장부권절화])"
)
_CJK_VOLUME = re.compile(rf"([卷巻])[之第]?\s*({_NUMBER})(?!\w)")
_CJK_BARE = re.compile(rf"(?:第|その|其の?)?([{numerals.CHINESE_DIGITS}]{{1,5}})(?!\w)")
_CJK_THIRDS = re.compile(r"([上中下前後后])(?:[巻卷篇編编部册冊]|(?=\s|$))(?!\w)")  # upper, middle, lower
_DOTTED = re.compile(r"(?:\d{1,3}|[A-Z])((?:\.\d{1,3})+)[.:]?(?:\s|$)")
# Python counts the vowel signs of Indic scripts, Thai, Hebrew and Arabic as no part of a word.
_MARKS = "".join(chr(code) for code in range(0x300, 0x1800) if unicodedata.category(chr(code))[0] == "M")
_TOKEN = re.compile(
    rf"§|\d+(?:st|nd|rd|th|er|re|e|[ºª]|-[а-я]{{1,2}})?(?![^\W\d_])|\d+|(?:[^\W\d_]|[{_MARKS}])+"
)
_CJK_COUNTED = re.compile(rf"([\u4e00-\u9fff]{{2,4}})之({_NUMBER})(?!\w)")  # as in 番外之一
_LONGEST = 400  # A text of more characters than this is a paragraph, whatever it begins with.
_OPENING = 70  # A label lies within this many characters of the start.
_MOST_TOKENS = 8  # The longest label is like "Chapter the One Hundred and Twenty-First".
_MOST_DIGITS = 4  # A longer number is a code or an amount.


def read_label(text: str) -> NumberLabel | None:
    if len(text) > _LONGEST:
        return None
    text = text.lstrip(_ORNAMENT).removeprefix("正文").lstrip()
    if dotted := _DOTTED.match(text):
        steps = dotted[1].split(".")
        return NumberLabel(
            "1" + ".1" * (len(steps) - 1), int(steps[-1]), text[dotted.end() :], Rank.SECTION, True
        )
    label = None if text.isascii() else _cjk_label(text)
    label = label or (_western_label(text) if _may_count(text) else None)
    # Some books name the part before each chapter: "Book II. Chapter 3", "Inferno: Canto V".
    if label and label.rank is Rank.PART and (inner := read_label(label.title)):
        return inner if inner.rank is Rank.CHAPTER else label
    return label or _closing_chapter(text)


def _closing_chapter(text: str) -> NumberLabel | None:
    if len(text) > _OPENING or not text[:1].isupper() or len(words := text.rsplit(None, 2)) < 3:
        return None
    if not words[1][0].isupper() or _RANKS.get(fold(words[1])) is not Rank.CHAPTER:
        return None
    if words[0][-1].isalpha() and " " in words[0]:  # "As told in Chapter 3"
        return None
    if fold(words[0]) in _POINTERS or words[0].count(" ") > 3:
        return None
    label = _western_label(f"{words[1]} {words[2]}")
    return label if label and not label.title else None


def says_chapter(text: str) -> bool:
    """Such as "Chapter the Last", or a chapter's number spelled in a way that we do not know."""
    words = re.split(r"[.:—–]| - ", fold(text))[0].split()
    return 1 < len(words) < 4 and any(_RANKS.get(word) is Rank.CHAPTER for word in words[:2])


def _may_count(text: str) -> bool:
    """A quick test that spares most lines of a book the full one."""
    words = text[:_OPENING].split(None, 3)[:3]
    if any(map(_holds_numeral, words[:2])):
        return True
    return len(words) > 2 and words[1].lower() in _BEFORE_NUMBER and _holds_numeral(words[2])


@lru_cache(maxsize=16384)
def _holds_numeral(word: str) -> bool:
    tokens = _TOKEN.findall(word)[:3]
    return any(token[0].isdecimal() or numerals.roman(token) or numerals.spelled([token]) for token in tokens)


def _cjk_label(text: str) -> NumberLabel | None:
    if found := _CJK_LABEL.match(text):
        word, title = found[2][0], text[found.end() :].strip(_SEPARATORS)
        rank = _RANKS.get(word, Rank.OTHER)
        # Serials repeat the volume before each chapter.
        if rank is Rank.PART and (inner := _CJK_LABEL.search(title)) and _RANKS.get(inner[2]) is Rank.CHAPTER:
            return _cjk_label(title[inner.start() :])
        if text[found.end() : found.end() + 1].isalpha() and "。" in title:
            return None  # a sentence that begins "In the third chapter"
        return NumberLabel(word, numerals.chinese(found[1]), title, rank)
    if found := _CJK_VOLUME.match(text):
        return NumberLabel(
            found[1], numerals.chinese(found[2]), text[found.end() :].strip(_SEPARATORS), Rank.PART
        )
    if found := _CJK_COUNTED.match(text):
        title = text[found.end() :].strip(_SEPARATORS)
        return NumberLabel(found[1], numerals.chinese(found[2]), title, Rank.OTHER)
    if found := _CJK_THIRDS.match(text):
        number = "上中下".find(found[1]) + 1 or 1 + (found[1] != "前")
        return NumberLabel("上", number, text[found.end() :].strip(_SEPARATORS), Rank.PART)
    if found := _CJK_BARE.match(text):
        return NumberLabel(
            "一", numerals.chinese(found[1]), text[found.end() :].strip(_SEPARATORS), Rank.OTHER, True
        )
    return None


def _western_label(text: str) -> NumberLabel | None:
    tokens = list(islice(_TOKEN.finditer(text, 0, _OPENING), _MOST_TOKENS))
    if not tokens or tokens[0].start():
        return None
    words = [fold(token[0]) for token in tokens]

    def rest(index: int) -> str:
        return text[tokens[index - 1].end() :].lstrip(_SEPARATORS).rstrip(" _*=")

    start = int(words[0] in _ARTICLES)
    leading = _number(text, tokens[start:])
    if leading and (after := start + leading.taken) < len(words) and words[after] in _RANKS:
        ends = not text[tokens[after].end() :].lstrip()[:1].isalnum()
        if ends or leading.style == "one":  # "2. Kapitel", but not "2. Book reviews"
            return NumberLabel(words[after], leading.value, rest(after + 1), _RANKS[words[after]])
    if leading and not start and words[0] not in _RANKS:
        following = text[tokens[leading.taken - 1].end() :]
        worded = leading.style == "one" or (leading.style == "I" and not tokens[0][0].isupper())
        if not following.strip(_SEPARATORS) or (
            re.match(r"[.:)]\s|\s?[—–]|\s-|[、．]", following)
            if worded
            else not re.match(r"[,.:/-]?\d|[,%'’]", following)
        ):
            return NumberLabel(leading.style, leading.value, rest(leading.taken), Rank.OTHER, True)
    start = 1 + (words[1:2] in (["the"], ["no"], ["nr"]))
    if words[0] in _CAPTIONS or not (number := _number(text, tokens[start:])):
        return None
    end = start + number.taken
    between, following = text[tokens[0].end() : tokens[1].start()], text[tokens[end - 1].end() :]
    if between.strip(" .") or re.match(r"\.\d|['’]", following):
        return None
    if words[0] not in _RANKS and (text[0].islower() or len(words[0]) <= 2 or between.strip()):
        return None
    return NumberLabel(words[0], number.value, rest(end), _RANKS.get(words[0], Rank.OTHER))


class _Number(NamedTuple):
    value: int
    taken: int  # tokens
    style: str


def _number(text: str, tokens: list[re.Match[str]]) -> _Number | None:
    if not tokens:
        return None
    if digits := re.match(r"\d+", tokens[0][0]):
        return _Number(int(digits[0]), 1, "1") if len(digits[0]) <= _MOST_DIGITS else None
    if value := numerals.roman(tokens[0][0]):
        return _Number(value, 1, "I")
    run = 1
    while run < len(tokens) and text[tokens[run - 1].end() : tokens[run].start()] in (" ", "-"):
        run += 1
    found = numerals.spelled([token[0] for token in tokens[:run]])
    return _Number(*found, "one") if found else None
