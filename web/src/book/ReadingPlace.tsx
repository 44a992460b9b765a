import { Bookmark } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useContents, usePlace, useSetPlace } from "../api/talk";
import type { Unit } from "../api/types";
import { useWords } from "../i18n";
import { plain } from "../text/Rich";
import { Dialog } from "../ui/Dialog";
import { Failure, Notice, Pending } from "../ui/Notice";

type Props = { job: string; revision?: string; children: ReactNode };

const titleOf = ({ part, title }: Unit) => plain([part, title].filter(Boolean).join(" · "));

/** Sets, moves and lifts the reader's place. `children` show while one is set. */
export function ReadingPlace({ job, revision, children }: Props) {
  const t = useWords();
  const [choosing, setChoosing] = useState(false);
  const { data: upTo = null, error } = usePlace(job, revision);
  const contents = useContents(job, revision, choosing || upTo !== null);
  const moving = useSetPlace(job, revision);
  const units = contents.data?.chapters.filter(
    (unit) => unit.included || unit.chosen || unit.chapter === upTo,
  );
  const here = units?.find((unit) => unit.chapter === upTo);
  const next = here && units?.find((unit) => unit.chapter > here.chapter);
  const move = (chapter: number | null) => moving.mutate(chapter, { onSuccess: () => setChoosing(false) });
  return (
    <section className={upTo === null ? "place" : "place is-set"} aria-label={t.place.title}>
      <button type="button" className="quiet" aria-haspopup="dialog" onClick={() => setChoosing(true)}>
        <Bookmark />
        <span>{upTo === null ? t.place.set : t.place.at(here ? titleOf(here) : "…")}</span>
      </button>
      {(upTo !== null || error) && (
        <p className="row faint">
          {next && (
            <button type="button" className="link" onClick={() => move(next.chapter)}>
              {t.place.next}
            </button>
          )}
          <button type="button" className="link" onClick={() => move(null)}>
            {t.place.lift}
          </button>
          {children}
        </p>
      )}
      {!choosing && <Failure error={moving.error} />}
      {choosing && (
        <Dialog title={t.place.title} onClose={() => setChoosing(false)}>
          {units ? <Choice units={units} upTo={upTo} onChoose={move} /> : <Pending error={contents.error} />}
          <Failure error={moving.error} />
        </Dialog>
      )}
    </section>
  );
}

type ChoiceProps = { units: Unit[]; upTo: number | null; onChoose: (chapter: number) => void };

function Choice({ units, upTo, onChoose }: ChoiceProps) {
  const t = useWords();
  const [chapter, setChapter] = useState(upTo ?? units[0]?.chapter ?? 0);
  const [allTitles, setAllTitles] = useState(upTo === null); // A title can give the plot away.
  return (
    <form className="stack" action={() => onChoose(chapter)}>
      <p>{t.place.help}</p>
      <label className="field">
        {t.place.last}
        <select value={chapter} onChange={(event) => setChapter(Number(event.target.value))}>
          {units.map((unit) => (
            <option key={unit.chapter} value={unit.chapter}>
              {allTitles || unit.chapter <= (upTo ?? -1)
                ? `${unit.number}. ${titleOf(unit)}`
                : t.place.chapter(unit.number)}
            </option>
          ))}
        </select>
      </label>
      <label className="tick">
        <input type="checkbox" checked={allTitles} onChange={(event) => setAllTitles(event.target.checked)} />
        {t.place.titles}
      </label>
      <div className="actions">
        <button type="submit" className="primary">
          {t.place.save}
        </button>
      </div>
    </form>
  );
}

type SpoilerProps = { job: string; title: string; as: "main" | "article"; children: ReactNode };

/** Holds back a page about the whole book while the reader has a place. */
export function Spoiler({ job, title, as: Tag, children }: SpoilerProps) {
  const { data: upTo, isPending } = usePlace(job);
  const [wanted, setWanted] = useState(false);
  if (wanted || upTo === null) return children;
  if (isPending) return <Pending error={null} />;
  return (
    <Tag className={Tag === "main" ? "page narrow stack" : "stack"}>
      <h1>{title}</h1>
      <SpoilerWarning onShow={() => setWanted(true)} />
    </Tag>
  );
}

export function SpoilerWarning({ onShow }: { onShow: () => void }) {
  const t = useWords();
  return (
    <Notice tone="warn" title={t.place.spoiler}>
      <div className="row">
        <button type="button" onClick={onShow}>
          {t.place.anyway}
        </button>
      </div>
    </Notice>
  );
}
