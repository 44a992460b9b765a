"""The report as linked notes for Obsidian: one for the book, and one for each chapter, person and concept.

As one file, it is a ZIP archive of their folder. Each note's `bookgist` property is a checksum of its path
and text, so a note itself shows whether it has been edited or moved.
"""

import io
import json
import re
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from hashlib import sha256

from bookgist.export import markdown
from bookgist.export.citations import Citations
from bookgist.export.document import Block, Claim, Claims, Code, Formula, Label, Prose, Remark, Sentence
from bookgist.export.layout import PLANS, BlockBuilder
from bookgist.export.markdown_text import opening
from bookgist.export.text import Text, language_tag, plain, rich, shorten
from bookgist.report.content import Entry, Evidence, Person, Report

_SEAL = re.compile(rb'---\nbookgist: "(\w+)"\n(.*)', re.DOTALL)
_NAME_COLUMNS, _NAME_BYTES = 60, 180  # Three names must fit a Windows path, and one a file system's limit.
_NOT_IN_A_NAME = '<>:"/\\|?*^[]`%$'  # Windows forbids the first nine, and the rest would break a link.
_DEVICE = re.compile(r"^(con|prn|aux|nul|(com|lpt)[0-9¹²³])(?= *(\.|$))", re.IGNORECASE)
# Nothing can be escaped in a wiki link or a property, so these give way to their full-width forms.
_LOOK_ALIKES = {ord(mark): ord(mark) + 0xFEE0 for mark in "[]|<>\\`%$"}
# An escape, a code span, or what Obsidian adds to Markdown: tags, comments, highlights, block ids and more.
_OBSIDIAN_MARKUP = re.compile(r"(\\.)|(`[^`]*`)|[#%^$~\[\]]|=(?==)|(?<==)=|(?<=:):|^[(:]|!$")
_MOST_QUOTES = 3  # for one sentence


def render(report: Report) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for path, data in notes(report).items():
            member = zipfile.ZipInfo(path)  # dated 1980, where a plain name would be dated now
            member.create_system, member.external_attr = 3, 0o644 << 16  # as on Unix, wherever it is made
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return out.getvalue()


def notes(report: Report) -> dict[str, bytes]:
    """Return each note by its path. All lie in one folder, and the book's own note comes first."""
    return {f"{path}.md": _sealed(f"{path}.md", text.encode()) for path, text in _Vault(report).notes()}


def is_untouched(path: str, data: bytes) -> bool:
    """Whether this is a note as Bookgist wrote it, at the path that Bookgist gave it."""
    data = data.replace(b"\r\n", b"\n")  # git may change line ends
    return (seal := _SEAL.match(data)) is not None and data == _sealed(path, seal[2])


def _sealed(path: str, rest: bytes) -> bytes:
    checksum = sha256(_folded(path).encode() + b"\n" + rest).hexdigest()[:16]
    return f'---\nbookgist: "{checksum}"\n'.encode() + rest


