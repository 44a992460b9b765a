"""The template engine behind the HTML, EPUB, SVG and Anki formats. It escapes every value."""

from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from markupsafe import Markup, escape

from bookgist.export.text import ITALICS, Text

if TYPE_CHECKING:
    from jinja2 import Environment


def fill(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


def asset(name: str) -> str:
    return files(__package__).joinpath("templates", name).read_text("utf-8")


def rich(text: Text) -> Markup:
    if len(text) == 1 and "_" not in text[0]:  # nearly always
        return escape(text[0])
    pieces = (f"<code>{escape(piece)}</code>" if at % 2 else _prose(piece) for at, piece in enumerate(text))
    return Markup("".join(pieces))


def _prose(text: str) -> str:
    runs = enumerate(ITALICS.split(text))
    return "".join(f"<em>{escape(run)}</em>" if at % 2 else escape(run) for at, run in runs)


def _highlighted(code: str, syntax: str) -> Markup:
    from pygments import highlight
    from pygments.formatters.html import HtmlFormatter
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        return Markup(highlight(code, get_lexer_by_name(syntax), HtmlFormatter(nowrap=True)).rstrip("\n"))
    except ClassNotFound:
        return escape(code)


def _mathml(tex: str) -> Markup | None:
    from bookgist.export import formula

    tree = formula.parse(tex)
    return Markup(formula.mathml(tree)) if tree else None


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(rich=rich, highlighted=_highlighted, mathml=_mathml)
    return environment
