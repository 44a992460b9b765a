"""How a report points back at the book: chapter names, places, gaps and notices."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import groupby

from bookgist.books.structure.labels import read_label
from bookgist.export.document import Line, Link
from bookgist.export.text import plain, shorten
from bookgist.report.content import Evidence, Gap, Report, Source

_NAME_COLUMNS = 44
_MOST_RANGES = 8
_EDGES = ".!?…\"'“”‘’«»„。！？「」"


def chapter_anchor(chapter: int) -> str:
    return f"chapter-{chapter}"


def repeats(text: str, passage: str) -> bool:
    """Whether `text` says `passage` word for word, apart from spacing and the punctuation at its ends."""
    whole, part = ("".join(each.replace("`", "").split()).strip(_EDGES) for each in (text, passage))
    return part == whole or (len(part) >= 8 and part in whole)  # a shorter one could be there by chance


class Citations:
    def __init__(self, report: Report, *, by_number: bool = False) -> None:
        self._report = report
        self.labels = report.labels.completed(report.language)
        self._sources = {source.chapter: source for source in report.sources}
        self._positions = {chapter: position for position, chapter in enumerate(self._sources)}
        self._summarised = {chapter.chapter for chapter in report.chapters}
        self._titles = {source.chapter: _short_title(source) for source in report.sources}
        if by_number:
            self._titles |= self._numbers()
        self._uses = Counter(self._titles.values())
        self._names = {source.chapter: self._full_name(source) for source in report.sources}

    @cached_property
    def brief(self) -> "Citations":
        """The same citations for small print, where a numbered chapter goes by its number alone."""
        return Citations(self._report, by_number=True)

    def name(self, chapter: int) -> str:
        """Returns a short name, with the part before it where the title alone would be ambiguous."""
        return self._names.get(chapter, f"§{chapter}")

    def numbered(self) -> dict[int, str]:
        """Returns each chapter's name after its position, so that the names sort in the book's order."""
        digits = max(2, len(str(len(self._names))))
        return {
            chapter: f"{number:0{digits}} {name.removeprefix(f'{number}. ')}"
            for number, (chapter, name) in enumerate(self._names.items(), 1)
        }

    def link(self, chapter: int, text: str) -> Link:
        return Link(text, chapter_anchor(chapter) if chapter in self._summarised else None)

    def ranges(self, chapters: Iterable[int]) -> list[Link]:
        """Returns a link for each run of neighbouring chapters, named by its first and last."""
        known = sorted({*chapters} & self._positions.keys(), key=self._positions.__getitem__)
        links = []
        for _, pairs in groupby(enumerate(known), lambda pair: self._positions[pair[1]] - pair[0]):
            run = [chapter for _, chapter in pairs]
            links.append(self.link(run[0], self._range_name(run[0], run[-1])))
        return links

    def chapters_line(self, label: str, chapters: list[int], most: int = _MOST_RANGES) -> Line:
        """Returns the label with its chapters as ranges. Of too many, the first few and the last stay."""
        links = self.brief.ranges(chapters)
        if not links:
            return []
        if len(links) > most:
            links[most - 1 : -1] = [Link("…")]
        before, _, after = plain(self.labels.fill(label, chapters="{chapters}")).partition("{chapters}")
        separated = [piece for link in links for piece in (Link(" · "), link)][1:]
        return [Link(before), *separated, Link(after)]

    def page(self, passage: Evidence) -> str:
        return plain(self.labels.fill("page", page=passage.page)) if passage.page else ""

    def place(self, passage: Evidence) -> Link:
        """Returns the passage's chapter and page."""
        text = ", ".join(filter(None, (self.name(passage.chapter), self.page(passage))))
        return self.link(passage.chapter, text)

    def gaps(self) -> list[str]:
        return [self._gap(gap) for gap in self._report.gaps]

    def notices(self) -> list[str]:
        """Returns the sentences that stand at the top of a report."""
        return [*self.omissions(), *self.credits()]

    def omissions(self) -> list[str]:
        """Says which parts of the book the report does not cover. A whole report has nothing here."""
        omissions = []
        if (coverage := self._report.coverage) and coverage.chapters < coverage.of:
            omissions.append(self.labels.fill("coverage", chapters=coverage.chapters, of=coverage.of))
        if any(gap.missing == "pages" for gap in self._report.gaps):
            omissions.append(self.labels.unread_pages)
        return [plain(omission) for omission in omissions]

    def credits(self) -> list[str]:
        """Names every model that wrote part of the report, or the offline engine, and what a person wrote."""
        model, others = self._report.model, self._report.other_models
        credits = [self.labels.fill("by_model", model=model) if model else self.labels.offline]
        if others:
            credits.append(self.labels.fill("other_models", models=", ".join(others)))
        if any(part and part.corrected for part in (self._report.summary, *self._report.chapters)):
            credits.append(self.labels.fill("except_corrected", mark=self.labels.corrected))
        return [plain(credit) for credit in credits]

    def _gap(self, gap: Gap) -> str:
        places = [link.text for link in self.ranges(gap.chapters)]
        if gap.missing == "pages":
            what = self.labels.fill("page", page=_page_ranges(gap.pages))
        elif gap.missing != "passage":
            what = getattr(self.labels, gap.missing)
        elif passage := gap.passage:
            what = self.labels.fill("unread", opening=shorten(plain(passage.quote), 120))
            places = [self.place(passage).text]
        else:
            what = ""
        why = getattr(self.labels, gap.reason)
        return plain(" — ".join(filter(None, (what, ", ".join(places), why))))

    def _numbers(self) -> dict[int, str]:
        """Returns what stands before each subtitle, such as "Chapter IV", if that is unique in its part."""
        numbers = {}
        for source in self._report.sources:
            title = plain(source.title)
            if (label := read_label(title)) and label.is_certain:
                number = title.rpartition(label.title)[0] if label.title else title
                number = number.strip(" .:—–-：、")
                name = plain(self.labels.fill("chapter", number=number)) if label.bare else number
                numbers[source.chapter] = source.part, name if number else ""
        uses = Counter(numbers.values())
        return {chapter: key[1] for chapter, key in numbers.items() if key[1] and uses[key] == 1}

    def _full_name(self, source: Source) -> str:
        title = self._titles[source.chapter]
        ambiguous = source.part and self._uses[title] > 1
        return f"{shorten(plain(source.part or ''), _NAME_COLUMNS)}, {title}" if ambiguous else title

    def _range_name(self, first: int, last: int) -> str:
        if first == last:
            return self.name(first)
        same_part = self._sources[first].part == self._sources[last].part
        return f"{self.name(first)} – {self._titles[last] if same_part else self.name(last)}"


def _page_ranges(labels: list[str]) -> str:
    """Joins page labels, and writes consecutive numbers as a range: "iv, 3–5, 9"."""
    runs: list[list[str]] = []
    for label in labels:
        if runs and re.fullmatch(r"[0-9]{1,9}", runs[-1][-1]) and label == str(int(runs[-1][-1]) + 1):
            runs[-1].append(label)
        else:
            runs.append([label])
    return ", ".join(f"{run[0]}–{run[-1]}" if run[1:] else run[0] for run in runs)


def _short_title(source: Source) -> str:
    return shorten(plain(source.title), _NAME_COLUMNS) or f"§{source.chapter}"
