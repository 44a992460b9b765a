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

export function StateBadge({ job: { status, queued, publishing } }: { job: JobCard }) {
  const t = useWords();
  const name = queued ? t.states.queued : publishing ? t.posts.publishing : t.states[status];
  return <span className={`badge tone-${TONES[status]}`}>{name}</span>;
}
