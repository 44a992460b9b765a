"""Chapters that are only pictures of text: they are read by OCR, or else named as unread."""

import io
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, pairwise
from statistics import median

from bookgist.books import limits
from bookgist.books.draft import Block, BookDraft
from bookgist.books.formats.plain import parse_plain
from bookgist.books.limits import Unreadable
from bookgist.books.pdf.child import ask_for_line_counts, ask_for_ocr
from bookgist.books.pdf.page import TextLine, line_from_json
from bookgist.books.pdf.scans import INSTALL_OCR, LINES_OF_TEXT, LINES_OF_TEXT_ON_COVER, can_read_scans
from bookgist.books.readers import InputFile
from bookgist.books.structure.labels import Rank, read_label
from bookgist.books.structure.names import BODY, read_name

_MOST_TEXT = 200  # A chapter with more characters than this is not only pictures.
_LEAST_SIDE = 300  # A picture with no side of this many pixels is an ornament.
_PAGE = (900, 1200)  # A smaller picture is put on a page of this size, so that its print is not enlarged.
_LONGER_SIDE = 2000  # OCR looks at no more pixels than this.
_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "TIFF", "BMP")
_PARAGRAPH_GAP = 1.4  # Lines this much further apart than usual belong to two paragraphs.
_NAMED = 5  # A warning names no more chapters than this.


@dataclass(slots=True)
class Picture(Block):
    """Holds a picture's place until `read_pictures` removes it. Its text is the letter that it shows."""

    load: Callable[[], bytes] = bytes
    is_cover: bool = False
    may_be_initial: bool = False


@dataclass
class _Chapter:
    title: str
    pictures: list[Picture]
    is_numbered: bool
    is_empty: bool  # It has not even a caption.
    least_lines: int  # A picture with fewer lines of print is an illustration.


def read_pictures(draft: BookDraft, file: InputFile) -> list[int]:
    """Replaces each picture with the text read from it, if any. Returns each old block's new place."""
    chapters = list(_pictured_chapters(draft))
    texts = _read(chapters, draft, file) if chapters else {}
    blocks: list[Block] = []
    lengths, gap = [], 0
    for block in draft.blocks:
        new = [block]
        if isinstance(block, Picture):
            letter = [Block(block.text, block.gap, matter=block.matter)] if block.text else []
            new = texts.get(id(block), letter)
        gap = max(gap, block.gap)
        if new:
            new[0].gap, gap = gap, 0
        blocks += new
        lengths.append(len(new))
    places = [0, *accumulate(lengths)]
    draft.blocks = blocks
    for entry in draft.outline:
        entry.at = places[entry.at]
    return places


def _pictured_chapters(draft: BookDraft) -> Iterator[_Chapter]:
    blocks = draft.blocks
    if not any(isinstance(block, Picture) for block in blocks):
        return
    titles = {at: block.text for at, block in enumerate(blocks) if block.level or _names_chapter(block.text)}
    titles |= {entry.at: entry.title for entry in draft.outline}
    # Chapters are at the top level that recurs, or one below it if the book has parts.
    levels = Counter(block.level for block in blocks if block.level)
    deepest = min((level for level, count in levels.items() if count > 1), default=6) + 1
    for start, end in pairwise(sorted({0, *titles, len(blocks)})):
        title, members = titles.get(start, ""), blocks[start:end]
        pictures = [b for b in members if isinstance(b, Picture) and not (b.is_cover or b.matter)]
        length = sum(len(block.text) for block in members if not block.level and block.text != title)
        if (
            pictures
            and length <= _MOST_TEXT
            and members[0].level <= deepest
            and read_name(title) in (None, BODY)
        ):
            is_front = not start and not _names_chapter(title) and len(pictures) == 1 and not members[0].level
            least_lines = LINES_OF_TEXT_ON_COVER if is_front else LINES_OF_TEXT
            has_sections = end < len(blocks) and 0 < members[0].level < blocks[end].level
            is_empty = bool(title) and not (length or has_sections or is_front)
            yield _Chapter(title, pictures, _names_chapter(title), is_empty, least_lines)


def _names_chapter(text: str) -> bool:
    label = read_label(text) if 0 < len(text) < 100 else None
    return label is not None and label.rank is Rank.CHAPTER


