import { useLocation } from "wouter";
import { refusedAs } from "../api/client";
import { useJob } from "../api/queries";
import { useWords } from "../i18n";
import { LinkedPassage } from "../library/Passages";
import { Setup } from "../setup/Setup";
import { Notice, Pending } from "../ui/Notice";
import { Reader } from "./Reader";
import { Spoiler } from "./ReadingPlace";
import { Desk } from "./SourcePanel";

const ADDRESS = /^\/books\/[^/]+(?:\/v\/(?<revision>\w+))?(?:\/(?<view>\w+))?(?:\/(?<item>\w+))?/;

export function Book({ id }: { id: string }) {
  const t = useWords();
  const { data: job, error } = useJob(id);
  const { revision, view, item } = useLocation()[0].match(ADDRESS)?.groups ?? {};
  const gone = refusedAs(error, "not_found");
  if (!job || gone) {
    return (
      <main className="page narrow" tabIndex={-1}>
        {gone ? <Notice tone="warn" title={t.app.missing} /> : <Pending error={error} />}
      </main>
    );
  }
  const planning = job.status === "new" || view === "new";
  return (
    <Desk key={`${planning}`} job={job} className={planning ? "" : `style-${job.options.style}`}>
      {planning ? (
        <Spoiler job={id} title={job.title} as="main">
          <Setup job={job} move={item === "move"} />
        </Spoiler>
      ) : (
        <Reader job={job} revision={revision} view={view} item={item} />
      )}
      {view === "passage" && <LinkedPassage item={item} />}
    </Desk>
  );
}
