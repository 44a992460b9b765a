"""A book's title and author, from its metadata where that can be believed, and else from its title page."""

import re
from functools import cached_property
from itertools import takewhile
from statistics import median

from bookgist.books.cleaning import fold, key
from bookgist.books.draft import BookDraft
from bookgist.books.structure.bylines import is_name
from bookgist.books.structure.labels import Rank
from bookgist.books.structure.layout import FoundHeading, Layout, bare_title, chapters_of, reads_as_title
from bookgist.books.structure.matter import has_copyright_notice
from bookgist.books.structure.names import BODY, read_name

_OPENING = 60  # The title page and the copyright page lie within this many blocks.
_LONGEST_LINE = 160  # A title has no more characters than this.
_SAME_TYPE = 0.85  # The lines of one title may differ this much in size.
_LITTLE_TEXT = 1 / 8  # A title has less than this share of a usual chapter under it.
_NAME_LINES = 5  # An author's name stands within this many lines of the title.
_TITLE_LINES = 20  # The cover and the title page have no more lines than this.
_MOST_MENTIONS = 3  # A book names its author no more often than this, in its notes and its imprint.
_SAMPLE = 3000  # This many blocks show which words are everyday words.

_PLACEHOLDER = re.compile(
    # What a program puts in where nobody has given a title or a name.
    r"(untitled|unknown|unbenannt|unbekannt|sans titre|sin título|inconnu|desconocido|неизвестн\w+"
    r"|未命名|未知|无标题|無題|microsoft (word|powerpoint|office))\b.*"
    r"|(new |word )?(do[ck]umento?|doc|book|layout|title|author|cover|print|main|index|none|null|default"
    r"|(table of )?contents|admin|administrator|owner|(windows )?user|calibre|python-docx|pdf)[ _-]?\d*"
    # A file's name or address, a code, or text in the wrong encoding.
    r"|.*\.(docx?|pdf|dvi|ps|tex|ind[db]|rtf|odt|x?html?|txt|md|qx[dp]|fm|pmd|p65|epub|mobi)"
    r"|(?-i:[a-z\d]+(-[a-z\d]+)+)|\S*_\S*|[a-z]:\\.*|(https?|file|urn):.*"
    r"|[\W\d]{10,}|\W+|.*(\ufffd|Ã[©¨¡³]|þÿ).*",
    re.I,
)
_GUTENBERG = re.compile(
    r"(?:End of )?(?:the )?Project Gutenberg(?:['’]s| e-?(?:book|text),?(?: of)?) (.+?)(?:, by (.+))?", re.I
)
_TITLE_FIELD = re.compile(
    r"(?:title|书名|書名)\s?[:：]\s*(.+)"
    r"|《([^》]+)》\s*(?:(?:作者[:：]\s*)?([^\W\d]{2,4})(?:（.{1,3}）)?(?: ?著)?)?",
    re.I,
)
_ABOUT_BOOK = re.compile(r"about th(e|is) (book|guide|manual|document)", re.I)
_SIGNED = re.compile(r"(.+?)(?:, by| by| By| BY) (.+)")
_COPYRIGHT = re.compile(r"(?:©|[Cc]opyright)[ ©(c)]*\d{4}[-–\d, ]*(?:by )?((?:\b\w\.|[^.,(<])+)")