class _Vault:
    def __init__(self, report: Report) -> None:
        self.report, self.cite = report, Citations(report)
        self.labels, self._taken = self.cite.labels, set[str]()
        self.blocks = BlockBuilder(report, replace(PLANS[report.style], brief=False), self.cite, False)
        self.title = plain(report.title) or plain(self.labels.summary)
        names = " - ".join(filter(None, (shorten(self.title, 40), plain(report.author or ""))))
        self.folder = _file_name(names) + f" ({language_tag(report.language)})" * (
            report.language != report.book_language
        )
        self.book = self._free(f"{self.folder}/{self.folder}")
        self.chapters = {
            chapter: self._path(self.labels.chapters, name) for chapter, name in self.cite.numbered().items()
        }
        self.people = [(self._path(self.labels.people, each.name), each) for each in report.people]
        self.concepts = [
            (self._path(self.labels.concepts, each.name), each.entry) for each in report.concepts
        ]
        lists = [(self.labels.glossary, [term.entry for term in report.glossary])]
        lists += [(output.name, output.entries) for output in report.custom]
        self.lists = [(self._path(name), name, entries) for name, entries in lists if entries]

    def _path(self, *names: str) -> str:
        return self._free("/".join((self.folder, *map(_file_name, names))))

    def _free(self, path: str) -> str:
        free, number = path, 1
        while _folded(free) in self._taken:
            free = f"{path} {(number := number + 1)}"
        self._taken.add(_folded(free))
        return free

    def notes(self) -> Iterator[tuple[str, str]]:
        yield self.book, self._book_note()
        yield from self._chapter_notes()
        paths = {person.name: path for path, person in reversed(self.people)}
        yield from ((path, self._person_note(person, paths)) for path, person in self.people)
        for path, concept in self.concepts:
            note = self._entry_note("concept", concept, self.blocks.entry(concept))
            note.links(self.labels.chapters, self._chapter_links(each.chapter for each in concept.evidence))
            yield path, note.text()
        for path, name, entries in self.lists:
            note = _Note(self, "list", name)
            note.add([Claims([self.blocks.entry(entry) for entry in entries], "entries")])
            yield path, note.text()

    def _book_note(self) -> str:
        report, labels = self.report, self.labels
        note = _Note(self, "book", self.title, author=report.author, subjects=report.subjects)
        note.parts.append("> " + _escaped((" ".join(self.cite.notices()),)))
        note.links(labels.gaps, [_escaped((gap,)) for gap in self.cite.gaps()])
        note.add(self.blocks.opening())
        note.add(self.blocks.summary(), labels.summary if report.model else labels.book_highlights)
        for part in report.parts:
            note.add(self.blocks.prose(part.summary, part.sentences), part.title or labels.parts)
        note.links(labels.chapters, self._chapter_links(self.chapters))
        note.links(labels.people, [_link(path, person.name) for path, person in self.people])
        note.links(labels.concepts, [_link(path, concept.name) for path, concept in self.concepts])
        note.links(labels.appendix, [_link(path, name) for path, name, _ in self.lists])
        return note.text()

    def _chapter_notes(self) -> Iterator[tuple[str, str]]:
        people, concepts, questions = defaultdict(list), defaultdict(list), defaultdict(list)
        for path, person in self.people:
            for chapter in _appearances(person):
                people[chapter].append(_link(path, person.name))
        for path, concept in self.concepts:
            for chapter in {passage.chapter for passage in concept.evidence}:
                concepts[chapter].append(_link(path, concept.name))
        for each in self.report.study_notes:
            entry = Entry(name=each.question, text=each.answer, evidence=each.evidence)
            questions[each.chapter].append(self.blocks.entry(entry))
        written, order = {each.chapter: each for each in self.report.chapters}, list(self.chapters)
        for position, source in enumerate({each.chapter: each for each in self.report.sources}.values()):
            chapter = source.chapter
            note = _Note(self, "chapter", source.title or self.cite.name(chapter), part=source.part)
            before = [f"← {link}" for link in self._chapter_links(order[max(0, position - 1) : position])]
            after = [f"{link} →" for link in self._chapter_links(order[position + 1 : position + 2])]
            note.parts.append(" · ".join(before + after))
            note.add(self.blocks.chapter(written[chapter]) if chapter in written else [])
            note.add(
                [Claims(questions[chapter], "points")] if questions[chapter] else [], self.labels.questions
            )
            note.links(self.labels.people, people[chapter])
            note.links(self.labels.concepts, concepts[chapter])
            yield self.chapters[chapter], note.text()

    def _person_note(self, person: Person, paths: dict[str, str]) -> str:
        note = self._entry_note("person", person.entry, self.blocks.entry(person.entry, person.sentences))
        relations = [
            f"{_link(paths[each.to], each.to) if each.to in paths else _escaped(rich(each.to))}"
            f" — {_escaped(rich(each.text))}"
            for each in person.relations
        ]
        note.links(self.labels.people, relations)
        note.links(self.labels.chapters, self._chapter_links(_appearances(person)))
        return note.text()

    def _entry_note(self, kind: str, entry: Entry, claim: Claim) -> "_Note":
        aliases = list(dict.fromkeys(filter(None, (entry.original, *entry.aliases))))
        note = _Note(self, kind, entry.name, aliases=aliases)
        note.add([Prose(claim.sentences)])
        return note

    def _chapter_links(self, chapters: Iterable[int]) -> list[str]:
        known = sorted(set(chapters) & self.chapters.keys())
        return [_link(self.chapters[chapter], self.cite.name(chapter)) for chapter in known]

    def place(self, passage: Evidence) -> str:
        chapter = self._chapter_links([passage.chapter]) or [self.cite.name(passage.chapter)]
        return ", ".join(filter(None, (*chapter, _escaped((self.cite.page(passage),)))))


