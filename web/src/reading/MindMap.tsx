import { Minus, Plus } from "lucide-react";
import { use, useState } from "react";
import type { Evidence, Source } from "../api/types";
import { OpenSource } from "../book/SourcePanel";
import { useWords } from "../i18n";
import { plain } from "../text/Rich";
import { byPart } from "./names";
import { type Reading, useReading } from "./reading";

const MOST_BRANCHES = 30; // beyond this, a branch is a part of the book or a run of chapters
const RUNS = 16;
const LEAVES = 3; // until a branch is unfolded; concepts are never folded away

type Leaf = { name: string; meaning: string; span?: Evidence; isConcept: boolean };
type Branch = { name: string; chapter?: number; leaves: Leaf[] };

export function MindMap() {
  const t = useWords();
  const reading = useReading();
  return (
    <article className="wide">
      <header className="view-head">
        <h1>{t.views.map}</h1>
        <p className="faint">{t.reading.mapHint}</p>
      </header>
      <div className="map">
        <p className="root" lang={reading.report.book_language}>
          {reading.report.title}
        </p>
        <ul>
          {branchesOf(reading, t.views.concepts).map((branch, index) => (
            <Limb key={index} branch={branch} />
          ))}
        </ul>
      </div>
    </article>
  );
}

function Limb({ branch: { name, chapter, leaves } }: { branch: Branch }) {
  const t = useWords();
  const { report, base } = useReading();
  const open = use(OpenSource);
  const [unfolded, setUnfolded] = useState(false);
  const folded = leaves.filter((leaf, index) => leaf.isConcept || index < LEAVES);
  const summarised = report.chapters.some((each) => each.chapter === chapter);
  return (
    <li>
      <a className="branch" href={summarised ? `${base}/chapters/${chapter}` : undefined}>
        {name}
      </a>
      {leaves.length > 0 && (
        <ul>
          {(unfolded ? leaves : folded).map(({ name, meaning, span, isConcept }) => (
            <li key={name}>
              <button
                type="button"
                className={isConcept ? "leaf concept" : "leaf"}
                lang={report.language}
                title={meaning}
                disabled={!span}
                onClick={() => span && open({ passages: [span] })}
              >
                {name}
              </button>
            </li>
          ))}
          {folded.length < leaves.length && (
            <li>
              <button type="button" className="leaf faint" onClick={() => setUnfolded(!unfolded)}>
                {unfolded ? <Minus /> : <Plus />}
                {unfolded ? t.reading.fewer : t.reading.more(leaves.length - folded.length)}
              </button>
            </li>
          )}
        </ul>
      )}
    </li>
  );
}

/** Each concept and term hangs where the book is first quoted for it. */
function branchesOf({ report, names }: Reading, unplacedName: string): Branch[] {
  const homes = new Map<number | undefined, Branch>();
  const branches = groupsOf(report.sources).map(([part, group]) => {
    const [first = 0, last = first] = [group[0]?.chapter, group.at(-1)?.chapter];
    const branch: Branch = {
      name: part ? plain(part) : names.between(first, last),
      chapter: first,
      leaves: [],
    };
    for (const { chapter } of group) homes.set(chapter, branch);
    return branch;
  });
  const unplaced: Branch = { name: unplacedName, leaves: [] };
  const seen = new Set<string>();
  const hang = (name: string, meaning: string, [span]: Evidence[], isConcept: boolean) => {
    const home = homes.get(span?.chapter) ?? (isConcept ? unplaced : undefined);
    if (seen.has(plain(name).toLowerCase())) return;
    seen.add(plain(name).toLowerCase());
    home?.leaves.push({ name: plain(name), meaning: plain(meaning), span, isConcept });
  };
  for (const { name, explanation, evidence } of report.concepts) hang(name, explanation, evidence, true);
  for (const { term, definition, evidence } of report.glossary) hang(term, definition, evidence, false);
  return unplaced.leaves.length ? [...branches, unplaced] : branches;
}

function groupsOf(sources: Source[]): [string | null, Source[]][] {
  const parts = byPart(sources);
  const many = sources.length > MOST_BRANCHES;
  if (many && parts.length >= 4 && parts.length <= MOST_BRANCHES) return parts;
  const size = many ? Math.ceil(sources.length / RUNS) : 1;
  const length = Math.ceil(sources.length / size);
  return Array.from({ length }, (_, run) => [null, sources.slice(run * size, (run + 1) * size)]);
}
