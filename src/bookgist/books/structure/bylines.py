"""Lines that name an author, which are often set like headings."""

import re

from bookgist.books.cleaning import CJK, fold
from bookgist.books.draft import LARGE, Block

_BY = "by|von|par|por|di|door|av|af|przez|написал"
_WROTE = "written|a novel|roman|novela|romanzo|escrito|écrit"
_HELPED = r"\w+ed(?: and \w+ed)?|übersetzt|herausgegeben|traduit|traducido|traduzido|tradotto|vertaald"
_LEAD = re.compile(rf"(?:(?:{_WROTE}) |({_HELPED}) )?(?:{_BY})\b:?(?: (.+))?", re.I)
_AUTHOR = re.compile(
    r"(?:authors?|autor|auteur|autore|автор|作者|著者|저자|지은이|लेखक|تأليف)\s?[:：]\s*(.{1,200})"
    rf"|(?:[〔\[(（【].{{1,3}}[〕\])）】]\s*)?([{CJK} ]{{2,12}}?)(?: |/)(?:[编編]?著|撰)",
    re.I,
)
_PARTICLE = re.compile("and|&|und|et|y|e|d[aeiu]|del(la)?|dos|l[ae]|v[ao]n|de[rn]|bin|al")
_NO_NAME = re.compile(
    "the|an?|of|[oi]n|for|to|with|my|your|press|books|publish(ing|ers)|university|inc|ltd|verlag|company"
    "|edi[tcz]ion[es]?|editora|editorial|ausgabe|auflage|version|volume|draft|novel|roman|library|series"
    "|manual|guide|tutorial|handbook|reference|report|introduction"
)
_MOST_WORDS = 5  # This is the length of the longest name, with its initials.
_LONGEST = 150  # This many characters hold the names of several authors.


def is_name(text: str) -> bool:
    """Whether the text has the form of one or more full names."""
    if len(text) > _LONGEST or not re.fullmatch(r"(?:[^\W\d_]|[ .,'’&-])+", text):
        return False
    names = [name.split() for name in re.split(r",| (?:and|&|und|et) ", text, flags=re.I)]
    words = [word for name in names for word in name if not _PARTICLE.fullmatch(fold(word))]
    # An initial keeps its full stop, so that "A." is not taken for the article.
    folded = (fold(word.rstrip(".") if word[2:] else word) for word in words)
    if not all(word[0].isupper() for word in words) or any(map(_NO_NAME.fullmatch, folded)):
        return False
    return bool(words) and len(names[0]) > 1 and max(map(len, names)) <= _MOST_WORDS


def find_bylines(blocks: list[Block]) -> dict[int, str | None]:
    """Maps each line of a byline to the author that it names, or to None for a translator and the like."""
    found: dict[int, str | None] = {}
    for at, block in enumerate(blocks):
        if block.verbatim or len(block.text) > _LONGEST:
            continue
        if author := _AUTHOR.fullmatch(block.text):
            found[at] = author[1] or author[2]
        elif (lead := _LEAD.fullmatch(block.text.strip("_*"))) and _follows_title(blocks, at):
            name = lead[2] or (blocks[at + 1].text if at + 1 < len(blocks) else "")
            if is_name(name) or (not lead[2] and name.isalpha()):
                lines = [at] if lead[2] else [at, at + 1]
                found |= dict.fromkeys(lines, None if lead[1] else name.rstrip(",."))
    return found


def _follows_title(blocks: list[Block], at: int) -> bool:
    """After a paragraph, "By Still Waters" is the title of a chapter."""
    if not at or blocks[at - 1].level or blocks[at - 1].size > LARGE:
        return True
    above = blocks[at - 1].text
    is_sentence = above.endswith((".", "!", "?", '"', "”")) and not (above.isupper() or above.istitle())
    return len(above) <= 2 * _LONGEST and not is_sentence
