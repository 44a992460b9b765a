import { useForecast, useStart } from "../api/queries";
import type { Edits, Job, Options, StartRequest, Writer } from "../api/types";
import { sameModel, useServerInfo } from "../app/server";
import { useWords } from "../i18n";
import { usePageState } from "../ui/hooks";
import { Failure, Spinner } from "../ui/Notice";
import type { Difference } from "./Changes";
import { Choices } from "./Choices";
import { CustomOutputs, customOption, rowsOf } from "./CustomOutputs";
import { Estimate, mayStart } from "./Estimate";

type Props = {
  job: Job;
  writer: Writer;
  /** As the option is written; "" if none is chosen, and left out for the saved choice. */
  chapters?: string | null;
  /** Left out for the saved ones. */
  edits?: Edits;
  edited: Difference[];
  action: string;
  onStarted?: () => void;
};

/** What to make and who writes it, with the price. Nothing starts before that price is on show. */
export function Order({ job, chapters, edits, edited, action, onStarted, ...first }: Props) {
  const t = useWords();
  const server = useServerInfo();
  const writers = new Map<Writer, string>();
  if (job.model && !sameModel(job, server)) writers.set("saved", `${job.model} · ${job.endpoint}`);
  if (server.model) writers.set("current", `${server.model} · ${server.endpoint}`);
  writers.set("offline", t.versions.offline);

  const [changes, setChanges] = usePageState<Partial<Options>>("options", {});
  const [picked, setWriter] = usePageState<Writer | null>("writer", null);
  const writer = picked && writers.has(picked) ? picked : first.writer;
  const [publish, setPublish] = usePageState("publish", job.target);
  // The server spends any limit that a request names, so one is sent only if the user typed or accepted it.
  const [limit, setLimit] = usePageState<string | null>("limit", null);
  const offline = writer === "offline";
  const [rows, setRows] = usePageState<ReturnType<typeof rowsOf> | null>("custom", null);
  const custom = rows && !offline ? customOption(rows) : undefined;
  const chosen = offline ? { ...changes, language: null } : { ...changes, ...(custom && { custom }) };
  const options = { ...job.options, ...chosen };
  const change = (more: Partial<Options>) => setChanges({ ...changes, ...more });
  const max_cost = limit && !offline ? Number(limit) : undefined;
  const lack =
    (chapters === "" && t.setup.noChapter) ||
    (options.outputs.every((output) => offline && output === "people") && t.setup.noOutput) ||
    (custom === null && t.custom.unfinished) ||
    ((max_cost ?? 0) < 0 && t.setup.badLimit);
  const proposal: StartRequest = { options: { ...chosen, chapters, max_cost }, writer, publish, edits };
  const forecast = useForecast(job.job, proposal, !lack);
  const limitInForce = forecast.data?.limit ?? job.options.max_cost;
  const start = useStart(job.job, onStarted, forecast.data);
  const targets = [...new Set([...server.targets, ...(job.target ? [job.target] : [])])];

  return (
    // Only the button starts a paid run. Enter in a field does not.
    <form className="stack" onSubmit={(event) => event.preventDefault()}>
      <Choices options={options} onChange={change} bookLanguage={job.language} offline={offline} />
      {!offline && <CustomOutputs rows={rows ?? rowsOf(job.options.custom)} onChange={setRows} />}
      {writers.size > 1 && (
        <label className="field">
          {t.setup.writer}
          <select value={writer} onChange={(event) => setWriter(event.target.value as Writer)}>
            {[...writers].map(([value, name]) => (
              <option key={value} value={value}>
                {name}
              </option>
            ))}
          </select>
        </label>
      )}
      {/* A browser cannot point out a field that is folded away. */}
      <details className="fold" onInvalid={({ currentTarget }) => currentTarget.setAttribute("open", "")}>
        <summary>{t.setup.more}</summary>
        <div className="stack">
          <label className="field">
            {t.setup.focus}
            <input
              maxLength={500}
              placeholder={t.setup.focusHint}
              defaultValue={options.focus ?? ""}
              onChange={(event) => change({ focus: event.target.value.trim() || null })}
            />
          </label>
          {!offline && (
            <label className="field">
              {t.setup.budget}
              <input
                type="number"
                min={0}
                step="any"
                placeholder={`${limitInForce}`}
                value={limit ?? limitInForce}
                onChange={(event) => setLimit(event.target.value)}
              />
            </label>
          )}
          {targets.length > 0 && (
            <label className="field">
              {t.setup.publish}
              <select value={publish ?? ""} onChange={(event) => setPublish(event.target.value || null)}>
                <option value="">{t.setup.nowhere}</option>
                {targets.map((target) => (
                  <option key={target}>{target}</option>
                ))}
              </select>
            </label>
          )}
          <label className="tick">
            <input
              type="checkbox"
              checked={options.review || publish !== null}
              disabled={publish !== null}
              onChange={(event) => change({ review: event.target.checked })}
            />
            {t.setup.review}
          </label>
        </div>
      </details>
      <div className="checkout stack">
        {lack ? (
          <p className="estimate warning" role="status">
            {lack}
          </p>
        ) : (
          <Estimate
            forecast={forecast}
            job={job}
            proposal={proposal}
            edited={edited}
            onLimit={(needed) => setLimit(`${needed}`)}
          />
        )}
        <Failure error={start.error} />
        <button
          type="button"
          className="primary start"
          disabled={!!lack || !mayStart(forecast) || start.isPending}
          onClick={({ currentTarget }) => currentTarget.form?.reportValidity() && start.mutate(proposal)}
        >
          {start.isPending && <Spinner />} {action}
        </button>
      </div>
    </form>
  );
}
