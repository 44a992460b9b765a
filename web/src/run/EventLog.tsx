import type { Job } from "../api/types";
import { useWords } from "../i18n";
import type { Words } from "../i18n/en";

/** The server keeps only the latest events, so the list is bounded. */
export function EventLog({ events }: { events: Job["events"] }) {
  const t = useWords();
  const clock = new Intl.DateTimeFormat(t.locale, { timeStyle: "medium", hourCycle: "h23" });
  return (
    <details className="fold">
      <summary>{t.run.log}</summary>
      <ol className="log plain">
        {events.toReversed().map(({ at, text }, index) => (
          <li key={index}>
            <time dateTime={at}>{clock.format(new Date(at))}</time>
            <span>{worded(t, text)}</span>
          </li>
        ))}
      </ol>
    </details>
  );
}

/** "read: restored" and the like, in the names that the picture uses. */
function worded(t: Words, text: string): string {
  const [, subject = "", mark = "", rest = ""] = text.match(/^(\w+)(?:: (\w+))?(.*)$/s) ?? [];
  const states: Record<string, string> = t.states;
  const marks: Record<string, string> = t.run.marks;
  if (t.run.steps[subject] && marks[mark]) {
    return `${t.run.steps[subject]} · ${marks[mark]}${rest.replace(/(?<=\().*(?=\))/s, t.fromServer)}`;
  }
  if (!states[subject]) return t.fromServer(text);
  return states[subject] + text.slice(subject.length).replace(/(?<=: ).*/s, t.fromServer);
}
