"""Score Bookgist's summaries against the human ones in a SQuALITY file.

    python benchmarks/squality.py dev.jsonl    # the endpoint in the environment, or else offline
    python benchmarks/squality.py dev.jsonl --stories 3 -- --chunk-tokens 1000

Flags after `--` go to `bookgist summarize`. docs/figures.md explains each figure.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import accumulate, pairwise
from pathlib import Path
from statistics import mean
from typing import Any

WORDS = 400
FIFTHS = 5

Json = dict[str, Any]


def words_of(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", text.lower())


def rouge(text: str, references: list[str]) -> tuple[float, float]:
    """ROUGE-1 and ROUGE-2 F1 in per cent, without stemming, averaged over the references."""

    def score(size: int, reference: str) -> float:
        ours, theirs = (ngrams(words_of(each), size) for each in (text, reference))
        return 200 * (ours & theirs).total() / max(1, ours.total() + theirs.total())

    return mean(score(1, r) for r in references), mean(score(2, r) for r in references)


def ngrams(words: list[str], size: int) -> Counter[tuple[str, ...]]:
    return Counter(tuple(words[i : i + size]) for i in range(len(words) - size + 1))


def summary_by_position(summary: str, story: str) -> Counter[int]:
    """How many of the summary's word pairs the story has in one fifth only, for each fifth."""
    words = words_of(story)
    fifths: dict[tuple[str, str], set[int]] = {}
    for index, pair in enumerate(pairwise(words)):
        fifths.setdefault(pair, set()).add(FIFTHS * index // len(words))
    places = (fifths.get(pair, set()) for pair in pairwise(words_of(summary)))
    return Counter(min(place) for place in places if len(place) == 1)


def evidence_by_position(points: list[Json], units: list[Json]) -> Counter[int]:
    starts = [0, *accumulate(len(unit["text"]) if unit["included"] else 0 for unit in units)]
    spans = (span for point in points for span in point["evidence"])
    return Counter(FIFTHS * (starts[span["chapter"]] + span["start"]) // starts[-1] for span in spans)


def is_backed(claim: Json, units: list[Json]) -> bool:
    return any(units[s["chapter"]]["text"][s["start"] : s["end"]] == s["quote"] for s in claim["evidence"])


def bookgist(home: Path, *arguments: str) -> str:
    command = [sys.executable, "-m", "bookgist", *arguments]
    done = subprocess.run(
        command, env={**os.environ, "BOOKGIST_HOME": str(home)}, capture_output=True, text=True
    )
    if done.returncode not in (0, 5):  # a report with gaps is still scored
        sys.exit(f"bookgist {arguments[0]} failed with exit {done.returncode}:\n{done.stderr}")
    return done.stdout


def summarize(story: str, home: Path, flags: list[str]) -> tuple[Json, list[Json]]:
    """The report, and the units that its evidence points into."""
    with tempfile.TemporaryDirectory() as folder:
        path, out = Path(folder, "story.txt"), Path(folder, "out")
        path.write_text(story, "utf-8")
        bookgist(
            home, "summarize", str(path), "--words", str(WORDS), "--format", "json", "--out", str(out), *flags
        )
        units = json.loads(bookgist(home, "inspect", str(path), "--json", "--text"))["chapters"]
        return json.loads((out / "report.json").read_text("utf-8")), units


def score(stories: list[Json], home: Path, flags: list[str]) -> dict[str, str]:
    ours, opening, lengths, backed = [], [], [], []
    summaries, humans, quotes = Counter[int](), Counter[int](), Counter[int]()
    for number, story in enumerate(stories, 1):
        print(f"story {number} of {len(stories)}", file=sys.stderr)
        text = story["document"]
        references = [response["response_text"] for response in story["questions"][0]["responses"]]
        report, units = summarize(text, home, flags)
        summary = report["summary"]["text"]
        points = [point for chapter in report["chapters"] for point in chapter["key_points"]]
        ours.append(rouge(summary, references))
        opening.append(rouge(" ".join(text.split()[:WORDS]), references))
        lengths.append(len(summary.split()))
        backed += [is_backed(claim, units) for claim in points + report["concepts"] + report["glossary"]]
        summaries += summary_by_position(summary, text)
        humans += summary_by_position(" ".join(references), text)
        quotes += evidence_by_position(points, units)
    return {
        "Engine": report["model"] or "offline",
        "Stories": str(len(stories)),
        "ROUGE-1/2": averages(ours),
        f"ROUGE-1/2 of the first {WORDS} words": averages(opening),
        "Words": f"{mean(lengths):.0f} ({min(lengths)} to {max(lengths)})",
        "Evidence share": f"{sum(backed) / max(1, len(backed)):.0%} of {len(backed)}",
        "Summary by fifth": shares(summaries),
        "Human summaries by fifth": shares(humans),
        "Key points by fifth": shares(quotes),
    }


def averages(scores: list[tuple[float, float]]) -> str:
    return " / ".join(f"{mean(column):.1f}" for column in zip(*scores, strict=True))


def shares(counts: Counter[int]) -> str:
    return " ".join(f"{counts[fifth] / max(1, counts.total()):.0%}" for fifth in range(FIFTHS))


def main() -> None:
    own = sys.argv[1 : sys.argv.index("--")] if "--" in sys.argv else sys.argv[1:]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path, help="a SQuALITY split, in JSON Lines")
    parser.add_argument("--stories", type=int, help="score only the first so many")
    parser.add_argument("--home", type=Path, help="keep the jobs here, so that a stopped run can go on")
    options = parser.parse_args(own)
    with options.file.open(encoding="utf-8") as lines:
        stories = [json.loads(line) for line in lines if line.strip()][: options.stories]
    if not stories:
        parser.error("there are no stories to score")
    with tempfile.TemporaryDirectory() as scratch:
        figures = score(stories, options.home or Path(scratch), sys.argv[len(own) + 2 :])
    for name, figure in figures.items():
        print(f"{name:36}{figure}")


if __name__ == "__main__":
    main()
