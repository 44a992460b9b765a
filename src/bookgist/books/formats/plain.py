"""Plain text, hard-wrapped or with one paragraph a line."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

from bookgist.books import limits
from bookgist.books.cleaning import CJK, tidy, unwrap, visible
from bookgist.books.draft import Block, BookDraft
from bookgist.books.readers import InputFile
from bookgist.books.structure.labels import Rank, read_label

_WIDEST_WRAP = 135
_PICTURE = "[Illustration]"  # all that Project Gutenberg leaves of one without a caption
_WIDE = re.compile(f"[{CJK}]")
_UNDERLINE = re.compile(r"([=\-*~^#+.])\1{2,}")
_DRAWN = re.compile(r"[|\u2500-\u257f]|\+[-=]|([=\-*~^#+.])\1{2,}$")  # a rule, or a row of a table
_RULES = [stroke * 10 for stroke in "-=_*─━"]
_LONG_RULE = re.compile(r"([-=_*─━])\1{9,}")
_EMPHASIS = re.compile(r"(?<!\w)_([^\s_](?:[^_]*[^\s_])?)_(?!\w)")
_LIST_ITEM = re.compile(r"([*•+-]|\d+(\.\d+)*[.)])\s")
_PAGE_REFERENCE = re.compile(r"(\s\s|\.\. ?)\d+$")
_SENTENCE_END = tuple(".!?:\"'”’»…。！？」』）")
# Aozora Bunko's notation: a reading after its word, the mark where that word starts, an editor's note.
# After kana or punctuation, the same brackets hold a name, and no reading.
_NOTE = "［＃[^］\n]{0,200}］"
_READING = "《[\u3041-\u30ff／″＼]+》"
_RUBY = re.compile(
    f"(?:(?<=[^\\W\u3041-\u30f4ー])|(?<=］)){_READING}|｜([^《\n]{{1,20}})(?:{_READING}|(?=《))"
)
_AOZORA_HEADING = re.compile("([大中小])見出し］")
_AOZORA_LEGEND = re.compile(r"-{20,}\s+【テキスト中に現れる記号について】(?s:.){0,2000}?\n-{20,}")


@dataclass(slots=True)
class _Line:
    text: str
    indent: int
    width: int  # in columns, with the indent
    gap: int  # blank lines above
    level: int


def read_plain(file: InputFile) -> BookDraft:
    return parse_plain(file.text)


def parse_plain(text: str) -> BookDraft:
    lines = _lines(_AOZORA_LEGEND.sub("", text[:5000]) + text[5000:])
    width = _wrap_width(lines)
    # Where blank lines are rare, it is a new line that begins a paragraph.
    spaced = sum(line.gap > 0 for line in lines) > len(lines) * (0.06 if width else 0.5)
    blocks: list[Block] = []
    underlines: dict[str, int] = {}
    for first, *rest in _logical_lines(lines, width):
        if blocks and not first.gap and _underlines(first, blocks[-1]):
            blocks[-1].level = underlines.setdefault(first.text[0], len(underlines) + 1)
        else:
            limits.check_paragraph(len(first.text) + sum(len(line.text) for line in rest))
            joined = unwrap([first.text, *(line.text for line in rest)])
            if any(rule in joined for rule in _RULES):
                joined = _LONG_RULE.sub(r"\1\1\1", joined)
            blocks.append(Block(joined, first.gap + (not spaced), level=first.level))
    if blocks:
        blocks[0].gap = max(block.gap for block in blocks)
    _drop_emphasis(blocks)
    return BookDraft(blocks)


def _drop_emphasis(blocks: list[Block]) -> None:
    """Takes off the marks of _italics_, unless the book has another use for underscores, as code does."""
    marked = [block for block in blocks if "_" in block.text]
    bare = [_EMPHASIS.sub(r"\1", block.text) for block in marked]
    if sum(text.count("_") for text in bare) * 4 < sum(block.text.count("_") for block in marked):
        for block, text in zip(marked, bare, strict=True):
            block.text = text


def _lines(text: str) -> list[_Line]:
    limits.check_blocks(max(map(text.count, "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029")))
    lines, gap = [], 0
    for raw in text.replace("\r\r\n", "\n").splitlines():
        bare, level = raw.expandtabs(), 0
        if not (bare.isascii() and bare.isprintable()):
            bare = visible(bare)
            if "［＃" in bare or "《" in bare:
                level = "大中小".index(marked[1]) + 1 if (marked := _AOZORA_HEADING.search(bare)) else 0
                bare = re.sub(_NOTE, "", _RUBY.sub(r"\1", bare))
        if (content := bare.strip()) == _PICTURE:
            gap = max(0, gap - 1)  # with the blank line below it, the room above stays as it was
            continue
        if content:
            indent = _columns(bare[:margin]) if (margin := bare.index(content[0])) else 0
            lines.append(_Line(content, indent, indent + _columns(content), gap, level))
        gap = 0 if content else gap + 1
    return _single_spaced(lines)


def _single_spaced(lines: list[_Line]) -> list[_Line]:
    """A double-spaced file has a blank line even in the middle of its sentences."""
    if sum(line.gap > 0 for line in lines) < len(lines) * 0.97:
        return lines
    halved = [replace(line, gap=line.gap // 2) for line in lines]
    width = _wrap_width(halved)
    full = sum(width * 0.8 < line.width <= width * 1.1 for line in lines) if width else 0
    return halved if full > max(10, len(lines) * 0.4) else lines


def _columns(text: str) -> int:
    return len(text) if text.isascii() else len(text) + len(_WIDE.findall(text))


def _wrap_width(lines: list[_Line]) -> int | None:
    """The column at which the text is wrapped, if it is: many lines stop near it in mid-sentence."""
    widths = sorted(line.width for line in lines if line.width > 30)
    if not widths or (width := widths[len(widths) * 9 // 10]) > _WIDEST_WRAP:
        return None
    ends = Counter(
        line.text.endswith(_SENTENCE_END)
        for line, below in pairwise(lines)
        if line.width > width * 0.8 and not below.gap
    )
    return width if ends[False] > ends[True] else None


def _logical_lines(lines: list[_Line], width: int | None) -> list[list[_Line]]:
    groups: list[list[_Line]] = []
    for line in lines:
        if groups and width and _continues(groups[-1], line, width):
            groups[-1].append(line)
        else:
            groups.append([line])
    return groups


def _continues(group: list[_Line], line: _Line, width: int) -> bool:
    above = group[-1]
    if line.gap or line.level or above.level or _is_drawn(line) or _is_drawn(above):
        return False
    if above.text[-1].isdigit() and _PAGE_REFERENCE.search(above.text[-8:]):
        return False
    finished = above.text.endswith(_SENTENCE_END)
    if line.text[0].islower() and not finished and above.width > width / 2:
        return True
    next_word = 2 if _WIDE.match(line.text) else len(line.text.split(maxsplit=1)[0])
    if above.width + next_word < width * 0.82 or (finished and line.indent > above.indent):
        return False
    if len(group) == 1 and _LIST_ITEM.match(line.text) and _LIST_ITEM.match(above.text):
        return False
    opening = read_label(tidy(group[0].text)) if len(group) < 4 else None
    may_be_heading = finished and line.width < width * 0.8
    if not (opening or may_be_heading) or not (label := read_label(tidy(line.text))):
        return True
    listed = opening and (opening.word == label.word or opening.rank is label.rank is Rank.SECTION)
    return not (listed or (may_be_heading and label.rank is Rank.CHAPTER))


def _is_drawn(line: _Line) -> bool:
    return not line.text[0].isalnum() and bool(_DRAWN.match(line.text))


def _underlines(line: _Line, above: Block) -> bool:
    fits = abs(len(line.text) - _columns(above.text)) <= 3
    return fits and bool(_UNDERLINE.fullmatch(line.text)) and any(map(str.isalnum, above.text))
