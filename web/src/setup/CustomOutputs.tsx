import { Plus, Trash2 } from "lucide-react";
import type { Options } from "../api/types";
import { useWords } from "../i18n";

const MOST = 10; // as on the server

type Row = { name: string; instruction: string };

export const rowsOf = (custom: Options["custom"]): Row[] =>
  Object.entries(custom).map(([name, instruction]) => ({ name, instruction }));

/** Null if a row is half filled in, or repeats a name. Blank rows are left out. */
export function customOption(rows: Row[]): Options["custom"] | null {
  const pairs = rows
    .map(({ name, instruction }) => [name.trim(), instruction.trim()])
    .filter((pair) => pair.some(Boolean));
  const custom = Object.fromEntries(pairs);
  return pairs.flat().every(Boolean) && Object.keys(custom).length === pairs.length ? custom : null;
}

export function CustomOutputs({ rows, onChange }: { rows: Row[]; onChange: (rows: Row[]) => void }) {
  const t = useWords();
  return (
    <fieldset>
      <legend className={rows.length ? undefined : "unseen"}>{t.custom.title}</legend>
      {rows.map((row, index) => (
        <div key={index} className="custom-output">
          <label className="field">
            {t.custom.name}
            <input
              maxLength={80}
              placeholder={t.custom.nameHint}
              value={row.name}
              onChange={({ target }) => onChange(rows.with(index, { ...row, name: target.value }))}
            />
          </label>
          <button
            type="button"
            className="icon"
            aria-label={t.custom.remove}
            onClick={() => onChange(rows.toSpliced(index, 1))}
          >
            <Trash2 />
          </button>
          <label className="field">
            {t.custom.instruction}
            <textarea
              maxLength={1000}
              placeholder={t.custom.instructionHint}
              value={row.instruction}
              onChange={({ target }) => onChange(rows.with(index, { ...row, instruction: target.value }))}
            />
          </label>
        </div>
      ))}
      {rows.length < MOST && (
        <button type="button" onClick={() => onChange([...rows, { name: "", instruction: "" }])}>
          <Plus /> {t.custom.add}
        </button>
      )}
    </fieldset>
  );
}
