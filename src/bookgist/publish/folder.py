"""A Markdown file with front matter, for an Obsidian vault or a static site.

The file's `bookgist` field names the post, the text and a checksum of the rest of the file, so the
file itself proves whether it is ours and unedited.
"""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from bookgist.engine import Intent, NotDone, Unknown, digest
from bookgist.errors import BadInput, Cause
from bookgist.export import markdown
from bookgist.export.layout import lay_out
from bookgist.publish.post import Post, PostRef, Sighting, slugified
from bookgist.store import Store, write_durably

_SEAL = re.compile(rb'\A---\nbookgist: "(\w+) (\w+) (\w+)"\n(.*)', re.S)


def checked(address: str, environ: Mapping[str, str]) -> str:
    folder = Path(address).expanduser().resolve()
    if folder.exists() and not folder.is_dir():
        raise BadInput(f"{folder} is not a folder.")
    return str(folder)


class FolderPublisher:
    settling_seconds = 0.0  # A rename has either happened or not, so there is nothing to wait for.

    def __init__(self, address: str, ref: PostRef, store: Store, environ: Mapping[str, str]) -> None:
        self._path, self._id = Path(address, f"{ref.slug}.md"), ref.id

    def look(self) -> Sighting:
        try:
            data = self._path.read_bytes().replace(b"\r\n", b"\n")  # git may change line ends
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            data = b""
        except OSError as error:
            raise Unknown(f"Cannot read {self._path}: {error.strerror}.") from error
        seal = _SEAL.match(data)
        if seal and seal[1].decode() == self._id and seal[3].decode() == digest(seal[4]):
            return Sighting(state="saved", link=str(self._path), text=seal[2].decode())
        # An editor may have reordered the front matter, or changed its quotes.
        if re.search(rf"(?m)^bookgist: .?{self._id} ".encode(), data):
            return Sighting(state="edited", link=str(self._path))
        return Sighting(state="missing")

    def send(self, post: Post, intent: Intent) -> Sighting:
        try:
            state = self.look().state
        except Unknown as error:
            raise NotDone(str(error)) from error
        if state == "edited":
            raise NotDone(f"{self._path} was edited there. Move it away, then resume the job.", Cause.CHANGED)
        if self._path.is_symlink() or (state == "missing" and self._path.exists()):
            raise NotDone(
                f"{self._path} is not this post's file. Move it away, or use `summarize --slug`.",
                Cause.SLUG,
            )
        rest = self._content(post).encode()
        try:
            write_durably(
                self._path, f'---\nbookgist: "{self._id} {post.text} {digest(rest)}"\n'.encode() + rest
            )
        except OSError as error:
            raise NotDone(f"Cannot write {self._path}: {error.strerror}.") from error
        return Sighting(state="saved", link=str(self._path), text=post.text)

    def _content(self, post: Post) -> str:
        report = post.report
        fields = {
            "title": post.title,
            "book_author": report.author,
            "lang": report.language,
            "tags": [tag for subject in report.subjects if (tag := slugified(subject))],
            "render_with_liquid": False,  # or Jekyll would run a book's {% tags %}
        }
        # JSON is YAML, apart from the characters that YAML takes for line breaks.
        lines = (
            f"{name}: {json.dumps(value, ensure_ascii=False)}"
            for name, value in fields.items()
            if value is not None
        )
        front = re.sub("[\x7f-\x9f\u2028\u2029]", " ", "\n".join(lines))
        return f"{front}\n---\n\n{markdown.body(lay_out(report))}"


publisher = FolderPublisher
