import { BookOpen } from "lucide-react";
import { memo, use, useState } from "react";
import { useChaptersSoFar } from "../api/queries";
import { usePlace } from "../api/talk";
import type { Chapter, Job } from "../api/types";
import { OpenSource } from "../book/SourcePanel";
import { useWords } from "../i18n";
import { Points, Prose } from "../reading/Evidence";
import { plain } from "../text/Rich";

/** The chapters that are finished. Once the reader opens one, the end of the run leaves the page as it is. */
export function SoFar({ job, wanted }: { job: Job; wanted: boolean }) {
  const [inUse, setInUse] = useState(false);
  const stay = () => {
    history.replaceState(history.state, "", `#/books/${job.job}/progress`);
    setInUse(true);
  };
  return (wanted || inUse) && <List job={job} onOpen={stay} />;
}

function List({ job, onOpen }: { job: Job; onOpen: () => void }) {
  const t = useWords();
  const { data } = useChaptersSoFar(job);
  const { data: upTo } = usePlace(job.job);
  // Final summaries know who is who in the whole book, so they may give a later name away.
  const chapters = data?.chapters.filter(
    ({ chapter }) => upTo === null || (!data.final && chapter <= (upTo ?? -1)),
  );
  if (!data || !chapters?.length) return null;
  const language = (data.final && job.options.language) || job.language;
  return (
    <section className="so-far" aria-label={t.run.soFar}>
      <h2 className="label">{t.run.soFar}</h2>
      {chapters.map((chapter) => (
        <details key={chapter.chapter} onToggle={onOpen}>
          <Notes chapter={chapter} language={language} />
        </details>
      ))}
    </section>
  );
}

const Notes = memo(function Notes({ chapter, language }: { chapter: Chapter; language: string }) {
  const t = useWords();
  const open = use(OpenSource);
  return (
    <>
      <summary>{plain([chapter.part, chapter.title].filter(Boolean).join(" · "))}</summary>
      <div className="prose" lang={language}>
        <Prose text={chapter.summary} sentences={chapter.sentences} corrected={chapter.corrected} />
        <Points points={chapter.key_points} corrected={chapter.corrected} language={language} />
      </div>
      <button type="button" className="quiet correct" onClick={() => open({ chapter: chapter.chapter })}>
        <BookOpen /> {t.reading.readOriginal}
      </button>
    </>
  );
});
