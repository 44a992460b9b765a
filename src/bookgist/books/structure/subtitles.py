"""A number's title may stand on the next line. It is believed if most numbers have one."""

from bookgist.books.structure.layout import (
    FEWEST_CHAPTERS,
    FoundHeading,
    Layout,
    Role,
    join_title,
    reads_as_title,
)

_LONGEST = 75  # Old titles tell much of their chapter, in up to this many tokens.
_MOST = 0.6  # This share of the numbers must have a line that looks like a title,
_NEARLY_ALL = 0.9  # or this share a short sentence,
_CHANCE = 0.005  # and the odds of those sentences standing there by chance must be below this.
_SPOKEN = tuple("\"“„«‘'「『—–-(")


def with_subtitles(
    layout: Layout, starts: list[int], taken: set[int], role: Role = Role.CHAPTER
) -> list[FoundHeading]:
    """The headings at these blocks. None runs on into a block that is `taken`."""
    headings = [FoundHeading(at, at + 1, layout.blocks[at].text, role) for at in starts]
    untitled = [h for h in headings if (label := layout.labels[h.at]) and not label.title]
    below = [h.end for h in untitled if h.end not in taken and _may_be_subtitle(layout, h.end)]
    subtitles = _subtitles(layout, below, len(untitled))
    for heading in headings:
        if heading.end in subtitles:
            _run_on(layout, heading)
        if heading.end not in taken and _may_be_subtitle(layout, heading.end):
            rest = layout.blocks[heading.end]
            if not rest.gap and (heading.title + rest.text).isupper():  # capitals that take a second line
                _run_on(layout, heading)
    return headings


def _run_on(layout: Layout, heading: FoundHeading) -> None:
    heading.title = join_title(heading.title, layout.blocks[heading.end].text)
    heading.end += 1


def _subtitles(layout: Layout, below: list[int], numbers: int) -> set[int]:
    likely = [at for at in below if _looks_like_title(layout, at)]
    # Titles may repeat, but a line that always does is a speaker or a letter's address.
    varied = len({layout.blocks[at].text for at in likely}) > (numbers > 1)
    if varied and len(likely) >= numbers * _MOST:
        return {*likely, *(at for at in below if not layout.blocks[at].gap)}
    sentences = [at for at in below if _is_brief_statement(layout, at)]
    if (
        len(sentences) < max(FEWEST_CHAPTERS + 1, numbers * _NEARLY_ALL)
        or len({layout.blocks[at].text for at in sentences}) < 2
    ):
        return set()
    # A title that is a sentence shows only in that so many short ones cannot open chapters by chance.
    chance = sum(_is_brief_statement(layout, at) for at in range(len(layout.blocks))) / len(layout.blocks)
    return set(sentences) if chance ** len(sentences) < _CHANCE else set()


def _may_be_subtitle(layout: Layout, at: int) -> bool:
    if at + 1 >= len(layout.blocks) or layout.tokens[at] > _LONGEST or layout.is_numbered(at):
        return False
    block = layout.blocks[at]
    return layout.blocks[at + 1].gap > 0 and not (block.verbatim or block.matter or block.text[0] == "[")


def _looks_like_title(layout: Layout, at: int) -> bool:
    block = layout.blocks[at]
    marked = bool(layout.is_large(at) or block.level)
    return block.text.isupper() or (layout.is_short(at) and (marked or reads_as_title(block.text)))


def _is_brief_statement(layout: Layout, at: int) -> bool:
    text = layout.blocks[at].text
    if layout.tokens[at] > _LONGEST or layout.is_numbered(at):
        return False
    return not text.startswith(_SPOKEN) and not text.endswith((":", ","))
