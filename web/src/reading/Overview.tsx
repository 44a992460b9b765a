import type { ReactNode } from "react";
import { useReadingMinutes } from "../api/queries";
import { OnlyHighlights } from "../connect/NoModel";
import { useWords } from "../i18n";
import { Points, Prose } from "./Evidence";
import { viewName } from "./names";
import { useReading } from "./reading";

const DEPTHS = ["overview", "summary", "parts", "chapters"] as const;
type Depth = (typeof DEPTHS)[number];

export function Overview() {
  const t = useWords();
  const { overview, language } = useReading().report;
  return (
    <FirstPage depth="overview">
      <div className="prose" lang={language}>
        {overview && <Prose {...overview} />}
      </div>
      {!!overview?.takeaways.length && (
        <section>
          <h2 className="label">{t.reading.takeaways}</h2>
          <Points points={overview.takeaways} language={language} />
        </section>
      )}
    </FirstPage>
  );
}

/** The page that a report opens on. It holds the overview or, in a report with none, the summary. */
export function FirstPage({ depth, children }: { depth: Depth; children: ReactNode }) {
  const t = useWords();
  const { job, report, upTo } = useReading();
  const texts = [report.overview, ...(report.summary?.paragraphs ?? [])];
  return (
    <article>
      <header className="title-page">
        <p className="kicker">
          {upTo !== null ? t.place.story : report.model ? t.styles[report.style].name : t.highlights.summary}
        </p>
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
        {upTo === null && <Depths current={depth} />}
      </header>
      {!report.model && <OnlyHighlights job={job} />}
      {texts.some((text) => text?.sentences.length) && <p className="hint faint">{t.reading.click}</p>}
      {children}
      <footer className="colophon">
        <p>{report.model ? t.reading.byModel(report.model) : t.reading.offline}</p>
        {report.other_models.length > 0 && <p>{t.reading.otherModels(t.list(report.other_models))}</p>}
        {[report.summary, ...report.chapters].some((part) => part?.corrected) && <p>{t.review.except}</p>}
      </footer>
    </article>
  );
}

function Depths({ current }: { current: Depth }) {
  const t = useWords();
  const { job, revision, report, base } = useReading();
  const minutes = useReadingMinutes(job, revision).data ?? {};
  return (
    <nav aria-label={t.reading.time}>
      <p className="label">{t.reading.time}</p>
      <div className="depths">
        {DEPTHS.map(
          (depth) =>
            minutes[depth] && (
              <a key={depth} href={`${base}/${depth}`} aria-current={depth === current ? "page" : undefined}>
                {viewName(t, depth, report)} <small>{t.reading.minutes(minutes[depth])}</small>
              </a>
            ),
        )}
      </div>
    </nav>
  );
}
