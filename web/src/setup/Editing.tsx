import { Merge, Pencil, RotateCcw, Scissors, Undo2 } from "lucide-react";
import { useId, useMemo, useState } from "react";
import { useSource } from "../api/queries";
import type { Change, Level, Outline, Unit, UnitText } from "../api/types";
import { useWords } from "../i18n";
import { unitOffsets } from "../text/blocks";
import { plain } from "../text/Rich";
import { Dialog } from "../ui/Dialog";
import { Failure, Pending } from "../ui/Notice";
import { matches, Search } from "../ui/Search";

const SHOWN = 100; // paragraphs at a time
const LONGEST_TITLE = 1000;

/** The outline on show, and the way to change it. The server makes each change and saves nothing. */
export type Editor = {
  outline: Outline;
  error: Error | null;
  change: (changes: Change[], then?: () => void) => void;
  undo?: () => void;
  clearError: () => void;
};

export const isEdited = ({ edits }: Outline) =>
  edits.title != null || edits.author != null || !!edits.chapters?.length;

/** The level at which the book is cut, and the ways back. */
export function EditBar({ editor }: { editor: Editor }) {
  const t = useWords();
  const { outline, change, undo } = editor;
  const offered = outline.levels.length > 1;
  if (!offered && !undo && !isEdited(outline)) return null;
  // A button that goes away hands the keyboard's focus to the list.
  const refocus = () => document.getElementById("chapter-list")?.focus({ preventScroll: true });
  return (
    <div className="edit-bar row">
      {offered && (
        <label className="row">
          {t.edit.level}
          <select
            value={outline.level ?? ""}
            onChange={({ target }) => change([{ action: "level", level: target.value as Level }])}
          >
            {!outline.level && <option value="">{t.edit.ownLevel}</option>}
            {outline.levels.map((level) => (
              <option key={level} value={level}>
                {t.edit.levels[level]}
              </option>
            ))}
          </select>
        </label>
      )}
      {undo && (
        <button
          type="button"
          className="quiet"
          onClick={({ currentTarget }) => {
            undo();
            setTimeout(() => currentTarget.isConnected || refocus());
          }}
        >
          <Undo2 /> {t.edit.undo}
        </button>
      )}
      {isEdited(outline) && (
        <button type="button" className="quiet" onClick={() => change([{ action: "reset" }], refocus)}>
          <RotateCcw /> {t.edit.reset}
        </button>
      )}
    </div>
  );
}

export function EditBook({ editor }: { editor: Editor }) {
  const t = useWords();
  const [open, setOpen] = useState(false);
  const { outline } = editor;
  const close = () => {
    setOpen(false);
    editor.clearError();
  };
  const save = (form: FormData) =>
    editor.change(
      [{ action: "describe", title: `${form.get("title")}`, author: `${form.get("author")}` }],
      close,
    );
  return (
    <>
      <button type="button" className="link" onClick={() => setOpen(true)}>
        <Pencil /> {t.edit.book}
      </button>
      {open && (
        <Dialog title={t.edit.book} onClose={close}>
          <form
            className="stack"
            onSubmit={(event) => {
              event.preventDefault();
              save(new FormData(event.currentTarget));
            }}
          >
            <label className="field">
              {t.edit.title}
              <input
                name="title"
                required
                dir="auto"
                maxLength={LONGEST_TITLE}
                defaultValue={outline.title}
              />
            </label>
            <label className="field">
              {t.edit.author}
              <input name="author" dir="auto" maxLength={LONGEST_TITLE} defaultValue={outline.author ?? ""} />
            </label>
            <Failure error={editor.error} />
            <Actions onCancel={close} />
          </form>
        </Dialog>
      )}
    </>
  );
}

function Actions({ onCancel }: { onCancel: () => void }) {
  const t = useWords();
  return (
    <div className="actions">
      <button type="button" onClick={onCancel}>
        {t.cancel}
      </button>
      <button type="submit" className="primary">
        {t.edit.apply}
      </button>
    </div>
  );
}

type ChapterProps = {
  job: string;
  editor: Editor;
  unit: Unit;
  /** After a change, `chapter` is the one that it gave. */
  onClose: (chapter?: number) => void;
};

