import { useMutation, useQueries } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { memo, type ReactNode, useState } from "react";
import { answer, api, onJob } from "../api/client";
import { forget, libraryPage, PAGE } from "../api/queries";
import type { JobCard, JobPage } from "../api/types";
import { useWords } from "../i18n";
import { cost, moment } from "../i18n/format";
import { Cover } from "../ui/Cover";
import { Dialog } from "../ui/Dialog";
import { Failure } from "../ui/Notice";
import { StateBadge } from "../ui/StateBadge";

export function Shelf({ query, first, pages }: { query: string; first: JobPage; pages: number }) {
  const length = Math.min(pages, Math.ceil(first.total / PAGE)) - 1;
  const later = useQueries({ queries: Array.from({ length }, (_, n) => libraryPage(query, (n + 1) * PAGE)) });
  const shown = [first, ...later.flatMap(({ data }) => data ?? [])];
  // Pages are fetched apart, so a book that moves can be on two of them for a moment.
  const jobs = [...new Map(shown.flatMap((page) => page.jobs).map((job) => [job.job, job])).values()];
  const editions = new Map<string, number>();
  for (const { title } of jobs) editions.set(title, (editions.get(title) ?? 0) + 1);
  return (
    <ul className="shelf plain">
      {shown.map(({ damaged, damaged_files }) =>
        damaged.map((job) => <Damaged key={job} job={job} name={damaged_files[job] ?? job} />),
      )}
      {jobs.map((job) => (
        <Volume key={job.job} job={job} sharesTitle={editions.get(job.title) !== 1} />
      ))}
    </ul>
  );
}

const Volume = memo(function Volume({ job, sharesTitle }: { job: JobCard; sharesTitle: boolean }) {
  const t = useWords();
  const partWay = ["running", "interrupted", "stopped", "cancelled"].includes(job.status);
  return (
    <li>
      <a href={`#/books/${job.job}`} lang={job.language}>
        <Cover title={job.title} author={job.author} job={job} />
        <h2>{job.title}</h2>
        {job.author && <p className="faint">{job.author}</p>}
        {sharesTitle && <Edition job={job} />}
      </a>
      {partWay && <progress aria-label={t.run.percent} value={job.progress} />}
      <div className="row">
        <StateBadge job={job} />
        {job.usage.calls > 0 && <span className="faint">{cost(t, job.usage)}</span>}
        {job.status !== "running" && (
          <Delete job={job.job} title={job.title} file={sharesTitle ? job.file_name : undefined}>
            <Edition job={job} />
          </Delete>
        )}
      </div>
    </li>
  );
});

/** What tells a book from another of the same title. */
function Edition({ job }: { job: JobCard }) {
  const t = useWords();
  return (
    <p className="faint edition" lang={t.locale}>
      {job.file_name}
      <br />
      {t.library.added(moment(t, job.added))}
    </p>
  );
}

/** A book whose record cannot be read. */
function Damaged({ job, name }: { job: string; name: string }) {
  const t = useWords();
  return (
    <li>
      <div>
        <Cover title={name} author={null} />
        <h2>{name}</h2>
        <p className="faint edition">{t.library.damagedHelp}</p>
      </div>
      <div className="row">
        <span className="badge tone-bad">{t.library.damaged}</span>
        <Delete job={job} title={name} />
      </div>
    </li>
  );
}

type DeleteProps = { job: string; title: string; file?: string; children?: ReactNode };

function Delete({ job, title, file, children }: DeleteProps) {
  const t = useWords();
  const [asking, setAsking] = useState(false);
  const label = t.library.remove(title) + (file ? ` (${file})` : "");
  return (
    <>
      <button type="button" className="icon" aria-label={label} onClick={() => setAsking(true)}>
        <Trash2 />
      </button>
      {asking && (
        <Deletion job={job} title={title} onClose={() => setAsking(false)}>
          {children}
        </Deletion>
      )}
    </>
  );
}

function Deletion({ job, title, children, onClose }: DeleteProps & { onClose: () => void }) {
  const t = useWords();
  const deletion = useMutation({
    mutationFn: () => answer(api.DELETE("/api/jobs/{job}", onJob(job))),
    onSuccess: () => forget(job),
  });
  return (
    <Dialog title={t.library.removeTitle} onClose={onClose}>
      <div className="stack">
        <p>{t.library.removeHelp(title)}</p>
        {children}
        <Failure error={deletion.error} />
        <div className="actions">
          <button type="button" onClick={onClose}>
            {t.cancel}
          </button>
          <button
            type="button"
            className="primary danger"
            disabled={deletion.isPending}
            onClick={() => deletion.mutate()}
          >
            {t.library.removeNow}
          </button>
        </div>
      </div>
    </Dialog>
  );
}
