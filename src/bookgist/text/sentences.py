"""Sentence boundaries as offsets, so that a sentence can always be cut from its source."""

import re

Span = tuple[int, int]

# Every part is bounded or possessive, and is judged once, so no text takes more than linear time.
_CANDIDATE = re.compile(
    r"""
      (?P<code>`[^`\n]{1,200}`(?!`))
    | (?P<line>\n(?=[^\S\n]{0,40}(?:\n|[-*+•]\ |\d{1,3}[.)]\ |\||```|\$\$)))
    | (?P<wide>(?:[。！？｡]|(?<=[\u3040-\u9fff])[!?])[。！？!?…]*+[”’」』）》)]*+(?:"(?!\w))?)
    | (?P<mark>[.!?…।॥؟۔։።။។]++)(?P<closers>(?:["'”’“‘»«)\]_*]|\s»(?!\w)|\[\d{1,3}\])*+)(?=\s)
    | [.!?…।॥؟۔։።။។]++
    """,
    re.VERBOSE,
)
_MAY_START = re.compile("[`\n。！？｡.!?…।॥؟۔։።။។]")  # Searching for one of these is far quicker.
_NEXT = re.compile(r"\s+(\S)")
_NEVER_LAST = re.compile(
    r"""(?<![\w'’])(?:
      M(?:rs?|s|essrs|mes?|lles?|M|gr|t)|MRS?|Dra?|DR|Ste?|ST|Sra?|Srta|Prof|Capt|Col|Gen|Lt|Lieut|Sgt|Maj
    | Adm|Cmdr|Rev|Hon|Gov|Sen|Hr|Fr|Sig|vs|[cC]f|viz|[eE]\.g|[iI]\.e|bzw|vgl|ggf|evtl|sog|inkl|[zd]|z\.B|d\.h
    | [гт]|ул|им|(?:[Aa]m|[Ii]m|vom|zum|[Dd]e[rmn])\ \d\d?
    )\Z""",
    re.VERBOSE,
)
_BEFORE_NUMBER = re.compile(
    r"\b(?:nos?|nr|figs?|eq|vols?|ch|chap|sec|art|pp?|ca?|approx|al|jan|feb|aug|sept?|oct|nov|dec)\Z", re.I
)
_INITIAL = re.compile(r"(?<![\w'’/-])(?:[^\W\d_]\.)*[^\W\d_]\Z")
_ITEM_NUMBER = re.compile(r"(?:\A|\n) *(?:\d{1,3}(?:\.\d{1,3})*|[IVX]{1,4})\Z")
_OPENER = re.compile(
    r"\s+[\"“‘]?(?:The|This|That|These|There|They|Then|It|I[nf]?|He|She|We|You|But|And|When|For|An?)\s"
)
_SPEECH_TAG = re.compile(
    r"""\s+(?:[—–]\s[a-zа-я] | (?:I|(?!Nobody|Some)(?:Mrs?\.\ )?[A-Z]\w{1,20}(?:\ [A-Z]\w{1,20})?)
    \ (?:said|asked|cried|replied|answered|shouted|exclaimed|whispered|demanded|yelled|snapped)\b)""",
    re.VERBOSE,
)


def sentence_spans(text: str) -> list[Span]:
    """Every sentence in order, without the white space around it.

    None crosses a paragraph break, a list item or a table row. Speech keeps its "said Tom".
    """
    ends, position = [], 0
    while found := _MAY_START.search(text, position):
        match = _CANDIDATE.match(text, found.start())
        position = (match or found).end()
        if match and _ends_sentence(text, match):
            ends.append(position)
    spans = []
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        if sentence := text[start:end].strip():
            first = text.index(sentence[0], start)
            spans.append((first, first + len(sentence)))
    return spans


def _ends_sentence(text: str, match: re.Match[str]) -> bool:
    if match["line"]:
        return True
    if match["wide"]:
        quoted = match["wide"][-1] in "”’」』）》)"
        return not (quoted and text.startswith(("と", "って", "的", "，", "、", "。"), match.end()))
    following = _NEXT.match(text, match.end()) if match["mark"] else None
    if not following or following[1] in ".,;:":
        return False
    if following[1].islower() and following[1].title() != following[1]:  # Georgian has no capitals
        return False
    if match["mark"] != ".":
        return not ((match["closers"] or following[1] in "—–") and _SPEECH_TAG.match(text, match.end()))
    return bool(match["closers"]) or not _is_abbreviation(text, match.start(), following[1])


def _is_abbreviation(text: str, dot: int, following: str) -> bool:
    window = (text, max(0, dot - 12), dot)
    if _NEVER_LAST.search(*window) or _ITEM_NUMBER.search(*window):
        return True
    if following.isdigit() and _BEFORE_NUMBER.search(*window):
        return True
    initial = _INITIAL.search(*window)
    if not initial or initial[0] == "I" or (len(initial[0]) == 1 and not initial[0].isupper()):
        return False
    return not _OPENER.match(text, dot + 1)
