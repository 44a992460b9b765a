import { BookText, CircleStop } from "lucide-react";
import { useEffect } from "react";
import { answer, api } from "../api/client";
import { useChange } from "../api/queries";
import type { Job } from "../api/types";
import { useWords } from "../i18n";
import { cost, dollars, duration } from "../i18n/format";
import { Failure, Message, Notice, Spinner } from "../ui/Notice";
import { EventLog } from "./EventLog";
import { Pipeline } from "./Pipeline";
import { SoFar } from "./SoFar";

export function Progress({ job }: { job: Job }) {
  const t = useWords();
  const running = job.status === "running";
  const readable = !running && job.downloads.length > 0;
  const cancel = useCancel(job, false);
  const cancelling = running && (cancel.isPending || job.cancelling);
  const read = job.steps.find((step) => step.name === "read");
  const figures = [
    [t.run.percent, `${Math.floor(job.progress * 100)}%`],
    [t.run.read, !!read?.total && !readable && t.run.passages(read.done, read.total)],
    [t.run.left, running && !cancelling && (job.seconds_left === null ? "…" : duration(t, job.seconds_left))],
    [t.run.spent, (job.model || job.usage.calls > 0) && cost(t, job.usage)],
    [t.run.reused, job.reused.calls > 0 && cost(t, job.reused)],
  ] as const;
  return (
    <article className="stack run">
      <header className="view-head tight">
        <div>
          <p className="kicker">
            {job.queued ? t.run.queued : job.publishing ? t.posts.publishing : t.states[job.status]}
          </p>
          <h1 lang={job.language}>{job.title}</h1>
        </div>
        {running && (
          <button type="button" disabled={cancelling} onClick={() => cancel.mutate()}>
            {cancelling ? <Spinner /> : <CircleStop />} {cancelling ? t.run.cancelling : t.run.cancel}
          </button>
        )}
        {readable && (
          <a className="button primary" href={`#/books/${job.job}`}>
            <BookText /> {t.run.open}
          </a>
        )}
      </header>
      <Failure error={cancel.error} />
      {cancelling && job.in_flight > 0 && <CallsInFlight job={job} />}
      <progress aria-label={t.views.progress} value={job.progress} />
      <dl className="figures">
        {figures.map(
          ([name, value]) =>
            value && (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{value}</dd>
              </div>
            ),
        )}
      </dl>
      <Pipeline job={job} />
      <div className="faint">
        {running && job.message && (
          <p className="warning">
            <Message text={job.message} />
          </p>
        )}
        {running && !cancelling && <p>{t.run.keepsGoing}</p>}
        {job.usage.assumed_micros > 0 && <p>{t.run.assumed(dollars(job.usage.assumed_micros))}</p>}
        {job.uncertain.calls > 0 && <p>{t.run.uncertain(job.uncertain.calls, cost(t, job.uncertain))}</p>}
        {job.damaged_cost_records.length > 0 && (
          <p className="warning">{t.run.damagedCosts(job.damaged_cost_records.length)}</p>
        )}
      </div>
      <EventLog events={job.events} />
      <SoFar job={job} wanted={!readable} />
    </article>
  );
}

/** A request to cancel, which is forgotten when the run ends. `now` drops the calls in flight. */
function useCancel({ job, status }: Job, now: boolean) {
  const cancel = useChange(() =>
    answer(api.POST("/api/jobs/{job}/cancel", { params: { path: { job }, query: { now } } })),
  );
  const { reset, isSuccess } = cancel;
  useEffect(() => {
    if (isSuccess && status !== "running") reset();
  }, [isSuccess, status, reset]);
  return cancel;
}

/** A cancelled run waits for these calls however long they take, unless the user drops them. */
function CallsInFlight({ job }: { job: Job }) {
  const t = useWords();
  const drop = useCancel(job, true);
  return (
    <Notice tone="busy" title={t.run.inFlight(job.in_flight)}>
      <p>{t.run.dropHelp}</p>
      <div className="row">
        <button type="button" disabled={drop.isPending || drop.isSuccess} onClick={() => drop.mutate()}>
          {t.run.drop}
        </button>
      </div>
      <Failure error={drop.error} />
    </Notice>
  );
}
