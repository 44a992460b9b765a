import { Rich, type Span, shifted } from "./Rich";

// The book readers write a row as "| one | two |", and a bar inside a cell as "\|".
const CELL = /(?<=(?<!\\)\| )(?:\\\||[^|\n])*(?= \|)/g;

export const isTable = (text: string) => text.split("\n").every((row) => /^\| .* \|$/.test(row));

/** `mark` is in UTF-16 units of `text`. */
export function Table({ text, mark, words }: { text: string; mark?: Span; words?: string[] }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll a wide table
    <div className="book-table" tabIndex={0} dir="auto">
      <table>
        <tbody>
          {Array.from(text.matchAll(/.+/g), (row) => (
            <tr key={row.index}>
              {Array.from(row[0].matchAll(CELL), (cell) => (
                <td key={cell.index}>
                  <Rich
                    text={cell[0].replaceAll("\\|", "\u200b|")} // The length stays, so the mark does not move.
                    words={words}
                    mark={mark && shifted(mark, row.index + cell.index)}
                  />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