class TitlePage:
    """What the opening of a book prints about the book."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._blocks = blocks = layout.blocks
        start = next((at for at, block in enumerate(blocks) if block.matter != "licence"), 0)
        self._opening = range(start, min(start + _OPENING, len(blocks)))
        self._lines = [
            at
            for at in takewhile(lambda at: not self._begins_body(at), self._opening)
            if blocks[at].matter in (None, "title page") and not blocks[at].verbatim
            if len(blocks[at].text) <= _LONGEST_LINE and key(blocks[at].text)
            if at not in layout.bylines and not read_name(blocks[at].text)
        ]
        self.span = self._find_title()

    def _begins_body(self, at: int) -> bool:
        block, label = self._blocks[at], self._layout.labels[at]
        if label and (
            label.rank is Rank.CHAPTER or (label.word == "1" and label.number == 1 and label.title)
        ):
            return True
        named = read_name(block.text) in (BODY, "contents", "acknowledgments")
        return named or block.matter == "contents" or bool(_ABOUT_BOOK.fullmatch(block.text))

    def _find_title(self) -> range:
        blocks, layout = self._blocks, self._layout
        lines = [
            at
            for at in self._lines
            if not (label := layout.labels[at]) or (label.rank is Rank.OTHER and label.number > 1)
        ]
        if not lines:
            return range(0)
        at = max(lines, key=lambda at: (blocks[at].size, -(blocks[at].level or _OPENING)))
        if not layout.is_large(at):
            at = next((line for line in lines if blocks[line].level), lines[0])
            stands_first = at == self._opening[0] and reads_as_title(blocks[at].text)
            if stands_first and not blocks[at].level and at + 1 in lines and self._is_under_author(at + 1):
                at += 1
            return range(at, at + bool(blocks[at].level or stands_first))
        alike = {line for line in lines if blocks[line].size >= blocks[at].size * _SAME_TYPE}
        start, end = at, at + 1
        while start - 1 in alike and not blocks[start].level and not self.is_author(blocks[start - 1].text):
            start -= 1
        while end in alike and not blocks[end].level and not self.is_author(blocks[end].text):
            if key(blocks[end].text) == key(blocks[start].text):
                break  # The half title is followed by the title.
            end += 1
        return range(start, end)

    def _is_under_author(self, at: int) -> bool:
        """Whether the line above names the author. A hero's name is a title, and recurs in the book."""

        def is_unmentioned_name(line: int) -> bool:
            text = self._blocks[line].text
            surname = text.split()[-1].casefold()
            mentions = sum(surname in block.text.casefold() for block in self._blocks[at + 1 : _SAMPLE])
            return self.is_author(text) and mentions <= _MOST_MENTIONS

        is_title = reads_as_title(self._blocks[at].text) and not is_unmentioned_name(at)
        return is_title and not self.byline and is_unmentioned_name(at - 1)

    def forget_chapter_title(self, headings: list[FoundHeading]) -> None:
        """A book that has no title page opens with the heading of its first chapter."""
        layout = self._layout
        chapters = [
            chapter.at
            for chapter in chapters_of(headings)
            if chapter.end > chapter.at and read_name(chapter.title) in (None, BODY)
        ]
        if not self.span or (at := self.span[-1]) not in chapters[:-1]:
            return
        under = self._blocks[at : chapters[chapters.index(at) + 1]]
        if has_copyright_notice(under) or any(block.matter == "contents" for block in under):
            return
        lengths = dict(zip(chapters, layout.lengths(chapters), strict=True))
        peers = sum(layout.look(chapter)[:2] >= layout.look(at)[:2] for chapter in chapters)
        if peers > len(chapters) / 2 and lengths[at] > median(lengths.values()) * _LITTLE_TEXT:
            self.span = range(0)

    @property
    def is_prominent(self) -> bool:
        return bool(self.span) and self._layout.is_large(self.span[0])

    @property
    def title(self) -> str | None:
        title = " ".join(self._blocks[at].text for at in self.span)
        # A cover's capitals are often printed again, and spelt better, on the title page.
        again = [self._blocks[at].text for at in self._lines if key(self._blocks[at].text) == key(title)]
        title = min([title, *again], key=lambda text: (text.isupper(), -text.count(" ")))
        return bare_title(title).rstrip("*†,") or None

    @property
    def byline(self) -> str | None:
        """The author, where the page says in words who it is."""
        bylines = self._layout.bylines
        last = self._lines[-1] + 2 if self._lines else self._opening.start
        return next((name for at, name in bylines.items() if name and at <= last), None)

    @property
    def likely_author(self) -> str | None:
        """A name that stands by the title, or else the holder of the copyright."""
        start, end = (self.span[0], self.span[-1]) if self.span else (0, -_NAME_LINES)
        near = [at for at in self._lines if start - 2 <= at <= end + _NAME_LINES and at not in self.span]
        names = [self._blocks[at].text for at in near if self.is_author(self._blocks[at].text)]
        notices = (_COPYRIGHT.search(self._blocks[at].text) for at in self._opening)
        holders = [found[1].strip() for found in notices if found and is_name(found[1].strip())]
        names = [name for name in names if key(name) not in key(self.title or "")]
        agreed = [holder for holder in holders if key(holder) in map(key, names)]
        return next(iter(agreed + names + holders), None)

    def is_author(self, text: str) -> bool:
        """A subtitle has the form of a name too, but the book uses its words in lower case."""
        words = re.findall(r"\w\w+", fold(text))
        return is_name(text) and sum(word in self._everyday_words for word in words) < len(words) / 2

    @cached_property
    def _everyday_words(self) -> set[str]:
        texts = (block.text for block in self._blocks[:_SAMPLE] if not block.verbatim)
        return {fold(word) for word in {word for text in texts for word in text.split()} if word.islower()}

    def prints_title(self, title: str) -> bool:
        return _has_words(
            title.partition(":")[0], [self._blocks[at].text for at in self._lines[:_TITLE_LINES]]
        )

    def prints_name(self, name: str) -> bool:
        return _has_words(name, [self._blocks[at].text for at in self._opening])


def _has_words(text: str, lines: list[str]) -> bool:
    """Whether the lines have most of the text's words, in any order."""
    words = [key(word) for word in text.split() if len(key(word)) > 1] or [key(text)]
    printed = key("".join(lines))
    return sum(word in printed for word in words) > len(words) / 2


def find_title(draft: BookDraft, page: TitlePage, office_file: bool) -> tuple[str | None, str | None]:
    """An office file's metadata is often a template's title and the name of the typist's account."""
    title, author = (
        None if not value or _PLACEHOLDER.fullmatch(value) else value for value in (draft.title, draft.author)
    )
    opening = [block.text for block in draft.blocks[:_OPENING] if len(block.text) <= 2 * _LONGEST_LINE]
    field = next(filter(None, map(_TITLE_FIELD.fullmatch, opening)), None)
    stated = field[1] or (field[2] if field.string == opening[0] else None) if field else None
    ends = [title or "", *opening[:1], *(block.text[: 2 * _LONGEST_LINE] for block in draft.blocks[-1:])]
    if credit := next(filter(None, map(_GUTENBERG.fullmatch, ends)), None):
        return stated or credit[1], page.byline or credit[2] or author
    if office_file and title and page.is_prominent and not page.prints_title(title):
        title = None
    title = title or stated or page.title
    printed = page.byline or (field and field[3]) or page.likely_author
    if title and (signed := _SIGNED.fullmatch(title)) and (", by " in title or page.is_author(signed[2])):
        title, printed = signed[1], signed[2]
    elif signed := _SIGNED.fullmatch(page.title or ""):
        printed = signed[2] if page.is_author(signed[2]) else printed
    if (
        office_file
        and author
        and not page.prints_name(author)
        and (printed or (author.isascii() and " " not in author))
    ):
        author = None
    return title, author or printed or None
