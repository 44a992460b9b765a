import { Play } from "lucide-react";
import { answer, api, onJob } from "../api/client";
import { useChange, useForecast, useStart } from "../api/queries";
import type { Forecast, Job, Post } from "../api/types";
import { sameModel, useServerInfo } from "../app/server";
import { reportName } from "../book/Posts";
import { ConnectButton } from "../connect/Connect";
import { useWords } from "../i18n";
import type { Words } from "../i18n/en";
import { dollars, moment } from "../i18n/format";
import { Rich } from "../text/Rich";
import { Failure, Message, Notice, Spinner } from "../ui/Notice";

type Cause = keyof Words["stop"]["causes"];

// These are no faults, and the server's message would add nothing to our words for them.
const PAUSES: Cause[] = ["cancelled", "until", "interrupted", "shutdown"];

/** Why the job is not going on, and the button that mends it. */
export function Stop({ job }: { job: Job }) {
  const t = useWords();
  if (!["stopped", "cancelled", "interrupted"].includes(job.status)) return null;
  const given = job.status === "stopped" ? (job.cause ?? "") : job.status;
  const cause = (given in t.stop.causes ? given : "error") as Cause;
  const [title, advice] = t.stop.causes[cause];
  const post = job.posts?.[0];
  const paused = PAUSES.includes(cause);
  return (
    <Notice tone={paused || cause === "budget" || cause === "total" ? "warn" : "bad"} title={title}>
      <p>
        <Rich text={advice} /> {t.stop.kept}
      </p>
      {!paused && job.message && (
        <p className="faint">
          <Message text={job.message} />
        </p>
      )}
      {cause === "unknown" && post?.unanswered && !post.can_check ? (
        <Settle job={job} post={post} />
      ) : (
        <Resume job={job} cause={cause} />
      )}
    </Notice>
  );
}

function Resume({ job, cause }: { job: Job; cause: Cause }) {
  const t = useWords();
  const server = useServerInfo();
  const start = useStart(job.job);
  const { data: forecast, error } = useForecast(job.job, {}, !!job.model);
  const overDefault = !!forecast?.limit_needed;
  const needsLimit = cause === "budget" || overDefault;
  const estimating = needsLimit && !!job.model && !forecast && !error;
  const label = needsLimit
    ? t.stop.raise
    : PAUSES.includes(cause)
      ? t.run.resume
      : cause === "unknown"
        ? t.posts.askAgain
        : t.retry;
  const resume = (form: FormData) =>
    start.mutate({
      restart: cause === "checkpoint",
      options: form.has("limit") ? { max_cost: Number(form.get("limit")) } : {},
    });
  const canMove = server.model && job.model && (!sameModel(job, server) || cause === "endpoint");
  return (
    <>
      {overDefault && cause !== "budget" && <p className="warning">{t.estimate.overDefault}</p>}
      {needsLimit && forecast?.price_assumed && <p>{t.estimate.assumed}</p>}
      <form className="row inline-form" action={resume}>
        {estimating ? <Spinner /> : needsLimit && <Limit job={job} forecast={forecast} />}
        <button type="submit" className="primary" disabled={estimating || start.isPending}>
          <Play /> {cause === "checkpoint" ? t.stop.restart : label}
        </button>
        {server.can_connect && (cause === "key" || cause === "endpoint") && (
          <ConnectButton label={cause === "key" ? t.connect.pasteKey : undefined} />
        )}
        {canMove && (
          <a className="button" href={`#/books/${job.job}/new/move`}>
            {t.stop.move}
          </a>
        )}
        <a className="button" href={`#/books/${job.job}/new`}>
          {t.stop.choices}
        </a>
      </form>
      <Failure error={start.error} />
    </>
  );
}

/** It suggests a limit with room for the rest, so that the job does not stop again. */
function Limit({ job, forecast }: { job: Job; forecast?: Forecast }) {
  const t = useWords();
  const rest = forecast?.cost_micros ?? 0;
  const limit = forecast?.limit ?? job.options.max_cost;
  const check = (input: HTMLInputElement | null) =>
    input?.setCustomValidity(input.valueAsNumber > limit ? "" : t.stop.higher(dollars(limit * 1e6)));
  return (
    <label className="field">
      {t.setup.budget}
      {rest > 0 && <small>{t.stop.rest(dollars(rest))}</small>}
      <input
        name="limit"
        type="number"
        step="any"
        required
        defaultValue={Math.max(forecast?.limit_needed ?? 2 * limit, forecast?.limit_advised ?? 0)}
        ref={check}
        onChange={({ target }) => check(target)}
      />
    </label>
  );
}

/** Only a person can say whether a send arrived at a target that cannot be asked. */
function Settle({ job, post }: { job: Job; post: Post }) {
  const t = useWords();
  const settle = useChange((published: boolean) =>
    answer(api.POST(published ? "/api/jobs/{job}/mark-published" : "/api/jobs/{job}/resend", onJob(job.job))),
  );
  const isEarlier = post.revision !== job.revision;
  return (
    <>
      <p>
        <strong>
          {t.posts.question(reportName(t, job, post) ?? "", post.since ? moment(t, post.since) : "")}
        </strong>{" "}
        {isEarlier && t.posts.notSentYet}
      </p>
      <div className="row">
        <button type="button" disabled={settle.isPending} onClick={() => settle.mutate(true)}>
          {t.stop.published}
        </button>
        <button type="button" disabled={settle.isPending} onClick={() => settle.mutate(false)}>
          {isEarlier ? t.posts.notThere : t.stop.resend}
        </button>
      </div>
      <Failure error={settle.error} />
    </>
  );
}
