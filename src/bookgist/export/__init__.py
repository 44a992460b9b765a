"""The report as a file, in each format. The same report always gives the same bytes.

`layout` decides what a reader sees and in what order; a format's module only draws that.
"""

from dataclasses import dataclass
from functools import cache
from importlib import import_module

from bookgist.report.content import Report


@dataclass(frozen=True)
class ExportFormat:
    filename: str
    media_type: str
    module: str

    def render(self, report: Report) -> bytes:
        # Imported on use, so that listing the formats loads no typesetter or template engine.
        data: bytes = import_module(f"{__name__}.{self.module}").render(report)
        return data


FORMATS = {
    "md": ExportFormat("report.md", "text/markdown; charset=utf-8", "markdown"),
    "html": ExportFormat("report.html", "text/html; charset=utf-8", "html"),
    "pdf": ExportFormat("report.pdf", "application/pdf", "pdf"),
    "json": ExportFormat("report.json", "application/json", "json"),
    "anki": ExportFormat("report.anki.txt", "text/plain; charset=utf-8", "anki"),
    "epub": ExportFormat("report.epub", "application/epub+zip", "epub"),
    "svg": ExportFormat("report.svg", "image/svg+xml", "mind_map"),
    "obsidian": ExportFormat("report.obsidian.zip", "application/zip", "obsidian"),
}
DEFAULT_FORMATS = ("md", "html", "pdf", "json")


@cache
def warm_up(format: str) -> None:
    """Render an empty report, so that the format's libraries, templates and fonts are loaded."""
    about = {"title": "A", "language": "en", "book_language": "en", "style": "study", "kind": "fiction"}
    FORMATS[format].render(Report.model_validate({**about, "model": None, "labels": {}, "sources": []}))