def _read(chapters: list[_Chapter], draft: BookDraft, file: InputFile) -> dict[int, list[Block]]:
    """Returns the blocks of each picture by its id, and notes in the draft what stays unread."""
    document, pages, missing = _as_pdf([picture for chapter in chapters for picture in chapter.pictures])
    counts: dict[int, int] = {}
    if pages:
        with ask_for_line_counts(document, None, list(pages.values())) as answers:
            counts = {picture: answer["count"] for picture, answer in zip(pages, answers, strict=True)}
    printed = [
        id(picture)
        for chapter in chapters
        for picture in chapter.pictures
        if id(picture) in pages
        and (counts[id(picture)] >= chapter.least_lines or (chapter.is_numbered and chapter.is_empty))
    ]
    lines = _recognised(document, [pages[picture] for picture in printed], file)
    texts = {picture: _blocks(found) for picture in printed if (found := lines.get(pages[picture]))}
    lost = set(printed) - texts.keys()
    read, unread, passed_over = [], [], []
    for chapter in chapters:
        name, ids = chapter.title or "the opening", list(map(id, chapter.pictures))
        lacking = lost | missing if chapter.is_numbered and chapter.is_empty else lost
        if not texts.keys().isdisjoint(ids):
            read.append(name)
        if numbers := [number for number, picture in enumerate(ids, 1) if picture in lacking]:
            unread.append(name)
            draft.unread_pages.append(f"{_ranges(numbers)} ({name})")
        elif chapter.is_empty and name not in read and any(each in pages or each in missing for each in ids):
            passed_over.append(name)
    remedy = "OCR cannot read them" if can_read_scans() else f"they need OCR, which comes with {INSTALL_OCR}"
    if (
        unread
        and not texts
        and sum(len(b.text) for b in draft.blocks if not b.level) <= _MOST_TEXT * len(unread)
    ):
        raise Unreadable(f"its pages are pictures of text, and {remedy}")
    for names, warning in (
        (read, "Read from pictures by OCR, which can misread words: {}."),
        (unread, f"Pictures stand in place of the text of {{}}, and {remedy}."),
        (passed_over, "Nothing but pictures, in which no text was found: {}."),
    ):
        if names:
            more = f" and {len(names) - _NAMED} more" if names[_NAMED:] else ""
            draft.warnings.append(warning.format(", ".join(f"“{name}”" for name in names[:_NAMED]) + more))
    return texts


def _as_pdf(pictures: list[Picture]) -> tuple[bytes, dict[int, int], set[int]]:
    """Makes a PDF for the child process. Gives each picture's page, and those that would not open, by id."""
    import pypdf

    if len(pictures) > limits.PAGES:
        raise Unreadable(f"it has more than the limit of {limits.PAGES:,} pages that are pictures")
    pages: dict[int, int] = {}
    missing, size, document = set(), 0, pypdf.PdfWriter()
    for picture in pictures:
        if (page := _as_page(picture.load())) is None:
            missing.add(id(picture))
        elif page:
            if (size := size + len(page)) > limits.PICTURED_PAGES_BYTES:
                most = limits.PICTURED_PAGES_BYTES // limits.MB
                raise Unreadable(f"it has more than the limit of {most} MB of pages that are pictures")
            pages[id(picture)] = len(document.pages)
            document.add_page(pypdf.PdfReader(io.BytesIO(page)).pages[0])
    document.write(output := io.BytesIO())
    return output.getvalue(), pages, missing


def _as_page(data: bytes) -> bytes | None:
    """Returns a picture as a grey PDF page. An ornament gives no bytes, and a damaged picture None."""
    from PIL import Image

    with suppress(OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        picture: Image.Image = Image.open(io.BytesIO(data), formats=_FORMATS)
        if max(picture.size) < _LEAST_SIDE:
            return b""
        picture.draft("L", (_LONGER_SIDE, _LONGER_SIDE))
        if picture.width * picture.height > limits.PICTURE_PIXELS:
            return None
        picture = picture.convert("LA")
        picture.thumbnail((_LONGER_SIDE, _LONGER_SIDE))
        shades = Image.new("L", picture.size, "white")
        shades.paste(picture, mask=picture)
        paper = max(range(256), key=shades.histogram().__getitem__)
        page = Image.new("L", (max(picture.width, _PAGE[0]), max(picture.height, _PAGE[1])), paper)
        page.paste(shades)
        page.save(output := io.BytesIO(), "PDF", resolution=150)
        return output.getvalue()
    return None


def _recognised(document: bytes, pages: list[int], file: InputFile) -> dict[int, list[TextLine]]:
    cache, progress = file.scans, file.progress or (lambda done, total: None)
    lines = {page: saved for page in pages if cache and (saved := cache.get(page)) is not None}
    waiting = [page for page in pages if page not in lines]
    if waiting and can_read_scans():
        progress(len(lines), len(pages))
        with ask_for_ocr(document, None, waiting) as answers:
            for done, (page, answer) in enumerate(zip(waiting, answers, strict=True), len(lines) + 1):
                lines[page] = list(map(line_from_json, answer["lines"])) if answer["legible"] else []
                if cache:
                    cache.put(page, lines[page])
                progress(done, len(pages))
    return lines


def _blocks(lines: list[TextLine]) -> list[Block]:
    steps = [below.baseline - above.baseline for above, below in pairwise(lines)]
    usual = median(steps or [0])
    breaks = ["\n\n" if step > usual * _PARAGRAPH_GAP else "\n" for step in steps]
    return parse_plain(
        "".join(line.text + end for line, end in zip(lines, [*breaks, ""], strict=True))
    ).blocks


def _ranges(numbers: list[int]) -> str:
    is_run = len(numbers) > 1 and numbers[-1] - numbers[0] == len(numbers) - 1
    return f"{numbers[0]}–{numbers[-1]}" if is_run else ", ".join(map(str, numbers))
