import { memo, type ReactNode, useDeferredValue, useMemo } from "react";
import type { Entry, Statement } from "../api/types";
import { useWords } from "../i18n";
import { Rich } from "../text/Rich";
import { usePageState } from "../ui/hooks";
import { matches, Search } from "../ui/Search";
import { Prose } from "./Evidence";
import { useReading } from "./reading";

const PAGE = 100;

/** `details` stand below the text. Without `sentences`, the whole text opens the entry's evidence. */
export type Item = Entry & { sentences?: Statement[]; details?: ReactNode };

type Props = { title: string; searchLabel?: string; items: Item[]; children?: ReactNode };

/** People, concepts, terms or one of the user's own outputs. `children` give way to a search. */
export function Entries({ title, searchLabel, items, children }: Props) {
  const t = useWords();
  const { report } = useReading();
  const [query, setQuery] = usePageState("query", "");
  const [most, setMost] = usePageState("most", PAGE);
  const wanted = useDeferredValue(query);
  const named = items.filter(({ name, original, aliases }) => matches(wanted, name, original, ...aliases));
  const found = [...new Set([...named, ...items.filter(({ text }) => matches(wanted, text))])];
  return (
    <article>
      <header className="view-head">
        <h1 dir="auto">{title}</h1>
        <Search label={searchLabel ?? t.reading.find} value={query} onChange={setQuery} />
      </header>
      <div hidden={!!wanted}>{children}</div>
      {!found.length && <p className="empty">{wanted ? t.nothingFound : t.reading.none}</p>}
      <dl className="prose entries" lang={report.language}>
        {found.slice(0, most).map((item) => (
          <Row key={items.indexOf(item)} item={item} />
        ))}
      </dl>
      {found.length > most && (
        <button type="button" onClick={() => setMost(most + PAGE)}>
          {t.library.more}
        </button>
      )}
    </article>
  );
}

const Row = memo(function Row({ item }: { item: Item }) {
  const { report } = useReading();
  return (
    <div dir="auto">
      <dt>
        <Rich text={item.name} />
        {item.original && item.original !== item.name && (
          <small lang={report.book_language}>{item.original}</small>
        )}
      </dt>
      <dd>
        <Description item={item} />
      </dd>
    </div>
  );
});

export function Description({
  item: { name, original, aliases, text, sentences, evidence, details },
}: {
  item: Item;
}) {
  const t = useWords();
  const others = aliases.filter((alias) => alias !== name && alias !== original);
  return (
    <>
      <Prose text={text} sentences={sentences?.length ? sentences : [{ text, evidence }]} />
      {others.length > 0 && (
        <p className="sources">
          <span>
            <Rich text={t.reading.aliases(t.list(others))} />
          </span>
        </p>
      )}
      {details}
    </>
  );
}

export function Concepts() {
  const t = useWords();
  const { concepts } = useReading().report;
  const items = useMemo(
    () => concepts.map((each) => ({ ...each, text: each.explanation, aliases: [], original: null })),
    [concepts],
  );
  return <Entries title={t.views.concepts} items={items} />;
}

export function Glossary() {
  const t = useWords();
  const { glossary } = useReading().report;
  const items = useMemo(
    () => glossary.map((each) => ({ ...each, name: each.term, text: each.definition })),
    [glossary],
  );
  return <Entries title={t.views.glossary} searchLabel={t.reading.findTerm} items={items} />;
}

export function Custom({ item = "0" }: { item?: string }) {
  const t = useWords();
  const output = useReading().report.custom[Number(item)];
  return <Entries title={output?.name ?? t.views.custom} items={output?.entries ?? []} />;
}
