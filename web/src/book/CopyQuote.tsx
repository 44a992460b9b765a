import { useMutation } from "@tanstack/react-query";
import { Check, Copy } from "lucide-react";
import { useWords } from "../i18n";
import { plain } from "../text/Rich";
import { Dialog } from "../ui/Dialog";

export type Quote = {
  text: string;
  book: string;
  author: string | null;
  part?: string | null;
  chapter?: string;
  page?: string | null;
};

export function CopyQuote({ quote: { text, book, author, part, chapter, page } }: { quote: Quote }) {
  const t = useWords();
  const place = [part && plain(part), chapter && plain(chapter), page && t.reading.page(page)];
  const cited = t.copy.cited(text.trim(), author, book, place.filter(Boolean) as string[]);
  const copying = useMutation({ mutationFn: async (all: string) => navigator.clipboard.writeText(all) });
  const copied = copying.isSuccess && copying.variables === cited;
  return (
    <>
      <button
        type="button"
        className="quiet copy"
        lang={t.locale}
        title={t.copy.help}
        onMouseDown={(event) => event.preventDefault()} // A selection stays.
        onClick={() => copying.mutate(cited)}
      >
        {copied ? <Check /> : <Copy />}
        <span aria-live="polite">{copied ? t.copy.done : t.copy.quote}</span>
      </button>
      {/* A browser has no clipboard for a page that another machine serves over plain HTTP. */}
      {copying.isError && (
        <Dialog title={t.copy.byHand} onClose={copying.reset}>
          <textarea
            aria-label={t.copy.byHand}
            dir="auto"
            rows={6}
            readOnly
            value={copying.variables}
            onFocus={(event) => event.target.select()}
          />
        </Dialog>
      )}
    </>
  );
}
