"""Tells front and back matter from the book proper. A title alone is seldom enough to leave text out."""

import re
from itertools import compress, groupby

from bookgist.books.cleaning import fold
from bookgist.books.draft import Block
from bookgist.books.structure.labels import read_label
from bookgist.books.structure.names import BODY, read_name
from bookgist.text import count_tokens

_GUTENBERG_START = re.compile(r"\*{3} ?START OF (THE|THIS) PROJECT GUTENBERG|\*END\*? ?THE SMALL PRINT", re.I)
_GUTENBERG_END = re.compile(
    r"\W{0,5}((THIS IS THE )?END OF (THE |THIS )?PROJECT GUTENBERG|THE FULL PROJECT GUTENBERG)", re.I
)
_GUTENBERG_CREDIT = re.compile(
    r"(produced|transcribed|e-?text prepared|this e-?(text|book) was \w+) (by|from)", re.I
)
_AOZORA_COLOPHON = "底本："
LEGAL = re.compile(
    r"©|\bcopyright\b|all rights reserved|\bISBN\b|permission is (hereby )?granted|\blicen(c|se|za|ça)"
    r"|warrant(y|ies)\b|redistribut|liab(le|ility)\b|public domain|lizenz|rechte vorbehalten"
    r"|droits réservés|derechos reservados|лицензи|права защищены"
    r"|版权|版權|许可证|著作権|ライセンス|利用許諾|라이선스|licentie|ліцензі",
    re.I,
)
_COPYRIGHT = re.compile(
    r"©|copyright\b.{0,20}\d{4}|all rights reserved|\bISBN\b|\b(licen[cs]ed|released) under\b"
    r"|creative ?commons|\bCC[ -]BY\b",
    re.I,
)
ADDRESS = re.compile(r"https?:|www\.|\w\.(com|org|net|de|fr|es|it|pl|ru|br)\b")
_PUBLISHER = re.compile(
    r"\b(publishers?|printers?|printed (by|in|at)|catalog(ue)?|post ?paid|\d+mo|8vo"
    r"|verlag|druck (von|der)|imprimerie|imprenta|tipografia|wydawca|издательство|типография)\b",
    re.I,
)
_THE_END = re.compile(r"\W*(the end|fin|fim|fine|finis|ende|einde|koniec|конец)\W*", re.I)
_REFERENCE = re.compile(r"^\[\w+\] ")
_ABOUT = re.compile(r"(?:about|über|[aà] propos(?: de)?|sobre|acerca de) (\w.*?)[ :]*", re.I)
_YEAR = re.compile(r"(?<!\d)(1[5-9]|20)\d\d(?!\d)|https?:")
_SENTENCE_END = re.compile(r"[^\d][.!?…](?!\w)|[。！？।؟]|.{200}")
_NUMBERED_NOTE = re.compile(r"^\W{0,3}(\d|Footnote)")
_PAGE_REFERENCE = re.compile(r"[,.，、،] ?\d+\b|\d\)")
# In tokens. A longer "Dedication" or "Cover" is a chapter of that name, or is marked wrongly.
_LONGEST = {"title page": 600, "dedication": 1500, "epigraph": 300, "advertisement": 2000, "copyright": 5000}
# Likewise with more running text than this, since stories have chapters called "Praise" or "Characters".
_MOST_PROSE = {"title page": 300, "copyright": 500, "advertisement": 800, "cast list": 800}
# Outlines often omit these.
_PUBLISHERS_PAGES = ("advertisement", "about the author", "transcriber's note", "licence", "copyright")
_LONGEST_OTHER = 2500  # This is both limits for the other kinds.
_LONGEST_IMPRINT = 800  # The imprint that closes a book has no more tokens than this.
_HEADER_BLOCKS = 600  # Project Gutenberg's header ends within this many blocks.
_LONGEST_CREDIT = 500  # The credit after that header has no more characters than this.
_COLOPHON_BLOCKS = 40  # Aozora Bunko's colophon begins within this many blocks of the end.
_SHORTEST_SENTENCE = 7  # A paragraph of fewer tokens than this is no running text.
_SOME, _MOST = 0.4, 0.6  # A rare sign bears a title out in some of the text, and a common one in most.
_POSTSCRIPT = 0.75  # After "The End", text with this share of prose is still the author's.
_REFERENCE_SPACING = 60  # An index has a page number at least once in this many characters.
_LONGEST_ENTRY = 100  # An entry without a page number has fewer characters than this.


