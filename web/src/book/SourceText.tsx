import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";
import type { UnitText } from "../api/types";
import { useWords } from "../i18n";
import { type Block, blocksOf, unitOffsets } from "../text/blocks";
import { Listing, Preformatted } from "../text/Listing";
import { Marked, Rich, type Span, shifted } from "../text/Rich";
import { isTable, Table } from "../text/Table";

const REACH = 80; // blocks on either side; a book with no chapters is one very long text

/** Words that the reader has selected, and the page on which they begin. */
export type Selected = { quote: string; page?: string };

type Props = { unit: UnitText; language: string; span?: Span; onSelect: (words?: Selected) => void };

/** A chapter as the book has it, scrolled to `span`, which is in code points. */
export function SourceText({ unit, language, span, onSelect }: Props) {
  const t = useWords();
  const page = useRef<HTMLDivElement>(null);
  const blocks = useMemo(() => blocksOf(unit.text), [unit.text]);
  const toUnits = useMemo(() => unitOffsets(unit.text), [unit.text]);
  const mark = span && { start: toUnits(span.start), end: toUnits(span.end) };
  const headings = new Set(unit.sections.map(({ offset }) => toUnits(offset)));
  const centre = mark ? blocks.findLastIndex((block) => block.start <= mark.start) : 0;
  const [from, setFrom] = useState(Math.max(0, centre - REACH));
  const [to, setTo] = useState(centre + REACH);

  useLayoutEffect(() => {
    const scroller = page.current;
    const found = scroller?.querySelector("mark");
    if (!scroller || !found) return;
    const depth = found.getBoundingClientRect().top - scroller.getBoundingClientRect().top;
    scroller.scrollTop += depth - scroller.clientHeight / 4;
    const table = found.closest(".book-table");
    table?.scrollBy(found.getBoundingClientRect().left - table.getBoundingClientRect().left - 16, 0);
  }, []);

  useEffect(() => {
    const report = () => {
      const selection = getSelection();
      const quote = selection?.toString().trim();
      const range = quote ? selection?.getRangeAt(0) : undefined;
      if (!quote || !range || !page.current?.contains(range.commonAncestorContainer)) return onSelect();
      const block = [...page.current.querySelectorAll<HTMLElement>("[data-start]")].find((each) =>
        range.intersectsNode(each),
      );
      const before = new Range();
      before.setStart(block ?? page.current, 0);
      before.setEnd(range.startContainer, range.startOffset);
      const start = Number(block?.dataset.start) + before.toString().length;
      onSelect({ quote, page: unit.pages.findLast(({ offset }) => toUnits(offset) <= start)?.label });
    };
    document.addEventListener("selectionchange", report);
    return () => {
      document.removeEventListener("selectionchange", report);
      onSelect();
    };
  }, [unit, toUnits, onSelect]);

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <div ref={page} className="source-text prose" lang={language} tabIndex={0}>
      {from > 0 && (
        <button type="button" onClick={() => setFrom(Math.max(0, from - 2 * REACH))}>
          {t.source.earlier}
        </button>
      )}
      {blocks.slice(from, to).map((block) => (
        <div key={block.start} data-start={block.start}>
          <Piece
            block={block}
            isHeading={headings.has(block.start) && block.text.length < 160}
            mark={mark && shifted(mark, block.start)}
          />
        </div>
      ))}
      {to < blocks.length && (
        <button type="button" onClick={() => setTo(to + 2 * REACH)}>
          {t.source.later}
        </button>
      )}
    </div>
  );
}

function Piece({ block, isHeading, mark }: { block: Block; isHeading: boolean; mark?: Span }) {
  const { kind, text, syntax } = block;
  if (kind === "paragraph" && isTable(text)) return <Table text={text} mark={mark} />;
  if (kind === "paragraph") {
    const Tag = isHeading ? "h3" : "p";
    return (
      <Tag dir="auto">
        <Rich text={text} mark={mark} />
      </Tag>
    );
  }
  // A quoted listing shows its source so that the quote can be marked.
  if (mark && mark.end > 0 && mark.start < text.length) {
    return (
      <Preformatted>
        <Marked text={text} mark={mark} />
      </Preformatted>
    );
  }
  return <Listing kind={kind} text={text} syntax={syntax} />;
}
