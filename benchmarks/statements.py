"""Draws a random sample of the statements in some reports, each with its passages, for a judge to read.

python benchmarks/statements.py one/report.json two/report.json --count 100
"""

import argparse
import json
import random
from pathlib import Path


def statements(report):
    """Yield the kind, text and evidence of everything that a report claims."""
    overview, summary = report["overview"] or {}, report["summary"] or {}
    cited = {
        "overview": [*overview.get("sentences", []), *overview.get("takeaways", [])],
        "summary": [each for paragraph in summary.get("paragraphs", []) for each in paragraph["sentences"]],
        "part": [each for part in report["parts"] for each in part["sentences"]],
        "chapter": [each for chapter in report["chapters"] for each in chapter["sentences"]],
        "key point": [each for chapter in report["chapters"] for each in chapter["key_points"]],
    }
    for kind, own in cited.items():
        yield from ((kind, each["text"], each["evidence"]) for each in own)
    for person in report["people"]:
        yield from (("person", f"{person['name']}: {s['text']}", s["evidence"]) for s in person["sentences"])
    yield from (("concept", f"{c['name']}: {c['explanation']}", c["evidence"]) for c in report["concepts"])
    yield from (("term", f"{t['term']}: {t['definition']}", t["evidence"]) for t in report["glossary"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", nargs="+", type=Path)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    dice, number = random.Random(args.seed), 0
    for index, path in enumerate(args.reports):
        report = json.loads(path.read_text("utf-8"))
        share = len(range(index, args.count, len(args.reports)))
        titles = {source["chapter"]: source["title"] for source in report["sources"]}
        for kind, text, evidence in dice.sample(list(statements(report)), share):
            number += 1
            print(f"\n## {number}. {report['title']}, {kind}\n{text}")
            for span in evidence:
                print(f"> [{titles[span['chapter']][:24]}] {' '.join(span['quote'].split())}")


if __name__ == "__main__":
    main()
