"""The offline engine: one method for each step that a model would otherwise do."""

import threading
from collections.abc import Callable

from bookgist.books.book import Book
from bookgist.offline.analysis import Analysis
from bookgist.offline.chapters import chapters_from, note_on
from bookgist.offline.study import study_notes
from bookgist.offline.summary import paragraphs
from bookgist.offline.terms import key_concepts, mentions
from bookgist.report.content import Paragraph, Summary, Term
from bookgist.steps.options import WritingOptions
from bookgist.steps.results import (
    Chapters,
    Chunks,
    Classification,
    Concepts,
    FinalSummary,
    Glossary,
    Notes,
    StudyNotes,
)

VERSION = 2  # raise it whenever the same book would give a different result


class OfflineEngine:
    """The `OfflineWriter` for one book. Its methods may be called in any order and from several threads."""

    def __init__(self, book: Book, chunks: Chunks) -> None:
        self._book = book
        self._chunks = chunks
        self._lock = threading.Lock()
        self._analysed: Analysis | None = None

    def read(self, progress: Callable[[int, int], None]) -> Notes:
        analysis = self._analysis()
        terms, notes = mentions(analysis.corpus, analysis.lexicon), []
        for chunk in self._chunks.chunks:
            note = note_on(analysis.corpus, analysis.scorer, chunk)
            here = (term for term in terms if term.evidence[0].chapter == chunk.chapter)
            note.terms = [term for term in here if chunk.start <= term.evidence[0].start < chunk.end]
            notes.append(note)
            progress(len(notes), len(self._chunks.chunks))
        return Notes(notes=notes)

    def classify(self) -> Classification:
        analysis = self._analysis()
        subjects = [concept.name for concept in key_concepts(analysis, None)[:5]]
        return Classification(kind=analysis.corpus.kind, subjects=subjects)

    def chapters(self, notes: Notes) -> Chapters:
        analysis = self._analysis()
        return Chapters(chapters=chapters_from(analysis.corpus, analysis.scorer, notes.notes))

    def summary(self, chapters: Chapters, options: WritingOptions) -> FinalSummary:
        words = options.words_for(self._book, self._chunks)
        written = paragraphs(self._analysis(), options.style, options.focus, words)
        # A book of nothing but code has no sentence to choose.
        written = written or [
            Paragraph(text=c.summary, chapters=[c.chapter], sentences=c.sentences) for c in chapters.chapters
        ]
        return FinalSummary(summary=Summary(paragraphs=written))

    def concepts(self, options: WritingOptions) -> Concepts:
        return Concepts(concepts=key_concepts(self._analysis(), options.focus))

    def study_notes(self, options: WritingOptions) -> StudyNotes:
        return StudyNotes(notes=study_notes(self._analysis(), options.focus))

    def glossary(self, notes: Notes) -> Glossary:
        found = (term for note in notes.notes for term in note.terms)
        terms = [Term(term=term.term, definition=term.definition, evidence=term.evidence) for term in found]
        return Glossary(terms=sorted(terms, key=lambda term: term.term.casefold()))

    def _analysis(self) -> Analysis:
        with self._lock:
            self._analysed = self._analysed or Analysis(self._book, self._chunks)
            return self._analysed


class SharedEngine:
    """Gives all the steps of one run the same engine, so that the book is analysed once."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._engine: OfflineEngine | None = None

    def __call__(self, book: Book, chunks: Chunks) -> OfflineEngine:
        with self._lock:
            self._engine = self._engine or OfflineEngine(book, chunks)
            return self._engine
