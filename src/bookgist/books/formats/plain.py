"""Plain text, hard-wrapped or with one paragraph a line."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from statistics import median_low

from bookgist.books import limits
from bookgist.books.cleaning import CJK, tidy, unwrap, visible
from bookgist.books.draft import Block, BookDraft
from bookgist.books.readers import InputFile
from bookgist.books.structure.labels import Rank, read_label

_NARROWEST_WRAP, _WIDEST_WRAP = 30, 135  # Text is wrapped at a column between these.
_FULL = 0.8  # A line of this share of the wrap width ended because the next word did not fit.
_BLANK_LINES = 0.06  # Wrapped text that parts paragraphs by blank lines has this many for each line.
_DOUBLE_SPACED = 0.97  # A double-spaced file has a blank line above this share of its lines.
_BROKEN_LINES = 0.4  # In wrapped text, this share of the lines are full and end in mid-sentence.
_FEWEST_LINES = 10  # Fewer full lines than this do not show that a text is wrapped.
_WIDE_LINES = 0.9  # This share of the lines stay within the wrap width.
_FEWEST_PAGES = 3  # A running head is on at least this many pages, and on a third of all.
_UNDERLINE_SLACK = 3  # An underline may be this many columns longer or shorter than its heading.
_EMPHASIS_SHARE = 0.75  # Underscores mark italics if this share of them come in such pairs.
_PICTURE = "[Illustration]"  # all that Project Gutenberg leaves of one without a caption
_WIDE = re.compile(f"[{CJK}]")
_UNDERLINE = re.compile(r"([=\-*~^#+.])\1{2,}")
_DRAWN = re.compile(r"[|\u2500-\u257f]|\+[-=]|([=\-*~^#+.])\1{2,}$")  # a rule, or a row of a table
_RULES = [stroke * 10 for stroke in "-=_*─━"]
_LONG_RULE = re.compile(r"([-=_*─━])\1{9,}")
_EMPHASIS = re.compile(r"(?<!\w)_([^\s_](?:[^_]*[^\s_])?)_(?!\w)")
_LIST_ITEM = re.compile(r"([*•+-]|\d+(\.\d+)*[.)])\s")
_PAGE_REFERENCE = re.compile(r"(\s\s|\.\. ?)\d+$")
_SENTENCE_END = tuple(".!?:\"'”’»…。！？」』）।؟")
# Aozora Bunko's notation: a reading after its word, the mark where that word starts, an editor's note.
# After kana or punctuation, the same brackets hold a name, and no reading.
_NOTE = "［＃[^］\n]{0,200}］"
_READING = "《[\u3041-\u30ff／″＼]+》"
_RUBY = re.compile(
    f"(?:(?<=[^\\W\u3041-\u30f4ー])|(?<=］)){_READING}|｜([^《\n]{{1,20}})(?:{_READING}|(?=《))"
)
_AOZORA_HEADING = re.compile("([大中小])見出し］")
_AOZORA_LEGEND = re.compile(r"(?<!-)-{20,}\s+【テキスト中に現れる記号について】(?s:.){0,2000}?\n-{20,}")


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
    lines = _lines(_without_running_heads(_AOZORA_LEGEND.sub("", text, count=1)))
    width = _wrap_width(lines)
    spaced = _is_spaced(lines, width)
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


def join_wrapped_lines(draft: BookDraft) -> BookDraft:
    """Hard-wrapped text that was pasted into a word processor has a paragraph for each of its lines."""
    blocks = draft.blocks
    broken = sum(
        above.text[-1].isalnum() and not block.text[0].isupper() and _columns(above.text) > _NARROWEST_WRAP
        for above, block in pairwise(blocks)
        if len(above.text) <= _WIDEST_WRAP
    )
    if broken <= len(blocks) * _BROKEN_LINES:
        return draft
    usual_gap = median_low(block.gap for block in blocks)
    starts = {entry.at for entry in draft.outline}
    lines = [
        _Line(
            block.text,
            0,
            _columns(block.text),
            max(0, block.gap - usual_gap),
            block.level or block.verbatim or at in starts,
        )
        for at, block in enumerate(blocks)
    ]
    if not (width := _wrap_width(lines)):
        return draft
    spaced = _is_spaced(lines, width)
    joined: list[Block] = []
    moved: list[int] = []
    for group in _logical_lines(lines, width):
        members = blocks[len(moved) : len(moved) + len(group)]
        moved += [len(joined)] * len(group)
        text = unwrap([line.text for line in group]) if group[1:] else group[0].text
        offsets = accumulate((len(block.text) + 1 for block in members), initial=0)
        pages = [
            (start + at, label)
            for start, block in zip(offsets, members, strict=False)
            for at, label in block.pages
        ]
        joined.append(replace(members[0], text=text, gap=group[0].gap + (not spaced), pages=tuple(pages)))
    joined[0].gap = max(block.gap for block in joined)
    moved.append(len(joined))
    outline = [replace(entry, at=moved[entry.at]) for entry in draft.outline]
    return replace(draft, blocks=joined, outline=outline)


def _without_running_heads(text: str) -> str:
    """Joins the pages that form feeds part, without the first and last lines that most of them share."""
    if not _FEWEST_PAGES <= text.count("\f") <= limits.PAGES:
        return text
    pages = [page.rstrip().lstrip("\r\n") for page in text.split("\f")]
    heads = [page.partition("\n")[0] for page in pages]
    feet = [page.rpartition("\n")[2] for page in pages]

    def words(line: str) -> str:
        return " ".join(re.sub(r"\d+", "0", line).split())

    counts = Counter(map(words, heads + feet))
    running = {
        line
        for line, count in counts.items()
        if line and count >= max(_FEWEST_PAGES, len(pages) / 3)
        if not ((label := read_label(line)) and label.rank is not Rank.OTHER)
    }
    if not running:
        return text
    joined: list[str] = []
    for page, head, foot in zip(pages, heads, feet, strict=True):
        start, end = len(head) * (words(head) in running), len(page) - len(foot) * (words(foot) in running)
        if body := page[start:end].rstrip().lstrip("\r\n"):
            goes_on = joined and body.lstrip()[0].islower() and not joined[-1].endswith(_SENTENCE_END)
            joined += ["\n" if goes_on else "\n\n", body]
    return "".join(joined)


def _is_spaced(lines: list[_Line], width: int | None) -> bool:
    """Whether blank lines part the paragraphs. Where they are rare, each new line begins a paragraph."""
    return sum(line.gap > 0 for line in lines) > len(lines) * (_BLANK_LINES if width else 1 / 2)


def _drop_emphasis(blocks: list[Block]) -> None:
    """Takes off the marks of _italics_, unless the book has another use for underscores, as code does."""
    marked = [block for block in blocks if "_" in block.text]
    bare = [_EMPHASIS.sub(r"\1", block.text) for block in marked]
    if sum(text.count("_") for text in bare) < sum(b.text.count("_") for b in marked) * (1 - _EMPHASIS_SHARE):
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
    if sum(line.gap > 0 for line in lines) < len(lines) * _DOUBLE_SPACED:
        return lines
    halved = [replace(line, gap=line.gap // 2) for line in lines]
    width = _wrap_width(halved)
    full = sum(width * _FULL < line.width <= width / _WIDE_LINES for line in lines) if width else 0
    return halved if full > max(_FEWEST_LINES, len(lines) * _BROKEN_LINES) else lines


def _columns(text: str) -> int:
    return len(text) if text.isascii() else len(text) + len(_WIDE.findall(text))


def _wrap_width(lines: list[_Line]) -> int | None:
    """The column at which the text is wrapped, if it is: many lines stop near it in mid-sentence."""
    widths = sorted(line.width for line in lines if line.width > _NARROWEST_WRAP)
    if not widths or (width := widths[int(len(widths) * _WIDE_LINES)]) > _WIDEST_WRAP:
        return None
    ends = Counter(
        line.text.endswith(_SENTENCE_END)
        for line, below in pairwise(lines)
        if line.width > width * _FULL and not below.gap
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
    if above.text.endswith(",") and len(group) == 1 and above.gap > 1 and (above.text + line.text).isupper():
        return True  # A title in capitals takes two lines.
    finished = above.text.endswith(_SENTENCE_END)
    if line.text[0].islower() and not finished and above.width > width / 2:
        return True
    next_word = 2 if _WIDE.match(line.text) else len(line.text.split(maxsplit=1)[0])
    if above.width + next_word < width * _FULL or (finished and line.indent > above.indent):
        return False
    if len(group) == 1 and _LIST_ITEM.match(line.text) and _LIST_ITEM.match(above.text):
        return False
    opening = read_label(tidy(group[0].text)) if len(group) < 4 else None
    may_be_heading = finished and line.width < width * _FULL
    if may_be_heading and line.text.isupper() and line.text[-1].isalnum() and not above.text.isupper():
        return False
    if not (opening or may_be_heading) or not (label := read_label(tidy(line.text))):
        return True
    listed = opening and (opening.word == label.word or opening.rank is label.rank is Rank.SECTION)
    return not (listed or (may_be_heading and label.rank is Rank.CHAPTER))


def _is_drawn(line: _Line) -> bool:
    return not line.text[0].isalnum() and bool(_DRAWN.match(line.text))


def _underlines(line: _Line, above: Block) -> bool:
    fits = abs(len(line.text) - _columns(above.text)) <= _UNDERLINE_SLACK
    return fits and bool(_UNDERLINE.fullmatch(line.text)) and any(map(str.isalnum, above.text))
