"""The report as one self-contained web page, or as a bare fragment for someone else's page."""

from base64 import b64encode
from hashlib import sha256

from markupsafe import Markup

from bookgist.export import mind_map
from bookgist.export.citations import Citations
from bookgist.export.document import Document
from bookgist.export.layout import lay_out
from bookgist.export.markup import asset, fill
from bookgist.export.notes import Popups
from bookgist.report.content import Report


def render(report: Report) -> bytes:
    css = asset("page.css") + asset("mind_map.css")
    document = lay_out(report, interactive=True)
    return fill(
        "page.html",
        document=document,
        popups=Popups(document, Citations(report)),
        style=report.style,
        map=mind_map.draw(report),
        css=Markup(css),
        css_hash=b64encode(sha256(css.encode()).digest()).decode(),
    ).encode()


def fragment(document: Document, formulas_as_tex: bool = False) -> str:
    """Everything below the title, needing no style sheet and no script."""
    return fill("fragment.html", document=document, formulas_as_tex=formulas_as_tex)
