import type { Job, Options, StartRequest } from "../api/types";
import { useWords } from "../i18n";
import type { Words } from "../i18n/en";
import { languageName } from "../i18n/format";

export type Difference = [name: string, before: string, after: string];

type Props = { job: Job; proposal: StartRequest; model: string | null; edited?: Difference[] };

/** The saved choices that a start would replace. The server lists them too, but only in English. */
export function Changes({ job, proposal, model, edited = [] }: Props) {
  const t = useWords();
  const given = Object.entries(proposal.options ?? {}).filter(([, value]) => value !== undefined);
  const target = proposal.publish === undefined ? job.target : proposal.publish;
  const before = inWords(t, job.options, job.model, job.target);
  const after = inWords(t, { ...job.options, ...Object.fromEntries(given) }, model, target);
  const names = Object.keys(before).filter((name) => before[name] !== after[name]);
  const changed = [
    ...edited,
    ...names.map((name): Difference => [name, `${before[name]}`, `${after[name]}`]),
  ];
  if (!changed.length) return null;
  return (
    <>
      <p>{t.estimate.changes}</p>
      <ul>
        {changed.map(([name, from, to]) => (
          <li key={name}>{t.estimate.change(name, from, to)}</li>
        ))}
      </ul>
    </>
  );
}

function inWords(t: Words, options: Options, model: string | null, target: string | null) {
  return {
    [t.setup.contents]: options.chapters ?? t.setup.usual,
    [t.setup.style]: t.styles[options.style].name,
    [t.setup.language]: options.language ? languageName(t, options.language) : t.setup.bookLanguage,
    [t.setup.length]: `${options.words ?? t.setup.automatic}`,
    [t.setup.outputs]: t.list(options.outputs.map((output) => t.views[output])),
    [t.custom.title]:
      t.list(Object.entries(options.custom).map(([name, instruction]) => `${name} (“${instruction}”)`)) ||
      t.estimate.noFocus,
    [t.setup.writer]: model ?? t.versions.offline,
    [t.setup.focus]: options.focus ? `“${options.focus}”` : t.estimate.noFocus,
    [t.setup.publish]: target ?? t.setup.nowhere,
    [t.setup.review]: options.review || target ? t.yes : t.no,
  };
}
