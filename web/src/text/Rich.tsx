import { Fragment } from "react";

// The same rule as in the reports: no space just inside the backticks, so `old-style' quotes stay.
const CODE_SPAN = /(?<!`)`(?! )([^`]+)(?<! )`(?!`)/;

export type Span = { start: number; end: number };

export const plain = (text: string) => text.split(CODE_SPAN).join("");

/** Text from the book or the model. Its one markup is the code span; `mark` is in UTF-16 units. */
export function Rich({ text, mark, words }: { text: string; mark?: Span; words?: string[] }) {
  let offset = 0;
  return text.split(CODE_SPAN).map((piece, index) => {
    const Tag = index % 2 ? "code" : Fragment;
    const start = offset;
    offset += piece.length + 1; // and the backtick after it
    return (
      <Tag key={index}>
        {words?.length ? (
          <MarkedWords text={piece} words={words} />
        ) : (
          <Marked text={piece} mark={mark && shifted(mark, start)} />
        )}
      </Tag>
    );
  });
}

export const shifted = (span: Span, by: number): Span => ({ start: span.start - by, end: span.end - by });

export function Marked({ text, mark }: { text: string; mark?: Span }) {
  if (!mark || mark.end <= 0 || mark.start >= text.length) return text;
  const start = Math.max(mark.start, 0);
  return (
    <>
      {text.slice(0, start)}
      <mark>{text.slice(start, mark.end)}</mark>
      {text.slice(mark.end)}
    </>
  );
}

// A letter of a script that puts spaces between its words.
const LETTER = /[^\P{L}\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{sc=Lao}]/u;

function MarkedWords({ text, words }: { text: string; words: string[] }) {
  const patterns = words.map((word) => {
    const literal = word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    return LETTER.test(word) ? `(?<!${LETTER.source})${literal}(?!${LETTER.source})` : literal;
  });
  const pieces = text.split(new RegExp(`(${patterns.join("|")})`, "u"));
  return pieces.map((piece, index) => (index % 2 ? <mark key={index}>{piece}</mark> : piece));
}
