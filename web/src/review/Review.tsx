import { Check } from "lucide-react";
import { useState } from "react";
import { answer, api, onJob, refusedAs } from "../api/client";
import { useChange } from "../api/queries";
import type { Job, Ticket } from "../api/types";
import { Effect } from "../book/Posts";
import { useWords } from "../i18n";
import { languageName, moment } from "../i18n/format";
import { Dialog } from "../ui/Dialog";
import { Failure, Notice } from "../ui/Notice";
import { Due } from "./Due";
import { useDraft } from "./draft";
import { useReviewer } from "./reviewer";
import { ticketAddress, ticketsOf } from "./tickets";

type Action = "approve" | "reject" | "reassign" | "reopen";

type Props = {
  job: Job;
  /** The ticket of the version on show, if it has one. */
  ticket?: Ticket;
  /** All of that version's report is on show. */
  decidable: boolean;
};

export function Review({ job, ticket, decidable }: Props) {
  const t = useWords();
  // The ticket is kept with the action, so that a decision can never land on a later text.
  const [asked, setAsked] = useState<{ action: Action; ticket: Ticket }>();
  const running = job.status === "running";
  const others = ticketsOf(job).filter((each) => each !== ticket && (!each.decision || each.pending));
  const buttons = (...actions: Action[]) =>
    ticket && (
      <div className="row">
        {actions.map((action) => (
          <button
            key={action}
            type="button"
            className={action === "approve" ? "primary" : undefined}
            onClick={() => setAsked({ action, ticket })}
          >
            {action === "approve" && <Check />} {t.review[action]}
          </button>
        ))}
      </div>
    );
  return (
    <>
      {ticket?.decision && (
        <Notice tone={ticket.decision.approved && !ticket.pending ? "good" : "warn"}>
          <Verdict decision={ticket.decision} />
          {ticket.pending && <p>{t.review.pending}</p>}
          {!running && buttons(ticket.pending ? "approve" : "reopen")}
        </Notice>
      )}
      {ticket && !ticket.decision && decidable && (
        <Notice tone="warn" title={`${t.review.waiting} · ${languageName(t, ticket.language)}`}>
          <p>{running ? t.review.afterRun : t.review.help}</p>
          {ticket.earlier && <Verdict decision={ticket.earlier} earlier />}
          {ticket.replaces_book && <p className="warning">{t.posts.replacesBook(ticket.replaces_book)}</p>}
          <Due ticket={ticket} />
          {running ? buttons("reassign") : buttons("approve", "reject", "reassign")}
        </Notice>
      )}
      {others.map((other) => (
        <Notice key={other.id} tone="busy">
          <p>
            {(other.pending ? t.review.otherPending : t.review.otherWaits)(languageName(t, other.language))}{" "}
            <a href={ticketAddress(other)}>{t.review.openOther}</a>
          </p>
        </Notice>
      ))}
      {asked && <Confirmation {...asked} onClose={() => setAsked(undefined)} />}
    </>
  );
}

function Verdict({ decision, earlier }: { decision: NonNullable<Ticket["decision"]>; earlier?: boolean }) {
  const t = useWords();
  const { approved, by, at, reason } = decision;
  const verdict = approved ? t.review.approved(by) : t.review.rejected(by);
  return (
    <>
      <p>
        {earlier ? t.review.earlier(verdict) : <strong>{verdict}</strong>}{" "}
        <span className="faint">{moment(t, at)}</span>
      </p>
      {reason && <p dir="auto">{reason}</p>}
    </>
  );
}

function Confirmation({ action, ticket, onClose }: { action: Action; ticket: Ticket; onClose: () => void }) {
  const t = useWords();
  const [name, setName] = useReviewer();
  // A reason outlasts the dialog, so it is there again if the report has changed and must be read anew.
  const [draft, setDraft] = useDraft<string>(`${ticket.job}.${ticket.language}.${action}`);
  const text = draft ?? "";
  const send = useChange(
    () => {
      const job = onJob(ticket.job);
      if (action === "reassign") {
        const body = { ticket: ticket.id, assignee: text };
        return answer(api.POST("/api/jobs/{job}/reassign", { ...job, body }));
      }
      const body = { ticket: ticket.id, by: name.trim() || null };
      if (action === "reopen") return answer(api.POST("/api/jobs/{job}/reopen", { ...job, body }));
      const reason = text.trim() || null;
      return answer(api.POST(`/api/jobs/{job}/${action}`, { ...job, body: { ...body, reason } }));
    },
    () => {
      setDraft(null);
      onClose();
    },
  );
  const publishes = action === "approve" && ticket.target;
  const label = publishes ? t.review.approveAndPublish : t.review[action];
  const nameless = action === "reassign" && !text.trim();
  const title = `${t.review[action]} · ${ticket.title} · ${languageName(t, ticket.language)}`;
  return (
    <Dialog title={title} onClose={onClose}>
      <form className="stack" action={() => send.mutate()}>
        {publishes && <Effect ticket={ticket} />}
        {action === "approve" && ticket.gaps > 0 && <p className="warning">{t.reading.gaps(ticket.gaps)}</p>}
        {action === "reopen" && <p>{t.review.reopenHelp}</p>}
        {action !== "reassign" && (
          <label className="field">
            {t.review.name}
            <input maxLength={200} value={name} onChange={(event) => setName(event.target.value)} />
          </label>
        )}
        {(action === "reject" || action === "reassign") && (
          <label className="field">
            {action === "reject" ? t.review.reason : t.review.assignee}
            <input
              required={action === "reassign"}
              maxLength={action === "reject" ? 2000 : 200}
              value={text}
              onChange={(event) => setDraft(event.target.value)}
            />
          </label>
        )}
        {refusedAs(send.error, "decided") ? (
          <Notice tone="bad" title={t.review.stale} />
        ) : (
          <Failure error={send.error} />
        )}
        <div className="actions">
          <button type="button" onClick={onClose}>
            {t.cancel}
          </button>
          <button
            type="submit"
            className={action === "reject" ? "primary danger" : "primary"}
            disabled={send.isPending || nameless}
          >
            {label}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