def mark_wrappers(blocks: list[Block]) -> None:
    """Marks what a digital library wraps around each of its books, and lifts marks that cannot be right."""
    for matter, group in groupby(blocks, lambda block: block.matter):
        run = list(group)
        if matter in _LONGEST and sum(count_tokens(block.text) for block in run) > _LONGEST[matter]:
            for block in run:
                block.matter = None
    start = _header_end(blocks)
    for block in blocks[:start]:
        block.matter = "licence"
    ended = False
    for at in range(start, len(blocks)):
        text = blocks[at].text
        colophon = text.startswith(_AOZORA_COLOPHON) and len(blocks) - at < _COLOPHON_BLOCKS
        ended = ended or colophon or bool(_GUTENBERG_END.match(text))
        if ended:
            blocks[at].matter = "licence"
            ended = not _GUTENBERG_START.match(text)  # another book may follow in the same file


def _header_end(blocks: list[Block]) -> int:
    end = next(
        (at + 1 for at, block in enumerate(blocks[:_HEADER_BLOCKS]) if _GUTENBERG_START.search(block.text)), 0
    )
    if not 0 < end < len(blocks) - 2:
        return 0
    if "SMALL PRINT" in blocks[end - 1].text and end > len(blocks) / 2:
        return 0  # some of the oldest files have it at the end
    if not blocks[end - 1].text.endswith("*") and blocks[end].text.endswith("***"):
        end += 1
    if _GUTENBERG_CREDIT.match(blocks[end].text) and len(blocks[end].text) < _LONGEST_CREDIT:
        end += 1
        while end < len(blocks) and not blocks[end].gap:
            end += 1
    return end


def prose_tokens(blocks: list[Block]) -> int:
    """How much of these blocks is running text, other than legal notices."""
    paragraphs: list[list[str]] = []
    for block in blocks:
        if block.gap or not paragraphs:
            paragraphs.append([])
        if not block.link:
            paragraphs[-1].append(block.text)
    texts = (" ".join(lines) for lines in paragraphs)
    return sum(count_tokens(text) for text in texts if is_sentence(text) and not LEGAL.search(text))


def is_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text)) and count_tokens(text) >= _SHORTEST_SENTENCE


def has_copyright_notice(blocks: list[Block]) -> bool:
    return any(_COPYRIGHT.search(block.text) or read_name(block.text) == "licence" for block in blocks)


def closing_matter(blocks: list[Block]) -> tuple[int, str] | None:
    """Returns the start and the kind of what the publisher has added to the end of a unit."""
    lengths = [count_tokens(block.text) for block in blocks]
    signed = [bool(LEGAL.search(block.text) or ADDRESS.search(block.text)) for block in blocks]
    left = sum(lengths)
    for at in range(1, len(blocks)):
        left -= lengths[at - 1]
        if left > _LONGEST["advertisement"]:
            continue
        above, rest = blocks[at - 1], blocks[at:]
        if is_the_end(above) and is_advertising(rest):
            return at, "advertisement"
        is_heading = blocks[at].level or blocks[at].bold or blocks[at].gap > 1
        named = is_heading and rest[1:] and read_name(blocks[at].text) in _PUBLISHERS_PAGES
        if named and (kind := matter_by_title(blocks[at].text, rest[1:], at_edge=True)):
            return at, kind
        is_apart = blocks[at].gap > 1 or not (above.verbatim or any(map(str.isalnum, above.text)))
        opens = (is_apart and signed[at]) or (
            is_heading and any(signed[at + 1 : at + 2]) and has_copyright_notice(rest)
        )
        if opens and left <= _LONGEST_IMPRINT and not any(b.verbatim for b in rest):
            share = sum(compress(lengths[at:], signed[at:])) / left
            if share > _SOME and (has_copyright_notice(rest) or not prose_tokens(rest)):
                return at, "copyright"
    return None


