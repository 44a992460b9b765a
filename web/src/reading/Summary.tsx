import { Fragment } from "react";
import { useWords } from "../i18n";
import { Correction } from "../review/Correction";
import { Rich } from "../text/Rich";
import { ChapterLinks } from "./ChapterLinks";
import { Prose } from "./Evidence";
import { FirstPage } from "./Overview";
import { useReading } from "./reading";

export function Summary() {
  const t = useWords();
  const { report } = useReading();
  const text = (
    <>
      {report.summary?.corrected && (
        <p className="corrected">
          <span className="badge">{t.review.corrected}</span>
        </p>
      )}
      {report.summary && <Correction part="summary" />}
      {!report.summary && <p className="empty">{t.place.nothingYet}</p>}
      <div className="prose" lang={report.language}>
        {report.summary?.paragraphs.map(({ heading, chapters, ...paragraph }, index) => (
          <Fragment key={index}>
            {heading && (
              <h2 dir="auto">
                <Rich text={heading} />
              </h2>
            )}
            <Prose {...paragraph} />
            <ChapterLinks label={t.reading.from} chapters={chapters} />
          </Fragment>
        ))}
      </div>
    </>
  );
  if (!report.overview) return <FirstPage depth="summary">{text}</FirstPage>;
  return (
    <article>
      <header className="view-head">
        <h1>{t.views.summary}</h1>
      </header>
      {text}
    </article>
  );
}

export function Parts() {
  const t = useWords();
  const { report, names } = useReading();
  return (
    <article>
      <header className="view-head">
        <h1>{t.views.parts}</h1>
      </header>
      {!report.parts.length && <p className="empty">{t.reading.none}</p>}
      {report.parts.map(({ title, chapters, summary, sentences }, index) => (
        <section key={index} className="entry">
          <h2 dir="auto">
            <Rich text={title || t.list(names.runs(chapters).map(({ name }) => name))} />
          </h2>
          <div className="prose" lang={report.language}>
            <Prose text={summary} sentences={sentences} />
            <ChapterLinks label={t.reading.from} chapters={chapters} />
          </div>
        </section>
      ))}
    </article>
  );
}
