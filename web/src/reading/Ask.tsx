import { Trash2 } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useLocation } from "wouter";
import { ask, cancelQuestion, deleteConversation, isAsking, useConversations, useTalk } from "../api/talk";
import type { Conversation, Job, Turn } from "../api/types";
import { useWords } from "../i18n";
import { moment } from "../i18n/format";
import { Dialog } from "../ui/Dialog";
import { usePageState } from "../ui/hooks";
import { Failure, Notice, Pending, Spinner } from "../ui/Notice";
import { Answer } from "./Answer";
import { useReading } from "./reading";

/** The saved conversations, or the one whose id is `item`. */
export function Ask({ job, item }: { job: Job; item?: string }) {
  const t = useWords();
  const { base, revision, upTo } = useReading();
  const [, navigate] = useLocation();
  const { data: saved, error } = useConversations(job.job);
  const [question, setQuestion] = usePageState("question", "");
  const [offline, setOffline] = usePageState("offline", false);
  const form = useRef<HTMLFormElement>(null);

  // Even the question of a turn that drew on later chapters may give them away.
  const isSafe = ({ up_to }: Turn) => upTo === null || (up_to !== null && up_to <= upTo);
  const open = saved?.find(({ id }) => id === item);
  const turns = open?.turns.filter(isSafe) ?? [];
  const hidden = (open ? [open] : (saved ?? []))
    .flatMap((each) => each.turns)
    .filter((turn) => !isSafe(turn));
  const waiting = turns.some(({ state }) => state === "asking");

  const asking = useTalk(
    job.job,
    async (question: string) => {
      // A new question takes the place of one that failed.
      const failed = open && !isAsking(open) && open.turns.some(({ state }) => state === "failed");
      if (failed) await cancelQuestion(job.job, open.id);
      const remains = open && (!failed || open.turns.some(({ state }) => state === "answered"));
      return ask(job.job, revision, remains ? open.id : undefined, { question, offline, up_to: upTo });
    },
    ({ id }, asked) => {
      if (asked === question) setQuestion("");
      if (id !== item) navigate(`${base.slice(1)}/ask/${id}`, { replace: !!item, state: { offline } });
    },
  );
  const cancelling = useTalk(
    job.job,
    (turn: Turn) => cancelQuestion(job.job, turn.conversation),
    (_, turn) => question || setQuestion(turn.question),
  );

  const last = turns.at(-1);
  useEffect(() => {
    if (last) document.getElementById(`turn-${last.asked}`)?.scrollIntoView({ block: "nearest" });
  }, [last?.asked, last?.state]);
  useEffect(() => {
    if (waiting) form.current?.querySelector("input")?.focus({ preventScroll: true });
  }, [waiting]);

  return (
    <article>
      <header className="view-head">
        <h1>{t.views.ask}</h1>
        {item && (
          <div className="row">
            <a className="button" href={`${base}/ask`}>
              {t.ask.all}
            </a>
            {open && turns[0] && <Delete conversation={open} title={turns[0].question} />}
          </div>
        )}
      </header>
      {turns.map((turn) => (
        <section key={turn.asked} id={`turn-${turn.asked}`} className="exchange">
          <h2 dir="auto">{turn.question}</h2>
          <div aria-live="polite">
            {turn.state === "answered" && <Answer turn={turn} />}
            {turn.state === "asking" && (
              <p className="row faint">
                <Spinner /> {t.ask.thinking}
                <button type="button" disabled={cancelling.isPending} onClick={() => cancelling.mutate(turn)}>
                  {t.cancel}
                </button>
              </p>
            )}
            {turn.state === "failed" && (
              <Notice tone="bad" title={t.ask.failed}>
                <p>{turn.message && t.fromServer(turn.message)}</p>
                <div className="row">
                  <button
                    type="button"
                    disabled={asking.isPending}
                    onClick={() => asking.mutate(turn.question)}
                  >
                    {t.retry}
                  </button>
                </div>
              </Notice>
            )}
          </div>
        </section>
      ))}
      <form ref={form} className="ask" action={() => asking.mutate(question)}>
        <input
          aria-label={t.ask.question}
          placeholder={turns.length ? t.ask.followUp : t.ask.question}
          dir="auto"
          maxLength={500}
          value={question}
          onChange={(event) => setQuestion(event.target.value)}
        />
        <button
          type="submit"
          className="primary"
          disabled={!saved || asking.isPending || waiting || !question.trim()}
        >
          {t.ask.send}
        </button>
      </form>
      <p className="faint">{job.model && !offline ? t.ask.withModel(job.model) : t.ask.offline}</p>
      {job.model && (
        <label className="tick faint">
          <input type="checkbox" checked={offline} onChange={(event) => setOffline(event.target.checked)} />
          {t.ask.passagesOnly}
        </label>
      )}
      <Failure error={asking.error ?? cancelling.error} />
      {!saved && <Pending error={error} />}
      {saved && !open && (
        <Saved conversations={saved.map((each) => ({ ...each, turns: each.turns.filter(isSafe) }))} />
      )}
      {hidden.length > 0 && <p className="faint hidden-turns">{t.ask.hidden(hidden.length)}</p>}
    </article>
  );
}

function Saved({ conversations }: { conversations: Conversation[] }) {
  const t = useWords();
  const { base } = useReading();
  if (!conversations.some(({ turns }) => turns.length)) return null;
  return (
    <section aria-label={t.ask.saved}>
      <h2 className="label">{t.ask.saved}</h2>
      <ul className="conversations plain">
        {conversations.map((each) => {
          const [first] = each.turns;
          return (
            first && (
              <li key={each.id}>
                <a href={`${base}/ask/${each.id}`}>
                  <span dir="auto">{first.question}</span>
                  <small>
                    {isAsking(each) ? (
                      <>
                        <Spinner /> {t.ask.thinking}
                      </>
                    ) : (
                      `${t.ask.questions(each.turns.length)} · ${moment(t, each.updated)}`
                    )}
                  </small>
                </a>
                <Delete conversation={each} title={first.question} />
              </li>
            )
          );
        })}
      </ul>
    </section>
  );
}

function Delete({ conversation, title }: { conversation: Conversation; title: string }) {
  const t = useWords();
  const { job, base } = useReading();
  const [asked, setAsked] = useState(false);
  const deleting = useTalk(job, async (id: string) => {
    await deleteConversation(job, id);
    location.replace(`${base}/ask`);
  });
  return (
    <>
      <button
        type="button"
        className="icon"
        aria-label={t.library.remove(title)}
        onClick={() => setAsked(true)}
      >
        <Trash2 />
      </button>
      {asked && (
        <Dialog title={t.ask.removeTitle} onClose={() => setAsked(false)}>
          <div className="stack">
            <p>{t.ask.removeHelp(title)}</p>
            <Failure error={deleting.error} />
            <div className="actions">
              <button type="button" onClick={() => setAsked(false)}>
                {t.cancel}
              </button>
              <button
                type="button"
                className="primary danger"
                disabled={deleting.isPending}
                onClick={() => deleting.mutate(conversation.id)}
              >
                {t.library.removeNow}
              </button>
            </div>
          </div>
        </Dialog>
      )}
    </>
  );
}