class _Note:
    """One note as it is written. A sentence's passages become footnotes."""

    def __init__(self, vault: _Vault, kind: str, title: str, **fields: str | list[str] | None) -> None:
        self._vault, self._footnotes = vault, dict[Evidence, int]()
        self._properties: dict[str, object] = {"tags": [f"bookgist/{kind}"]}
        if kind != "book":
            self._properties["book"] = _link(vault.book, vault.title)
        for name, value in fields.items():
            if value:
                self._properties[name] = _label(value) if isinstance(value, str) else [*map(_label, value)]
        self.parts = [f"# {_escaped(rich(title))}"]

    def add(self, blocks: Iterable[Block], heading: str = "") -> None:
        if drawn := [part for block in blocks for part in self._block(block)]:
            self.parts += [f"## {_escaped(rich(heading))}"] * bool(heading) + drawn

    def links(self, heading: str, items: list[str]) -> None:
        if items:
            self.parts += [f"## {_escaped(rich(heading))}", "\n".join(f"- {item}" for item in items)]

    def text(self) -> str:
        # JSON is YAML, since `plain` has removed the characters that YAML takes for line breaks.
        properties = "".join(
            f"{k}: {json.dumps(v, ensure_ascii=False)}\n" for k, v in self._properties.items()
        )
        footnotes = "\n".join(
            f"[^{number}]: {_escaped(rich(passage.quote))} — {self._vault.place(passage)}"
            for passage, number in self._footnotes.items()
        )
        return f"{properties}---\n\n" + "\n\n".join(filter(None, (*self.parts, footnotes))) + "\n"

    def _block(self, block: Block) -> Iterator[str]:
        match block:
            case Label():
                yield f"### {_escaped(block.text)}"
            case Remark():
                yield f"*{_escaped((block.text,))}*"
            case Prose():
                yield self._claim(Claim(block.sentences, block.name))
            case Claims():
                yield "\n".join(f"- {self._claim(claim)}" for claim in block.claims)
            case Code():
                yield from (_escaped(block.caption), markdown.listing(block.text, block.syntax))
            case Formula():
                yield from (_escaped(block.caption), markdown.formula(block.tex))

    def _claim(self, claim: Claim) -> str:
        name = f"**{_escaped(claim.name)}**" if any(claim.name) else ""
        original = f" ({_escaped((claim.original,))})" if claim.original else ""
        return " — ".join(filter(None, (name + original, "".join(map(self._sentence, claim.sentences)))))

    def _sentence(self, sentence: Sentence) -> str:
        passages = list(dict.fromkeys(sentence.evidence))[:_MOST_QUOTES]
        marks = "".join(f"[^{self._footnotes.setdefault(p, len(self._footnotes) + 1)}]" for p in passages)
        warning = f" ({_escaped((sentence.warning,))})" if sentence.warning else ""
        return _escaped(sentence.text) + marks + warning + sentence.space


def _appearances(person: Person) -> set[int]:
    return {*person.chapters, *(passage.chapter for passage in person.evidence)}


def _escaped(text: Text) -> str:
    def inert(found: re.Match[str]) -> str:
        if found[2]:  # The Dataview plug-in runs a code span that starts with "=" or "$=".
            return re.sub(r"^`(?=\$?=)", "`\u2060", found[2])
        return found[1] or f"\\{found[0]}"

    return _OBSIDIAN_MARKUP.sub(inert, opening(text))


def _label(text: str) -> str:
    return plain(text).translate(_LOOK_ALIKES)


def _link(path: str, text: str) -> str:
    """The whole path is given, since another book in the vault may have a note of the same name."""
    return f"[[{path}|{_label(text) or path.rpartition('/')[2]}]]"


def _file_name(text: str) -> str:
    """Return a name that Windows, macOS, Linux and a wiki link all take."""
    letters = unicodedata.normalize("NFC", plain(text)).replace("#", "♯")
    safe = (" " if c in _NOT_IN_A_NAME or unicodedata.category(c)[0] == "C" else c for c in letters)
    name = (
        shorten(" ".join("".join(safe).split()), _NAME_COLUMNS).encode()[:_NAME_BYTES].decode(errors="ignore")
    )
    return _DEVICE.sub(r"\g<0>_", name.strip(". ")) or "_"


def _folded(path: str) -> str:
    """Two paths that fold alike are one file on macOS or Windows."""
    return unicodedata.normalize("NFC", path.upper().casefold())
