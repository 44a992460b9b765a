import { useCallback, useEffect, useState } from "react";
import { useEditOutline, useOutline } from "../api/queries";
import type { Draft, Job, Outline, Unit, Writer } from "../api/types";
import { sameModel, useServerInfo } from "../app/server";
import { SourceOf } from "../book/SourcePanel";
import { useWords } from "../i18n";
import type { Words } from "../i18n/en";
import { languageName } from "../i18n/format";
import { Cover } from "../ui/Cover";
import { usePageState, useTitle } from "../ui/hooks";
import { Failure, Message, Notice, Pending } from "../ui/Notice";
import type { Difference } from "./Changes";
import { ChapterPicker, type Chosen, chaptersOption } from "./ChapterPicker";
import { EditBar, EditBook, EditChapter, type Editor } from "./Editing";
import { Order } from "./Order";

type Props = { job: Job; move: boolean };

/** The page before a run: for a new book, and for another version. `move` suggests the server's model. */
export function Setup({ job, move }: Props) {
  // There is a draft for each edit, so that it can be undone. A reload keeps them, and a start saves the last.
  const [drafts, setDrafts] = usePageState<Draft[]>("drafts", []);
  const saved = useOutline(job.job);
  const shown = useOutline(job.job, drafts.at(-1));
  useTitle(job.title);
  return (
    <main className="page setup" tabIndex={-1}>
      <div className="plan">
        {saved.data && shown.data ? (
          <Plan
            job={job}
            move={move}
            saved={saved.data}
            outline={shown.data}
            stale={shown.isPlaceholderData}
            drafts={drafts}
            setDrafts={setDrafts}
          />
        ) : (
          <>
            <Head job={job} />
            <Pending error={saved.error ?? shown.error} />
          </>
        )}
      </div>
    </main>
  );
}

function Head({ job, editor }: { job: Job; editor?: Editor }) {
  const t = useWords();
  const { title, author } = editor?.outline ?? job;
  return (
    <header className="setup-head">
      <Cover title={title} author={author} job={job} />
      <div>
        {job.status !== "new" && (
          <p className="kicker">
            <a href={`#/books/${job.job}/versions`}>{t.views.versions}</a> · {t.versions.another}
          </p>
        )}
        <h1 lang={job.language}>{title}</h1>
        {author && <p className="author">{author}</p>}
        <p className="faint">
          {job.file_name} · {languageName(t, job.language)}
        </p>
        {editor && <EditBook editor={editor} />}
      </div>
    </header>
  );
}

type PlanProps = Props & {
  saved: Outline;
  outline: Outline;
  /** The outline on show is not yet the last draft's. */
  stale: boolean;
  drafts: Draft[];
  setDrafts: (drafts: Draft[]) => void;
};

function Plan({ job, move, saved, outline, stale, drafts, setDrafts }: PlanProps) {
  const t = useWords();
  const server = useServerInfo();
  const { chapters: units, warnings, edits } = outline;
  const [chosen, setChosen] = useChosen(outline);
  const isNew = job.status === "new";
  // A book stays with the model that read it, or offline, until someone chooses otherwise.
  const offered = server.model && (move || sameModel(job, server) || (isNew && !job.model));
  const writer: Writer = offered ? "current" : job.model ? "saved" : "offline";
  const untouched = units.every((unit) => unit.chosen === chosen.has(unit));
  const choice = untouched ? outline.choice : chaptersOption(units, chosen);

  const editing = useEditOutline(job.job);
  const busy = stale || editing.isPending;
  const editor: Editor = {
    outline,
    error: editing.error,
    clearError: editing.reset,
    undo: drafts.length ? () => setDrafts(drafts.slice(0, -1)) : undefined,
    change: (changes, then) => {
      if (busy) return; // The indexes in a change count in the outline on show.
      const onSuccess = (draft: Draft) => {
        setDrafts([...drafts, draft]);
        then?.();
      };
      editing.mutate({ edits, chapters: choice || null, changes }, { onSuccess });
    },
  };
  const [opened, setOpened] = useState<Unit>();
  const [changed, setChanged] = useState<{ chapter: number }>();
  useEffect(() => {
    if (!changed || stale) return;
    document.getElementById(`edit-${changed.chapter}`)?.focus();
    setChanged(undefined);
  }, [changed, stale]);

  return (
    <>
      <Head job={job} editor={editor} />
      <div className="stack">
        {warnings.length > 0 && (
          <Notice tone="warn">
            {warnings.map((warning) => (
              <p key={warning}>
                <Message text={warning} />
              </p>
            ))}
            {outline.chapters_in_doubt && (
              <p className="faint">{edits.chapters?.length ? t.edit.aboutFound : t.edit.hint}</p>
            )}
          </Notice>
        )}
        <SourceOf edits={edits}>
          <ChapterPicker units={units} chosen={chosen} onChange={setChosen} onEdit={setOpened}>
            <EditBar editor={editor} />
          </ChapterPicker>
        </SourceOf>
        {opened ? (
          <EditChapter
            job={job.job}
            editor={editor}
            unit={opened}
            onClose={(chapter) => {
              setOpened(undefined);
              editing.reset();
              if (chapter !== undefined) setChanged({ chapter });
            }}
          />
        ) : (
          <Failure error={editing.error} />
        )}
        {drafts.length > 0 && <p className="faint">{t.edit.unsaved}</p>}
      </div>
      <section className="card stack order">
        <h2>{t.setup.choices}</h2>
        <Order
          job={job}
          writer={writer}
          chapters={untouched && !drafts.length ? undefined : choice}
          edits={drafts.length ? edits : undefined}
          edited={differences(t, saved, outline)}
          action={isNew ? t.setup.start : t.versions.make}
          onStarted={() => {
            setDrafts([]);
            location.replace(`#/books/${job.job}`);
          }}
        />
      </section>
    </>
  );
}

/** The ticks. After an edit they start from the new outline's, which the server has carried over. */
function useChosen({ chapters: units, edits, choice }: Outline) {
  const outline = JSON.stringify([edits, choice]);
  const [ticks, setTicks] = usePageState<{ outline: string; chapters: number[] } | null>("ticks", null);
  const current = useCallback(
    (state: typeof ticks): Chosen => {
      const own = state?.outline === outline && new Set(state.chapters);
      return new Set(units.filter((unit) => (own ? own.has(unit.chapter) : unit.chosen)));
    },
    [units, outline],
  );
  const change = useCallback(
    (update: (chosen: Chosen) => Chosen) =>
      setTicks((state) => ({ outline, chapters: [...update(current(state))].map((unit) => unit.chapter) })),
    [outline, current, setTicks],
  );
  return [current(ticks), change] as const;
}

function differences(t: Words, before: Outline, after: Outline): Difference[] {
  const cut = ({ chapters, edits }: Outline) =>
    t.edit.cut(chapters.filter((unit) => unit.included).length, !!edits.chapters?.length);
  const found: Difference[] = [];
  if (before.title !== after.title) found.push([t.edit.title, before.title, after.title]);
  if (before.author !== after.author) {
    found.push([t.edit.author, before.author ?? t.estimate.noFocus, after.author ?? t.estimate.noFocus]);
  }
  if (JSON.stringify(before.edits.chapters) !== JSON.stringify(after.edits.chapters)) {
    found.push([t.edit.levels.chapters, cut(before), cut(after)]);
  }
  return found;
}
