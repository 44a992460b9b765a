import { skipToken, useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { answer, api } from "../api/client";
import { queries } from "../api/queries";
import type { Job, Reply } from "../api/types";
import { useWords } from "../i18n";
import { Paragraphs } from "../text/Rich";
import { Failure, Spinner } from "../ui/Notice";
import { Quotation } from "./Evidence";
import { useReading } from "./reading";

export function Ask({ job }: { job: Job }) {
  const t = useWords();
  const { revision } = useReading();
  const [question, setQuestion] = useState("");
  // Kept in the cache, so that the answers are still there after a look at another view.
  const queryKey = ["replies", job.job, revision];
  const replies = useQuery<Reply[]>({ queryKey, queryFn: skipToken, gcTime: Infinity }).data ?? [];
  const model = job.status === "running" ? null : job.model; // a job has one spender at a time
  const asking = useMutation({
    mutationFn: () =>
      answer(
        api.POST("/api/jobs/{job}/ask", {
          params: { path: { job: job.job }, query: { revision } },
          body: { question, offline: !model },
        }),
      ),
    onSuccess: (reply) => {
      queries.setQueryData(queryKey, [reply, ...replies]);
      setQuestion("");
    },
  });
  return (
    <article>
      <header className="view-head">
        <h1>{t.views.ask}</h1>
      </header>
      <form className="ask" action={() => asking.mutate()}>
        <input
          aria-label={t.ask.question}
          placeholder={t.ask.question}
          maxLength={500}
          value={question}
          readOnly={asking.isPending}
          onChange={(event) => setQuestion(event.target.value)}
        />
        <button type="submit" className="primary" disabled={asking.isPending || !question.trim()}>
          {t.ask.send}
        </button>
      </form>
      <p className="faint">{model ? t.ask.withModel(model) : t.ask.offline}</p>
      <Failure error={asking.error} />
      <div aria-live="polite">
        {asking.isPending && (
          <p className="exchange faint">
            <Spinner /> {t.ask.thinking}
          </p>
        )}
        {replies.map((reply, index) => (
          <section key={replies.length - index} className="exchange">
            <h2 dir="auto">{reply.question}</h2>
            <div className="prose">
              {reply.answer && <Paragraphs text={reply.answer} />}
              {!reply.evidence.length && (
                <p className="faint">{reply.answer ? t.reading.noQuote : t.ask.silent}</p>
              )}
              {reply.evidence.map((span) => (
                <Quotation key={`${span.chapter}:${span.start}`} span={span} />
              ))}
            </div>
          </section>
        ))}
      </div>
    </article>
  );
}
