import { Plus } from "lucide-react";
import type { Job, Output } from "../api/types";
import { useWords } from "../i18n";
import { OUTPUTS } from "../setup/Choices";
import { PricedStart } from "../setup/PricedStart";

export function AddOutput({ job, output, canAdd }: { job: Job; output: Output; canAdd: boolean }) {
  const t = useWords();
  const outputs = OUTPUTS.filter((each) => each === output || job.options.outputs.includes(each));
  return (
    <article className="stack">
      <h1>{t.views[output]}</h1>
      <p>{canAdd ? t.reading.notMade : t.reading.notInVersion}</p>
      {!canAdd && (
        <p>
          <a href={`#/books/${job.job}/${job.status === "running" ? "progress" : "versions"}`}>
            {job.status === "running" ? t.reading.addLater : t.reading.seeVersions}
          </a>
        </p>
      )}
      {canAdd && (
        <PricedStart
          job={job}
          options={{ outputs }}
          onStarted={() => location.replace(`#/books/${job.job}/${output}`)}
        >
          <Plus /> {t.reading.add(t.views[output])}
        </PricedStart>
      )}
    </article>
  );
}
