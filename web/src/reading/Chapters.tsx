import { ArrowLeft, ArrowRight, BookOpen } from "lucide-react";
import { Fragment, memo, use, useDeferredValue, useState } from "react";
import type { Chapter } from "../api/types";
import { OpenSource } from "../book/SourcePanel";
import { useWords } from "../i18n";
import { Correction } from "../review/Correction";
import { Listing } from "../text/Listing";
import { plain, Rich } from "../text/Rich";
import { matches, Search } from "../ui/Search";
import { Points, Prose } from "./Evidence";
import { byPart, viewName } from "./names";
import { useReading } from "./reading";

export function Chapters({ item }: { item?: string }) {
  const { chapters } = useReading().report;
  const at = chapters.findIndex((each) => `${each.chapter}` === item);
  const found = chapters[at];
  if (!found) return <AllChapters />;
  return <OneChapter key={at} chapter={found} previous={chapters[at - 1]} next={chapters[at + 1]} />;
}

function AllChapters() {
  const t = useWords();
  const { report } = useReading();
  const [query, setQuery] = useState("");
  const wanted = useDeferredValue(query);
  const found = report.chapters.filter(({ title, part, summary }) => matches(wanted, title, part, summary));
  return (
    <article>
      <header className="view-head">
        <h1>{viewName(t, "chapters", report)}</h1>
        <Search label={t.reading.findChapter} value={query} onChange={setQuery} />
      </header>
      {!found.length && <p className="empty">{t.nothingFound}</p>}
      {byPart(found).map(([part, chapters], index) => (
        <Fragment key={index}>
          {part && <h2 className="part">{plain(part)}</h2>}
          {chapters.map((chapter) => (
            <Entry key={chapter.chapter} chapter={chapter} />
          ))}
        </Fragment>
      ))}
    </article>
  );
}

const Entry = memo(function Entry({ chapter }: { chapter: Chapter }) {
  const t = useWords();
  const { report, base } = useReading();
  const Heading = chapter.part ? "h3" : "h2";
  return (
    <section className="entry">
      <Heading dir="auto">
        <a href={`${base}/chapters/${chapter.chapter}`}>
          <span lang={report.book_language}>
            <Rich text={chapter.title} />
          </span>
          {chapter.key_points.length > 0 && <small>{t.reading.points(chapter.key_points.length)}</small>}
        </a>
      </Heading>
      {chapter.corrected && <span className="badge">{t.review.corrected}</span>}
      <div className="prose" lang={report.language}>
        <Prose text={chapter.summary} sentences={chapter.sentences} corrected={chapter.corrected} />
      </div>
    </section>
  );
});

type Props = { chapter: Chapter; previous?: Chapter; next?: Chapter };

function OneChapter({ chapter, previous, next }: Props) {
  const t = useWords();
  const { report, base, names } = useReading();
  const open = use(OpenSource);
  return (
    <article>
      <header className="chapter-head">
        <p className="kicker">
          <a href={`${base}/chapters`}>{viewName(t, "chapters", report)}</a>
          {chapter.part && ` · ${plain(chapter.part)}`}
        </p>
        <h1 lang={report.book_language} dir="auto">
          <Rich text={chapter.title} />
        </h1>
        <button type="button" className="quiet" onClick={() => open({ chapter: chapter.chapter })}>
          <BookOpen /> {t.reading.readOriginal}
        </button>
        {chapter.corrected && <span className="badge">{t.review.corrected}</span>}
      </header>
      <Correction part={`${chapter.chapter}`} />
      <div className="prose" lang={report.language}>
        <Prose text={chapter.summary} sentences={chapter.sentences} corrected={chapter.corrected} />
      </div>

      {chapter.key_points.length > 0 && (
        <section>
          <h2 className="label">{t.reading.keyPoints}</h2>
          <Points points={chapter.key_points} corrected={chapter.corrected} language={report.language} />
        </section>
      )}
      {chapter.sections.length > 0 && (
        <section>
          <h2 className="label">{t.reading.sections}</h2>
          {chapter.sections.map(({ title, summary, sentences }, index) => (
            <div key={index} className="prose" lang={report.language}>
              {title && (
                <h3 dir="auto">
                  <Rich text={title} />
                </h3>
              )}
              <Prose text={summary} sentences={sentences} corrected={chapter.corrected} />
            </div>
          ))}
        </section>
      )}
      {chapter.listings.length > 0 && (
        <section>
          <h2 className="label">{t.reading.listings}</h2>
          {chapter.listings.map(({ caption, ...listing }, index) => (
            <figure key={index}>
              {caption && (
                <figcaption>
                  <Rich text={caption} />
                </figcaption>
              )}
              <Listing {...listing} />
            </figure>
          ))}
        </section>
      )}
      <nav className="turn" aria-label={t.reading.turn}>
        {previous && (
          <a rel="prev" href={`${base}/chapters/${previous.chapter}`}>
            <small>
              <ArrowLeft /> {t.previous}
            </small>
            {names.of(previous.chapter)}
          </a>
        )}
        {next && (
          <a rel="next" href={`${base}/chapters/${next.chapter}`}>
            <small>
              {t.next} <ArrowRight />
            </small>
            {names.of(next.chapter)}
          </a>
        )}
      </nav>
    </article>
  );
}
