import type { Job, Usage } from "../api/types";
import type { Words } from "./en";

/** Small sums keep two digits: a book often costs less than a cent. */
export function dollars(micros: number): string {
  const digits = micros > 0 && micros < 10_000 ? { maximumSignificantDigits: 2 } : {};
  return (micros / 1e6).toLocaleString("en", { style: "currency", currency: "USD", ...digits });
}

export const compact = (t: Words, n: number) => n.toLocaleString(t.locale, { notation: "compact" });

/** In dollars where the price is known, and in tokens where it is not. */
export function cost(t: Words, { cost_micros, unpriced_tokens }: Usage): string {
  const tokens = t.tokens(compact(t, unpriced_tokens));
  if (!unpriced_tokens) return dollars(cost_micros);
  return cost_micros ? `${dollars(cost_micros)} + ${tokens}` : tokens;
}

/** What counts against the spending limit so far, in millionths of a dollar. */
export const spentMicros = ({ usage, uncertain }: Job) =>
  usage.cost_micros + usage.assumed_micros + uncertain.cost_micros + uncertain.assumed_micros;

/** Joins neighbouring page numbers: "3–5, 9, xii". */
export function pageRanges(pages: string[]): string {
  const follows = (index: number) => Number(pages[index]) === Number(pages[index - 1]) + 1;
  const parts = pages.map((page, index) => {
    if (!follows(index)) return index ? `, ${page}` : page;
    return follows(index + 1) ? "" : `–${page}`;
  });
  return parts.join("");
}

export function duration(t: Words, seconds: number): string {
  const [unit, size] = seconds < 90 ? ["second", 1] : seconds < 5400 ? ["minute", 60] : ["hour", 3600];
  const maximumFractionDigits = unit === "hour" ? 1 : 0;
  return (seconds / size).toLocaleString(t.locale, { style: "unit", unit, maximumFractionDigits });
}

export const moment = (t: Words, at: string) =>
  new Date(at).toLocaleString(t.locale, { dateStyle: "medium", timeStyle: "short" });

export function languageName(t: Words, tag: string): string {
  try {
    return new Intl.DisplayNames(t.locale, { type: "language" }).of(tag) ?? tag;
  } catch {
    return tag; // a book may give a malformed one
  }
}
