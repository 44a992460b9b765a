import type { Statement } from "../api/types";

/** A sentence with its evidence, or the text between two sentences. */
export type Piece = { text: string; evidence?: Statement["evidence"] };

const oneLine = (text: string) => text.replace(/\s+/g, " ").trim();

/** Cuts a text into paragraphs of pieces. Nothing is lost if `sentences` do not cover it. */
export function paragraphsOf(text: string, sentences: Statement[]): Piece[][] {
  const lines = text
    .split(/\n\s*\n/)
    .map(oneLine)
    .filter(Boolean)
    .join("\n");
  const flat = lines.replaceAll("\n", " ");
  const paragraphs: Piece[][] = [[]];
  let position = 0;
  const takeUpTo = (end: number, evidence?: Piece["evidence"]) => {
    for (const [index, text] of lines.slice(position, end).split("\n").entries()) {
      if (index) paragraphs.push([]);
      if (text) paragraphs.at(-1)?.push({ text, evidence });
    }
    position = end;
  };
  for (const sentence of sentences) {
    const words = oneLine(sentence.text);
    const start = flat.indexOf(words, position);
    if (start < 0) continue;
    takeUpTo(start);
    takeUpTo(start + words.length, sentence.evidence);
  }
  takeUpTo(lines.length);
  return paragraphs.filter((pieces) => pieces.length);
}
