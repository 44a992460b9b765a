"""Joins the lines of the pages into paragraphs, headings and listings."""

from dataclasses import dataclass, field
from itertools import pairwise

from bookgist.books.cleaning import close_up_cjk, joint
from bookgist.books.draft import LARGE, Block, code_block
from bookgist.books.pdf.page import BROKEN, Page, TextLine
from bookgist.books.pdf.spelling import Hyphens
from bookgist.books.structure.labels import Rank, read_label

_FINISHED = tuple('.!?:"”’»…。！？：」』')
_BULLETS = tuple("•◦▪■●‣∙")


@dataclass
class TypesetParagraph:
    lines: list[tuple[int, TextLine]] = field(default_factory=list)  # each with the index of its page
    gap: int = 1
    code: bool = False


class Typesetting:
    """The measures of a book's body text, against which each line is judged."""

    def __init__(self, pages: list[Page], body_size: float) -> None:
        self._pages = pages
        self._hyphens = Hyphens(pages)
        self._size = body_size
        body = [line for page in pages for line in page.lines if self._is_body(line)]
        widths = sorted(line.right - line.left for line in body)
        self._measure = widths[len(widths) * 85 // 100] if widths else 0.0
        steps = sorted(
            b.baseline - a.baseline for a, b in pairwise(body) if b.baseline - a.baseline > self._size * 0.8
        )
        self._leading = steps[len(steps) // 3] if steps else self._size * 1.2
        self._typewritten = sum(line.monospaced for line in body) > len(body) * 0.8

    def _is_body(self, line: TextLine) -> bool:
        return abs(line.size - self._size) <= self._size * 0.06

    def paragraphs(self) -> list[TypesetParagraph]:
        found: list[TypesetParagraph] = []
        full = False
        interrupted: TypesetParagraph | None = None  # body text that may go on after the footnotes
        for index, page in enumerate(self._pages):
            for place, line in enumerate(page.lines):
                code = line.monospaced and not self._typewritten and line.size < self._size * LARGE
                current = found[-1] if found else None
                if interrupted and not code and self._resumes(interrupted, page, place):
                    current = interrupted
                if not current or not self._continues(
                    current, line, code, full or current is not found[-1], not place
                ):
                    current = TypesetParagraph(gap=self._gap(page, place), code=code)
                    found.append(current)
                current.lines.append((index, line))
                full = self._is_full(page, place)
                if line.size >= self._size * 0.94:
                    interrupted = current if self._is_body(line) and not current.code and full else None
        return found

    def _resumes(self, paragraph: TypesetParagraph, page: Page, place: int) -> bool:
        line = page.lines[place]
        if place:
            return paragraph.lines[-1][1] is page.lines[place - 1]
        return self._is_body(line) and line.text[0].islower()

    def _is_full(self, page: Page, place: int) -> bool:
        """Whether the line ends because the next word would not have fitted."""
        line = page.lines[place]
        width = line.right - line.left
        if not self._measure * 0.55 <= width < self._measure * 0.98:
            return width >= self._measure * 0.98
        near = page.lines[max(0, place - 4) : place + 5]
        column = [other.right for other in near if other.left < line.right]
        edge = min(max(column, default=line.right), line.left + self._measure * 1.02)
        following = page.lines[place + 1].text if place + 1 < len(page.lines) else "word"
        word = len(following.partition(" ")[0]) if following[0] < "\u2e80" else 1
        return line.right + (word + 2) * width / len(line.text) >= edge

    def _continues(
        self, paragraph: TypesetParagraph, line: TextLine, code: bool, full: bool, new_page: bool
    ) -> bool:
        above = paragraph.lines[-1][1]
        step = line.baseline - above.baseline
        if paragraph.code:
            return code and step < self._leading * 2.6
        if above.text.endswith(BROKEN) and abs(line.size - above.size) < self._size * 0.15:
            return True
        if not new_page and abs(step) < above.size * 0.5 and line.left >= above.right - above.size:
            return True  # the same row
        if above.text.isalpha() and not new_page and _is_label_in_two_lines(paragraph, line):
            return True
        if abs(line.size - above.size) > self._size * 0.07 or line.text.startswith(_BULLETS):
            return False
        turned = new_page or step < 0
        if not turned and step > self._leading * 1.25 * max(1, line.size / self._size):
            return False
        if line.size > self._size * LARGE:  # a heading of several lines
            label = read_label(line.text)
            return not turned and not (label and label.is_certain)
        finished = above.text.endswith(_FINISHED)
        if line.bold != above.bold and not line.text[0].islower():
            return False
        if " ... " in above.text[-12:] and above.text[-1].isdigit():  # an entry of the contents or the index
            return False
        if not full or " ... " in above.text[-12:]:
            return not (code or finished or turned) and line.text[0].islower() and len(above.text) > 30
        if finished and (code or (not turned and line.left > above.left + line.size * 0.6)):
            return False
        if turned and (label := read_label(line.text)) and not label.title:
            return False
        return not (turned and finished and not line.text[0].islower())

    def _gap(self, page: Page, place: int) -> int:
        if not place:
            return (
                2
                if page.lines[0].right - page.lines[0].left < self._measure * 0.7
                and not page.lines[0].text.endswith(_FINISHED)
                else 1
            )
        step = page.lines[place].baseline - page.lines[place - 1].baseline
        return 2 if step > self._leading * 2.3 else 1

    def block(self, paragraph: TypesetParagraph) -> Block:
        first = paragraph.lines[0][1]
        margin = min(line.left for _, line in paragraph.lines) if paragraph.code else 0
        pieces: list[str] = []
        pages: dict[int, int] = {}
        length = 0
        for (page, line), following in zip(paragraph.lines, [*paragraph.lines[1:], None], strict=True):
            pages.setdefault(page, length)
            text = close_up_cjk(line.text) if line.size <= self._size * LARGE else line.text
            after = following[1].text if following else ""
            if paragraph.code:
                indent = min(40, round((line.left - margin) / max(1, line.size * 0.55)))
                text = " " * indent + text.replace(BROKEN, "-") + "\n"
            elif text.endswith(BROKEN):
                text = text[:-1] + self._hyphens.between(text[:-1], after)
            else:
                text += joint(text, after)
            pieces.append(text)
            length += len(text)
        text = "".join(pieces).rstrip()
        block = code_block(text) if paragraph.code else Block(text, paragraph.gap, bold=first.bold)
        size = max(first.size, paragraph.lines[:2][-1][1].size)
        block.size = 1.0 if size == self._size else round(size / self._size, 2)
        shift = block.text.index("\n") + 1 if paragraph.code else 0
        block.pages = tuple([(at and at + shift, self._pages[page].label) for page, at in pages.items()])
        return block


def _is_label_in_two_lines(word: TypesetParagraph, number: TextLine) -> bool:
    brief = len(word.lines) == 1 and len(number.text) < 20
    label = read_label(f"{word.lines[0][1].text} {number.text}") if brief else None
    return label is not None and label.rank in (Rank.CHAPTER, Rank.PART) and not label.title
