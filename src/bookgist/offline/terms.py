"""The glossary and the key concepts, both drawn from the lexicon."""

from bookgist.offline.analysis import Analysis
from bookgist.offline.corpus import Corpus
from bookgist.offline.definitions import EXPLAINS
from bookgist.offline.lexicon import Entry, Lexicon
from bookgist.offline.scoring import focused
from bookgist.offline.selection import Picker
from bookgist.offline.sentence import Sentence
from bookgist.report.content import Concept
from bookgist.steps.results import Mention


def mentions(corpus: Corpus, lexicon: Lexicon) -> list[Mention]:
    """The entries that deserve a place in the glossary, each with the sentence that explains it best."""
    story = corpus.kind == "fiction"
    # A weighty entry belongs there however the book explains it; a slight one needs a real definition.
    eligible = [entry for entry in lexicon.entries if entry.is_name or not story]
    weighty = set(eligible[: lexicon.size * 3 // 4])
    wanted = [e for e in lexicon.entries if _deserves(e, story=story, weighty=e in weighty)][: lexicon.size]
    others = [e for e in lexicon.entries if e not in wanted][: max(0, lexicon.size // 3 - len(wanted))]
    used: set[Sentence] = set()
    found = []
    for entry in wanted + others:
        best = entry.explanations[0]
        good = (e.sentence for e in entry.explanations if e.score > 0.6 * best.score)
        sentence = next((sentence for sentence in good if sentence not in used), best.sentence)
        used.add(sentence)
        evidence = [corpus.evidence(sentence)]
        found.append(
            Mention(term=entry.name, aliases=entry.aliases, definition=sentence.text, evidence=evidence)
        )
    return found


def _deserves(entry: Entry, *, story: bool, weighty: bool) -> bool:
    if story:
        return (weighty or entry.defined) if entry.is_name else entry.defined and len(entry.uses) < 40
    return entry.defined or (weighty and entry.strength >= EXPLAINS)


def key_concepts(analysis: Analysis, focus: str | None) -> list[Concept]:
    """The book's most frequent subjects, each with a definition and one more sentence about it."""
    corpus, lexicon = analysis.corpus, analysis.lexicon
    wanted = focused(corpus, focus)

    def importance(entry: Entry) -> float:
        bearing = sum(wanted.get(sentence, 1) for sentence in entry.uses) / len(entry.uses)
        # Outside a story, people belong in the glossary more than among the ideas.
        idea = 0.55 if entry.is_name and corpus.kind == "nonfiction" else 1
        return float(entry.weight * len(entry.uses) ** 0.15 * bearing * idea)

    leading = sorted(lexicon.entries, key=importance, reverse=True)[: min(20, 5 + lexicon.size // 7)]
    used = {entry.explanations[0].sentence for entry in leading}
    concepts = []
    for entry in leading:
        sentences = [entry.explanations[0].sentence, *_one_more(analysis, entry, used, wanted)]
        used.update(sentences)
        evidence = [corpus.evidence(sentence) for sentence in sentences]
        concepts.append(Concept(name=entry.name, explanation=corpus.join(sentences), evidence=evidence))
    return concepts


def _one_more(
    analysis: Analysis, entry: Entry, used: set[Sentence], wanted: dict[Sentence, float]
) -> list[Sentence]:
    """Pick one more sentence about the term, preferring one that opens with it."""

    def score(sentence: Sentence) -> float:
        about = entry.pattern.search(sentence.text, 0, len(entry.name) + 12)
        return analysis.scorer(sentence) * wanted.get(sentence, 1) * (1.8 if about else 1)

    fresh = [s for s in entry.uses if s.clarity > 0.45 and s not in used]
    about_it = [s for s in fresh if s not in analysis.lexicon.defining]  # and not about another term
    return Picker(analysis.corpus, score).best(about_it, 1)
