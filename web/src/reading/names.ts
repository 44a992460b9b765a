import type { Report, Source } from "../api/types";
import type { Words } from "../i18n/en";
import { plain } from "../text/Rich";

export type Run = { chapter: number; name: string };

/** Offline, the sentences are the book's own, so they are called highlights and not a summary. */
export function viewName(
  t: Words,
  view: keyof Words["views"],
  report?: Report,
  upTo: number | null = null,
): string {
  if (view === "summary" && upTo !== null) return t.place.story;
  const picked = report?.model === null && (view === "summary" || view === "chapters");
  return picked ? t.highlights[view] : t.views[view];
}

/** How to cite chapters. A title that repeats ("Chapter I") is told apart by its part. */
export class ChapterNames {
  private readonly positions = new Map<number, number>();
  private readonly uses = new Map<string, number>();

  constructor(private readonly sources: Source[]) {
    for (const [position, { chapter, title }] of sources.entries()) {
      this.positions.set(chapter, position);
      this.uses.set(title, (this.uses.get(title) ?? 0) + 1);
    }
  }

  of(chapter: number): string {
    const source = this.source(chapter);
    if (!source) return `§${chapter}`;
    const repeats = source.part && this.uses.get(source.title) !== 1;
    return repeats ? `${short(source.part ?? "")}, ${short(source.title)}` : short(source.title);
  }

  between(first: number, last: number): string {
    if (first === last) return this.of(first);
    const end = this.source(last);
    const samePart = end && end.part === this.source(first)?.part;
    return `${this.of(first)} – ${samePart ? short(end.title) : this.of(last)}`;
  }

  /** Neighbouring chapters are named by their ends. */
  runs(chapters: number[]): Run[] {
    const wanted = new Set(chapters);
    const runs: [number, number][] = [];
    let open: [number, number] | undefined;
    for (const { chapter } of this.sources) {
      if (!wanted.has(chapter)) open = undefined;
      else if (open) open[1] = chapter;
      else {
        open = [chapter, chapter];
        runs.push(open);
      }
    }
    return runs.map(([first, last]) => ({ chapter: first, name: this.between(first, last) }));
  }

  private source(chapter: number): Source | undefined {
    return this.sources[this.positions.get(chapter) ?? -1];
  }
}

function short(title: string): string {
  const letters = [...plain(title)];
  const most = /\p{Script=Han}/u.test(title) ? 22 : 44;
  return letters.length > most
    ? `${letters
        .slice(0, most - 1)
        .join("")
        .trimEnd()}…`
    : letters.join("");
}

/** Consecutive items of one part, in order. */
export function byPart<Item extends { part: string | null }>(items: Item[]): [string | null, Item[]][] {
  const groups: [string | null, Item[]][] = [];
  for (const item of items) {
    const last = groups.at(-1);
    if (last?.[0] === item.part) last[1].push(item);
    else groups.push([item.part, [item]]);
  }
  return groups;
}
