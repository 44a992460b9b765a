"""Packs an EPUB that is a folder, as Apple Books keeps them, into the bytes of an ordinary one."""

import io
import os
import unicodedata
import zipfile
from pathlib import Path

from bookgist.books import limits
from bookgist.books.formats.archive import CONTAINER, canonical, link_targets, parse_xml
from bookgist.books.limits import Unreadable

_ALWAYS = ("mimetype", CONTAINER, "META-INF/encryption.xml", "META-INF/rights.xml", "META-INF/sinf.xml")


def pack_folder(folder: Path) -> bytes:
    """The same book gives the same bytes, whatever its dates and whatever else is put in its folder.

    Only the files that the package lists are taken, and none that a link leads out of the folder to.
    """
    files, budget = _files(folder), limits.Budget()

    def listed(source: str, tag: str, link: str, base: str) -> list[str]:
        if source not in files:
            return []
        budget.add_text(files[source].stat().st_size)
        budget.add_markup(data := files[source].read_bytes())
        root = parse_xml(data, lenient=True)
        links = [] if root is None else [element.get(link, "") for element in root.iter(f"{{*}}{tag}")]
        return [name for href in links for name in map(canonical, link_targets(base, href)) if name in files]

    packages = listed(canonical(CONTAINER), "rootfile", "full-path", "")[:1]
    if not packages:
        raise Unreadable(f"it is an EPUB folder without the package file that its {CONTAINER} should name")
    wanted = {*map(canonical, _ALWAYS), *packages, *listed(packages[0], "item", "href", packages[0])}
    paths = [files[name] for name in sorted(wanted & files.keys())]
    limits.check_file_size(sum(path.stat().st_size for path in paths))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path in paths:
            entry = zipfile.ZipInfo(unicodedata.normalize("NFC", _name(path, folder)))
            entry.create_system = 0  # The default differs between Windows and other systems.
            archive.writestr(entry, path.read_bytes())
    return packed.getvalue()


def _files(folder: Path) -> dict[str, Path]:
    files: dict[str, Path] = {}
    budget, inside = limits.Budget(), folder.resolve()
    for top, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        budget.add_entries(len(names) + len(folders))
        for path in (Path(top, name) for name in sorted(names)):
            if path.is_file() and path.resolve().is_relative_to(inside):
                files[canonical(_name(path, folder))] = path
    return files


def _name(path: Path, folder: Path) -> str:
    return os.fsencode(path.relative_to(folder).as_posix()).decode(errors="replace")
