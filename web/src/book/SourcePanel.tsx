import { ChevronLeft, ChevronRight, X } from "lucide-react";
import { createContext, type ReactNode, use, useCallback, useEffect, useMemo, useRef, useState } from "react";
import { type Edition, useSource } from "../api/queries";
import { usePlace } from "../api/talk";
import type { Evidence, Job, UnitText } from "../api/types";
import { useWords } from "../i18n";
import { plain } from "../text/Rich";
import { Pending } from "../ui/Notice";
import { CopyQuote } from "./CopyQuote";
import { SpoilerWarning } from "./ReadingPlace";
import { type Selected, SourceText } from "./SourceText";

/** A whole chapter, or one or more passages to step through. */
type Place = Edition & ({ chapter: number } | { passages: Evidence[] });

const COVERS_PAGE = "(max-width: 67.99rem)";

export const OpenSource = createContext<(place: Place) => void>(() => {});

/** Says in which edition of the book the places inside it lie. The innermost one counts. */
export function SourceOf({ revision, edits, children }: Edition & { children: ReactNode }) {
  const open = use(OpenSource);
  const openHere = useCallback(
    (place: Place) => open({ revision, edits, ...place }),
    [open, revision, edits],
  );
  return <OpenSource value={openHere}>{children}</OpenSource>;
}

/** Lets everything inside it open the book's own text at its side. */
export function Desk({ job, className, children }: { job: Job; className: string; children: ReactNode }) {
  const [shown, setShown] = useState<{ place: Place; opener: HTMLElement | null; key: number }>();
  const open = useCallback((place: Place) => {
    const opener = document.activeElement as HTMLElement | null;
    // Where the panel covers the page, Back closes it and leaves the page as it is.
    if (matchMedia(COVERS_PAGE).matches && !history.state?.source)
      history.pushState({ ...history.state, source: true }, "");
    setShown((earlier) => ({ place, opener, key: (earlier?.key ?? 0) + 1 }));
  }, []);
  const hide = useCallback(() => {
    setShown(undefined);
    shown?.opener?.focus({ preventScroll: true });
  }, [shown]);
  const close = useCallback(() => (history.state?.source ? history.back() : hide()), [hide]);
  useEffect(() => {
    if (!shown) return;
    const listening = new AbortController();
    const { signal } = listening;
    const onKey = ({ key }: KeyboardEvent) =>
      key === "Escape" && !document.querySelector(":modal") && close();
    addEventListener("keydown", onKey, { signal });
    addEventListener("popstate", hide, { signal }); // A link to another view causes it too.
    shown.opener?.scrollIntoView({ block: "nearest" }); // the panel may have covered it, or moved it
    shown.opener?.setAttribute("aria-expanded", "true");
    return () => {
      listening.abort();
      shown.opener?.removeAttribute("aria-expanded");
    };
  }, [shown, close, hide]);
  return (
    <div className={`desk ${className}`}>
      <OpenSource value={open}>{children}</OpenSource>
      {shown && <Panel key={shown.key} job={job} place={shown.place} onClose={close} />}
    </div>
  );
}

function Panel({ job, place, onClose }: { job: Job; place: Place; onClose: () => void }) {
  const t = useWords();
  const panel = useRef<HTMLElement>(null);
  const [at, setAt] = useState(0);
  const [selected, setSelected] = useState<Selected>();
  const passages = "passages" in place ? place.passages : [];
  const span = passages[at];
  const chapter = "chapter" in place ? place.chapter : (span?.chapter ?? 0);
  const { data, error } = useSource(job.job, chapter, place);
  const read = usePlace(job.job, place.revision);
  const [wanted, setWanted] = useState(false);
  const heldBack = !wanted && read.data !== null && chapter > (read.data ?? -1);
  const unit = heldBack ? undefined : data;
  const step = (by: number) => passages.length > 1 && setAt((at + by + passages.length) % passages.length);
  const onKeyDown = ({ key, altKey, shiftKey, metaKey, target }: React.KeyboardEvent) => {
    // With a modifier the arrows belong to the browser, and in a listing they scroll it.
    if (altKey || shiftKey || metaKey || (target as Element).closest("pre, .formula")) return;
    if (key === "ArrowLeft" || key === "ArrowRight") {
      panel.current?.focus({ preventScroll: true }); // The text that has the focus is about to be replaced.
      step(key === "ArrowLeft" ? -1 : 1);
    }
  };
  useEffect(() => panel.current?.focus({ preventScroll: true }), []);
  const marked = useMemo(() => unit && span && wordsAt(unit, span), [unit, span]);
  const quoted = selected ?? marked;
  const page = marked?.page && t.reading.page(marked.page);
  return (
    <aside ref={panel} className="source" aria-label={t.source.title} tabIndex={-1} onKeyDown={onKeyDown}>
      <header>
        <div>
          <p className="kicker">
            {[t.source.title, unit?.part && plain(unit.part), page].filter(Boolean).join(" · ")}
          </p>
          {unit && <h2 lang={job.language}>{plain(unit.title)}</h2>}
        </div>
        {unit && quoted && (
          <CopyQuote
            quote={{
              text: quoted.quote,
              book: job.title,
              author: job.author,
              part: unit.part,
              chapter: unit.title,
              page: quoted.page,
            }}
          />
        )}
        <button type="button" className="icon" aria-label={t.source.close} onClick={onClose}>
          <X />
        </button>
      </header>
      {unit ? (
        <SourceText key={at} unit={unit} language={job.language} span={span} onSelect={setSelected} />
      ) : heldBack && !read.isPending ? (
        <SpoilerWarning onShow={() => setWanted(true)} />
      ) : (
        <Pending error={error} />
      )}
      {passages.length > 1 && (
        <div className="passages">
          <button type="button" className="icon" aria-label={t.source.previous} onClick={() => step(-1)}>
            <ChevronLeft />
          </button>
          <span aria-live="polite">{t.source.passage(at + 1, passages.length)}</span>
          <button type="button" className="icon" aria-label={t.source.next} onClick={() => step(1)}>
            <ChevronRight />
          </button>
        </div>
      )}
    </aside>
  );
}

/** A link to a passage gives only its offsets, so the words and the page are taken from the chapter. */
function wordsAt({ text, pages }: UnitText, { start, end }: Evidence): Selected {
  const quote = [...text].slice(start, end).join("");
  return { quote, page: pages.findLast(({ offset }) => offset <= start)?.label };
}
