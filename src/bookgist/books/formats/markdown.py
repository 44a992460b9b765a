"""Markdown, read as it renders: CommonMark with tables, formulas and front matter."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from html import escape
from itertools import count

from markdown_it import MarkdownIt
from markdown_it.parser_block import RuleFuncBlockType
from markdown_it.ruler import RuleOptionsType
from markdown_it.rules_block import StateBlock, html_block, reference
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from bookgist.books import limits
from bookgist.books.cleaning import tidy, visible
from bookgist.books.draft import BookDraft
from bookgist.books.formats.html import BLOCK_TAGS, parse_html
from bookgist.books.formats.pictures import read_pictures
from bookgist.books.limits import Unreadable
from bookgist.books.readers import InputFile

_MAX_NESTING = 100
_TAGS = BLOCK_TAGS | {
    *("a", "abbr", "b", "big", "br", "cite", "code", "del", "em", "font", "i", "img", "ins", "kbd", "mark"),
    *("q", "rp", "rt", "ruby", "s", "samp", "small", "span", "strong", "sub", "sup", "tt", "u", "var"),
}
_FRONT_MATTER = re.compile(r"---[ \t]*\r?\n(#.*\n|\s)*[\w-]+:")
_BARE_TAG = re.compile(r"<(\w+)[^<>=/\n]*>")
_HIDING = re.compile(r"<(!--|\?|(script|style|textarea|title)\b)", re.I)
_HIDING_AND_CLOSED = re.compile(
    r"<!--((?!<!--).)*?-->|<\?[^\n]*>|<(?P<tag>\w+)[^>\n]*>([^\n]*?|\s*?\n((?!<(?P=tag)).)*?)</(?P=tag)>",
    re.I | re.S,
)
# Not a footnote, nor `[Ann]: Help!`.
_LINK_DEFINITION = re.compile(r"\[(?!\^)[^\]]{1,999}\]:\s*\S*([/#:<]|\.\w)")
_HEADING_ATTRIBUTES = re.compile(r" \{[#.:-][^{}]*\}$")


class _Tokens(list[Token]):
    """A list for the parser to fill. All lists of one file count their tokens together."""

    def __init__(self, counter: Iterator[int]) -> None:
        self._counter = counter

    def append(self, token: Token) -> None:
        if next(self._counter) > limits.MARKDOWN_TOKENS:
            raise Unreadable(f"it has more than the limit of {limits.MARKDOWN_TOKENS:,} pieces of Markdown")
        super().append(token)


def read_markdown(file: InputFile) -> BookDraft:
    markup, front_matter = _render(file.text)
    draft = parse_html(markup, limits.Budget())
    read_pictures(draft, file)
    for block in draft.blocks:
        if block.level:
            block.text = _HEADING_ATTRIBUTES.sub("", block.text)
    if front_matter:
        draft.title, draft.author = (_field(front_matter, name) for name in ("title", "author"))
    return draft


def _render(source: str) -> tuple[str, str]:
    """Returns the HTML and the front matter."""
    limits.check_blocks(source.count("\n"))
    source = visible(source).replace("\xa0", " ").lstrip("\r\n")
    parser = MarkdownIt("commonmark", {"maxNesting": _MAX_NESTING}).enable(["table", "strikethrough"])
    parser.use(
        dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, allow_blank_lines=False
    )
    if _FRONT_MATTER.match(source):
        parser.use(front_matter_plugin)
    closed = set(re.findall(r"</(\w+)", source.lower()))
    interrupts: RuleOptionsType = {"alt": ["paragraph", "reference", "blockquote"]}
    parser.block.ruler.at("html_block", _only_if(partial(_is_markup, closed), html_block), interrupts)
    parser.block.ruler.at("reference", _only_if(_LINK_DEFINITION.match, reference))
    _limit_tokens(parser)
    tokens = parser.parse(source)
    if any(token.level >= _MAX_NESTING - 1 for token in tokens):  # the parser drops what lies deeper
        raise Unreadable(f"its lists or quotes are nested deeper than the limit of {_MAX_NESTING} levels")
    _keep_as_text(tokens)
    front_matter = tokens[0].content if tokens and tokens[0].type == "front_matter" else ""
    return parser.renderer.render(tokens, parser.options, {}), front_matter


def _limit_tokens(parser: MarkdownIt) -> None:
    """Stops the parser at the limit, because a token takes hundreds of times the memory of its source."""
    counter = count(1)

    def for_blocks(state: StateCore) -> None:
        state.tokens = _Tokens(counter)

    def for_inlines(state: StateCore) -> None:
        for token in state.tokens:
            limits.check_paragraph(len(token.content))
            if token.type == "inline":
                token.children = _Tokens(counter)

    parser.core.ruler.before("block", "limit_blocks", for_blocks)
    parser.core.ruler.before("inline", "limit_inlines", for_inlines)


def _only_if(holds: Callable[[str, int], object], rule: RuleFuncBlockType) -> RuleFuncBlockType:
    """A rule that hides its text, held to lines that are surely meant for it."""

    def guarded(state: StateBlock, line: int, end: int, silent: bool) -> bool:
        return bool(holds(state.src, state.bMarks[line] + state.tShift[line])) and rule(
            state, line, end, silent
        )

    return guarded


def _is_markup(closed: set[str], source: str, at: int) -> bool:
    """Not so `<Level up>`, nor a comment or script that is never closed and would hide all the rest."""
    if _HIDING.match(source, at):
        return bool(_HIDING_AND_CLOSED.match(source, at))
    tag = _BARE_TAG.match(source, at)
    return not tag or tag[1].lower() in _TAGS or tag[1].lower() in closed


def _keep_as_text(tokens: list[Token]) -> None:
    """Formulas keep their source, and something like Vec<T> in prose is not taken for a tag."""
    for token in tokens:
        if token.type == "math_block":
            token.type = "html_block"
            token.content = f'<pre><code class="language-math">{escape(token.content)}</code></pre>'
        elif token.type == "math_inline":
            token.type, token.content = "text", f"${token.content}$"
        elif token.type == "html_inline":
            tag = re.match(r"</?(\w+)", token.content)
            if tag and tag[1] not in _TAGS:
                token.type = "text"
        _keep_as_text(token.children or [])


def _field(front_matter: str, name: str) -> str | None:
    found = re.search(rf"(?im)^{name}:[ \t]*(\S.*)", front_matter)
    return (tidy(found[1]).strip("\"'[]|>") or None) if found else None
