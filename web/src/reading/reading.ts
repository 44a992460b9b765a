import { createContext, use } from "react";
import type { Report } from "../api/types";
import type { ChapterNames } from "./names";

export type Reading = {
  job: string;
  revision: string;
  report: Report;
  names: ChapterNames;
  /** The address of this revision, which each view's name is added to. */
  base: string;
  /** The last chapter read, if the reader has set a place. `report` then ends there. */
  upTo: number | null;
  /** Whether a reviewer may correct it. */
  correctable: boolean;
};

export const ReadingContext = createContext<Reading | null>(null);

export function useReading(): Reading {
  const reading = use(ReadingContext);
  if (!reading) throw new Error("A reading view needs a report.");
  return reading;
}
