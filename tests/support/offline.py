"""Runs the offline engine on a book made in the test."""

from importlib.resources import files

from bookgist.books import Book, Unit, read_book, split_text
from bookgist.offline import OfflineEngine
from bookgist.steps.options import WritingOptions
from bookgist.steps.results import Chunk, Chunks


def sample_book():
    name = "the-lighthouse-ledger.md"
    return read_book((files("bookgist") / "sample" / name).read_bytes(), name)


def book_of(*texts, language="en"):
    units = [Unit(title=f"Part {number}", text=text) for number, text in enumerate(texts, 1)]
    return Book(title="Untitled", language=language, format="txt", units=units)


class Run:
    def __init__(self, book):
        self.book = book
        self.chunks = Chunks(
            chunks=[
                Chunk(chapter=index, start=start, end=end)
                for index, unit in enumerate(book.units)
                if unit.included
                for start, end in split_text(unit.text, 400)
            ]
        )
        self.engine = engine = OfflineEngine(book, self.chunks)
        self.notes = engine.read(lambda done, total: None)
        self.classification = engine.classify()
        self.merged = engine.chapters(self.notes)
        self.chapters = self.merged.chapters
        self.concepts = engine.concepts(WritingOptions()).concepts
        self.study = engine.study_notes(WritingOptions()).notes
        self.terms = engine.glossary(self.notes).terms
        self.glossary = {term.term: term.definition for term in self.terms}
        points = [point for chapter in self.chapters for point in chapter.key_points]
        self.claims = [*points, *self.concepts, *self.study, *self.terms]

    def texts(self, **options):
        """Each note, chapter summary, section and paragraph, with its sentences."""
        sections = [section for chapter in self.chapters for section in chapter.sections]
        texts = [(each.summary, each.sentences) for each in (*self.notes.notes, *self.chapters, *sections)]
        return texts + [(each.text, each.sentences) for each in self.summary(**options).paragraphs]

    def summary(self, **options):
        return self.engine.summary(self.merged, WritingOptions(**options)).summary
