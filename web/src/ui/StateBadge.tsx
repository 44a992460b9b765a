import type { JobCard, State } from "../api/types";
import { useWords } from "../i18n";

const TONES: Record<State, string> = {
  new: "none",
  running: "busy",
  interrupted: "warn",
  stopped: "bad",
  cancelled: "none",
  waiting: "warn",
  rejected: "bad",
  incomplete: "warn",
  completed: "good",
};

export function StateBadge({ job: { status, queued } }: { job: JobCard }) {
  const t = useWords();
  return <span className={`badge tone-${TONES[status]}`}>{queued ? t.states.queued : t.states[status]}</span>;
}
