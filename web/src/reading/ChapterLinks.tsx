import { use, useState } from "react";
import { OpenSource } from "../book/SourcePanel";
import { useWords } from "../i18n";
import { useReading } from "./reading";

const FIRST = 3; // runs of chapters that show until the reader asks for the rest

/** Each link leads to a chapter's summary or, if it has none, to its text. */
export function ChapterLinks({ label, chapters }: { label: string; chapters: number[] }) {
  const t = useWords();
  const { report, names, base } = useReading();
  const open = use(OpenSource);
  const [all, setAll] = useState(false);
  const runs = names.runs(chapters);
  if (!runs.length) return null;
  return (
    <p className="sources">
      {label}
      {(all ? runs : runs.slice(0, FIRST)).map(({ chapter, name }) =>
        report.chapters.some((each) => each.chapter === chapter) ? (
          <a key={chapter} href={`${base}/chapters/${chapter}`}>
            {name}
          </a>
        ) : (
          <button key={chapter} type="button" className="link" onClick={() => open({ chapter })}>
            {name}
          </button>
        ),
      )}
      {runs.length > FIRST && (
        <button type="button" className="link" onClick={() => setAll(!all)}>
          {all ? t.reading.fewer : t.reading.more(runs.length - FIRST)}
        </button>
      )}
    </p>
  );
}
