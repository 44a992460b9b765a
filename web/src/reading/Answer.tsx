import { type ReactNode, useMemo } from "react";
import { useReport } from "../api/queries";
import type { Turn } from "../api/types";
import { SourceOf } from "../book/SourcePanel";
import { useWords } from "../i18n";
import { blocksOf, blocksOfAnswer } from "../text/blocks";
import { Listing } from "../text/Listing";
import { Notice } from "../ui/Notice";
import { Prose, Quotation } from "./Evidence";
import { ChapterNames } from "./names";
import { ReadingContext, useReading } from "./reading";

/** A reply: its sentences open their passages, and a last line says what was searched. */
export function Answer({ turn }: { turn: Turn }) {
  const t = useWords();
  const { answer, sentences, evidence } = turn;
  const pieces = sentences.flatMap((sentence) =>
    blocksOfAnswer(sentence.text).flatMap(({ kind, text }) =>
      kind === "paragraph" ? { ...sentence, text } : [],
    ),
  );
  const quotesCode = evidence.some(({ quote }) => blocksOf(quote).some(({ kind }) => kind === "code"));
  const quotes = evidence.map((span) => (
    <Quotation key={`${span.chapter}:${span.start}:${span.end}`} span={span} words={turn.searched.matched} />
  ));
  return (
    <InRevision revision={turn.revision}>
      {answer && !evidence.length && <Notice tone="warn" title={t.ask.unsupported} />}
      {turn.searched.missing.length > 0 && (
        <Notice tone="warn" title={t.ask.missing(t.list(turn.searched.missing))} />
      )}
      <div className="prose">
        {blocksOfAnswer(answer ?? "").map(({ kind, text, syntax, start }) =>
          kind === "paragraph" ? (
            <Prose key={start} text={text} sentences={pieces} />
          ) : (
            <Listing key={start} kind={kind} text={text} syntax={syntax} />
          ),
        )}
        {!answer && !evidence.length && <p>{t.ask.notFound}</p>}
        {!answer && quotes}
        {answer && quotes.length > 0 && (
          <details className="fold" open={quotesCode}>
            <summary>{t.ask.quotes(quotes.length)}</summary>
            {quotes}
          </details>
        )}
      </div>
      <Searched turn={turn} />
    </InRevision>
  );
}

function Searched({ turn: { searched, offline } }: { turn: Turn }) {
  const t = useWords();
  const { names } = useReading();
  const runs = names.runs(searched.chapters).map(({ name }) => name);
  const facts = [
    t.ask.searched(searched.chapters.length, t.list(runs)),
    searched.words.length > 0 && t.ask.words(t.list(searched.words)),
    !offline && t.ask.read(searched.passages, searched.summaries),
  ];
  return <p className="searched faint">{facts.filter(Boolean).join(" ")}</p>;
}

/** An answer cites the version that was open when it was asked for, whose chapters may be other ones. */
function InRevision({ revision, children }: { revision: string | null; children: ReactNode }) {
  const open = useReading();
  const own = revision ?? open.revision;
  const { data: report = open.report } = useReport(open.job, own, open.upTo);
  const reading = useMemo(
    () => ({ ...open, revision: own, report, names: new ChapterNames(report.sources) }),
    [open, own, report],
  );
  return (
    <ReadingContext value={reading}>
      <SourceOf revision={own}>{children}</SourceOf>
    </ReadingContext>
  );
}
