"""A Markdown file with front matter, for an Obsidian vault or a static site.

The file's `bookgist` field names the post, the text and a checksum of the rest of the file, so the
file itself proves whether it is ours and unedited.
"""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from bookgist.engine import Intent, NotDone, Receipt, Unknown, digest
from bookgist.errors import BadInput
from bookgist.export import markdown
from bookgist.export.layout import lay_out
from bookgist.publish.post import Post, slugified
from bookgist.store import Store, write_durably

_SEAL = re.compile(rb'\A---\nbookgist: "(\w+) (\w+) (\w+)"\n(.*)', re.S)


def checked(address: str, environ: Mapping[str, str]) -> str:
    folder = Path(address).expanduser().resolve()
    if folder.exists() and not folder.is_dir():
        raise BadInput(f"{folder} is not a folder.")
    return str(folder)


class FolderPublisher:
    settling_seconds = 0.0  # A rename has either happened or not, so there is nothing to wait for.

    def __init__(self, address: str, post: Post, store: Store, environ: Mapping[str, str]) -> None:
        self._path, self._post = Path(address, f"{post.slug}.md"), post

    def existing(self) -> str | None:
        return str(self._path) if self._sealed_text() else None

    def find(self, intent: Intent) -> Receipt | None:
        return (
            Receipt(done=True, link=str(self._path))
            if self._sealed_text() == intent.request["text"]
            else None
        )

    def act(self, intent: Intent) -> Receipt:
        post = self._post
        if self._path.is_symlink() or (self._path.exists() and not self._sealed_text()):
            raise NotDone(
                f"{self._path} is not this post's own file, or was edited there. Move it away first."
            )
        rest = self._content().encode()
        try:
            write_durably(
                self._path, f'---\nbookgist: "{post.id} {post.text} {digest(rest)}"\n'.encode() + rest
            )
        except OSError as error:
            raise NotDone(f"Cannot write {self._path}: {error.strerror}.") from error
        return Receipt(done=True, link=str(self._path))

    def _content(self) -> str:
        report = self._post.report
        fields = {
            "title": self._post.title,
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

    def _sealed_text(self) -> str | None:
        """Returns the digest of the text that the file holds, if it is this post's and unedited."""
        try:
            seal = _SEAL.match(self._path.read_bytes().replace(b"\r\n", b"\n"))  # git may change line ends
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            return None
        except OSError as error:
            raise Unknown(f"Cannot read {self._path}: {error.strerror}.") from error
        if seal and seal[1].decode() == self._post.id and seal[3].decode() == digest(seal[4]):
            return seal[2].decode()
        return None


publisher = FolderPublisher