def is_the_end(block: Block) -> bool:
    return bool(_THE_END.fullmatch(block.text))


def is_advertising(blocks: list[Block]) -> bool:
    """Whether text after "The End" speaks of publishing, and is not mostly prose on other things."""
    others = [
        block for block in blocks if not _PUBLISHER.search(block.text) or len(block.text) > _LONGEST_CREDIT
    ]
    length = sum(count_tokens(block.text) for block in blocks)
    return len(others) < len(blocks) and prose_tokens(others) < length * _POSTSCRIPT


def is_about(title: str, author: str | None) -> bool:
    """Whether the title is "About" and the author's name, or a part of it."""
    found = _ABOUT.fullmatch(title)
    return bool(found and author and set(fold(found[1]).split()) <= set(re.split("[ ,]", fold(author))))


def matter_by_title(title: str, blocks: list[Block], at_edge: bool) -> str | None:
    """Why a unit with this title is left out, if its text bears the title out.

    `at_edge` says that no ordinary chapter comes before it, or that none comes after.
    """
    label = read_label(title)
    kind = kind_of(title)
    if kind in (None, BODY) and at_edge and blocks[0].size > 1 and kind_of(blocks[0].text) == "licence":
        kind = "licence"  # "Copying", and under it the licence's own title
    if kind is None or kind == BODY:
        return None
    lengths = [count_tokens(block.text) for block in blocks]

    def share(pattern: re.Pattern[str]) -> float:
        found = (length for block, length in zip(blocks, lengths, strict=True) if pattern.search(block.text))
        return sum(found) / max(1, sum(lengths))

    if kind == "licence" or (kind == "copyright" and label and at_edge and has_copyright_notice(blocks[:1])):
        borne_out = share(LEGAL) > _SOME and (at_edge or not label)
    elif kind in ("index", "contents"):
        borne_out = at_edge and _is_listing(blocks)
    elif kind == "bibliography":
        borne_out = max(share(_YEAR), share(_REFERENCE)) > _SOME and (at_edge or not label)
    elif kind == "notes":
        # A note's number may have a line to itself.
        numbers = sum(block.text.strip("[].").isdecimal() for block in blocks) * 2 / len(blocks)
        borne_out = at_edge and not label and max(share(_NUMBERED_NOTE), share(_YEAR), numbers) > _MOST
    else:
        borne_out = (
            (not label or kind in ("acknowledgments", "about the author"))
            and (at_edge or kind == "cast list")
            and sum(lengths) < _LONGEST.get(kind, _LONGEST_OTHER)
        )
        borne_out = borne_out and prose_tokens(blocks) <= _MOST_PROSE.get(kind, _LONGEST_OTHER)
    return kind if borne_out else None


def kind_of(title: str) -> str | None:
    """What the title names, with or without its number."""
    label = read_label(title)
    return read_name(title) or read_name(label.title if label else re.sub(r"^[A-Z]\.? ", "", title))


def _is_listing(blocks: list[Block]) -> bool:
    """Short lines and page numbers, not sentences."""
    listed = total = 0
    for block in blocks:
        length = len(block.text)
        total += length
        numbered = len(_PAGE_REFERENCE.findall(block.text)) * _REFERENCE_SPACING > length
        if (
            block.link
            or numbered
            or block.text[0] == "|"
            or block.text[-1].isdigit()
            or (length < _LONGEST_ENTRY and block.text[-1] not in '.!?。”"')
        ):
            listed += length
    return listed >= total * _MOST
