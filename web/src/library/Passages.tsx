import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { use, useEffect } from "react";
import { answer, api } from "../api/client";
import type { components } from "../api/schema";
import { OpenSource } from "../book/SourcePanel";
import { useWords } from "../i18n";
import { plain, Rich } from "../text/Rich";
import { useSettled } from "../ui/hooks";
import { Message, Notice, Pending } from "../ui/Notice";

export type Passage = components["schemas"]["Passage"];
type Coverage = Pick<components["schemas"]["SearchResults"], "left_out" | "partly_read">;

export const passageKey = ({ job, chapter, start, end }: Passage) =>
  `${job}/passage/${chapter}_${start}_${end}`;

/** Opens the passage that a link from the library names. */
export function LinkedPassage({ item }: { item?: string }) {
  const open = use(OpenSource);
  useEffect(() => {
    const [, chapter, start, end] = (item?.match(/^(\d+)_(\d+)_(\d+)$/) ?? []).map(Number);
    if (chapter === undefined || start === undefined || end === undefined) return;
    // The panel closes on a change of address, and that event may still be on its way.
    const timer = setTimeout(() => open({ passages: [{ chapter, start, end, quote: "", page: null }] }));
    return () => clearTimeout(timer);
  }, [item, open]);
  return null;
}

export function Quoted({ passage, number }: { passage: Passage; number?: number }) {
  const t = useWords();
  const { book, part, chapter_title, page } = passage;
  const place = [book, part, chapter_title, page && t.reading.page(page)].filter(Boolean).join(", ");
  return (
    <blockquote className="passage">
      <a href={`#/books/${passageKey(passage)}`} dir="auto">
        {number && `[${number}] `}
        {plain(place)}
      </a>
      <p dir="auto">
        <Rich text={passage.quote} />
      </p>
    </blockquote>
  );
}

export function NotSearched({ left_out, partly_read }: Coverage) {
  const t = useWords();
  return (
    <>
      {partly_read.length > 0 && (
        <p className="faint">{t.across.partlyRead(partly_read.map(({ book }) => book))}</p>
      )}
      {left_out
        .filter(({ reason }) => reason === "unreadable")
        .map(({ job, book, message }) => (
          <Notice key={job} tone="warn" title={t.across.unreadable(book)}>
            <p>
              <Message text={message} />
            </p>
          </Notice>
        ))}
    </>
  );
}

/** The passages of all books that match the library's search. */
export function Passages({ query }: { query: string }) {
  const t = useWords();
  const q = useSettled(query);
  const { data, error } = useQuery({
    queryKey: ["library", "passages", q],
    queryFn: () => answer(api.GET("/api/search", { params: { query: { q, up_to_place: true } } })),
    placeholderData: keepPreviousData,
    gcTime: Infinity, // as for the shelf
  });
  return (
    <section className="across" aria-label={t.across.passages}>
      <h2>{t.across.passages}</h2>
      {!data && <Pending error={error} />}
      {data && <NotSearched {...data} />}
      {data?.passages.length === 0 && <p className="faint">{t.across.noPassage}</p>}
      {data?.passages.map((passage) => (
        <Quoted key={passageKey(passage)} passage={passage} />
      ))}
    </section>
  );
}
