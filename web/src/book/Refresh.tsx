import { useState } from "react";
import type { Job } from "../api/types";
import { useWords } from "../i18n";
import { PricedStart } from "../setup/PricedStart";
import { Notice } from "../ui/Notice";

/** Offers to write anew a report that an earlier release made. */
export function Refresh({ job }: { job: Job }) {
  const t = useWords();
  const [shown, setShown] = useState(false);
  return (
    <Notice tone="busy">
      <details onToggle={(event) => setShown(event.currentTarget.open)}>
        <summary>
          <strong>{t.refresh.title}</strong>
        </summary>
        {shown && (
          <div className="stack">
            <p>{t.refresh.help}</p>
            <PricedStart job={job} refresh onStarted={() => location.replace(`#/books/${job.job}`)}>
              {t.refresh.start}
            </PricedStart>
          </div>
        )}
      </details>
    </Notice>
  );
}
