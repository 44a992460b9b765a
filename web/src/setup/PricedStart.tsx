import { type ReactNode, useState } from "react";
import { useForecast, useStart } from "../api/queries";
import type { Job, Options } from "../api/types";
import { Failure } from "../ui/Notice";
import { Estimate, mayStart } from "./Estimate";

type Props = {
  job: Job;
  options?: Partial<Options>;
  refresh?: boolean;
  onStarted?: () => void;
  children: ReactNode;
};

/** A button that starts a run with these options, below the estimate for it. */
export function PricedStart({ job, options, refresh, onStarted, children }: Props) {
  const [limit, setLimit] = useState<number>();
  const proposal = { options: { ...options, max_cost: limit }, refresh };
  const forecast = useForecast(job.job, proposal);
  const start = useStart(job.job, onStarted, forecast.data);
  return (
    <>
      <Estimate forecast={forecast} job={job} proposal={proposal} onLimit={setLimit} />
      <Failure error={start.error} />
      <div className="row">
        <button
          type="button"
          className="primary"
          disabled={!mayStart(forecast) || start.isPending}
          onClick={() => start.mutate(proposal)}
        >
          {children}
        </button>
      </div>
    </>
  );
}
