import { type ReactNode, useLayoutEffect, useMemo } from "react";
import { refusedAs } from "../api/client";
import { useReport, useRevisions } from "../api/queries";
import { usePlace } from "../api/talk";
import type { Job } from "../api/types";
import { useWords } from "../i18n";
import { Ask } from "../reading/Ask";
import { Chapters } from "../reading/Chapters";
import { Concepts, Custom, Glossary } from "../reading/Entries";
import { MindMap } from "../reading/MindMap";
import { ChapterNames, viewName } from "../reading/names";
import { Overview } from "../reading/Overview";
import { People } from "../reading/People";
import { ReadingContext } from "../reading/reading";
import { Parts, Summary } from "../reading/Summary";
import { Review } from "../review/Review";
import { ticketsOf } from "../review/tickets";
import { Progress } from "../run/Progress";
import { Stop } from "../run/Stop";
import { StudyNotes } from "../study/StudyNotes";
import { useTitle } from "../ui/hooks";
import { Notice, Pending } from "../ui/Notice";
import { AddOutput } from "./AddOutput";
import { Downloads } from "./Downloads";
import { Gaps } from "./Gaps";
import { Posts } from "./Posts";
import { ReadingPlace, Spoiler } from "./ReadingPlace";
import { Refresh } from "./Refresh";
import { SourceOf } from "./SourcePanel";
import { isOutput, isView, Spine, type View } from "./Spine";
import { Versions } from "./Versions";

const READING_VIEWS = {
  overview: Overview,
  summary: Summary,
  parts: Parts,
  chapters: Chapters,
  people: People,
  concepts: Concepts,
  custom: Custom,
  study_notes: StudyNotes,
  glossary: Glossary,
  map: MindMap,
  ask: Ask,
};

type Props = { job: Job; revision?: string; view?: string; item?: string };

/** A book that has been started. While a new version is made, the last finished one stays readable. */
export function Reader({ job, item, ...address }: Props) {
  const t = useWords();
  const revisions = useRevisions(job.job);
  const busy = job.status === "running";
  // A run writes its files one by one, before its report can be read.
  const finished = busy
    ? revisions.data?.some((each) => each.revision === job.revision)
    : job.downloads.length > 0;
  const revision = address.revision ?? (finished ? job.revision : revisions.data?.at(-1)?.revision);
  const place = usePlace(job.job, revision);
  const upTo = place.data ?? null;
  const loaded = useReport(job.job, revision, place.isPlaceholderData ? undefined : place.data);
  const { data: report, isPlaceholderData } = loaded;
  const error = loaded.error ?? place.error;
  const isCurrent = revision === job.revision;
  const isEarlier = !!address.revision && !isCurrent;
  const listed = revisions.data?.find((each) => each.revision === revision);
  const made = (isCurrent ? job : (listed ?? job)).options.outputs;
  // The story so far stands in for the summary, and every report has one.
  const outputs = upTo === null ? made : [...new Set(["summary" as const, ...made])];
  const opening = address.revision || (finished && !busy) ? "overview" : "progress";
  const asked = isView(address.view) ? address.view : opening;
  const view: View = asked === "overview" && report && !report.overview ? (outputs[0] ?? "summary") : asked;
  useTitle(`${viewName(t, view, report, upTo)} · ${job.title}`);
  // The book's own address shows the run and then the report, each from its top.
  useLayoutEffect(() => {
    if (!address.view) scrollTo(0, 0);
  }, [address.view, view]);

  const base = `#/books/${job.job}${address.revision ? `/v/${address.revision}` : ""}`;
  const ticket = ticketsOf(job).find((each) => each.revision === revision);
  // A reviewer must see all that they decide on.
  const isWhole = upTo === null && !!report && !isPlaceholderData && !error;
  const correctable = isWhole && !!ticket;
  const reading = useMemo(
    () =>
      report && revision
        ? { report, revision, base, upTo, correctable, job: job.job, names: new ChapterNames(report.sources) }
        : null,
    [report, revision, base, upTo, correctable, job.job],
  );

  function content(): ReactNode {
    if (view === "progress") {
      return (
        <SourceOf>
          <Progress job={job} />
        </SourceOf>
      );
    }
    if (view === "versions") return <Versions job={job} />;
    const coming = revision ? !error : revisions.isPending;
    if (!revision || !report || (isPlaceholderData && address.revision)) {
      if (coming || (error && !refusedAs(error, "no_report"))) return <Pending error={error} />;
      return <NotYet job={job} view={view} />;
    }
    if (view === "downloads")
      return (
        <Spoiler job={job.job} title={t.views.downloads} as="article">
          <Downloads job={job.job} revision={revision} />
        </Spoiler>
      );
    if (isOutput(view) && !outputs.includes(view)) {
      if (job.options.outputs.includes(view) && !address.revision) return <NotYet job={job} view={view} />;
      return <AddOutput key={view} job={job} output={view} canAdd={isCurrent && !busy} />;
    }
    const Content = READING_VIEWS[view];
    return <Content key={item} job={job} item={item} />;
  }

  return (
    <div className="book">
      <Spine job={job} report={report} outputs={outputs} base={base} view={view} item={item} upTo={upTo} />
      <main className="leaves" tabIndex={-1}>
        <ReadingPlace job={job.job} revision={revision}>
          {report && <a href={`${base}/${report.people.length ? "people" : "ask"}`}>{t.place.who}</a>}
          {ticket && !ticket.decision && t.place.review}
        </ReadingPlace>
        <ReadingContext value={reading}>
          <SourceOf revision={revision}>
            {isEarlier ? (
              (!ticket || ticket.decision) && (
                <Notice tone="busy">
                  <p>
                    {t.versions.earlier} <a href={`#/books/${job.job}`}>{t.versions.back}</a>
                  </p>
                </Notice>
              )
            ) : (
              <Stop job={job} />
            )}
            <Review job={job} ticket={ticket} decidable={isWhole && !(busy && view === "progress")} />
            {(!address.view || view === "overview" || view === "progress" || view === "versions") && (
              <Posts job={job} />
            )}
            {!isEarlier && busy && report && view !== "progress" && (
              <Notice tone="busy">
                <p>
                  {job.publishing ? t.posts.sending : t.versions.underWay}{" "}
                  <a href={`${base}/progress`}>{t.reading.seeProgress}</a>
                </p>
              </Notice>
            )}
            {report?.coverage && report.coverage.chapters < report.coverage.of && (
              <Notice tone="warn" title={t.reading.coverage(report.coverage.chapters, report.coverage.of)} />
            )}
            {report && report.gaps.length > 0 && <Gaps job={job} canFill={isCurrent && !busy} />}
            {listed?.kept &&
              isCurrent &&
              !busy &&
              (asked === "overview" || view === "summary" || view === "versions") && <Refresh job={job} />}
            {content()}
          </SourceOf>
        </ReadingContext>
      </main>
    </div>
  );
}

function NotYet({ job, view }: { job: Job; view: View }) {
  const t = useWords();
  return (
    <article>
      <h1>{t.views[view]}</h1>
      <p className="empty">
        {t.reading.notYet} <a href={`#/books/${job.job}/progress`}>{t.reading.seeProgress}</a>
      </p>
    </article>
  );
}
