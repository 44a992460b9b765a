"""Everything that is worked out once about a book, and only read from then on."""

from bookgist.books.book import Book
from bookgist.offline.corpus import Corpus
from bookgist.offline.lexicon import Lexicon
from bookgist.offline.scoring import focused, general_scorer, style_cue
from bookgist.offline.selection import Scorer
from bookgist.report.content import Style
from bookgist.steps.results import Chunks


class Analysis:
    def __init__(self, book: Book, chunks: Chunks) -> None:
        self.corpus = Corpus(book, chunks)
        self.lexicon = Lexicon(self.corpus)
        self.scorer = general_scorer(self.corpus, self.lexicon)

    def scorer_for(self, style: Style, focus: str | None) -> Scorer:
        suits, wanted = style_cue(self.corpus, self.lexicon, style), focused(self.corpus, focus)
        bonus = 1.2 if self.corpus.kind == "fiction" else 1.7
        return lambda sentence: (
            self.scorer(sentence) * (bonus if suits(sentence) else 1) * wanted.get(sentence, 1)
        )
