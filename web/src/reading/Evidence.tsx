import { Quote } from "lucide-react";
import { use } from "react";
import type { Evidence, Statement } from "../api/types";
import { CopyQuote } from "../book/CopyQuote";
import { OpenSource } from "../book/SourcePanel";
import { useWords } from "../i18n";
import { blocksOf } from "../text/blocks";
import { Listing } from "../text/Listing";
import { Rich } from "../text/Rich";
import { type Piece, paragraphsOf } from "../text/sentences";
import { isTable, Table } from "../text/Table";
import { useReading } from "./reading";

/** A reviewer's sentences need no evidence. */
type Corrected = { corrected?: boolean };

/** A text whose sentences open their passages. Without `sentences`, it is plain text. */
export function Prose({ text, sentences, corrected }: { text: string; sentences: Statement[] } & Corrected) {
  return paragraphsOf(text, sentences).map((pieces, index) => (
    <p key={index} dir="auto">
      {pieces.map((piece, index) => (
        <Sentence key={index} {...piece} corrected={corrected} />
      ))}
    </p>
  ));
}

export function Points({
  points,
  corrected,
  language,
}: { points: Statement[]; language: string } & Corrected) {
  return (
    <ul className="prose points" lang={language}>
      {points.map((point, index) => (
        <li key={index} dir="auto">
          <Sentence {...point} corrected={corrected} />
        </li>
      ))}
    </ul>
  );
}

function Sentence({ text, evidence, corrected }: Piece & Corrected) {
  const open = use(OpenSource);
  if (!evidence?.length) {
    return (
      <>
        <Rich text={text} />
        {evidence && !corrected && <NoQuote />}
      </>
    );
  }
  const show = () => open({ passages: evidence });
  return (
    // biome-ignore lint/a11y/useSemanticElements: a <button> cannot wrap across the lines of a paragraph
    <span
      className="sentence"
      role="button"
      tabIndex={0}
      onClick={({ currentTarget }) => isSelected(currentTarget) || show()}
      onKeyDown={(event) => {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        show();
      }}
    >
      <Rich text={text} />
    </span>
  );
}

/** Dragging over words to copy them also ends in a click. */
function isSelected(node: Node): boolean {
  const selection = getSelection();
  return !!selection && !selection.isCollapsed && selection.containsNode(node, true);
}

function NoQuote() {
  const t = useWords();
  return (
    <span className="no-quote" lang={t.locale}>
      {t.reading.noQuote}
    </span>
  );
}

/** A button that names the first passage, and opens them all. */
export function Citation({ evidence }: { evidence: Evidence[] }) {
  const t = useWords();
  const { names } = useReading();
  const open = use(OpenSource);
  const [first, ...others] = evidence;
  if (!first) return <NoQuote />;
  const place = [names.of(first.chapter), first.page && t.reading.page(first.page)]
    .filter(Boolean)
    .join(", ");
  const label = others.length ? `${place} +${others.length}` : place;
  return (
    <button
      type="button"
      className="citation"
      aria-label={t.reading.showInBook(label)}
      onClick={() => open({ passages: evidence })}
    >
      <Quote />
      <span>{label}</span>
    </button>
  );
}

/** Those of its words that are among `words` are marked. */
export function Quotation({ span, words = [] }: { span: Evidence; words?: string[] }) {
  const { report } = useReading();
  const { title: chapter, part } = report.sources.find((each) => each.chapter === span.chapter) ?? {};
  return (
    <blockquote>
      {blocksOf(span.quote).map(({ kind, text, syntax, start }) =>
        kind !== "paragraph" ? (
          <Listing key={start} kind={kind} text={text} syntax={syntax} />
        ) : isTable(text) ? (
          <Table key={start} text={text} words={words} />
        ) : (
          <p key={start} lang={report.book_language} dir="auto">
            <Rich text={text} words={words} />
          </p>
        ),
      )}
      <Citation evidence={[span]} />
      <CopyQuote
        quote={{
          text: span.quote,
          book: report.title,
          author: report.author,
          part,
          chapter,
          page: span.page,
        }}
      />
    </blockquote>
  );
}
