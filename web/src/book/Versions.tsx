import { Plus } from "lucide-react";
import { useRevisions } from "../api/queries";
import type { Job } from "../api/types";
import { useWords } from "../i18n";
import { languageName, moment } from "../i18n/format";
import { OUTPUTS } from "../setup/Choices";
import { Pending } from "../ui/Notice";
import { PostBadges } from "./Posts";

export function Versions({ job }: { job: Job }) {
  const t = useWords();
  const { data: revisions, error } = useRevisions(job.job);
  return (
    <article className="stack">
      <header className="view-head tight">
        <h1>{t.views.versions}</h1>
        {job.status !== "running" && (
          <a className="button primary" href={`#/books/${job.job}/new`}>
            <Plus /> {t.versions.another}
          </a>
        )}
      </header>
      <p className="faint">
        {t.versions.help} {job.status !== "running" && <a href={`#/books/${job.job}/new`}>{t.edit.open}</a>}
      </p>
      {!revisions && <Pending error={error} />}
      <ul className="stack plain">
        {revisions?.toReversed().map(({ revision, current, finished, options, model, corrected, edited }) => {
          const language = options.language ?? job.language;
          const length = /^(zh|ja)\b/.test(language) ? t.setup.characters : t.setup.words;
          const facts = [
            moment(t, finished),
            model ?? t.versions.offline,
            !model && t.styles[options.style].about,
            options.words && length(options.words),
            options.chapters && `${t.setup.contents} ${options.chapters}`,
            options.outputs.length < OUTPUTS.length &&
              options.outputs.map((each) => t.views[each]).join(", "),
            ...Object.keys(options.custom),
            options.focus && `“${options.focus}”`,
            edited && t.edit.edited,
            corrected && t.review.corrected,
            revision.slice(0, 6), // as in the names of its downloads
          ];
          return (
            <li key={revision} className="card row version">
              <div>
                <h2>
                  {model ? t.styles[options.style].name : t.highlights.summary} · {languageName(t, language)}
                </h2>
                <p className="faint">{facts.filter(Boolean).join(" · ")}</p>
              </div>
              <PostBadges job={job} revision={revision} />
              {current && <span className="badge tone-good">{t.versions.current}</span>}
              <a className="button" href={`#/books/${job.job}${current ? "" : `/v/${revision}`}`}>
                {t.versions.read}
              </a>
            </li>
          );
        })}
      </ul>
    </article>
  );
}
