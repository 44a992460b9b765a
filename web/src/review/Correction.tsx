import { Pencil } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { refusedAs } from "../api/client";
import { useCorrect, useEditableText } from "../api/queries";
import { useWords } from "../i18n";
import { useReading } from "../reading/reading";
import { Rich } from "../text/Rich";
import { Dialog } from "../ui/Dialog";
import { Failure, Notice, Pending, Spinner } from "../ui/Notice";
import { useDraft, useLeaveGuard } from "./draft";
import { useReviewer } from "./reviewer";

/** Offers a reviewer to rewrite a part: "summary", or a chapter's index. */
export function Correction({ part }: { part: string }) {
  const t = useWords();
  const { correctable } = useReading();
  const [editing, setEditing] = useState(false);
  return (
    <>
      {correctable && (
        <button type="button" className="correct" onClick={() => setEditing(true)}>
          <Pencil /> {t.review.correct}
        </button>
      )}
      {editing && <Editor part={part} onClose={() => setEditing(false)} />}
    </>
  );
}

/** `revision` is the one that the edit began from. */
type Edit = { text: string; revision: string };

function Editor({ part, onClose }: { part: string; onClose: () => void }) {
  const t = useWords();
  // Someone else may move the job on meanwhile, and the editor stays with the report that it was opened on.
  const [{ job, report, revision }] = useState(useReading());
  const [address, navigate] = useLocation();
  const [name] = useReviewer();
  const { data: saved, error, refetch } = useEditableText(job, part, revision);
  const [edit, setEdit] = useDraft<Edit>(`${job}.${report.language}.${report.style}.${part}`);
  const [restored] = useState(edit !== null);
  const [asking, setAsking] = useState(false);
  const text = edit?.text ?? saved?.text ?? "";
  const changed = text.trim() !== (saved?.text ?? "").trim();
  const close = () => {
    setEdit(null);
    onClose();
  };
  const leave = () => (changed ? setAsking(true) : close());
  const save = useCorrect(job, part, () => {
    // The corrected text is the job's current version.
    if (address.includes("/v/")) navigate(address.replace(/\/v\/\w+/, ""), { replace: true });
    close();
  });
  const conflict = refusedAs(save.error, "decided");
  useLeaveGuard(edit !== null, leave);

  const submit = () => {
    // After a conflict the newer text is on show, so saving again replaces it knowingly.
    const from = conflict ? saved : edit;
    const body = { text, revision: from?.revision, by: name.trim() || null };
    save.mutate(body, { onError: (failure) => refusedAs(failure, "decided") && refetch() });
  };

  return (
    <Dialog title={t.review.correct} onClose={leave} guarded={changed} onEscape={leave}>
      {saved || edit ? (
        <form className="stack correction" action={submit}>
          {restored && <p className="faint">{t.review.restored}</p>}
          <textarea
            aria-label={t.review.text}
            lang={report.language}
            dir="auto"
            value={text}
            readOnly={save.isPending}
            onChange={({ target }) =>
              setEdit({ text: target.value, revision: (edit ?? saved)?.revision ?? revision })
            }
          />
          <p className="faint">
            <Rich text={part === "summary" ? t.review.summaryHelp : t.review.chapterHelp} />
          </p>
          {conflict ? (
            <Notice tone="bad" title={t.review.conflict}>
              <blockquote className="newer" lang={report.language} dir="auto">
                {saved?.text}
              </blockquote>
            </Notice>
          ) : (
            <Failure error={save.error} />
          )}
          {save.isPending && save.failureCount > 0 && (
            <p role="status">
              <Spinner /> {t.review.queued}
            </p>
          )}
          {asking ? (
            <div key="question" className="actions">
              <strong role="alert">{t.review.discardQuestion}</strong>
              <button type="button" ref={focus} onClick={() => setAsking(false)}>
                {t.review.keepEditing}
              </button>
              <button type="button" className="primary danger" onClick={close}>
                {t.review.discard}
              </button>
            </div>
          ) : (
            <div className="actions">
              <button type="button" onClick={leave}>
                {t.cancel}
              </button>
              <button type="submit" className="primary" disabled={!changed || save.isPending}>
                {conflict ? t.review.saveMine : t.review.save}
              </button>
            </div>
          )}
        </form>
      ) : (
        <Pending error={error} />
      )}
    </Dialog>
  );
}

const focus = (element: HTMLElement | null) => element?.focus();
