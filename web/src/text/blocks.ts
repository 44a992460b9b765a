/** A piece of a chapter's text. `start` is where `text` begins, in UTF-16 units. */
export type Block = { kind: "paragraph" | "code" | "formula"; text: string; start: number; syntax: string };

const BLOCK = /(`{3,})([^`\n]*)\n(.*?)\n\1(?=\n|$)|\$\$\n(.*?)\n\$\$(?=\n|$)|[^\n].*?(?=\n\n|$)/gs;

export function blocksOf(text: string): Block[] {
  return Array.from(text.matchAll(BLOCK), ({ 0: whole, 2: syntax = "", 3: code, 4: formula, index }) => {
    const inside = code ?? formula;
    if (inside === undefined) return { kind: "paragraph", text: whole, start: index, syntax };
    const start = index + whole.indexOf("\n") + 1;
    return { kind: code === undefined ? "formula" : "code", text: inside, start, syntax };
  });
}

/** The server counts code points and JavaScript counts UTF-16 units: an emoji is one there and two here. */
export function unitOffsets(text: string): (codePoints: number) => number {
  const wide = Array.from(text.matchAll(/[\u{10000}-\u{10ffff}]/gu), ({ index }, before) => index - before);
  return (codePoints) => codePoints + wide.findLastIndex((at) => at < codePoints) + 1;
}

/** A model may begin a code block in the middle of a paragraph. */
export const blocksOfAnswer = (text: string) =>
  blocksOf(text.replace(/\s*(`{3,}[^`\n]*\n.*?\n`{3,})\s*/gs, "\n\n$1\n\n"));