/** Renames, includes, joins or splits one chapter. A join or a split also applies what was typed. */
export function EditChapter({ job, editor, unit, onClose }: ChapterProps) {
  const t = useWords();
  const { chapter } = unit;
  const [{ edits, chapters, language }] = useState(editor.outline);
  const [title, setTitle] = useState(unit.title);
  const [included, setIncluded] = useState(unit.included);
  const { data: source, error } = useSource(job, chapter, { edits });
  const previous = chapters[chapter - 1];
  const apply = (result: number, ...more: Change[]) => {
    const changes: Change[] = [];
    if (title !== unit.title) changes.push({ action: "rename", chapter, title });
    if (included !== unit.included) changes.push({ action: "include", chapter, included });
    if (!changes.length && !more.length) return onClose();
    editor.change([...changes, ...more], () => onClose(result));
  };
  return (
    <Dialog title={t.edit.chapter(plain(unit.title))} onClose={() => onClose()}>
      <div className="stack">
        <form
          className="stack"
          onSubmit={(event) => {
            event.preventDefault();
            apply(chapter);
          }}
        >
          <label className="field">
            {t.edit.title}
            <input
              required
              dir="auto"
              maxLength={LONGEST_TITLE}
              value={title}
              onChange={(event) => setTitle(event.target.value)}
            />
          </label>
          <label className="tick">
            <input type="checkbox" checked={!included} onChange={() => setIncluded(!included)} />
            {t.edit.leaveOut}
          </label>
          <Failure error={editor.error} />
          <Actions onCancel={() => onClose()} />
        </form>
        {previous && (
          <div className="edit-part">
            <button type="button" onClick={() => apply(chapter - 1, { action: "join", chapter })}>
              <Merge /> {t.edit.join(plain(previous.title))}
            </button>
          </div>
        )}
        {source ? (
          <Split
            source={source}
            language={language}
            onSplit={(at) => apply(chapter + 1, { action: "split", chapter, at })}
          />
        ) : (
          <Pending error={error} />
        )}
      </div>
    </Dialog>
  );
}

type SplitProps = { source: UnitText; language: string; onSplit: (at: number) => void };

function Split({ source, language, onSplit }: SplitProps) {
  const t = useWords();
  const heading = useId();
  const places = useMemo(() => {
    const toUnits = unitOffsets(source.text);
    const headings = new Set(source.sections.map(({ offset }) => offset));
    return source.paragraphs.slice(1).map((at, index) => ({
      at,
      isHeading: headings.has(at),
      text: source.text
        .slice(toUnits(at), toUnits(source.paragraphs[index + 2] ?? source.text.length))
        .trim(),
    }));
  }, [source]);
  const hasHeadings = places.some((place) => place.isHeading);
  const [onlyHeadings, setOnlyHeadings] = useState(hasHeadings);
  const [query, setQuery] = useState("");
  const [most, setMost] = useState(SHOWN);
  if (!places.length) return null;
  const found = places.filter(({ text, isHeading }) => (isHeading || !onlyHeadings) && matches(query, text));
  return (
    <section className="edit-part stack" aria-labelledby={heading}>
      <h3 id={heading}>{t.edit.split}</h3>
      <div className="row">
        <Search
          label={t.edit.find}
          value={query}
          onChange={(value) => {
            setQuery(value);
            setOnlyHeadings(false);
          }}
        />
        {hasHeadings && (
          <label className="tick">
            <input type="checkbox" checked={onlyHeadings} onChange={() => setOnlyHeadings(!onlyHeadings)} />
            {t.edit.onlyHeadings}
          </label>
        )}
      </div>
      {!found.length && <p className="faint">{t.nothingFound}</p>}
      <ul className="plain split-places">
        {found.slice(0, most).map(({ at, text, isHeading }) => (
          <li key={at}>
            <button type="button" className="quiet" onClick={() => onSplit(at)}>
              <Scissors />
              <span lang={language} dir="auto" className={isHeading ? "is-heading" : undefined}>
                {[...text.slice(0, 400)].slice(0, 160).join("")}
              </span>
            </button>
          </li>
        ))}
        {found.length > most && (
          <li>
            <button type="button" className="link" onClick={() => setMost(most + SHOWN)}>
              {t.edit.more}
            </button>
          </li>
        )}
      </ul>
    </section>
  );
}
