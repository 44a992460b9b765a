"""Keeps the web app's catalogue of the server's messages in step with the source.

The server speaks English only. The web app matches each message against the catalogue's keys, in which
{1}, {2} and so on stand for values. So no message needs marking: this script finds them in the source.

    python scripts/messages.py           adds new messages to the catalogue, and removes those that are gone
    python scripts/messages.py --check   changes nothing

Both list what is left to do, and fail if there is any. Replace each "" in the catalogue with the Chinese,
or with null if the web app never shows that text. Where a value is an English word, you may add a special
case: a copy of the key with that word filled in.
"""

import ast
import json
import re
import sys
from collections.abc import Iterator
from itertools import count, product
from pathlib import Path

from pydantic_core._pydantic_core import list_all_errors

ROOT = Path(__file__).parents[1]
SOURCE, CATALOGUE = ROOT / "src/bookgist", ROOT / "web/src/i18n/server.zh.json"

# Nothing that these modules say reaches the web app.
NOT_SHOWN = (
    *("cli/", "mcp_server", "cluster/health", "cluster/worker", "server/metrics", "server/serving"),
    *("jobs/check", "jobs/cleanup", "jobs/outline_file"),
)
# These are full of prompts, word lists, queries and a report's own words, so only what they raise is taken.
ONLY_ERRORS = (
    *("steps/", "offline/", "export/", "report/", "text/", "jobs/search_index"),
    *("models/prompt", "models/refusal", "models/request", "books/structure/"),
)
EXCEPT = ("books/structure/doubts",)

# Libraries word these.
PYDANTIC_ERRORS = (
    *("missing", "extra_forbidden", "literal_error", "int_parsing", "int_from_float", "float_parsing"),
    *("greater_than", "greater_than_equal", "less_than", "less_than_equal", "too_long", "too_short"),
    *("string_too_long", "string_too_short", "string_pattern_mismatch"),
)
SYSTEM_ERRORS = (
    *("Connection refused", "No space left on device", "Permission denied", "Read-only file system"),
    *("No such file or directory", "Name or service not known"),
)

SLOT = "{}"
_PROSE = re.compile(r"\w[,:]? [(`“\"$]?([A-Za-z]{2}|\{\})|\{\}[,:]? [A-Za-z]{2}|^[A-Z][a-z]+\.$")
_NOT_PROSE = re.compile(r"\w\||\(\?|\\[a-z]|</|^Bearer ")  # a pattern, markup or a header


def templates(node: ast.AST) -> list[str]:
    """Return each text that an expression can give, with a slot for each value that only a run knows."""
    match node:
        case ast.Constant(value=str(text)):
            return [text]
        case ast.FormattedValue(value=ast.IfExp() as choice):
            return templates(choice)
        case ast.IfExp():
            return templates(node.body) + templates(node.orelse)
        case ast.JoinedStr():
            return ["".join(parts) for parts in product(*map(templates, node.values))]
    return [SLOT]


def texts(node: ast.AST, wanted: bool) -> Iterator[tuple[str, int]]:
    """Yield the texts below a node, with their lines. Unless `wanted`, they are only those in a `raise`."""
    match node:
        case ast.Expr(ast.Constant()) | ast.Assert() | ast.keyword("description" | "__doc__"):
            return
        case ast.Call(ast.Name("log") | ast.Attribute(ast.Name("re"))):
            return
        case ast.Constant() | ast.JoinedStr():
            if wanted:
                yield from ((text, node.lineno) for text in templates(node))
            for part in getattr(node, "values", []):
                if isinstance(part, ast.FormattedValue) and not isinstance(part.value, ast.IfExp):
                    yield from texts(part.value, wanted)
            return
    for child in ast.iter_child_nodes(node):
        yield from texts(child, wanted or isinstance(node, ast.Raise))


def numbered(template: str) -> str:
    numbers = count(1)
    return re.sub(r"(\{\w*\})+", lambda _: f"{{{next(numbers)}}}", template)


def source_texts(source: Path) -> Iterator[tuple[str, str]]:
    """Yield each text that may be part of a message, with its place."""
    for path in sorted(source.rglob("*.py")):
        name = path.relative_to(source).as_posix()
        if not name.startswith(NOT_SHOWN):
            wanted = name.startswith(EXCEPT) or not name.startswith(ONLY_ERRORS)
            for text, line in texts(ast.parse(path.read_bytes()), wanted):
                yield text, f"{name}:{line}"


def library_messages() -> dict[str, str]:
    wording = {error["type"]: error["message_template_python"] for error in list_all_errors()}
    plain = (wording[name].replace("{expected_plural}", end) for name in PYDANTIC_ERRORS for end in ("", "s"))
    return dict.fromkeys(map(numbered, plain), "pydantic") | dict.fromkeys(SYSTEM_ERRORS, "the system")


def review(catalogue: dict[str, str | None], source: Path) -> tuple[dict[str, str | None], list[str]]:
    """Return the catalogue as the source calls for it, and a line for each thing that is wrong with it."""
    places = library_messages()
    for text, place in source_texts(source):
        if _PROSE.search(text) and not _NOT_PROSE.search(text):
            places.setdefault(numbered(text), place)
    general = [re.sub(r"\\\{\d+\\\}", ".+", re.escape(key)) for key in places if catalogue.get(key)]
    special = (key for key in catalogue if key not in places)
    places |= {key: "a special case" for key in special if any(re.fullmatch(each, key) for each in general)}
    faults = [f"gone: {key!r} = {catalogue[key]!r}" for key in catalogue if key not in places]
    for key, place in places.items():
        chinese = catalogue.get(key, "")
        if chinese == "":
            faults.append(f"missing ({place}): {key!r}")
        elif chinese and set(re.findall(r"\{\d+\}", chinese)) != set(re.findall(r"\{\d+\}", key)):
            faults.append(f"other slots than the English ({place}): {key!r}")
    return {key: catalogue.get(key, "") for key in sorted(places)}, faults


def main() -> None:
    catalogue, faults = review(json.loads(CATALOGUE.read_bytes()), SOURCE)
    if "--check" not in sys.argv:
        CATALOGUE.write_bytes(json.dumps(catalogue, ensure_ascii=False, indent=2).encode() + b"\n")
    if faults:
        advice = f'`python scripts/messages.py` updates {CATALOGUE.relative_to(ROOT)}. Then fill in each "".'
        sys.exit("\n".join([*faults, advice]))


if __name__ == "__main__":
    main()
