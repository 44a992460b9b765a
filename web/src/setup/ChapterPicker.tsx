import { Eye, Pencil } from "lucide-react";
import { Fragment, memo, type ReactNode, use, useCallback, useId } from "react";
import type { Unit } from "../api/types";
import { OpenSource } from "../book/SourcePanel";
import { useWords } from "../i18n";
import { compact } from "../i18n/format";
import { byPart } from "../reading/names";
import { plain } from "../text/Rich";

export type Chosen = ReadonlySet<Unit>;
type Props = {
  units: Unit[];
  chosen: Chosen;
  onChange: (update: (chosen: Chosen) => Chosen) => void;
  onEdit: (unit: Unit) => void;
  children: ReactNode;
};

/** The `chapters` option for a choice: null for the suggested one, and else ranges such as "1-3,7". */
export function chaptersOption(units: Unit[], chosen: Chosen): string | null {
  if (units.every((unit) => unit.included === chosen.has(unit))) return null;
  const numbers = new Set([...chosen].map((unit) => unit.number));
  const firsts = [...numbers].filter((number) => !numbers.has(number - 1)).sort((a, b) => a - b);
  const ranges = firsts.map((first) => {
    let last = first;
    while (numbers.has(last + 1)) last++;
    return last === first ? `${first}` : `${first}-${last}`;
  });
  return ranges.join(",");
}

export function ChapterPicker({ units, chosen, onChange, onEdit, children }: Props) {
  const t = useWords();
  const heading = useId();
  const tick = useCallback(
    (some: Unit[], wanted: boolean) =>
      onChange(
        (before) => new Set(units.filter((unit) => (some.includes(unit) ? wanted : before.has(unit)))),
      ),
    [units, onChange],
  );
  const presets = { usual: units.filter((unit) => unit.included), all: units, none: [] };
  return (
    <section id="chapter-list" tabIndex={-1} className="card outline" aria-labelledby={heading}>
      <header className="row">
        <div>
          <h2 id={heading}>{t.setup.contents}</h2>
          <p className="faint" aria-live="polite">
            {t.setup.chosen(chosen.size, units.length)}
          </p>
        </div>
        <div className="row">
          {(["usual", "all", "none"] as const).map((name) => (
            <button
              key={name}
              type="button"
              className="quiet"
              onClick={() => onChange(() => new Set(presets[name]))}
            >
              {t.setup[name]}
            </button>
          ))}
        </div>
      </header>
      {children}
      <div className="units">
        {byPart(units).map(([part, group], index) => {
          const ticked = group.filter((unit) => chosen.has(unit)).length;
          return (
            <Fragment key={index}>
              {part && (
                <div className="unit whole-part">
                  <label className="tick">
                    <input
                      type="checkbox"
                      checked={ticked > 0}
                      ref={(box) => {
                        if (box) box.indeterminate = ticked > 0 && ticked < group.length;
                      }}
                      onChange={() => tick(group, ticked < group.length)}
                    />
                    <span>{plain(part)}</span>
                  </label>
                </div>
              )}
              {group.map((unit) => (
                <Line key={unit.chapter} unit={unit} ticked={chosen.has(unit)} tick={tick} onEdit={onEdit} />
              ))}
            </Fragment>
          );
        })}
      </div>
    </section>
  );
}

type LineProps = {
  unit: Unit;
  ticked: boolean;
  tick: (units: Unit[], wanted: boolean) => void;
  onEdit: Props["onEdit"];
};

const Line = memo(function Line({ unit, ticked, tick, onEdit }: LineProps) {
  const t = useWords();
  const open = use(OpenSource);
  const title = plain(unit.title);
  return (
    <div className={unit.part ? "unit of-part" : "unit"}>
      <label className="tick">
        <input type="checkbox" checked={ticked} onChange={() => tick([unit], !ticked)} />
        <span>{title}</span>
      </label>
      <small>
        {unit.reason ? (t.setup.reasons[unit.reason] ?? unit.reason) : t.tokens(compact(t, unit.tokens))}
      </small>
      <button
        type="button"
        className="icon"
        aria-label={t.setup.preview(title)}
        title={unit.preview}
        onClick={() => open({ chapter: unit.chapter })}
      >
        <Eye />
      </button>
      <button
        id={`edit-${unit.chapter}`}
        type="button"
        className="icon"
        aria-label={t.edit.chapter(title)}
        title={t.edit.actions}
        onClick={() => onEdit(unit)}
      >
        <Pencil />
      </button>
    </div>
  );
});
