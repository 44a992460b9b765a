import { Fragment, use } from "react";
import type { Report } from "../api/types";
import { OpenSource } from "../book/SourcePanel";
import { useWords } from "../i18n";
import { Correction } from "../review/Correction";
import { Paragraphs, Rich } from "../text/Rich";
import { useReading } from "./reading";

export function Summary() {
  const t = useWords();
  const { report } = useReading();
  const paragraphs = report.summary?.paragraphs ?? [];
  return (
    <article>
      <header className="title-page">
        <p className="kicker">{t.styles[report.style].name}</p>
        <h1 lang={report.book_language} dir="auto">
          {report.title}
        </h1>
        {report.author && <p className="author">{report.author}</p>}
        {report.subjects.length > 0 && (
          <ul className="subjects" lang={report.language}>
            {report.subjects.map((subject, index) => (
              <li key={index}>{subject}</li>
            ))}
          </ul>
        )}
      </header>
      <Correction part="summary" />
      <div className="prose" lang={report.language}>
        {paragraphs.map(({ heading, text, chapters }, index) => (
          <Fragment key={index}>
            {heading && (
              <h2 dir="auto">
                <Rich text={heading} />
              </h2>
            )}
            <Paragraphs text={text} />
            <Sources chapters={chapters} />
          </Fragment>
        ))}
      </div>

      <Colophon report={report} />
    </article>
  );
}

function Sources({ chapters }: { chapters: number[] }) {
  const t = useWords();
  const { report, names, base } = useReading();
  const open = use(OpenSource);
  const runs = names.runs(chapters);
  if (!runs.length) return null;
  return (
    <p className="sources">
      {t.reading.from}
      {runs.map(({ chapter, name }) =>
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
    </p>
  );
}

function Colophon({ report }: { report: Report }) {
  const t = useWords();
  const points = report.chapters.flatMap((chapter) => chapter.key_points);
  const statements = [...points, ...report.concepts, ...report.study_notes, ...report.glossary];
  const quoted = statements.filter(({ evidence }) => evidence.length).length;
  return (
    <footer className="colophon">
      <p>{report.model ? t.reading.byModel(report.model) : t.reading.offline}</p>
      {report.other_models.length > 0 && <p>{t.reading.otherModels(t.list(report.other_models))}</p>}
      {statements.length > 0 && <p>{t.reading.quoted(quoted, statements.length)}</p>}
    </footer>
  );
}
