import type { useForecast } from "../api/queries";
import type { Forecast, Job, StartRequest } from "../api/types";
import { useServerInfo } from "../app/server";
import { ConnectButton } from "../connect/Connect";
import { useWords } from "../i18n";
import { compact, dollars, spentMicros } from "../i18n/format";
import { Rich } from "../text/Rich";
import { Failure, Spinner } from "../ui/Notice";
import { Changes, type Difference } from "./Changes";

type Props = {
  forecast: ReturnType<typeof useForecast>;
  job: Job;
  proposal: StartRequest;
  /** What the proposal's edits change. */
  edited?: Difference[];
  /** The user accepts a higher spending limit, in dollars. */
  onLimit: (limit: number) => void;
};

/** A start waits until its own estimate is on show, and within a limit that the server accepts. */
export const mayStart = ({ data, current }: Props["forecast"]) => current && data?.limit_needed === null;

/** What a start with this proposal would cost and change. */
export function Estimate({ forecast: { data, error, current }, job, proposal, edited, onLimit }: Props) {
  const t = useWords();
  if (error) return <Failure error={error} />;
  const target = proposal.publish === undefined ? job.target : proposal.publish;
  const reviewed = !!target || (proposal.options?.review ?? job.options.review);
  return (
    <section className="estimate" aria-label={t.estimate.title} aria-live="polite" aria-busy={!current}>
      {!data ? (
        <p>
          <Spinner /> {t.estimate.working}
        </p>
      ) : data.model ? (
        <>
          <Bill forecast={data} />
          {current && <Limit forecast={data} job={job} proposal={proposal} onLimit={onLimit} />}
        </>
      ) : (
        <Offline />
      )}
      {data && job.status !== "new" && (
        <Changes job={job} proposal={proposal} model={data.model} edited={edited} />
      )}
      {data?.drops_corrections && <p className="warning">{t.review.dropsCorrections}</p>}
      {(data?.drops_ticket || (proposal.refresh && job.status === "waiting")) && (
        <p className="warning">{reviewed ? t.review.replacesTicket : t.review.dropsTicket}</p>
      )}
    </section>
  );
}

function Bill({ forecast }: { forecast: Forecast }) {
  const t = useWords();
  const { cost_micros, calls, input_tokens, output_tokens, saved_chunks, chunks } = forecast;
  const tokens = input_tokens + output_tokens;
  return (
    <>
      <p>
        <strong>
          {!calls
            ? t.free
            : cost_micros === null
              ? t.estimate.unpriced
              : t.estimate.about(dollars(cost_micros))}
        </strong>{" "}
        <span className="faint">
          {t.calls(calls)} · {t.tokens(compact(t, tokens))}
        </span>
      </p>
      <p>
        <Rich text={t.estimate.sentTo(forecast.model ?? "", forecast.endpoint ?? "")} />
      </p>
      {calls > 0 && forecast.price_assumed && <p>{t.estimate.assumed}</p>}
      {saved_chunks > 0 && <p>{t.estimate.saved(saved_chunks, chunks)}</p>}
      {!forecast.reachable && (
        <>
          <p className="warning">{t.estimate.unreachable}</p>
          <ConnectButton />
        </>
      )}
    </>
  );
}

/** The default limit refuses a start that would pass it. A limit that the user chose is spent. */
function Limit({ forecast, job, proposal, onLimit }: Omit<Props, "forecast"> & { forecast: Forecast }) {
  const t = useWords();
  const { cost_micros, limit_needed: needed, limit_advised: advised } = forecast;
  const limit = forecast.limit * 1e6;
  if (needed !== null) {
    return (
      <>
        <p className="warning">{t.estimate.overDefault}</p>
        <button type="button" onClick={() => onLimit(needed)}>
          {t.estimate.allow(dollars(needed * 1e6))}
        </button>
      </>
    );
  }
  if (!cost_micros) return null;
  if (forecast.limit < advised) {
    const warning = spentMicros(job) + cost_micros > limit ? t.estimate.overBudget : t.estimate.nearBudget;
    return (
      <>
        <p className="warning">{warning(dollars(limit))}</p>
        <button type="button" onClick={() => onLimit(advised)}>
          {t.estimate.allow(dollars(advised * 1e6))}
        </button>
      </>
    );
  }
  return proposal.options?.max_cost != null && <p>{t.estimate.limit(dollars(limit))}</p>;
}

function Offline() {
  const t = useWords();
  const server = useServerInfo();
  return (
    <>
      <strong>{t.free}</strong>
      <p>{t.estimate.offline}</p>
      {!server.model && <ConnectButton />}
    </>
  );
}
